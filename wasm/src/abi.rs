//! The import-free ABI of `docs/abi.md`.
//!
//! The module owns one buffer. The host fills it, a call replaces its contents with the answer, and
//! the host reads that. No pointer comes in, so there is nothing to free and nothing to trust.

#![expect(unsafe_code, reason = "exporting a symbol is the only unsafe thing here")]

use std::cell::RefCell;

use celld_state::json;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Replaces the buffer with the answer, and returns its address and its length as the high and low
/// halves of one number.
fn answer(call: impl FnOnce(&[u8]) -> String) -> u64 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = call(buffer).into_bytes();
        (buffer.as_ptr() as u64) << 32 | buffer.len() as u64
    })
}

/// The same for a buffer that holds two inputs, one after the other.
fn answer_both(first_len: usize, call: fn(&[u8], &[u8]) -> String) -> u64 {
    answer(|input| {
        let (first, second) = input.split_at(first_len.min(input.len()));
        call(first, second)
    })
}

#[unsafe(no_mangle)]
extern "C" fn celld_abi_version() -> u32 {
    1
}

#[unsafe(no_mangle)]
extern "C" fn celld_input(len: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; len];
        buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn celld_decode(max_bytes: usize) -> u64 {
    answer(|body| json::decode(body, max_bytes))
}

#[unsafe(no_mangle)]
extern "C" fn celld_evaluate() -> u64 {
    answer(json::evaluate)
}

#[unsafe(no_mangle)]
extern "C" fn celld_capacity() -> u64 {
    answer(json::capacity)
}

#[unsafe(no_mangle)]
extern "C" fn celld_removal(evidence_len: usize) -> u64 {
    answer_both(evidence_len, json::removal)
}

#[unsafe(no_mangle)]
extern "C" fn celld_admit(review_len: usize) -> u64 {
    answer_both(review_len, json::admit)
}
