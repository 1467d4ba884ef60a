import { admit, collectEvidence, decodeState, evaluateCapacity, evaluateFleet, evaluateRemoval, init } from "celld-state";
import type { Evidence, Facts, Reading, RefusalKind, Status } from "celld-state";

await init();
await init(new Uint8Array());

const state = decodeState(new Uint8Array(), { maxBytes: 1 });
// @ts-expect-error: it may be a refusal.
state.application;
if ("error" in state) {
  state.error.kind satisfies RefusalKind;
  // @ts-expect-error: that is a part's kind of error, not a document's.
  state.error.kind === "unsupported";
} else if (!("error" in state.application)) {
  state.application.generation satisfies string;
  state.application.restoringCells satisfies number | undefined;
}

const reading: Reading = { member: "127.0.0.1:8081", receivedAt: "", state };
const inventory = { addresses: { members: [reading.member], expected: 1 } };
const evidence: Evidence = { format: 1, judgedAt: "", opening: inventory, readings: [reading], closing: inventory };
// @ts-expect-error: a misspelled `expect`.
evaluateFleet({ ...evidence, expected: "any" });

const report = evaluateFleet(evidence);
if (!("error" in report)) {
  report.condition.status satisfies Status;
  report.expected?.prefix satisfies string | undefined;
  report.application.nodes?.[0]?.holdUp satisfies string | undefined;
}
const removal = evaluateRemoval(await collectEvidence([["127.0.0.1", Promise.resolve("{}")]]), { member: "127.0.0.1" });
for (const finding of "error" in removal ? [] : removal.findings) {
  finding.member satisfies string | undefined;
  if (finding.kind === "restoring") finding.cells satisfies number;
}
const capacity = evaluateCapacity("{}");
if (!("error" in capacity)) capacity.nodes[0]?.sample satisfies { hasRoom: boolean } | undefined;

export function next(facts: Facts): string | boolean | number {
  const step = admit({}, facts);
  if ("error" in step) return step.error.message;
  switch (step.step) {
    case "get":
      facts[step.stage] = { ...facts[step.stage], [step.query.slot]: "missing" };
      return step.query.path;
    case "read":
      return step.targets.length;
    case "decide":
      step.reservation satisfies object | undefined;
      return step.review.response.allowed;
  }
}
