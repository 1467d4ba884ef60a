// Each state has a shape of its own, so that colour is never the only sign.

import { element, withData } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** Each icon's strokes on a 24 by 24 disc, and the tone that goes with it. */
const ICONS = /** @type {const} */ ({
  done: { tone: "good", path: "M7 12.5l3.3 3.3L17 9" },
  moving: { tone: "busy", path: "M7 8l4 4-4 4M13 8l4 4-4 4" },
  behind: { tone: "busy", path: "M7 10h10M7 14h10M14 6.5l-4 11" },
  adopting: { tone: "busy", path: "M12 7v5.5l3.5 2" },
  fault: { tone: "bad", path: "M12 6.5v6.5M12 17v.1" },
  unknown: { tone: "unknown", path: "M9.2 9.3a2.9 2.9 0 1 1 4.3 2.6c-.9.5-1.5 1-1.5 1.9M12 17.3v.1" },
  offline: { tone: "none", path: "M8 8l8 8M16 8l-8 8" },
  waiting: { tone: "none", path: "M7 12h.1M12 12h.1M17 12h.1" },
  file: { tone: "none", path: "M12 6.5v7M9 11l3 3 3-3M7.5 17h9" },
});

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export function toneOf(name) {
  return ICONS[name].tone;
}

/** @param {Icon} name */
export function icon(name) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", ICONS[name].path);
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return withData(element("span", "icon", svg), { tone: toneOf(name) });
}

/**
 * The tab's icon is a `data:` URL, because it must be able to change when the server is gone.
 * @param {Icon} name
 */
export function favicon(name) {
  const { tone, path } = ICONS[name];
  const colour = { good: "#15803d", busy: "#b45309", bad: "#dc2626", unknown: "#dc2626", none: "#64748b" }[tone];
  const strokes = `<path d="${path}" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/>`;
  const svg = `<svg xmlns="${SVG}" viewBox="0 0 24 24"><circle cx="12" cy="12" r="12" fill="${colour}"/>${strokes}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
