// Files dropped on the page, live and in a static copy.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openPage, serveFolder } from "./support/browser.js";
import {
  browser,
  drop,
  dropPaths,
  figure,
  greens,
  shows,
  showsVerdict,
  tileNames,
  watchFleet,
} from "./support/dashboard.js";
import { BEYOND_DOUBLES, CASES } from "./support/package.js";
import { BINARY, ROOT, run, scratch, startFleet } from "./support/programs.js";

const pretty = (json) => JSON.stringify(JSON.parse(json), null, 2).replaceAll("\n", "\r\n");
const SAVED_AS = {
  plain: (json) => json,
  pretty,
  bom: (json) => `\ufeff${json}`,
  powershell: (json) => Buffer.from(`\ufeff${pretty(json)}\r\n`, "utf16le"),
};

/** The exported page on a plain file server, under a path of its own. */
async function staticCopy(t) {
  const folder = scratch();
  run(BINARY, ["dashboard", "--export", join(folder, "tools/celld")]);
  const page = await openPage(t, browser, `${await serveFolder(t, folder)}tools/celld/`);
  await shows(page, "h1", "Drop a file");
  return page;
}

test("a static copy decodes a response however it was saved, and sends nothing", async (t) => {
  const page = await staticCopy(t);
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  for (const [name, save] of Object.entries(SAVED_AS)) {
    await drop(page, `${name}.json`, save(`${CASES[0].body}`));
    assert.deepEqual([await figure(page, "Pending cells"), await figure(page, "Owned cells")], ["1", "7"], name);
  }
  await drop(page, "large.json", BEYOND_DOUBLES);
  assert.deepEqual([await figure(page, "Pending cells"), await figure(page, "Generation")], ["1", "9007199254740993"]);
  assert.deepEqual(requests, []);
});

test("a static copy judges recorded evidence as status did", async (t) => {
  const [page, fleet, file] = [await staticCopy(t), await startFleet(t), join(scratch(), "evidence.json")];
  await fleet.steer("1 deploy v2");
  const status = ["status", "--node", fleet.nodes.join(), "--record", file, "-o", "json"];
  const { condition } = JSON.parse(run(BINARY, status, { exits: 1 }));
  for (const [name, save] of Object.entries(SAVED_AS)) {
    await drop(page, `${name}.json`, save(readFileSync(file, "utf8")));
    assert.equal(await page.locator("#cause").innerText(), condition.message.replaceAll("`", ""), name);
    assert.match(await page.locator("h1").innerText(), /^Recorded/);
  }

  await drop(page, "future.json", JSON.stringify({ ...JSON.parse(readFileSync(file)), format: 2 }));
  await shows(page, "#cause", "it has format 2");
  assert.equal(await page.locator(".tile").count(), 0);
});

test("the checked-in evidence gets the verdicts of replay", async (t) => {
  const [page, folder] = [await staticCopy(t), join(ROOT, "tests/evidence")];
  for (const name of readdirSync(folder)) {
    const { condition } = JSON.parse(run(BINARY, ["replay", join(folder, name), "-o", "json"], { exits: [0, 1, 3] }));
    await drop(page, name, readFileSync(join(folder, name)));
    assert.equal(await page.locator("#cause").innerText(), condition.message.replaceAll("`", ""), name);
  }
});

test("a static copy brings its security policy along", async (t) => {
  const page = await staticCopy(t);
  assert.match(
    await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content"),
    /^default-src 'none'/,
  );
});

test("a bad file is refused with its kind", async (t) => {
  const page = await staticCopy(t);
  const brokenUtf8 = Buffer.from(BEYOND_DOUBLES.replace("v2", "v\xff"), "latin1");
  const files = [
    ["", "malformed"],
    [brokenUtf8, "malformed"],
    ['{"a":1,"a":2}', "duplicate-key"],
  ];
  for (const [i, [content, kind]] of files.entries()) {
    await drop(page, `${i}.json`, content);
    assert.equal(await page.locator("#condition").innerText(), kind);
  }
});

test("a file that is no response has the cause that inspect gives", async (t) => {
  const [page, fleet, folder] = [await staticCopy(t), await startFleet(t), scratch()];
  const body = `${CASES[0].body}`;
  const files = {
    "is empty": "",
    "HTTP headers": `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n${body}`,
    "an HTML page": "<!doctype html><h1>502 Bad Gateway</h1>",
    "cut off": body.slice(0, 100),
    "status --record": run(BINARY, ["status", "--node", fleet.nodes.join(), "-o", "json"]),
    "neither a response": '{"name": "chat", "version": "1.0.0"}',
    "a directory": undefined,
  };
  for (const [i, [cause, content]] of Object.entries(files).entries()) {
    const path = join(folder, `saved-${i}`);
    if (content === undefined) mkdirSync(path);
    else writeFileSync(path, content);
    await dropPaths(page, path);
    const shown = await page.locator("#cause").innerText();
    const { stdout, stderr } = spawnSync(BINARY, ["inspect", path], { encoding: "utf8" });
    assert.ok(shown.includes(cause), shown);
    assert.ok(`${stdout}${stderr}`.replaceAll("`", "").includes(shown.slice(1, -1)), `${shown} in ${stdout}${stderr}`);
  }
});

