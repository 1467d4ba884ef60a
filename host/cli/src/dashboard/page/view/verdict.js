// The top of the page: is the deploy done, and if not, who holds it up and for how long?

/** @import { Judged, Since } from "../messages.js" */
/** @import { CapacityReport, Condition } from "../package/index.js" */
/** @import { Icon } from "./icons.js" */
import { byId, element, prose, setChildren, setText } from "./dom.js";
import { counted, duration, firstOf, number, time } from "./format.js";
import { favicon, icon, toneOf } from "./icons.js";
import { membersOf } from "./members.js";
import { answerState, fleetState, heldFor, heldInWords } from "./states.js";

/** @param {Condition} condition */
export function summary({ status, reason }) {
  return `${status} · ${reason}`;
}

/**
 * @param {Judged} judged
 * @param {{ since: Since, ageMs: number } | undefined} live Undefined for a recording.
 */
export function showVerdict(judged, live) {
  const { condition, expected } = judged.report;
  const { judgedAt } = judged.evidence;
  const held = live && heldFor(live.since, judgedAt, live.ageMs);
  const [name, words] = judged.answer ? answerState(judged.answer) : fleetState(judged.report, held);
  const shown = judged.answer ?? condition;
  showNotice(name, live ? words : `Recorded: ${words}`, shown.message, summary(shown), true);

  byId("holders").hidden = Boolean(judged.answer);
  setChildren(byId("held-up-by"), ...prose(holders(judged)));
  byId("held").hidden = !held;
  setText(byId("held-label"), condition.status === "True" ? "Converged for" : "Not converged for");
  setText(byId("held-for"), held ? heldInWords(held) : "");
  byId("held-for").title = live ? `Since ${time(live.since.at)}` : "";
  setChildren(byId("expected"), expected ? element("code", "", expected.prefix ?? expected.version) : "None given");
  setText(byId("age"), live ? `${duration(live.ageMs)} old` : time(judgedAt));
  showRoom(judged.capacity);
}

/** @param {CapacityReport} capacity */
function showRoom({ condition: { status, message } }) {
  byId("room").dataset.status = status;
  setText(byId("can-lose"), { True: "Yes", False: "No", Unknown: "Can't tell" }[status]);
  setChildren(byId("can-lose-cause"), ...prose(message));
}

/**
 * @param {Icon} name
 * @param {string} words
 * @param {string} cause
 */
export function showNotice(name, words, cause, tag = "", hasFacts = false) {
  byId("verdict").dataset.tone = toneOf(name);
  byId("facts").hidden = !hasFacts;
  setChildren(byId("verdict-icon"), icon(name));
  setText(byId("headline"), words);
  setText(byId("condition"), tag);
  setChildren(byId("cause"), ...prose(cause));

  const title = `${words} · celld-state`;
  if (document.title !== title) {
    document.title = title;
    byId("favicon").setAttribute("href", favicon(name));
  }
}

/**
 * Names the members that won't mend by themselves, and only counts the others beside them.
 * @param {Judged} judged
 */
function holders(judged) {
  const [members, { condition, application }] = [membersOf(judged), judged.report];
  const moving = members.filter(({ state }) => state === "moving");
  const stuck = members.filter(({ state }) => state !== "moving" && state !== "done");
  const names = (stuck.length > 0 ? stuck : moving).map(({ row }) => row.name);
  const missing = application.expectedNodes - members.length;
  const groups = [
    names.length > 2 && names.length === members.length ? `All ${number(names.length)} members` : firstOf(names),
    missing > 0 ? counted(missing, "missing member") : "",
    stuck.length > 0 && moving.length > 0 ? `${number(moving.length)} more moving cells` : "",
  ];
  return groups.filter(Boolean).join(", and ") || (condition.status === "True" ? "Nobody" : "No single member");
}
