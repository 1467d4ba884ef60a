// The packed tarball in each kind of project, and the examples.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build, createServer } from "vite";
import { launch, openPage, serveFolder } from "./support/browser.js";
import { CASES, REVIEW, evidenceOf, newProject, asInTheCases } from "./support/package.js";
import { ROOT, firstMatch, run, start, startFleet } from "./support/programs.js";

const browser = await launch();
after(() => browser.close());

const consumer = (...names) => newProject(...names.map((name) => `tests/web/consumers/${name}`));

async function passesTheCases(decode) {
  for (const { name, body, expect } of CASES) assert.deepEqual(asInTheCases(await decode(body)), expect, name);
}

async function pagePassesTheCases(t, url) {
  const page = await openPage(t, browser, url);
  await page.waitForFunction(() => window.decodeState);
  await passesTheCases((body) => page.evaluate((bytes) => window.decodeState(bytes), Uint8Array.from(body)));
}

/** A Vite project with no configuration, in which Vite and not an import map finds the package. */
function viteProject() {
  const root = consumer("page.html");
  const page = readFileSync(join(root, "page.html"), "utf8");
  writeFileSync(join(root, "index.html"), page.replace(/<script type="importmap">.*?<\/script>/s, ""));
  return root;
}

test("a plain page", async (t) => {
  await pagePassesTheCases(t, `${await serveFolder(t, consumer("page.html"))}page.html`);
});

test("a Vite build", async (t) => {
  const root = viteProject();
  await build({
    root,
    logLevel: "error",
    build: { rolldownOptions: { onwarn: (warning) => assert.fail(warning.message) } },
  });
  await pagePassesTheCases(t, await serveFolder(t, join(root, "dist")));
});

test("Vite's development server", async (t) => {
  const server = await createServer({ root: viteProject(), logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  await pagePassesTheCases(t, server.resolvedUrls.local[0]);
});

test("workerd", async (t) => {
  const cwd = consumer("worker.js", "workerd.capnp");
  const { default: workerd } = (await import("workerd")).default;
  const stdio = ["ignore", "inherit", "inherit", "pipe"];
  const { child } = start(t, workerd, ["serve", "workerd.capnp", "--control-fd=3"], { cwd, stdio });
  const [, port] = await firstMatch(child.stdio[3], /"port":(\d+)/);
  await passesTheCases(async (body) => (await fetch(`http://127.0.0.1:${port}/`, { method: "POST", body })).json());
});

test("a strict TypeScript project, in which real answers have the declared types", async () => {
  const cwd = consumer("strict.ts");
  const { admit, decodeState, evaluateCapacity, evaluateFleet, init } = await import("celld-state");
  await init();
  const states = CASES.map(({ body }) => decodeState(body));
  const answers = {
    StateOrRefusal: states,
    ReportOrCallError: [{}, ...states.map(evidenceOf)].map((evidence) => evaluateFleet(evidence)),
    CapacityReportOrCallError: states.map((state) => evaluateCapacity(evidenceOf(state))),
    StepOrCallError: [{}, { workload: "missing" }].map((opening) =>
      admit(REVIEW, { now: "2027-01-02T10:00:00Z", opening }),
    ),
  };
  for (const [type, values] of Object.entries(answers)) {
    appendFileSync(
      join(cwd, "strict.ts"),
      `export const all${type}: import("celld-state").${type}[] = ${JSON.stringify(values)};\n`,
    );
  }
  const strict = [
    "--noEmit",
    "--strict",
    "--exactOptionalPropertyTypes",
    "--noUncheckedIndexedAccess",
    "--target",
    "es2022",
  ];
  for (const setting of [
    ["--module", "nodenext", "--lib", "es2022"],
    ["--module", "preserve"],
  ]) {
    run(join(ROOT, "node_modules/.bin/tsc"), [...strict, ...setting, "strict.ts"], { cwd });
  }
});

test("examples/fleet.mjs", async (t) => {
  const [cwd, fleet] = [newProject("examples/fleet.mjs"), await startFleet(t)];
  const example = (version, exits) => run(process.execPath, ["fleet.mjs", version, ...fleet.nodes], { cwd, exits });
  assert.match(example(fleet.version, 0), /^Converged: 3 members run/);
  assert.match(example("v2", 1), /^UnexpectedVersion/);
  await fleet.steer("0 stop", "1 fault 503");
  assert.match(example(fleet.version, 3), /^IncompleteCoverage: 1 of 3 .*HTTP 503/);
});

test("examples/decode.html", async (t) => {
  const page = await openPage(t, browser, `${await serveFolder(t, ROOT)}examples/decode.html`);
  await page.getByText('"pendingCells": 1').waitFor();
  await page.getByRole("textbox").fill('{"a": 1, "a": 2}');
  await page.getByText('"kind": "duplicate-key"').waitFor();
});
