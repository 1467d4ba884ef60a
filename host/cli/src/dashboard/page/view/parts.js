// The figures of a node's state, as tables.

/** @import { Application, Sample } from "../package/index.js" */
import { element, prose } from "./dom.js";
import { bytes, number } from "./format.js";

/** @typedef {Record<string, string | number | boolean | Node | undefined>} Figures */

/**
 * @param {Partial<Application> & { cellsLeft?: number }} application
 * @returns {Figures}
 */
export function applicationFigures(application) {
  return {
    Version: code(application.version),
    Prefix: code(application.prefix),
    Generation: application.generation,
    "Resident cells": application.residentCells,
    "Cells not done": application.cellsLeft,
    "Pending cells": application.pendingCells,
    "Swapping cells": application.swappingCells,
    "Restoring cells": application.restoringCells,
    Process: code(application.runtimeGeneration),
  };
}

/**
 * @param {Partial<Sample>} load
 * @returns {Figures}
 */
export function loadFigures(load) {
  return {
    "Has room": load.hasRoom,
    "Memory headroom": load.memoryHeadroom,
    Pressured: load.pressured,
    Draining: load.draining,
    "Rebalancer paused": load.rebalancePaused,
    "Waiting for capacity": load.capacityWaiting,
    "Waiting for activation": load.activationWaiting,
    "Occupied slots": load.occupied,
    "Owned cells": load.ownedCells,
    "Memory in use": size(load.inUseBytes),
    "Resident set": size(load.rssBytes),
    "Container CPU":
      load.metrics && `${number(load.metrics.cpuMillicores)} millicores, ${load.metrics.ageSeconds} s ago`,
    "Container memory": size(load.metrics?.memoryBytes),
    "Metrics Server": load.metricsMissing,
  };
}

/** @param {number | undefined} count */
function size(count) {
  return count === undefined ? undefined : bytes(count);
}

/** @param {string | undefined} text */
export function code(text) {
  return text === undefined ? undefined : element("code", "", text);
}

/**
 * @param {string} title
 * @param {string | undefined} problem
 * @param {Figures} figures Those that are undefined are left out: missing data is never zero.
 */
export function part(title, problem, figures) {
  const rows = Object.entries(figures).flatMap(([name, value]) => {
    if (value === undefined) return [];
    const shown =
      typeof value === "boolean" ? (value ? "Yes" : "No") : typeof value === "number" ? number(value) : value;
    return [element("div", "", element("dt", "", name), element("dd", "", shown))];
  });
  const note = problem === undefined ? "" : element("p", "problem", ...prose(problem));
  return element("section", "", element("h3", "", title), note, element("dl", "", ...rows));
}
