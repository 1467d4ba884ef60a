// Files that someone has opened.

/** @import { Opened } from "../messages.js" */
/** @import { State } from "../package/index.js" */
import { byId, element, setChildren } from "./dom.js";
import { sentence } from "./format.js";
import { applicationFigures, capacityFigures, part } from "./parts.js";
import { showNotice, showVerdict } from "./verdict.js";

/**
 * @param {Opened} opened
 * @returns {undefined}
 */
export function showSavedNotice(opened) {
  if (opened.kind === "evidence") {
    showVerdict(opened, undefined);
  } else if (opened.kind === "unreadable") {
    showNotice("fault", "This file can't be read", sentence(opened.cause));
  } else if ("error" in opened.state) {
    showNotice("fault", "This response is refused", sentence(opened.state.error.message), opened.state.error.kind);
  } else {
    showNotice("file", "One node's saved response", "A verdict needs evidence of the whole fleet.");
  }
}

/** @param {Opened | undefined} opened */
export function showSaved(opened) {
  const state = opened?.kind === "state" && !("error" in opened.state) ? opened.state : undefined;
  byId("files").hidden = !state;
  setChildren(byId("files"), state ? element("div", "card parts", ...parts(state)) : "");
}

/** @param {State} state */
function parts({ application, capacity }) {
  return [
    "error" in application
      ? part("Application", application.error.message, { Error: application.error.kind })
      : part("Application", undefined, applicationFigures(application)),
    "error" in capacity
      ? part("Capacity", capacity.error.message, { Error: capacity.error.kind })
      : part("Capacity", undefined, capacityFigures(capacity)),
  ];
}
