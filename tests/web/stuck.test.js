// What someone on call needs from the page: who holds the rollout up, and for how long.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage } from "./support/browser.js";
import { browser, figure, shows, showsVerdict, tileNames, watchFleet } from "./support/dashboard.js";
import { startDashboard, startFleet } from "./support/programs.js";

const EXPECT_V2 = ["--expect-version", "v2"];

// The last test needs half a minute in which nobody looks, which passes while the others run.
const unwatched = await (async () => {
  const fleet = await startFleet({ after });
  const { url } = await startDashboard({ after }, fleet.nodes);
  await fetch(`${url}api/report`);
  const asked = await fleet.ask("requests");
  await fleet.steer("deploy v2");
  return { fleet, url, asked };
})();

test("the first seconds after a deploy are no alarm, and a minute later is", async (t) => {
  let lateBy = 0;
  const before = (page) =>
    page.context().route("**/api/poll*", async (route) => {
      const response = await route.fetch();
      if (response.status() !== 200) return route.fulfill({ response });
      const json = await response.json();
      json.history.since.at = new Date(Date.parse(json.history.since.at) - lateBy).toISOString();
      await route.fulfill({ json, headers: { "poll-age-ms": "0" } });
    });
  const { page } = await watchFleet(t, { args: EXPECT_V2, before });
  await shows(page, "#verdict[data-tone=busy] h1", "Waiting for nodes to adopt");
  lateBy = 5 * 60_000;
  await shows(page, "#verdict[data-tone=bad] h1", "Not done: wrong version");
  assert.match(await figure(page, "Not converged for"), /^at least [56] min$/);
  await page.context().unrouteAll({ behavior: "ignoreErrors" });
});

test("a member on the old version is out of step everywhere, and its cells count as not done", async (t) => {
  const { fleet, page } = await watchFleet(t, { args: EXPECT_V2 });
  await fleet.steer("0 deploy v2", "0 settle", "1 deploy v2", "1 swap 75");
  await shows(page, "#pending", /^125 not done, 100 of them on members that are out of step$/);
  for (const [node, state, share, cells] of [
    [2, "Out of step", "0", "100"],
    [1, "Moving cells", "0.75", "25"],
    [0, "Converged", "1", "0"],
  ]) {
    const tile = page.locator(".tile", { hasText: fleet.nodes[node] });
    assert.equal(await tile.locator(".label").textContent(), state);
    assert.equal(await tile.locator(".bar").evaluate((bar) => bar.style.getPropertyValue("--share")), share);
    await tile.click();
    assert.deepEqual([await figure(page, "State"), await figure(page, "Cells not done")], [state, cells]);
    await page.keyboard.press("Escape");
  }
});

test("the one of a hundred on the wrong version comes first while all move cells", async (t) => {
  const { fleet, page } = await watchFleet(t, { nodes: 100, args: EXPECT_V2, interval: "500ms" });
  await showsVerdict(page, "False · UnexpectedVersion");
  const wrong = (await tileNames(page))[70];
  await fleet.steer("deploy v2", `${fleet.nodes.indexOf(wrong)} deploy v3`);
  await shows(page, "#held-up-by", `${wrong}, and 99 more moving cells`);
  await shows(page, "#tiles li:first-child", new RegExp(`^${wrong}\\s*Out of step`));
});

test("the one of a hundred that lacks room is named beside the answer, and comes first", async (t) => {
  const { fleet, page } = await watchFleet(t, { nodes: 100, interval: "500ms" });
  const colour = () => page.locator("#can-lose").evaluate((answer) => getComputedStyle(answer).color);
  await shows(page, "#can-lose", "Yes");
  const [usual, short] = [await colour(), (await tileNames(page))[80]];
  await fleet.steer(`${fleet.nodes.indexOf(short)} load low-memory`);
  await shows(page, "#room", new RegExp(`No\\s+${short}: .*no memory headroom`));
  assert.notEqual(await colour(), usual);
  assert.equal((await tileNames(page))[0], short);
});

test("open details get the member's raw response, decoded in the browser", async (t) => {
  const { fleet, page } = await watchFleet(t);
  await fleet.steer("1 deploy v2");
  await showsVerdict(page, "False · MixedVersions");
  await page.locator(".tile", { hasText: fleet.nodes[1] }).click();
  await shows(page, "#response", "decoded here: v2 at generation 2, with 100 cells");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save response" }).click();
  const { deployment } = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  assert.equal(Object.keys(deployment.cells).length, 100);

  await fleet.steer("1 stop");
  await shows(page, "#response", "no raw response");
});

test("a page opened late has the time and the chart so far, from polls that nobody asked for", async (t) => {
  const { fleet, url, asked } = unwatched;
  while ((await fleet.ask("requests")) === asked) await sleep(200);
  await sleep(2000);
  await fleet.steer("swap 90");

  const page = await openPage(t, browser, url);
  for (const visit of ["opened", "reloaded"]) {
    await shows(page, "#pending", /^30 pending/);
    assert.ok(Number((await figure(page, "Not converged for")).match(/^(\d+) s$/)[1]) >= 2, visit);
    assert.match(await page.getByRole("img").getAttribute("aria-label"), /^At most 300 cells/, visit);
    assert.equal(await page.locator("#chart-strip i").count(), 2, visit);
    await page.reload();
  }
});
