/** @import { Judged } from "../messages.js" */
/** @import { CallError, Evidence } from "../package/index.js" */
import { evaluateCapacity, evaluateFleet, evaluateRemoval } from "../package/index.js";

/** The most that the module takes. */
export const MAX_BYTES = 64 * 2 ** 20;

/**
 * Both verdicts on evidence. Throws if the module can't read it.
 * @param {string} json
 * @returns {Judged}
 */
export function judge(json) {
  const [report, capacity] = [valueOf(evaluateFleet(json)), valueOf(evaluateCapacity(json))];
  /** @type {Evidence} */
  const evidence = JSON.parse(json);
  const { question = "convergence" } = evidence;
  const answer =
    question === "convergence" ? undefined : question === "capacity" ? capacity : valueOf(evaluateRemoval(json));
  return { evidence, report, capacity, answer: answer?.condition };
}

/**
 * @template {object} Value
 * @param {Value | { error: CallError }} answer
 * @returns {Value}
 */
function valueOf(answer) {
  if ("error" in answer) throw new Error(answer.error.message);
  return answer;
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}
