// The cells that have yet to move, over time on the server's clock, with the verdict of each moment beneath.

/** @import { Point } from "../messages.js" */
/** @import { NodeRow, Report } from "../package/index.js" */
import { byId, element, setChildren, setText, withData } from "./dom.js";
import { counted, duration, number } from "./format.js";

const [MIN_SPAN_MS, USUAL_SPAN_MS, MAX_SPAN_MS] = [30_000, 5 * 60_000, 60 * 60_000];
const TONES = { True: "good", False: "busy", Unknown: "unknown" };

/**
 * @param {Report} report
 * @param {Point[] | undefined} points A recording is one moment, so it has figures but no chart.
 */
export function showChart(report, points) {
  setChildren(byId("pending"), ...figures(report));
  byId("chart").hidden = !points;
  if (points) draw(points);
}

/** @param {Report} report */
function figures({ application }) {
  const { nodes = [], observedNodes, unavailableNodes, swappingCells } = application;
  if (observedNodes === 0) return ["unknown"];
  const sum = (/** @type {NodeRow[]} */ rows) => rows.reduce((cells, { cellsLeft = 0 }) => cells + cellsLeft, 0);
  const behind = nodes.filter(({ findings }) => findings.some(({ kind }) => kind === "off-version"));
  const rest =
    behind.length > 0
      ? `not done, ${number(sum(behind))} of them on members that are out of step`
      : `pending, ${number(swappingCells)} swapping`;
  return [element("strong", "", number(sum(nodes))), ` ${rest}${unavailableNodes > 0 ? ", as far as observed" : ""}`];
}

/** @param {Point | undefined} point */
function timeOf(point) {
  return point ? Date.parse(point.at) : 0;
}

/**
 * Long enough for the whole of the latest rollout, which a quiet hour before it would squeeze into a corner.
 * @param {Point[]} points
 */
function spanOf(points) {
  const end = timeOf(points.at(-1));
  const beforeRollout = points.findLast(
    ({ status }, i) => status === "True" && (points[i + 1]?.status ?? "True") !== "True",
  );
  const rollout = beforeRollout ? 1.1 * (end - timeOf(beforeRollout)) : Infinity;
  return Math.max(Math.min(Math.max(rollout, USUAL_SPAN_MS), end - timeOf(points[0]), MAX_SPAN_MS), MIN_SPAN_MS);
}

/** @param {Point[]} history */
function draw(history) {
  const [end, span] = [timeOf(history.at(-1)), spanOf(history)];
  // One point off the left edge stays, for the line that comes from it.
  const points = history.filter((point, i) => timeOf(history[i + 1] ?? point) > end - span);
  const peak = Math.max(...points.map(({ cellsLeft }) => cellsLeft ?? 0));
  const ceiling = roundUp(peak);
  const across = (/** @type {Point} */ point) => Math.max(1 - (end - timeOf(point)) / span, 0);
  const x = (/** @type {Point} */ point) => (1000 * across(point)).toFixed(1);
  const y = (/** @type {Point} */ { cellsLeft = 0 }) => (100 * (1 - cellsLeft / ceiling)).toFixed(1);

  const lines = runs(points, (point) => point.cellsLeft === undefined)
    .filter(({ first }) => first.cellsLeft !== undefined)
    .map(({ first, all }) => ({ first, path: all.map((point) => `${x(point)} ${y(point)}`).join("L") }));
  // A segment of no length makes a lone point visible.
  byId("chart-line").setAttribute("d", lines.map(({ path }) => `M${path}h0`).join(""));
  byId("chart-area").setAttribute("d", lines.map(({ first, path }) => `M${x(first)} 100L${path}V100Z`).join(""));

  const stretches = runs(points, (point) => point.status).map(({ first, last }, i, all) => {
    const next = all[i + 1]?.first;
    const until = across(next?.follows ? next : last);
    const stretch = withData(element("i"), { tone: TONES[first.status] });
    stretch.style.right = `${100 * (1 - until)}%`;
    stretch.style.width = `${100 * (until - across(first))}%`;
    return stretch;
  });
  byId("chart-strip").replaceChildren(...stretches);

  setText(byId("chart-ceiling"), number(ceiling));
  setText(byId("chart-span"), `${duration(span)} earlier`);
  byId("chart-plot").ariaLabel = `At most ${counted(peak, "cell")} to move in the last ${duration(span)}`;
}

/**
 * Splits the points at each gap, and wherever `kind` changes.
 * @param {Point[]} points
 * @param {(point: Point) => unknown} kind
 */
function runs(points, kind) {
  /** @type {{ first: Point, last: Point, all: Point[] }[]} */
  const found = [];
  for (const point of points) {
    const run = found.at(-1);
    if (run && point.follows && kind(run.last) === kind(point)) {
      run.last = point;
      run.all.push(point);
    } else {
      found.push({ first: point, last: point, all: [point] });
    }
  }
  return found;
}

/** @param {number} peak */
function roundUp(peak) {
  const step = 10 ** Math.floor(Math.log10(Math.max(peak, 10)));
  return Math.max(Math.ceil(peak / step), 1) * step;
}
