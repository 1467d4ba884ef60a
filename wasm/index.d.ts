import type {
  AgreementOrCallError,
  CapacityReportOrCallError,
  Departure,
  Evidence,
  Facts,
  FileError,
  RemovalReportOrCallError,
  ReportOrCallError,
  SavedResponse,
  StateOrRefusal,
  StepOrCallError,
} from "./dist/types.js";

export type * from "./dist/types.js";

/** JSON that hasn't been parsed: its text, or its bytes in UTF-8. */
export type RawJson = string | ArrayBuffer | ArrayBufferView;

/** A `URL`, or a `WebAssembly.Module`. Neither name exists in a project without the DOM's types. */
type UrlOrModule = object;

/**
 * Loads the WebAssembly module. Once a call has succeeded, later ones do nothing.
 *
 * @param source The module's URL, its bytes, or a compiled `WebAssembly.Module`, which Workers need.
 * By default it is the file in this package.
 */
export function init(source?: string | ArrayBuffer | ArrayBufferView | UrlOrModule): Promise<void>;

export interface DecodeOptions {
  /** A longer body is refused as `too-large`. It is 1 MiB by default, and held to 64 MiB. */
  maxBytes?: number | undefined;
}

/** Decodes the body of a node's `GET /state`. Its parts succeed or fail independently. */
export function decodeState(body: RawJson, options?: DecodeOptions): StateOrRefusal;

/** Judges whether every cell of every member runs one version, and the expected one. */
export function evaluateFleet(evidence: Evidence | RawJson): ReportOrCallError;

/** Judges whether the other members would have room if one left. */
export function evaluateCapacity(evidence: Evidence | RawJson): CapacityReportOrCallError;

/**
 * Judges whether one member may go now, as the webhook would.
 *
 * @param departure By default, the one that `can-remove --record` saved in the evidence.
 */
export function evaluateRemoval(evidence: Evidence | RawJson, departure?: Departure): RemovalReportOrCallError;

/** What `fetch` gives for a node's `GET /state`, or just its body. */
export type NodeResponse = RawJson | { status: number; arrayBuffer(): Promise<ArrayBuffer> };

export interface CollectOptions extends DecodeOptions {
  /** The version that every node should run. Without it, a fleet that is stuck on the old one converges. */
  version?: string | undefined;
}

/**
 * Makes the evidence of a fleet that is exactly these nodes. Each response is dated when it arrives,
 * and one that is rejected or isn't HTTP 200 makes its node unavailable.
 *
 * @param responses Each node's `IP[:PORT]`, with its response or a promise of that.
 */
export function collectEvidence(
  responses: Iterable<readonly [string, NodeResponse | PromiseLike<NodeResponse>]>,
  options?: CollectOptions,
): Promise<Evidence>;

/** Decides an AdmissionReview, or says what to add to the facts before calling again. */
export function admit(review: object | RawJson, facts: Facts | RawJson): StepOrCallError;

/** Why a saved file is no response of `GET /state`, unless it may be one. `null` stands for a folder. */
export function explainFile(content: RawJson | null): FileError | undefined;

/** Whether saved responses show one version. Files may be old, so that is not a verdict on the fleet. */
export function compareResponses(responses: SavedResponse[]): AgreementOrCallError;