test("the responses of three nodes all show, and whether they agree, as inspect says", async (t) => {
  const [page, fleet, cwd] = [await staticCopy(t), await startFleet(t), scratch()];
  for (const [round, headline] of ["These files agree", "These files disagree"].entries()) {
    const names = ["a", "b", "c"].map((node) => `${node}${round}.json`);
    for (const [i, name] of names.entries()) {
      writeFileSync(join(cwd, name), await (await fetch(`http://${fleet.nodes[i]}/state`)).text());
    }
    await dropPaths(page, ...names.map((name) => join(cwd, name)));
    assert.equal(await page.locator("h1").innerText(), headline);
    assert.deepEqual(await page.locator("#files h2").allInnerTexts(), names);
    const [, said] = run(BINARY, ["inspect", ...names], { cwd }).match(/Together: t(.*)/);
    assert.equal(await page.locator("#cause").innerText(), `T${said.replaceAll("`", "")}.`);
    assert.match(said, /not a verdict on the fleet/);
    assert.equal(await greens(page), 0);
    await fleet.steer("2 deploy v2");
  }
});

test("a stock node's load shows, live and in a saved response", async (t) => {
  const { fleet, page } = await watchFleet(t);
  await fleet.steer("runtime stock", "1 load pressured");
  await shows(page, "#room", new RegExp(`No\\s+${fleet.nodes[1]}: .*pressured`));
  await page.locator(".tile").first().click();
  assert.deepEqual([await figure(page, "Pressured"), await figure(page, "Owned cells")], ["Yes", "100"]);
  assert.equal(await page.locator("dt", { hasText: "Process" }).count(), 0);
  await page.keyboard.press("Escape");

  await drop(page, "stock.json", await (await fetch(`http://${fleet.nodes[1]}/state`)).text());
  const card = page.locator("#files");
  assert.deepEqual([await figure(card, "Pressured"), await figure(card, "Owned cells")], ["Yes", "100"]);
});

test("a recording answers its own question, so a denial is not shown as done", async (t) => {
  const [page, fleet, folder] = [await staticCopy(t), await startFleet(t), scratch()];
  await fleet.steer("1 load pressured");
  for (const [headline, ...command] of [
    ["The fleet can't lose a member", "capacity"],
    ["The member may not go now", "can-remove", fleet.nodes[0], "--for-good"],
  ]) {
    const file = join(folder, `${command[0]}.json`);
    const args = [...command, "--node", fleet.nodes.join(), "--record", file, "-o", "json"];
    const { condition } = JSON.parse(run(BINARY, args, { exits: 1 }));
    await dropPaths(page, file);
    assert.equal(await page.locator("h1").innerText(), `Recorded: ${headline}`);
    assert.equal(await page.locator("#cause").innerText(), condition.message.replaceAll("`", ""));
  }
});

test("saved evidence names its fleet, in the file's name and in the page", async (t) => {
  const { page } = await watchFleet(t);
  await showsVerdict(page, "True · Converged");
  const [first] = await tileNames(page);
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save evidence" }).click();
  const download = await downloading;
  assert.match(download.suggestedFilename(), new RegExp(`^evidence-${first.replace(":", "-")}-and-2-more-20.*Z.json$`));
  await drop(page, "renamed.json", readFileSync(await download.path()));
  assert.equal(await page.locator("#subject").innerText(), `${first} and 2 more · File: renamed.json`);
});

test("on a live page, a picked file stays until it is closed", async (t) => {
  const { fleet, page } = await watchFleet(t);
  await showsVerdict(page, "True · Converged");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open file" }).click();
  await (await chooser).setFiles({ name: "state.json", mimeType: "application/json", buffer: CASES[0].body });
  await shows(page, "h1", "One node's saved response");

  await fleet.steer("0 deploy v2");
  for (let i = 0; i < 3; i++) await page.context().waitForEvent("requestfinished");
  assert.equal(await page.locator("h1").innerText(), "One node's saved response");
  await page.getByRole("button", { name: "Close file" }).click();
  await showsVerdict(page, "False · MixedVersions");
});
