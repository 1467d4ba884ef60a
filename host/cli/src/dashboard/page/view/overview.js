// Every fleet at a glance. The server judges these, and each fleet's own page judges its evidence again.

/** @import { Overview, Summary } from "../messages.js" */
/** @import { Icon } from "./icons.js" */
import { byId, element, prose, withData } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { icon, toneOf } from "./icons.js";
import { SteadyList } from "./list.js";
import { fleetState, heldFor, heldInWords } from "./states.js";
import { showNotice } from "./verdict.js";

const rows = new SteadyList(byId("fleets"));

/** @param {Summary} fleet */
function heldOf({ since, judgedAt }) {
  return heldFor(since, judgedAt, 0);
}

/**
 * @param {Overview} overview
 * @param {number} ageMs
 */
export function showOverallVerdict({ status, fleets, failures }, ageMs) {
  const count = (/** @type {string} */ wanted) => fleets.filter(({ condition }) => condition.status === wanted).length;
  const [notDone, unknown, done] = [count("False"), count("Unknown"), count("True")];
  const ofAll = (/** @type {number} */ some) => `${number(some)} of ${counted(fleets.length, "fleet")}`;
  const isAlarming = fleets.some((fleet) => fleetState(fleet, heldOf(fleet))[0] === "fault");

  const doubt = failures.length > 0 ? "not every fleet can be listed" : ofAll(unknown);
  /** @type {Record<Overview["status"], [Icon, string]>} */
  const headlines = {
    True: ["done", "Every fleet has converged"],
    False: [isAlarming ? "fault" : "behind", `Not done: ${ofAll(notDone)}`],
    Unknown: ["unknown", fleets.length + failures.length > 0 ? `Can't tell: ${doubt}` : "No fleet found"],
  };
  const [name, words] = headlines[status];
  const tally =
    fleets.length > 0
      ? `${number(notDone)} not done, ${number(unknown)} unknown and ${number(done)} converged, ${duration(ageMs)} ago`
      : "A fleet is a CelldFleet, or a StatefulSet or Deployment with the label `celld-state/guard=true`";
  showNotice(name, words, [...failures, tally].join("; "));
}

/** @param {Overview | undefined} overview */
export function showFleets(overview) {
  const fleets = overview?.fleets ?? [];
  byId("overview").hidden = fleets.length === 0;
  rows.show(fleets.map((fleet) => [fleet.key, row(fleet)]));
}

/** @param {Summary} summary */
function row(summary) {
  const { key, fleet, condition, observedNodes, expectedNodes, capacity } = summary;
  const [state, words] = fleetState(summary, heldOf(summary));
  const link = element(
    "a",
    "",
    icon(state),
    element("span", "name", `${fleet.namespace}/${fleet.name}`, element("small", "", fleet.kind)),
    element("span", "state", element("b", "label", words), element("small", "", `for ${heldInWords(heldOf(summary))}`)),
    element(
      "span",
      "coverage",
      `${number(observedNodes)} of ${counted(expectedNodes, "member")}`,
      capacity === "InsufficientRoom" ? element("small", "lacking", "No room to lose one") : "",
    ),
    element("span", "note", ...prose(condition.message)),
  );
  link.href = `?fleet=${encodeURIComponent(key).replaceAll("%2F", "/")}`;
  return withData(element("li", "", link), { tone: toneOf(state) });
}
