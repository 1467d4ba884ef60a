// Headless Chromium, and file servers for it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { run } from "./programs.js";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** The browser that `CHROMIUM` names, or else `chromium` on the PATH. */
export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? run("which", ["chromium"]).trim() });
}

/** A page that fails its test if it throws, breaks its security policy, or asks another origin for anything. */
export async function openPage(scope, browser, url, { before, ...options } = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  context.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  scope.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await before?.(page);
  await page.goto(url);
  return page;
}

/** Serves on a free loopback port until `scope` ends, and returns the `IP:PORT`. */
export async function listen(scope, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  scope.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Serves a folder as a plain file server would, and returns its URL. */
export async function serveFolder(scope, folder, headers = {}) {
  const address = await listen(scope, async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    const body = await readFile(join(folder, path)).catch(() => undefined);
    response
      .writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "text/plain", ...headers })
      .end(body);
  });
  return `http://${address}/`;
}
