// The packed tarball in Node.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { BEYOND_DOUBLES, CASES, REVIEW, evidenceOf, newProject, pack, asInTheCases } from "./support/package.js";
import { run } from "./support/programs.js";

const project = newProject();
const installed = (path) => pathToFileURL(join(project, "node_modules/celld-state", path));
writeFileSync(join(project, "entry.js"), 'export * from "celld-state";');
const api = await import(join(project, "entry.js"));
const { admit, collectEvidence, decodeState, evaluateCapacity, evaluateFleet, evaluateRemoval } = api;
await api.init();

const [good] = CASES;

/** Runs a script in a process of its own, where nothing is loaded yet, and checks that a good call then works. */
function inFreshProcess(script, flags = []) {
  const prelude = `
    import assert from "node:assert/strict";
    import { readFileSync } from "node:fs";
    import { admit, decodeState, evaluateCapacity, evaluateFleet, init } from "celld-state";
    import { initSync } from ${JSON.stringify(installed("dist/celld_state_js.js"))};
    const memoryBytes = () => initSync().memory.buffer.byteLength;
    const url = new URL(import.meta.resolve("celld-state/module.wasm"));`;
  const input = `${prelude}\n${script}\nconsole.log(JSON.stringify(decodeState(${JSON.stringify(`${good.body}`)})));`;
  const output = run(process.execPath, [...flags, "--input-type=module"], { cwd: project, input });
  assert.deepEqual(asInTheCases(JSON.parse(output)), good.expect);
}

test("the tarball has one module, both licences, no dependency and no script", () => {
  const paths = pack().files.map(({ path }) => path);
  assert.equal(paths.filter((path) => path.endsWith(".wasm")).length, 1);
  assert.equal(paths.filter((path) => path.startsWith("LICENSE-")).length, 2);
  const manifest = JSON.parse(readFileSync(installed("package.json")));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key)),
    [],
  );
  const judges = ["evaluateCapacity", "evaluateFleet", "evaluateRemoval"];
  const rest = ["admit", "collectEvidence", "compareResponses", "decodeState", "explainFile", "init"];
  assert.deepEqual(Object.keys(api), [...judges, ...rest].sort());
});

test("every decoder case gives its answer", () => {
  assert.ok(CASES.length > 50);
  for (const { name, body, expect } of CASES) assert.deepEqual(asInTheCases(decodeState(body)), expect, name);
});

test("a body may be text, a buffer of any realm, or any view of one", () => {
  const padded = Buffer.concat([Buffer.from("["), good.body, Buffer.from("]")]);
  const foreign = runInNewContext(`new ArrayBuffer(${good.body.length})`);
  new Uint8Array(foreign).set(good.body);
  const view = new DataView(padded.buffer, padded.byteOffset + 1, good.body.length);
  for (const body of [`${good.body}`, foreign, view]) assert.deepEqual(asInTheCases(decodeState(body)), good.expect);
  assert.throws(() => decodeState(JSON.parse(good.body)), /bytes or text/);
});

test("maxBytes moves the limit, up to the ceiling", () => {
  const padded = (length) => Buffer.concat([good.body, Buffer.alloc(length - good.body.length, " ")]);
  assert.deepEqual(asInTheCases(decodeState(padded(2 ** 20))), good.expect);
  assert.equal(decodeState(padded(2 ** 20 + 1)).error.kind, "too-large");
  assert.equal(decodeState(good.body, { maxBytes: good.body.length - 1 }).error.kind, "too-large");
  // 2^32 would be zero if it were cut to the module's 32 bits.
  assert.deepEqual(asInTheCases(decodeState(padded(2 ** 20 + 1), { maxBytes: 2 ** 32 })), good.expect);
  assert.match(decodeState(padded(2 ** 26 + 1), { maxBytes: 2 ** 32 }).error.message, /67108864 bytes/);
  for (const maxBytes of [-1, 1.5, NaN, "1000"]) assert.throws(() => decodeState(good.body, { maxBytes }), RangeError);
});

test("no integer is rounded", () => {
  const state = decodeState(BEYOND_DOUBLES);
  assert.equal(state.application.generation, "9007199254740993");
  assert.equal(evaluateFleet(evidenceOf(state)).application.pendingCells, 1);

  const edited = JSON.stringify(evidenceOf(state)).replace('"pendingCells":1', '"pendingCells":9007199254740993');
  assert.throws(() => evaluateFleet(edited), /`pendingCells` is too large/);
});

test("evidence, reviews and facts may be objects, text or bytes", () => {
  const evidence = evidenceOf(decodeState(good.body));
  const facts = { now: evidence.judgedAt };
  for (const as of [(value) => value, JSON.stringify, (value) => Buffer.from(JSON.stringify(value))]) {
    assert.equal(evaluateFleet(as(evidence)).condition.reason, "Converging");
    assert.equal(evaluateCapacity(as(evidence)).condition.reason, "SingleMember");
    assert.equal(admit(as(REVIEW), as(facts)).query.path, "/apis/apps/v1/namespaces/demo/statefulsets/chat");
  }
});

