//! Bytes in, JSON out: the one contract behind both WebAssembly builds.
//!
//! Each function answers with its value or with `{"error": {"kind", "message"}}`, and never fails.

use serde::de::DeserializeOwned;

pub use crate::answer::{Answer, CallError, CallErrorKind, parse_answer};
use crate::{
    admission,
    answer::object_text,
    fleet::{Evidence, Failure, Question},
    node,
    prelude::*,
    saved,
};

/// [`decode`](crate::decode()): a [`State`](crate::State) or a [`Refusal`](crate::Refusal).
#[inline]
pub fn decode(body: &[u8], max_bytes: usize) -> String {
    write(&node::decode(body, max_bytes))
}

/// [`Failure::status`]: what a reading holds in place of a state, for an HTTP status other than 200.
pub fn status(code: u16) -> String {
    write::<(), _>(&Err(Failure::status(code)))
}

/// [`Evidence::convergence`]: a [`Report`](crate::Report) or a [`CallError`].
pub fn evaluate(evidence: &[u8]) -> String {
    write(&Evidence::from_json(evidence).map(|evidence| evidence.convergence()))
}

/// [`Evidence::capacity`]: a [`CapacityReport`](crate::CapacityReport) or a [`CallError`].
pub fn capacity(evidence: &[u8]) -> String {
    write(&Evidence::from_json(evidence).map(|evidence| evidence.capacity()))
}

/// [`Evidence::removal`]: a [`RemovalReport`](crate::RemovalReport) or a [`CallError`].
///
/// If `departure` is empty, it is the one that the evidence was gathered for.
pub fn removal(evidence: &[u8], departure: &[u8]) -> String {
    write(&Evidence::from_json(evidence).and_then(|evidence| match &evidence.question {
        Question::Removal(recorded) if departure.is_empty() => evidence.removal(recorded),
        _ => evidence.removal(&read(departure, CallErrorKind::InvalidDeparture)?),
    }))
}

/// [`admission::admit`]: a [`Step`](admission::Step) or a [`CallError`].
pub fn admit(review: &[u8], facts: &[u8]) -> String {
    let facts = read(facts, CallErrorKind::InvalidFacts);
    write(&facts.and_then(|facts| admission::admit(review, &facts)))
}

/// [`saved::Mishap::of`] a file, or of a folder when there is no `text`: a [`saved::FileError`] or `null`.
pub fn mishap(text: Option<&[u8]>) -> String {
    let mishap = text.map_or(Some(saved::Mishap::Folder), saved::Mishap::of);
    serde_json::to_string(&mishap.map(saved::FileError::from)).unwrap_or_default()
}

/// [`saved::agreement`] of a list of responses: a [`saved::Agreement`] or a [`CallError`].
pub fn agreement(responses: &[u8]) -> String {
    let responses = serde_json::from_str::<Vec<_>>(str::from_utf8(responses).unwrap_or_default());
    let invalid = |error| CallError::new(CallErrorKind::InvalidEvidence, error);
    write(&responses.map(|responses| saved::agreement(&responses)).map_err(invalid))
}

impl Evidence {
    /// Reads saved evidence.
    pub fn from_json(json: &[u8]) -> Result<Self, CallError> {
        read(json, CallErrorKind::InvalidEvidence)
    }
}

fn read<T: DeserializeOwned>(json: &[u8], kind: CallErrorKind) -> Result<T, CallError> {
    serde_json::from_str(object_text(json, kind)?).map_err(|error| CallError::new(kind, error))
}

fn write<T: Serialize, E: Serialize>(result: &Result<T, E>) -> String {
    // Only a map with keys that aren't strings could fail, and no answer has one.
    serde_json::to_string(&Answer::from(result)).unwrap_or_default()
}
