// Has a fleet converged on a version? Needs the npm package `celld-state`.
//
//     node fleet.mjs VERSION IP:PORT...

import { collectEvidence, evaluateFleet, init } from "celld-state";

const [version, ...nodes] = process.argv.slice(2);
await init();
// The same port takes `/shutdown`, so nothing but the host may come from outside.
const get = async (/** @type {string} */ node) =>
  fetch(new URL("/state", `http://${node}`), { redirect: "manual", signal: AbortSignal.timeout(2000) });
const report = evaluateFleet(await collectEvidence(nodes.map((node) => [node, get(node)]), { version }));
if ("error" in report) throw new Error(report.error.message);
console.log(`${report.condition.reason}: ${report.condition.message}`);
process.exitCode = { True: 0, False: 1, Unknown: 3 }[report.condition.status];