test("collectEvidence takes responses, bodies and failures, and dates each", async () => {
  const late = new Promise((resolve) => setTimeout(resolve, 50, new Response(good.body)));
  const responses = new Map([
    ["127.0.0.1", late],
    ["127.0.0.2", new Response("recovering", { status: 503 })],
    ["127.0.0.3", Promise.reject(new DOMException("too slow", "TimeoutError"))],
    ["127.0.0.4", Promise.reject(new TypeError("fetch failed", { cause: new Error("refused") }))],
    ["127.0.0.5", "{"],
    ["127.0.0.6", new Response("", { status: 501 })],
  ]);
  const evidence = await collectEvidence(responses, { version: "v2" });
  assert.ok(evidence.readings[0].receivedAt > evidence.readings[1].receivedAt);
  const { application } = evaluateFleet(evidence);
  const worst = application.nodes.map(({ findings: [{ kind, failure }] }) => failure ?? kind);
  assert.deepEqual(worst, ["off-version", "status", "timeout", "connection", "malformed", "unsupported"]);
});

test("evaluateRemoval answers about a member, or about the one that was recorded", () => {
  const evidence = evidenceOf(decodeState(good.body));
  const [member] = evidence.opening.addresses.members;
  assert.equal(evaluateRemoval(evidence, { member }).condition.reason, "Removable");
  assert.equal(evaluateRemoval(evidence, { member: "127.0.0.9" }).error.kind, "not-a-member");
  assert.equal(evaluateRemoval(evidence).error.kind, "invalid-departure");
  const recorded = { ...evidence, question: { removal: { member, forGood: true } } };
  assert.deepEqual(evaluateRemoval(recorded).findings, [{ kind: "nobody-stays" }]);
});

test("admit asks for what it needs, then decides", () => {
  const facts = { now: "2027-01-02T10:00:00Z", opening: {} };
  const { stage, query } = admit(REVIEW, facts);
  facts[stage][query.slot] = { found: { metadata: { name: "chat", namespace: "demo" }, spec: { replicas: 3 } } };
  const { step, review } = admit(REVIEW, facts);
  assert.deepEqual([step, review.response.uid, review.response.allowed], ["decide", "review-1", true]);
});

test("100,000 bad calls are values, and leave the module's memory flat", () => {
  const bad = CASES.filter(({ expect }) => expect.error).map(({ body, expect }) => [
    body.toString("base64"),
    expect.error.kind,
  ]);
  inFreshProcess(`
    await init();
    const calls = [
      ...${JSON.stringify(bad)}.map(([body, kind]) => [() => decodeState(Buffer.from(body, "base64")), kind]),
      [() => evaluateFleet({ format: 2 }), "invalid-evidence"],
      [() => evaluateFleet(undefined), "invalid-evidence"],
      [() => evaluateCapacity(Uint8Array.of(0xff)), "invalid-evidence"],
      [() => admit("{", { now: "2027-01-02T10:00:00Z" }), "invalid-review"],
      [() => admit({}, { now: "never" }), "invalid-facts"],
    ];
    const memoryAfter = (count) => {
      for (let i = 0; i < count; i++) {
        const [call, kind] = calls[i % calls.length];
        assert.equal(call().error.kind, kind);
      }
      return memoryBytes();
    };
    assert.equal(memoryAfter(calls.length), memoryAfter(100_000));`);
});

test("a body far over the limit is refused without being copied in", () => {
  inFreshProcess(`
    await init();
    assert.equal(decodeState(new Uint8Array(2 ** 30)).error.kind, "too-large");
    assert.ok(memoryBytes() < 2 ** 22);`);
});

test("after a trap the next call works", () => {
  // With 8 MiB to live in, the module runs out of memory. The same instance would still hold the input, and have no room.
  const script = `
    await init();
    const long = Buffer.from(JSON.stringify({ judgedAt: "\\n".repeat(2_500_000) }));
    for (let i = 0; i < 20; i++) {
      assert.throws(() => evaluateFleet(long), WebAssembly.RuntimeError);
      assert.equal(decodeState(Buffer.alloc(2 ** 22), { maxBytes: 2 ** 22 }).error.kind, "malformed");
    }`;
  inFreshProcess(script, ["--wasm-max-mem-pages=128"]);
});

for (const source of ["url", "url.href", "readFileSync(url)", "new WebAssembly.Module(readFileSync(url))"]) {
  test(`init takes ${source}`, () => inFreshProcess(`await Promise.all([init(${source}), init(${source})]);`));
}

test("a call before init says so, and a failed init can be tried again", () => {
  inFreshProcess(`
    assert.throws(() => decodeState("{}"), /await init/);
    await assert.rejects(init(new Uint8Array(8)), WebAssembly.CompileError);
    await init();`);
});
