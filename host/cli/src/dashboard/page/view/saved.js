// Files that someone has opened.

/** @import { Opened, SavedFile } from "../messages.js" */
/** @import { State } from "../package/index.js" */
import { byId, element, setChildren } from "./dom.js";
import { sentence } from "./format.js";
import { applicationFigures, loadFigures, part } from "./parts.js";
import { showNotice, showVerdict } from "./verdict.js";

/**
 * @param {Opened} opened
 * @returns {undefined}
 */
export function showSavedNotice(opened) {
  if (opened.kind === "evidence") return void showVerdict(opened, undefined);
  const { files, agreement } = opened;
  const state = files[0]?.state;
  if (agreement) {
    // Never green: saved responses are no verdict.
    const words = { true: "agree", false: "disagree", undefined: "can't all be compared" }[`${agreement.agree}`];
    showNotice(agreement.agree === false ? "behind" : "file", `These files ${words}`, sentence(agreement.message));
  } else if (state && "error" in state) {
    showNotice("fault", "This file is refused", sentence(state.error.message), state.error.kind);
  } else {
    showNotice("file", "One node's saved response", "A verdict needs evidence of the whole fleet.");
  }
}

/** @param {Opened | undefined} opened */
export function showSaved(opened) {
  const files = opened?.kind === "responses" ? opened.files : [];
  // A lone file's refusal is the headline already.
  const shown = files.filter(({ state }) => files.length > 1 || !("error" in state));
  byId("files").hidden = shown.length === 0;
  setChildren(byId("files"), ...shown.map(card));
}

/** @param {SavedFile} file */
function card({ name, state }) {
  const content =
    "error" in state ? [part("Refused", state.error.message, { Error: state.error.kind || undefined })] : parts(state);
  return element("article", "card", element("h2", "", name), element("div", "parts", ...content));
}

/** @param {State} state */
function parts({ application, capacity, load = capacity, partialLoad, coHosted }) {
  const workers = { "Co-hosted Workers": coHosted?.join(", ") };
  return [
    "error" in application
      ? part("Application", application.error.message, { Error: application.error.kind })
      : part("Application", undefined, { ...applicationFigures(application), ...workers }),
    "error" in load
      ? part("Load", load.error.message, { Error: load.error.kind, ...loadFigures(partialLoad ?? {}) })
      : part("Load", undefined, loadFigures(load)),
  ];
}
