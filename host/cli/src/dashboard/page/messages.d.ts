// What the server, the worker and the page tell each other. `relay.rs` and `history.rs` have the server's side.

import type {
  Agreement,
  CapacityReport,
  Condition,
  Evidence,
  Expected,
  FleetRef,
  Reason,
  Report,
  State,
  StateOrRefusal,
  Status,
} from "./package/index.js";

/** Evidence, and both verdicts on it. */
export interface Judged {
  evidence: Evidence;
  report: Report;
  capacity: CapacityReport;
  /** For a recording of another question than convergence, the answer to that. */
  answer: Condition | undefined;
}

/** Since when a fleet has been converged, or has not. After `first-poll`, it may have been so for longer. */
export interface Since {
  at: string;
  event: "first-poll" | "new-expectation" | "new-verdict";
}

/** One earlier poll. */
export interface Point {
  at: string;
  status: Status;
  /** Absent when no member was observed. */
  cellsLeft?: number;
  /** Whether the server kept polling since the point before. */
  follows: boolean;
}

export interface History {
  since: Since;
  points: Point[];
}

/** One fleet of the overview, as the server judged it. */
export interface Summary {
  /** What the fleet's own page goes by. */
  key: string;
  fleet: FleetRef;
  judgedAt: string;
  since: Since;
  condition: Condition;
  expected: Expected | null;
  observedNodes: number;
  expectedNodes: number;
  /** The reason of the verdict on losing a member. */
  capacity: Reason;
}

/** Every fleet, worst first, and why some may be missing. */
export interface Overview {
  kind: "overview";
  /** Null for the whole cluster. */
  namespace: string | null;
  /** Of them all together. */
  status: Condition["status"];
  fleets: Summary[];
  failures: string[];
}

/** A poll as the server sends it. */
export type Poll = { id: string; nextInMs: number } & (
  { kind: "fleet"; evidence: Evidence; history: History } | Overview | { kind: "gone" }
);

/** A poll once the worker has judged it. */
export type Polled = {
  /** How long ago the server finished it. */
  ageMs: number;
  /** About how long after it the next one is due. */
  nextInMs: number;
} & (({ kind: "fleet"; history: History } & Judged) | Overview | { kind: "gone" });

/** Why the server gives no polls. */
export interface Lost {
  kind: "lost";
  headline: string;
  cause: string;
}

/** What came of asking the server. */
export type News = Polled | Lost | { kind: "waiting" };

/** A member's raw response, and what the worker made of it. */
export interface RawResponse {
  body: Blob;
  state: StateOrRefusal;
}

export interface Picked {
  file: File;
  isFolder: boolean;
}

/** A saved response, or why a file isn't one. */
export interface SavedFile {
  name: string;
  state: State | { error: { kind: string; message: string } };
}

/** What files turned out to be. Several responses come with their agreement. */
export type Opened = { names: string[] } & (
  ({ kind: "evidence" } & Judged) | { kind: "responses"; files: SavedFile[]; agreement: Agreement | undefined }
);

/** To the worker: which fleet to follow, whose raw response to fetch, or files to read. */
export type Order = { follow: string | undefined } | { member: string | undefined } | { files: Picked[] };

/** To the page. */
export type Message = { news: News } | { member: string; response: RawResponse | undefined } | { opened: Opened };
