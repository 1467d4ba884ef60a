// The dialog with every figure of one member.

/** @import { RawResponse } from "../messages.js" */
/** @import { Member } from "./members.js" */
import { save } from "../files.js";
import { byId, prose, setChildren, setText } from "./dom.js";
import { bytes, counted } from "./format.js";
import { applicationFigures, loadFigures, code, part } from "./parts.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("details"));
const address = /** @type {HTMLInputElement} */ (byId("address"));

/** @type {Member[]} */
let members = [];
/** @type {Member | undefined} */
let shown;
/** @type {RawResponse | undefined} */
let response;
/** @type {(uid: string | undefined) => void} */
let announce = () => {};

dialog.addEventListener("close", () => dialog.open || show(undefined));
byId("save-response").addEventListener("click", () => response && save(response.body, "state", shown?.row.name ?? ""));
byId("copy").addEventListener("click", async () => {
  address.select();
  // Over plain HTTP there is no `navigator.clipboard`.
  const copied = await navigator.clipboard?.writeText(address.value).then(
    () => true,
    () => false,
  );
  setText(byId("copied"), copied || document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C");
});

/** @param {(uid: string | undefined) => void} listener Told whose details are open. */
export function onOpenMember(listener) {
  announce = listener;
}

/** @param {string} key */
export function openDetails(key) {
  show(members.find((member) => member.key === key));
}

/**
 * Keeps open details up to date.
 * @param {Member[]} latest
 * @param {{ live: boolean }} source A recording holds no raw response.
 */
export function showDetails(latest, { live }) {
  members = latest;
  byId("response").hidden = !live;
  if (shown && dialog.open) openDetails(shown.key);
}

/** @param {Member | undefined} member */
function show(member) {
  const isOther = member?.row.uid !== shown?.row.uid;
  shown = member;
  if (isOther) {
    announce(member?.row.uid);
    setText(byId("copied"), "");
    drawResponse(undefined, "Its raw response comes with the next poll, if it answers.");
  }
  if (!member) return dialog.close();

  const { row, load, label, isPod } = member;
  setText(byId("details-title"), row.name);
  setText(byId("address-label"), isPod && !row.address ? "Pod" : "Address");
  if (address.value !== (row.address ?? row.name)) address.value = row.address ?? row.name;
  const identity = { State: label, "Pod UID": isPod ? code(row.uid) : undefined };
  setChildren(
    byId("details-body"),
    part("Application", row.holdUp, { ...identity, ...applicationFigures(row) }),
    part("Load", load?.message, load?.sample ? loadFigures(load.sample) : { State: load?.reason }),
  );
  if (!dialog.open) dialog.showModal();
}

/**
 * @param {string} uid
 * @param {RawResponse | undefined} latest
 */
export function showResponse(uid, latest) {
  if (uid !== shown?.row.uid) return;
  if (latest) drawResponse(latest, `Raw response of ${bytes(latest.body.size)}, decoded here: ${gist(latest)}.`);
  else if (response) drawResponse(undefined, "The last poll has no raw response from it.");
}

/**
 * @param {RawResponse | undefined} latest
 * @param {string} words
 */
function drawResponse(latest, words) {
  response = latest;
  setChildren(byId("response-summary"), ...prose(words));
  byId("save-response").ariaDisabled = String(!latest);
}

/** @param {RawResponse} latest */
function gist({ state }) {
  const application = "error" in state ? state : state.application;
  if ("error" in application) return application.error.message;
  const { version, generation, residentCells } = application;
  return `\`${version}\` at generation ${generation}, with ${counted(residentCells, "cell")}`;
}
