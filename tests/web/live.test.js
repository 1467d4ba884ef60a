// The dashboard in Chromium, watching a fleet.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen, openPage } from "./support/browser.js";
import { browser, drop, figure, greens, shows, showsVerdict, tileNames, watchFleet } from "./support/dashboard.js";
import { BEYOND_DOUBLES } from "./support/package.js";
import { BINARY, run, scratch, startDashboard, startServer } from "./support/programs.js";

/** Waits for a verdict, and checks it against `replay` of the evidence that the page saves. */
async function agreesWithReplay(page, verdict, cause = "") {
  await showsVerdict(page, verdict);
  await shows(page, "#cause", cause);
  const download = page.waitForEvent("download");
  // In one task, so that no poll comes between the reading and the click.
  const shown = await page.evaluate(() => {
    document.getElementById("save").click();
    return ["condition", "cause"].map((id) => document.getElementById(id).textContent);
  });
  const file = await (await download).path();
  const { condition } = JSON.parse(run(BINARY, ["replay", file, "-o", "json"], { exits: [0, 1, 3] }));
  assert.deepEqual(shown, [`${condition.status} · ${condition.reason}`, condition.message.replaceAll("`", "")]);
  return download;
}

test("a rollout, then a node dies, then the server dies and comes back", async (t) => {
  const { fleet, server, page } = await watchFleet(t);
  await agreesWithReplay(page, "True · Converged", "no version was named as the expected one");
  assert.equal(await figure(page, "Expected version"), "None given");
  assert.match(await figure(page, "Evidence"), /^\d+ s old$/);

  await fleet.steer("0 deploy v2", "0 settle", "1 deploy v2", "1 settle");
  await shows(page, "#versions li:has-text('v2')", "2 members");
  await agreesWithReplay(page, "False · MixedVersions");
  await shows(page, "#held-up-by", new RegExp(`^${fleet.nodes[2]}$`));
  assert.equal((await tileNames(page))[0], fleet.nodes[2]);

  await fleet.steer("2 deploy v2", "2 swap 60");
  await agreesWithReplay(page, "False · Converging", "40 cells pending");
  assert.match(await page.locator("#pending").innerText(), /^40 pending/);
  assert.match(await page.getByRole("img").getAttribute("aria-label"), /^At most (40|100) cells to move/);

  await fleet.steer("settle");
  await agreesWithReplay(page, "True · Converged", "v2");
  assert.equal(await figure(page, "Held up by"), "Nobody");

  await fleet.steer("1 stop");
  await agreesWithReplay(page, "Unknown · IncompleteCoverage");
  assert.match(await page.locator(".tile").first().innerText(), new RegExp(`^${fleet.nodes[1]}\\s+Unavailable`));

  await fleet.steer("1 start");
  await showsVerdict(page, "True · Converged");
  const favicon = await page.locator("#favicon").getAttribute("href");
  assert.ok((await greens(page)) > 0);
  await server.kill();
  await shows(page, "h1", "No connection to the server");
  assert.equal(await greens(page), 0);
  assert.match(await page.title(), /^No connection/);
  assert.notEqual(await page.locator("#favicon").getAttribute("href"), favicon);

  await startDashboard(t, fleet.nodes, [], { listen: new URL(server.url).host });
  await showsVerdict(page, "True · Converged");
});

test("a fleet that agrees on the wrong version is not done", async (t) => {
  const { fleet, page } = await watchFleet(t, { args: ["--expect-version", "v2"] });
  await agreesWithReplay(page, "False · UnexpectedVersion");
  assert.equal(await figure(page, "Expected version"), "v2");
  assert.equal(await greens(page), 1, "only the chart's key");
  await fleet.steer("deploy v2", "settle");
  await shows(page, "h1", "The deploy is done");
});

