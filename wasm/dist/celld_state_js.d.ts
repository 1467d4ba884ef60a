/* tslint:disable */
/* eslint-disable */

export function __wbg_reset_state(): void;

export function admit(review: Uint8Array | number[], facts: Uint8Array | number[]): string;

export function agreement(responses: Uint8Array | number[]): string;

export function capacity(evidence: Uint8Array | number[]): string;

export function decode(body: Uint8Array | number[], max_bytes: number): string;

export function evaluate(evidence: Uint8Array | number[]): string;

/**
 * The limit that `decode` will apply, so that the caller needn't copy in more of a body.
 */
export function limit(max_bytes?: number | null): number;

export function mishap(text: Uint8Array | number[], is_folder: boolean): string;

export function removal(evidence: Uint8Array | number[], departure: Uint8Array | number[]): string;

/**
 * What a reading holds for an HTTP status other than 200.
 */
export function status(code: number): string;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly admit: (a: number, b: number, c: number, d: number) => [number, number];
    readonly agreement: (a: number, b: number) => [number, number];
    readonly capacity: (a: number, b: number) => [number, number];
    readonly decode: (a: number, b: number, c: number) => [number, number];
    readonly evaluate: (a: number, b: number) => [number, number];
    readonly limit: (a: number, b: number) => number;
    readonly mishap: (a: number, b: number, c: number) => [number, number];
    readonly removal: (a: number, b: number, c: number, d: number) => [number, number];
    readonly status: (a: number) => [number, number];
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
