// A file from the user: a saved `/state` response, or recorded evidence.

/** @import { Opened } from "../messages.js" */
import { decodeState } from "../package/index.js";
import { MAX_BYTES, causeOf, judge } from "./judge.js";

/**
 * @param {File} file
 * @returns {Opened}
 */
export function readFile(file) {
  const names = [file.name];
  if (file.size > MAX_BYTES) return { names, kind: "unreadable", cause: "it is over 64 MiB" };
  try {
    const reader = new FileReaderSync();
    // This follows a byte-order mark, but also replaces broken bytes, which the decoder must see to refuse.
    const text = reader.readAsText(file);
    const body = text.includes("\ufffd") ? reader.readAsArrayBuffer(file) : text;
    const state = decodeState(body, { maxBytes: MAX_BYTES });
    const isState = "application" in state && !("error" in state.application && "error" in state.capacity);
    return !isState && text.includes('"readings"') ? { names, kind: "evidence", ...judge(text) } : { names, kind: "state", state };
  } catch (error) {
    return { names, kind: "unreadable", cause: causeOf(error) };
  }
}
