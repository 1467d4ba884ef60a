// Files from the user: saved `/state` responses, or recorded evidence.

/** @import { Opened, Picked, SavedFile } from "../messages.js" */
import { compareResponses, decodeState, explainFile } from "../package/index.js";
import { MAX_BYTES, causeOf, judge } from "./judge.js";

/**
 * @param {Picked[]} picked
 * @returns {Opened}
 */
export function openFiles(picked) {
  const names = picked.map(({ file }) => file.name);
  /** @type {SavedFile[]} */
  const files = [];
  for (const { file, isFolder } of picked) {
    try {
      const state = decode(isFolder ? null : read(file));
      if (picked.length === 1 && "error" in state && state.error.kind === "evidence") {
        return { kind: "evidence", names, ...judge(new FileReaderSync().readAsText(file)) };
      }
      files.push({ name: file.name, state });
    } catch (error) {
      files.push({ name: file.name, state: { error: { kind: "", message: causeOf(error) } } });
    }
  }
  return { kind: "responses", names, files, agreement: files.length > 1 ? compare(files) : undefined };
}

/** @param {File} file */
function read(file) {
  if (file.size > MAX_BYTES) throw new Error("it is over 64 MiB");
  const reader = new FileReaderSync();
  // This follows a byte-order mark, but also replaces broken bytes, which the decoder must see to refuse.
  const text = reader.readAsText(file);
  return text.includes("\ufffd") ? reader.readAsArrayBuffer(file) : text;
}

/**
 * @param {string | ArrayBuffer | null} content Null for a folder.
 * @returns {SavedFile["state"]}
 */
function decode(content) {
  const state = decodeState(content ?? "", { maxBytes: MAX_BYTES });
  // Any other refusal is the decoder's to explain.
  const error = "error" in state && state.error.kind !== "malformed" ? undefined : explainFile(content);
  return error ? { error } : state;
}

/** @param {SavedFile[]} files */
function compare(files) {
  const agreement = compareResponses(
    files.map(({ name, state }) =>
      "error" in state || "error" in state.application ? { name } : { name, application: state.application },
    ),
  );
  return "error" in agreement ? undefined : agreement;
}
