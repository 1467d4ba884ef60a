// Carries bytes into the module and JSON out of it. Every rule is in the module.

/** @import * as api from "./index.js" */
import instantiate, * as bindings from "./dist/celld_state_js.js";

const encoder = new TextEncoder();

/** @type {Promise<void> | undefined} */
let loading;
let loaded = false;

/** @type {typeof api.init} */
export const init = (source) =>
  (loading ??= load(source).catch((error) => {
    loading = undefined;
    throw error;
  }));

/** @type {typeof api.decodeState} */
export const decodeState = (body, { maxBytes } = {}) => {
  const bytes = rawBytes(body);
  if (!bytes) throw new TypeError("decodeState takes the body's bytes or text, not a parsed value");
  if (maxBytes !== undefined && !(Number.isInteger(maxBytes) && maxBytes >= 0)) {
    throw new RangeError("maxBytes must be a whole number of bytes");
  }
  const answer = call(() => {
    const limit = bindings.limit(maxBytes);
    // One byte over the limit is enough to be refused, and the module's memory never shrinks.
    return bindings.decode(bytes.subarray(0, limit + 1), limit);
  });
  return JSON.parse(answer);
};

/** @type {typeof api.evaluateFleet} */
export const evaluateFleet = (evidence) => judge(bindings.evaluate, evidence);

/** @type {typeof api.evaluateCapacity} */
export const evaluateCapacity = (evidence) => judge(bindings.capacity, evidence);

/** @type {typeof api.evaluateRemoval} */
export const evaluateRemoval = (evidence, departure) => judge(bindings.removal, evidence, departure ?? "");

/** @type {typeof api.collectEvidence} */
export const collectEvidence = async (responses, { version, maxBytes } = {}) => {
  const readings = await Promise.all(
    Array.from(responses, async ([member, response]) => {
      const state = await stateOf(response, maxBytes);
      return { member, receivedAt: new Date().toISOString(), state };
    }),
  );
  const inventory = { addresses: { members: readings.map(({ member }) => member), expected: readings.length } };
  return {
    format: 1,
    judgedAt: new Date().toISOString(),
    expect: version === undefined ? "any" : { release: { version } },
    opening: inventory,
    readings,
    closing: inventory,
  };
};

/** @type {typeof api.admit} */
export const admit = (review, facts) => judge(bindings.admit, review, facts);

/** @type {typeof api.explainFile} */
export const explainFile = (content) => {
  const bytes = content === null ? new Uint8Array() : rawBytes(content);
  if (!bytes) throw new TypeError("explainFile takes the file's bytes or text, not a parsed value");
  return JSON.parse(call(() => bindings.mishap(bytes, content === null))) ?? undefined;
};

/** @type {typeof api.compareResponses} */
export const compareResponses = (responses) => judge(bindings.agreement, responses);

/**
 * @param {api.NodeResponse | PromiseLike<api.NodeResponse>} pending
 * @param {number | undefined} maxBytes
 * @returns {Promise<api.StateOrFailure>}
 */
async function stateOf(pending, maxBytes) {
  /** @type {api.RawJson | number} The body, or a status other than 200. */
  let answer;
  try {
    const response = await pending;
    if (typeof response === "string" || !("status" in response)) answer = response;
    else answer = response.status === 200 ? await response.arrayBuffer() : response.status;
  } catch (error) {
    const { name, message, cause } = Object(error);
    const kind = name === "TimeoutError" ? "timeout" : "connection";
    return { error: { kind, message: `${cause?.message ?? message ?? error}` } };
  }
  if (typeof answer !== "number") return decodeState(answer, { maxBytes });
  return JSON.parse(call(() => bindings.status(answer)));
}

/** @param {string | object} source */
async function load(source = new URL("./dist/celld_state_js_bg.wasm", import.meta.url)) {
  // Node's `fetch` reads no files, and bundlers would try to resolve an import of `node:fs`.
  const isFile = (typeof source === "string" || source instanceof URL) && `${source}`.startsWith("file:");
  const files = isFile ? globalThis.process?.getBuiltinModule("node:fs/promises") : undefined;
  await instantiate({ module_or_path: files ? await files.readFile(new URL(`${source}`)) : source });
  loaded = true;
}

/**
 * @param {(...inputs: Uint8Array[]) => string} rule
 * @param {...unknown} inputs
 */
function judge(rule, ...inputs) {
  const bytes = inputs.map((input) => rawBytes(input) ?? encoder.encode(JSON.stringify(input)));
  const answer = call(() => rule(...bytes));
  // The decoder's figures all fit a double. Those of edited evidence may not.
  return JSON.parse(answer, (name, value) => {
    if (typeof value === "number" && !Number.isSafeInteger(value)) {
      throw new RangeError(`\`${name}\` is too large for a JavaScript number`);
    }
    return value;
  });
}

/** @param {() => string} enter */
function call(enter) {
  if (!loaded) throw new Error("celld-state isn't loaded: call `await init()` first");
  try {
    return enter();
  } catch (trap) {
    // A trap may have left the allocator or the stack in any state.
    bindings.__wbg_reset_state();
    throw trap;
  }
}

/** @param {unknown} input */
function rawBytes(input) {
  if (typeof input === "string") return encoder.encode(input);
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  // `instanceof` would miss a buffer from another realm, such as a test runner's.
  const isBuffer = Object.prototype.toString.call(input).endsWith("ArrayBuffer]");
  return isBuffer ? new Uint8Array(/** @type {ArrayBuffer} */ (input)) : undefined;
}
