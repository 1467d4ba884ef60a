/* tslint:disable */
/* eslint-disable */
export const memory: WebAssembly.Memory;
export const admit: (a: number, b: number, c: number, d: number) => [number, number];
export const agreement: (a: number, b: number) => [number, number];
export const capacity: (a: number, b: number) => [number, number];
export const decode: (a: number, b: number, c: number) => [number, number];
export const evaluate: (a: number, b: number) => [number, number];
export const limit: (a: number, b: number) => number;
export const mishap: (a: number, b: number, c: number) => [number, number];
export const removal: (a: number, b: number, c: number, d: number) => [number, number];
export const status: (a: number) => [number, number];
export const __wbindgen_externrefs: WebAssembly.Table;
export const __wbindgen_malloc: (a: number, b: number) => number;
export const __wbindgen_free: (a: number, b: number, c: number) => void;
export const __wbindgen_start: () => void;
