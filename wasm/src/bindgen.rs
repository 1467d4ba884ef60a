//! The exports for JavaScript. They take bytes and give JSON text, so bad input can't leak memory.

#![expect(unreachable_pub, reason = "wasm-bindgen exports only public functions")]

use celld_state::{DEFAULT_MAX_BYTES, MAX_BYTES_CEILING, json};
use wasm_bindgen::prelude::wasm_bindgen;

/// The limit that `decode` will apply, so that the caller needn't copy in more of a body.
#[wasm_bindgen]
pub fn limit(max_bytes: Option<f64>) -> usize {
    max_bytes.map_or(DEFAULT_MAX_BYTES, |bytes| (bytes as usize).min(MAX_BYTES_CEILING))
}

#[wasm_bindgen]
pub fn decode(body: &[u8], max_bytes: usize) -> String {
    json::decode(body, max_bytes)
}

#[wasm_bindgen]
pub fn evaluate(evidence: &[u8]) -> String {
    json::evaluate(evidence)
}

#[wasm_bindgen]
pub fn capacity(evidence: &[u8]) -> String {
    json::capacity(evidence)
}

#[wasm_bindgen]
pub fn removal(evidence: &[u8], departure: &[u8]) -> String {
    json::removal(evidence, departure)
}

/// What a reading holds for an HTTP status other than 200.
#[wasm_bindgen]
pub fn status(code: u16) -> String {
    json::status(code)
}

#[wasm_bindgen]
pub fn admit(review: &[u8], facts: &[u8]) -> String {
    json::admit(review, facts)
}

#[wasm_bindgen]
pub fn mishap(text: &[u8], is_folder: bool) -> String {
    json::mishap((!is_folder).then_some(text))
}

#[wasm_bindgen]
pub fn agreement(responses: &[u8]) -> String {
    json::agreement(responses)
}
