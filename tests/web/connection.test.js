// The page when something comes between it and its server.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, openPage } from "./support/browser.js";
import { browser, drawsAnew, greens, shows, showsVerdict, watchFleet } from "./support/dashboard.js";
import { ROOT, scratch, start, startDashboard, startFleet } from "./support/programs.js";

/** Half of the longest interval. It takes about four, and the rest is for a busy machine. */
const SECONDS = 15;

async function quickly(waiting) {
  const began = performance.now();
  await waiting;
  assert.ok(performance.now() - began < SECONDS * 1000, `it took ${performance.now() - began} ms`);
}

/** A dashboard behind a proxy. `meddle` may change a request or its answer, or return true to have dealt with it. */
async function behindProxy(t, meddle, args) {
  const fleet = await startFleet(t);
  const { url } = await startDashboard(t, fleet.nodes, args);
  const address = await listen(t, (incoming, outgoing) => {
    if (meddle(incoming, outgoing) === true) return;
    const upstream = request(new URL(incoming.url, url), { headers: incoming.headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, { ...answer.headers, ...outgoing.getHeaders() }));
    });
    upstream.on("error", () => outgoing.destroy()).end();
  });
  return `http://${address}`;
}

/** Deals with the `nth` request for `path`, and says whether it has. */
function once(path, nth, deal) {
  let count = 0;
  const meddle = (incoming, outgoing) => incoming.url.includes(path) && ++count === nth && (deal(outgoing), true);
  return [meddle, () => count >= nth];
}

for (const [fault, path, deal] of [
  ["the first poll gets 403", "api/poll", (answer) => answer.writeHead(403).end()],
  ["the first poll gets 404", "api/poll", (answer) => answer.writeHead(404).end()],
  ["the first poll gets a login page", "api/poll", (answer) => answer.end("<html>")],
  ["the module gets 502", ".wasm", (answer) => answer.writeHead(502).end()],
  ["a script of the worker gets 502", "worker/judge.js", (answer) => answer.writeHead(502).end()],
]) {
  test(`${fault}: the page is live all the same`, async (t) => {
    const [meddle, happened] = once(path, 1, deal);
    const page = await openPage(t, browser, await behindProxy(t, meddle));
    await showsVerdict(page, "True · Converged");
    assert.ok(happened());
  });
}

test("one request is lost: the page is live again within seconds", async (t) => {
  const [meddle, happened] = once("api/poll", 5, () => {});
  const page = await openPage(t, browser, await behindProxy(t, meddle));
  while (!happened()) await sleep(50);
  await quickly(drawsAnew(page));
  await showsVerdict(page, "True · Converged");
});

test("a proxy may add a charset to the type", async (t) => {
  const addCharset = (incoming, outgoing) =>
    incoming.url.includes("api/") && outgoing.setHeader("content-type", "application/json; charset=utf-8");
  await showsVerdict(await openPage(t, browser, await behindProxy(t, addCharset)), "True · Converged");
});

test("a server that freezes or dies leaves no green, even under a long interval", async (t) => {
  const { server, page } = await watchFleet(t, { interval: "30s" });
  await showsVerdict(page, "True · Converged");
  server.child.kill("SIGSTOP");
  await quickly(shows(page, "h1", "No connection"));
  assert.equal(await greens(page), 0);
  server.child.kill("SIGCONT");
  await showsVerdict(page, "True · Converged");
  await server.kill();
  await quickly(shows(page, "h1", "No connection"));
  assert.equal(await greens(page), 0);
});

test("a server that answers, but whose poll never ends, leaves no green either", async (t) => {
  let stuck = false;
  const proxy = await behindProxy(
    t,
    (_, outgoing) => stuck && Boolean(setTimeout(() => outgoing.writeHead(204).end(), 500)),
  );
  const page = await openPage(t, browser, proxy);
  await showsVerdict(page, "True · Converged");
  stuck = true;
  await shows(page, "h1", "No fresh evidence");
  assert.equal(await greens(page), 0);
});

for (const kept of [false, true]) {
  test(`a proxy ${kept ? "keeps" : "strips"} its prefix, which is opened without the last slash`, async (t) => {
    const proxy = await behindProxy(t, (incoming, outgoing) => {
      if (!incoming.url.startsWith("/tools/celld")) return Boolean(outgoing.writeHead(404).end());
      if (!kept) incoming.url = incoming.url.replace(/^\/tools\/celld\/?/, "/");
    });
    const page = await openPage(t, browser, `${proxy}/tools/celld?a=b`);
    await showsVerdict(page, "True · Converged");
    assert.equal(page.url(), `${proxy}/tools/celld/?a=b`);
  });
}

test("the manual's recipe for nginx works, with a token", async (t) => {
  const [folder, fleet] = [scratch(), await startFleet(t)];
  writeFileSync(join(folder, "token"), "s3cret");
  const { url } = await startDashboard(t, fleet.nodes, ["--token-file", join(folder, "token")]);
  const [, recipe] = readFileSync(join(ROOT, "docs/dashboard.md"), "utf8").match(/```nginx\n(.*?)```/s);
  // Nothing else on the machine listens at this address.
  const address = `127.${[1, 2, 3].map(() => 1 + Math.floor(Math.random() * 254)).join(".")}:8080`;
  const buffers = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${folder};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `${process.getuid() === 0 ? "user root;" : ""} daemon off; master_process off; pid ${folder}/pid; events {}
     http { access_log off; ${buffers.join(" ")}
       server { listen ${address}; ${recipe.replace("127.0.0.1:8090", new URL(url).host)} } }`,
  );
  const { child } = start(t, "nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf")], { stdio: "inherit" });
  const answers = () => fetch(`http://${address}/tools/celld/healthz`).then(Boolean, () => false);
  while (!(await answers())) {
    assert.equal(child.exitCode, null, "nginx didn't start");
    await sleep(100);
  }
  const page = await openPage(t, browser, `http://${address}/tools/celld`, {
    httpCredentials: { username: "", password: "s3cret" },
  });
  await showsVerdict(page, "True · Converged");
});

test("the token changes: the page says so", async (t) => {
  const file = join(scratch(), "token");
  writeFileSync(file, "s3cret\n");
  const { page } = await watchFleet(t, {
    args: ["--token-file", file],
    httpCredentials: { username: "", password: "s3cret" },
  });
  await showsVerdict(page, "True · Converged");
  writeFileSync(file, "another\n");
  await shows(page, "#cause", "the token has changed, so reload the page");
  assert.equal(await greens(page), 0);
});

test("an unknown Host is named, and --allow-host takes commas", async (t) => {
  let host = "b.test";
  const proxy = await behindProxy(t, (incoming) => (incoming.headers.host = host), ["--allow-host", "a.test,b.test"]);
  const page = await openPage(t, browser, proxy);
  await showsVerdict(page, "True · Converged");
  host = "c.test";
  await shows(page, "#cause", "the Host c.test is unknown: add it with --allow-host c.test");
  host = "a.test";
  await showsVerdict(page, "True · Converged");
});
