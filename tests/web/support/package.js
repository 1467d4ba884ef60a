// The package as a user gets it, and inputs for it.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, scratch } from "./programs.js";

let packed;

/** What `npm pack` made, with the tarball's path. */
export function pack() {
  if (packed) return packed;
  const folder = scratch();
  const [made] = JSON.parse(run("npm", ["pack", "--json", "--pack-destination", folder], { cwd: join(ROOT, "wasm") }));
  return (packed = { ...made, path: join(folder, made.filename) });
}

/** An empty project with the tarball installed, and these files of the checkout copied in. */
export function newProject(...files) {
  const project = scratch();
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  run("npm", ["install", "--offline", "--no-audit", "--no-fund", pack().path], { cwd: project });
  for (const file of files) cpSync(join(ROOT, file), join(project, file.split("/").at(-1)));
  return project;
}

/** The decoder's cases, each with its body as bytes. */
export const CASES = readFileSync(join(ROOT, "tests/cases/decode.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map(({ name, body, bodyBase64, expect }) => ({
    name,
    body: bodyBase64 === undefined ? Buffer.from(body) : Buffer.from(bodyBase64, "base64"),
    expect,
  }));

/** An answer as the cases give it. */
export function asInTheCases({ error, application, capacity }) {
  const answer = { error, application, capacity };
  return JSON.parse(JSON.stringify(answer, (name, value) => (name === "message" ? undefined : value)));
}

/** A body whose one cell is a generation behind, where a double would make the two equal. */
export const BEYOND_DOUBLES =
  '{"deployment":{"version":"v2","prefix":"deploy/chat/v2","generation":9007199254740993,"swapping":0,"cells":{"Room:a":9007199254740992}}}';

/** Evidence of one node in this state. */
export function evidenceOf(state) {
  const [member, at] = ["127.0.0.1:8081", new Date(state.capacity?.sampledMs ?? 0).toISOString()];
  const inventory = { addresses: { members: [member], expected: 1 } };
  return {
    format: 1,
    judgedAt: at,
    opening: inventory,
    readings: [{ member, receivedAt: at, state }],
    closing: inventory,
  };
}

/** A review that scales the StatefulSet `demo/chat` from three members to two. */
export const REVIEW = {
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  request: {
    uid: "review-1",
    operation: "UPDATE",
    resource: { group: "apps", version: "v1", resource: "statefulsets" },
    subResource: "scale",
    namespace: "demo",
    name: "chat",
    object: { metadata: { name: "chat", namespace: "demo" }, spec: { replicas: 2 } },
    oldObject: { metadata: { name: "chat", namespace: "demo" }, spec: { replicas: 3 } },
  },
};
