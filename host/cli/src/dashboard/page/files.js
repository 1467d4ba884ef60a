// Files in and out of the page.

/** @import { Judged, Picked } from "./messages.js" */
import { byId, element } from "./view/dom.js";
import { fleetName } from "./view/format.js";

/** @param {(files: Picked[]) => void} open Called with the files that are dropped or picked together. */
export function watchForFiles(open) {
  const picker = /** @type {HTMLInputElement} */ (byId("file"));
  byId("open").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    if (picker.files?.length) open([...picker.files].map((file) => ({ file, isFolder: false })));
    picker.value = "";
  });

  // The overlay covers the window, so a drag leaves it only by leaving the page.
  const overlay = byId("drop");
  overlay.addEventListener("dragleave", () => (overlay.hidden = true));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = false;
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    overlay.hidden = true;
    const dropped = [...(event.dataTransfer?.items ?? [])].flatMap((item) => {
      const file = item.getAsFile();
      return file ? [{ file, isFolder: item.webkitGetAsEntry()?.isDirectory ?? false }] : [];
    });
    if (dropped.length > 0) open(dropped);
  });
}

/** @param {Judged} judged */
export function saveEvidence(judged) {
  const { evidence } = judged;
  save(new Blob([JSON.stringify(evidence)]), "evidence", fleetName(judged), evidence.judgedAt.replaceAll(":", ""));
}

/**
 * @param {Blob} json
 * @param {...string} words The file's name.
 */
export function save(json, ...words) {
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  link.download = `${words
    .map((word) => word.slice(0, 120).replace(/[^\w.]+/g, "-"))
    .filter(Boolean)
    .join("-")}.json`;
  link.click();
  URL.revokeObjectURL(link.href);
}
