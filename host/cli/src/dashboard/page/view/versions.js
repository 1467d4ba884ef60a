// How the members are split between versions.

/** @import { Report } from "../package/index.js" */
import { bar, byId, element, setChildren, setText } from "./dom.js";
import { counted, number } from "./format.js";

const COLOURS = 4;

/**
 * The colour of each version on the page. It lasts while the version does.
 * @type {Map<string, number>}
 */
let colours = new Map();

/** @param {Report} report */
export function assignColours({ application, expected }) {
  const versions = new Set(
    [...(application.versions ?? []), ...(expected ? [expected] : [])].map(({ version }) => version),
  );
  colours = new Map([...colours].filter(([version]) => versions.has(version)));
  for (const version of versions) {
    const used = new Set(colours.values());
    const free = Array.from({ length: COLOURS }, (_, i) => i).find((colour) => !used.has(colour));
    if (!colours.has(version)) colours.set(version, free ?? colours.size % COLOURS);
  }
}

/** @param {string | undefined} version */
export function colourOf(version) {
  return String((version === undefined ? undefined : colours.get(version)) ?? "none");
}

/** @param {Report} report */
export function showVersions({ application, expected }) {
  const { versions = [], expectedNodes, observedNodes, unavailableNodes } = application;
  const total = Math.max(observedNodes + unavailableNodes, 1);

  /**
   * @param {string | undefined} version
   * @param {Node} label
   * @param {number} members
   */
  const row = (version, label, members, isExpected = false) => {
    const item = element(
      "li",
      "",
      element("span", "label", label, isExpected ? element("span", "tag", "expected") : ""),
      element("span", "count", counted(members, "member")),
      bar(members / total),
    );
    item.dataset.colour = colourOf(version);
    return item;
  };

  // The findings say who is off the expected version, and whether it takes the prefix to tell.
  const splits = versions.map((seen) => {
    const member = application.nodes?.find(({ version, prefix }) => version === seen.version && prefix === seen.prefix);
    const off = member?.findings.find((finding) => finding.kind === "off-version");
    return { ...seen, label: off?.runs ?? seen.version, isExpected: Boolean(expected) && !off?.expected };
  });
  const rows = splits
    .sort((a, b) => Number(b.isExpected) - Number(a.isExpected) || b.nodes - a.nodes)
    .map(({ version, label, nodes, isExpected }) => row(version, element("code", "", label), nodes, isExpected));
  if (expected && !splits.some(({ isExpected }) => isExpected)) {
    rows.unshift(row(expected.version, element("code", "", expected.prefix ?? expected.version), 0, true));
  }
  if (unavailableNodes > 0) rows.push(row(undefined, new Text("Not observed"), unavailableNodes));

  setChildren(byId("versions"), ...rows);
  setText(byId("coverage"), `${number(observedNodes)} of ${counted(expectedNodes, "member")} observed`);
}
