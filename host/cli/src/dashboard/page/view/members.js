// A tile for each member, with those that hold things up first.

/** @import { Judged } from "../messages.js" */
/** @import { CapacityRow, NodeRow } from "../package/index.js" */
/** @import { Icon } from "./icons.js" */
import { openDetails, showDetails } from "./details.js";
import { bar, byId, element, prose, setText, withData } from "./dom.js";
import { counted, number } from "./format.js";
import { icon, toneOf } from "./icons.js";
import { SteadyList } from "./list.js";
import { memberState } from "./states.js";
import { assignColours, colourOf } from "./versions.js";

/**
 * @typedef {object} Member
 * @property {string} key
 * @property {NodeRow} row
 * @property {CapacityRow | undefined} load
 * @property {Icon} state
 * @property {string} label
 * @property {boolean} isPod
 */

/** The least likely to mend itself comes first. @type {Icon[]} */
const ORDER = ["unknown", "behind", "moving", "done"];
const MANY = 24;

const list = byId("tiles");
const tiles = new SteadyList(list);
const { compare } = new Intl.Collator("en", { numeric: true });

list.addEventListener("click", ({ target, detail: clicks }) => {
  const item = target instanceof Element ? target.closest("li") : null;
  // Dragging over a name selects it, and ends in a click.
  const selection = getSelection();
  const selected = clicks > 0 && selection?.type === "Range" && item?.contains(selection.anchorNode);
  if (item?.dataset.key && !selected) openDetails(item.dataset.key);
});

/**
 * The members, worst first.
 * @param {Judged} judged
 * @returns {Member[]}
 */
export function membersOf({ report, capacity }) {
  const loads = new Map(capacity.nodes.map((load) => [load.uid, load]));
  /** @type {Set<string>} */
  const keys = new Set();
  const members = (report.application.nodes ?? []).map((row) => {
    // One address may be listed twice.
    let key = row.name;
    while (keys.has(key)) key += "\n";
    keys.add(key);
    const [state, label] = memberState(row);
    return { key, row, load: loads.get(row.uid), state, label, isPod: report.fleet !== undefined };
  });
  const rank = (/** @type {Member} */ { state, load }) => ORDER.indexOf(state) - (lacksRoom(load) ? 0.5 : 0);
  return members.sort((a, b) => rank(a) - rank(b) || compare(a.row.name, b.row.name));
}

/**
 * @param {Judged | undefined} judged
 * @param {{ live: boolean }} source
 */
export function showMembers(judged, source) {
  if (judged) assignColours(judged.report);
  const members = judged ? membersOf(judged) : [];
  list.classList.toggle("many", members.length > MANY);
  tiles.show(members.map((member) => [member.key, tile(member)]));
  showDetails(members, source);

  const holding = members.filter(({ state }) => state !== "done").length;
  const share = `${holding > 0 ? number(holding) : "none"} of ${number(members.length)}`;
  setText(
    byId("members-summary"),
    members.length > 0 ? `${share} ${holding > 1 ? "hold" : "holds"} things up` : "none found",
  );
}

/** @param {CapacityRow | undefined} load */
function lacksRoom(load) {
  return load?.findings.some(({ kind }) => kind === "no-room") ?? false;
}

/** @param {Member} member */
function tile({ key, row, load, state, label }) {
  const { residentCells = 0, cellsLeft = 0 } = row;
  // A member on the wrong version has done nothing, even if it has no cells.
  const done = state === "behind" ? 0 : 1 - cellsLeft / Math.max(residentCells, 1);
  const note = row.holdUp ?? (lacksRoom(load) ? load?.message : undefined) ?? counted(residentCells, "cell");
  const button = element(
    "button",
    "tile",
    element("span", "name", row.name),
    element("span", "state", icon(state), element("span", "label", label)),
    element("span", "version", row.version ?? ""),
    row.version === undefined ? "" : bar(done),
    element("span", "note", ...prose(note)),
    lacksRoom(load)
      ? element("span", "room lacking", "No room")
      : element("span", "room", load?.sample ? "Has room" : "Room unknown"),
  );
  button.ariaHasPopup = "dialog";
  return withData(element("li", "", button), { key, tone: toneOf(state), colour: colourOf(row.version) });
}
