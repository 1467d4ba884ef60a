// The metrics and the documented alert rules, as Prometheus's own tool reads them.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, run, scratch, startDashboard, startFleet } from "./support/programs.js";

const manual = readFileSync(join(ROOT, "docs/dashboard.md"), "utf8");
const [, rules] = manual.match(/```yaml\n(.*?)```/s);
const all = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, name]) => name))].sort();

test("the documented alert rules are the chart's, and pass their tests", () => {
  assert.equal(rules, readFileSync(join(ROOT, "host/chart/files/dashboard-alerts.yaml"), "utf8"));
  const cwd = scratch();
  writeFileSync(join(cwd, "alerts.yaml"), rules);
  copyFileSync(join(import.meta.dirname, "alerts.test.yaml"), join(cwd, "alerts.test.yaml"));
  run("promtool", ["check", "rules", "alerts.yaml"], { cwd });
  run("promtool", ["test", "rules", "alerts.test.yaml"], { cwd });
});

test("a scrape passes promtool with a hostile version, and has just the documented metrics", async (t) => {
  const fleet = await startFleet(t);
  await fleet.steer(`0 deploy ${JSON.stringify('a"} 1\ncelld_state_injected{b="\\')}`);
  const { url } = await startDashboard(t, fleet.nodes, ["--expect-version", "v2"]);
  const scrape = await (await fetch(`${url}metrics`)).text();
  run("promtool", ["check", "metrics"], { input: scrape });

  // The cluster tests see the one that only `-A` has.
  const exported = all(`${scrape}celld_state_all_fleets_listed`, /^celld_state_(\w+)/gm);
  const names = manual
    .match(/## Metrics(.*)## Alerts/s)[1]
    .match(/^\| [^|]+/gm)
    .join();
  assert.deepEqual(exported, all(names, /`(\w+)`/g));
  for (const used of all(rules, /celld_state_(\w+)/g)) assert.ok(exported.includes(used), used);
});
