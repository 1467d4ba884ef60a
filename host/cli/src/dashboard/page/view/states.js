// The page's icon and words for each state of a fleet and of a member.

/** @import { Since } from "../messages.js" */
/** @import { Condition, Expected, Finding, NodeRow, Reason } from "../package/index.js" */
/** @import { Icon } from "./icons.js" */
import { duration } from "./format.js";

/** Nodes look for a deploy every 30 s, and then have to load it. */
const ADOPTION_MS = 60_000;

/** @type {Partial<Record<Reason, [Icon, string]>>} */
const HEADLINES = {
  Converged: ["done", "The deploy is done"],
  Converging: ["moving", "Not done: cells are moving"],
  MixedVersions: ["behind", "Not done: mixed versions"],
  UnexpectedVersion: ["fault", "Not done: wrong version"],
  PrimaryReplaced: ["fault", "Not done: another Worker became the primary"],
  AdoptionUnseen: ["unknown", "Can't tell: nodes may not have loaded the deploy"],
  Overtaken: ["fault", "Not done: another deploy overtook it"],
  PointerMissing: ["unknown", "Can't tell: the bucket has no pointer"],
  PointerUnreadable: ["unknown", "Can't tell: the pointer can't be read"],
  PointerChanged: ["unknown", "Can't tell: the pointer moved"],
  IncompleteCoverage: ["unknown", "Can't tell: not every member is observed"],
  MembershipChanged: ["unknown", "Can't tell: the members changed"],
  MembershipUnavailable: ["unknown", "Can't tell: the members can't be listed"],
  WorkloadUnavailable: ["unknown", "Can't tell: the workload can't be read"],
  FleetDeleting: ["unknown", "Can't tell: the fleet is being deleted"],
};

/** @type {Partial<Record<Finding["kind"], [Icon, string]>>} */
const MEMBER_STATES = {
  "off-version": ["behind", "Out of step"],
  "cells-moving": ["moving", "Moving cells"],
  "adoption-unseen": ["unknown", "Not reloaded"],
  changed: ["unknown", "Changed"],
  "not-ready": ["unknown", "Not Ready"],
  stale: ["unknown", "Stale"],
  terminating: ["unknown", "Terminating"],
  unsupported: ["unknown", "Unsupported"],
};

/**
 * How long a live fleet has been converged, or has not.
 * @typedef {object} Held
 * @property {number} ms
 * @property {Since["event"]} event
 */

/**
 * @param {Since} since
 * @param {string} judgedAt
 * @param {number} ageMs
 * @returns {Held}
 */
export function heldFor({ at, event }, judgedAt, ageMs) {
  return { ms: Date.parse(judgedAt) - Date.parse(at) + ageMs, event };
}

/** @param {Held} held */
export function heldInWords({ ms, event }) {
  return `${event === "first-poll" ? "at least " : ""}${duration(ms)}`;
}

/**
 * @param {{ condition: Condition, expected?: Expected | null }} verdict
 * @param {Held | undefined} held
 * @returns {[Icon, string]}
 */
export function fleetState({ condition, expected }, held) {
  // Agreement alone doesn't show that a deploy arrived.
  if (condition.status === "True" && !expected) return ["done", "All members agree"];
  // A fleet that has left the expected version isn't on its way there.
  const isNew = held && held.event !== "new-verdict" && held.ms < ADOPTION_MS;
  if (condition.reason === "UnexpectedVersion" && isNew) return ["adopting", "Waiting for nodes to adopt"];
  const other = condition.status === "False" ? "fault" : "unknown";
  return HEADLINES[condition.reason] ?? [other, condition.reason];
}

/**
 * The answer to a recording of `capacity` or `can-remove`.
 * @param {Condition} condition
 * @returns {[Icon, string]}
 */
export function answerState({ type, status }) {
  const [yes, no] =
    type === "CanLoseMember"
      ? ["The fleet can lose a member", "The fleet can't lose a member"]
      : ["The member may go", "The member may not go now"];
  if (status === "Unknown") return ["unknown", `Can't tell whether ${yes.toLowerCase()}`];
  return status === "True" ? ["done", yes] : ["fault", no];
}

/**
 * A member goes by the worst of its findings.
 * @param {NodeRow} row
 * @returns {[Icon, string]}
 */
export function memberState({ findings: [worst] }) {
  return worst ? (MEMBER_STATES[worst.kind] ?? ["unknown", "Unavailable"]) : ["done", "Converged"];
}
