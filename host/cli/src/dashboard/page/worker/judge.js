/** @import { Judged } from "../messages.js" */
/** @import { Evidence } from "../package/index.js" */
import { evaluateCapacity, evaluateFleet } from "../package/index.js";

/** The most that the module takes. */
export const MAX_BYTES = 64 * 2 ** 20;

/**
 * Both verdicts on evidence. Throws if the module can't read it.
 * @param {string} json
 * @returns {Judged}
 */
export function judge(json) {
  const [report, capacity] = [evaluateFleet(json), evaluateCapacity(json)];
  if ("error" in report) throw new Error(report.error.message);
  if ("error" in capacity) throw new Error(capacity.error.message);
  return { evidence: /** @type {Evidence} */ (JSON.parse(json)), report, capacity };
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}
