// Figures and names in words.

/** @import { Judged } from "../messages.js" */

export const { format: number } = new Intl.NumberFormat("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} count */
export function bytes(count) {
  if (count < 2 ** 20) return `${number(Math.ceil(count / 2 ** 10))} KiB`;
  return count < 2 ** 30 ? `${number(Math.round(count / 2 ** 20))} MiB` : `${(count / 2 ** 30).toFixed(1)} GiB`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

/** @param {string} timestamp */
export function time(timestamp) {
  return timestamp.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC");
}

/** @param {string} clause One of our own, which doesn't begin with a name. */
export function sentence(clause) {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${clause.endsWith("?") ? "" : "."}`;
}

/** @param {string[]} items */
export function listed(items) {
  return new Intl.ListFormat("en-GB").format(items);
}

/**
 * Up to two names, and otherwise the first and a count.
 * @param {string[]} names
 */
export function firstOf(names) {
  return listed(names.length > 2 ? [`${names[0]}`, `${number(names.length - 1)} more`] : names);
}

/**
 * A fleet outside Kubernetes has no name, so it goes by its members.
 * @param {Judged} judged
 */
export function fleetName({ report: { fleet, application } }) {
  if (fleet) return `${fleet.kind} ${fleet.namespace}/${fleet.name}`;
  return firstOf((application.nodes ?? []).map(({ name }) => name));
}
