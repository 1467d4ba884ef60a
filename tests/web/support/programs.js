// The command and the simulator, as child processes.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

// Each scratch folder has a listener that removes it.
process.setMaxListeners(100);

export const ROOT = resolve(import.meta.dirname, "../../..");
const BUILT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");
export const BINARY = process.env.CELLD_STATE_BIN ?? join(BUILT, "celld-state");
export const SIM = join(BUILT, "examples/sim");

/** An empty folder outside the checkout, which lasts as long as this process. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "celld-state-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program to its end, checks its exit code, and returns its output. */
export function run(program, args, { exits = 0, ...options } = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: "utf8",
    timeout: 120_000,
    ...options,
  });
  assert.ifError(error);
  assert.ok([exits].flat().includes(status), `${program} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** Starts a program that is killed when `scope`, a test or the like, ends. */
export function start(scope, program, args, options) {
  const child = spawn(program, args, options);
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  scope.after(kill);
  return { child, kill };
}

/** The first match in a stream, which is drained from then on. */
export function firstMatch(stream, pattern) {
  return new Promise((found, fail) => {
    const seen = [];
    const lines = createInterface(stream);
    lines.on("line", (line) => (pattern.test(line) ? found(line.match(pattern)) : seen.push(line)));
    lines.on("close", () => fail(new Error(`no ${pattern} in:\n${seen.join("\n")}`)));
  });
}

/** A simulated fleet. `steer` takes the commands of host/sim/examples/sim.rs. */
export async function startFleet(scope, { nodes = 3, cells = 100, sim = SIM } = {}) {
  const { child } = start(scope, sim, [`${nodes}`, `${cells}`], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (command) => (child.stdin.write(`${command}\n`), (await lines.next()).value);
  const steer = async (...commands) => {
    for (const command of commands) assert.equal(await ask(command), "ok");
  };
  return { ...JSON.parse((await lines.next()).value), ask, steer };
}

/** `celld-state ARGS`, on a free loopback port unless `listen` names one. It sees no proxy or cluster of the machine's. */
export async function startServer(scope, args, { binary = BINARY, listen = "127.0.0.1:0" } = {}) {
  const server = start(scope, binary, [...args, "--listen", listen], { stdio: ["ignore", "pipe", "inherit"], env: {} });
  const [url] = await firstMatch(server.child.stdout, /http:\/\/\S+/);
  return { ...server, url };
}

/** A dashboard of these nodes that polls often. */
export function startDashboard(scope, nodes, args = [], { interval = "100ms", ...options } = {}) {
  return startServer(scope, ["dashboard", "--node", nodes.join(), "--interval", interval, ...args], options);
}