test("a Kubernetes fleet that can't be read is named, with the cause", async (t) => {
  const server = await listen(t, (_, response) => response.writeHead(503).end());
  const kubeconfig = join(scratch(), "kubeconfig");
  const config = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", namespace: "demo" } }],
    clusters: [{ name: "test", cluster: { server: `http://${server}` } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const { url } = await startServer(t, ["dashboard", "--workload", "statefulset/chat", "--kubeconfig", kubeconfig]);
  const page = await openPage(t, browser, url);
  const saved = await agreesWithReplay(page, "Unknown · WorkloadUnavailable");
  assert.equal(await page.locator("#subject").innerText(), "StatefulSet demo/chat");
  assert.equal(await page.locator("#pending").innerText(), "unknown");
  assert.match(saved.suggestedFilename(), /^evidence-StatefulSet-demo-chat-/);
  await drop(page, "renamed.json", readFileSync(await saved.path()));
  assert.equal(await page.locator("#subject").innerText(), "StatefulSet demo/chat · File: renamed.json");
});

test("markup in a version shows as text", async (t) => {
  const version = "<img src=x onerror=alert(1)>";
  const { fleet, page } = await watchFleet(t, { args: ["--expect-version", version] });
  await fleet.steer(`deploy ${version}`);
  await showsVerdict(page, "False · Converging");
  await page.locator(".tile").first().click();
  for (const place of ["#cause", "#expected", "#versions", ".tile", "dialog"]) await shows(page, place, version);
  assert.equal(await page.locator("img").count(), 0);
});

test("a cell at 2^53 under a generation of 2^53+1 is pending", async (t) => {
  const node = await listen(t, (_, response) => response.end(BEYOND_DOUBLES));
  const page = await openPage(t, browser, (await startDashboard(t, [node])).url);
  await agreesWithReplay(page, "False · Converging");
  assert.equal(await page.locator("#pending").innerText(), "1 pending, 0 swapping");
});

test("the page refuses bodies as the command does, within --max-bytes", async (t) => {
  const { fleet, page } = await watchFleet(t, { nodes: 4, args: ["--max-bytes", "2000000"] });
  await fleet.steer("0 fault oversize", "1 fault actor-stopped", "2 fault endless", "3 runtime legacy");
  await shows(page, ".tile", "Unsupported");
  await agreesWithReplay(page, "Unknown · IncompleteCoverage", /1 of 4 members observed/);
  for (const cause of ["actor has stopped", "limit of 2000000 bytes"]) await shows(page, ".tile", cause);
});

test("the browser's clock plays no part in a verdict", async (t) => {
  const skew = `Date = class extends Date {
    constructor(...given) { super(...(given.length ? given : [Date.now()])); }
    static now() { return super.now() + 365 * 86400e3; }
  };\n`;
  const before = (page) =>
    page.context().route("**/main.js", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: skew + (await response.text()) });
    });
  const { page } = await watchFleet(t, { before });
  await showsVerdict(page, "True · Converged");
  for (const realm of [page, ...page.workers()])
    assert.ok((await realm.evaluate(() => Date.now())) > Date.now() + 1e10);
  assert.equal(await figure(page, "Room to lose a member"), "Yes");
  assert.match(await figure(page, "Evidence"), /^\d s old$/);
});

test("a browser gives the token as a password", async (t) => {
  const file = join(scratch(), "token");
  writeFileSync(file, "s3cret\n");
  const { server, page } = await watchFleet(t, {
    args: ["--token-file", file],
    httpCredentials: { username: "", password: "s3cret" },
  });
  await showsVerdict(page, "True · Converged");
  assert.equal((await fetch(server.url)).status, 401);
});

test("the demo's rollout repeats", async (t) => {
  const page = await openPage(t, browser, (await startServer(t, ["demo", "--dashboard"])).url);
  for (const verdict of ["False · MixedVersions", "False · Converging", "True · Converged", "False · MixedVersions"]) {
    await showsVerdict(page, verdict);
  }
});
