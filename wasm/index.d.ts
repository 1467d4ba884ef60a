import type {
  AgreementOrCallError,
  CapacityReportOrCallError,
  Evidence,
  Facts,
  FileError,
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

/** Decodes the body of a node's `GET /state`. Its two parts succeed or fail independently. */
export function decodeState(body: RawJson, options?: DecodeOptions): StateOrRefusal;

/** Judges whether every cell of every member runs one version, and the expected one. */
export function evaluateFleet(evidence: Evidence | RawJson): ReportOrCallError;

/** Judges whether the other members would have room if one left. */
export function evaluateCapacity(evidence: Evidence | RawJson): CapacityReportOrCallError;

/** Decides an AdmissionReview, or says what to add to the facts before calling again. */
export function admit(review: object | RawJson, facts: Facts | RawJson): StepOrCallError;

/** Why a saved file is no response of `GET /state`, unless it may be one. `null` stands for a folder. */
export function explainFile(content: RawJson | null): FileError | undefined;

/** Whether saved responses show one version. That is no verdict, as their age is unknown. */
export function compareResponses(responses: SavedResponse[]): AgreementOrCallError;
