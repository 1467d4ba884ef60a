//! A `Result` in JSON: the value itself, or `{"error": …}`.

use serde::de::DeserializeOwned;

use crate::{prelude::*, text::clipped};

/// A value, or why there is none.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "{T}Or{E}"))]
#[serde(untagged)]
pub enum Answer<T, E> {
    /// The value.
    Ok(T),
    /// There is no value.
    Err {
        /// Why there is none.
        error: E,
    },
}

impl<'a, T, E> From<&'a Result<T, E>> for Answer<&'a T, &'a E> {
    fn from(result: &'a Result<T, E>) -> Self {
        result.as_ref().map_or_else(|error| Self::Err { error }, Self::Ok)
    }
}

/// Reads what an [`Answer`] wrote.
pub fn parse_answer<T: DeserializeOwned, E: DeserializeOwned>(
    json: &str,
) -> serde_json::Result<Result<T, E>> {
    // An untagged enum would copy the input into a tree, and hide which field is wrong.
    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct Envelope<E> {
        error: Option<E>,
    }
    match serde_json::from_str(json)? {
        Envelope { error: Some(error) } => Ok(Err(error)),
        Envelope { error: None } => serde_json::from_str(json).map(Ok),
    }
}

/// For `#[serde(with)]` on a field that is a `Result`.
pub(crate) mod field {
    use serde::{
        Deserializer, Serializer,
        de::{DeserializeOwned, Error},
    };
    use serde_json::value::RawValue;

    use super::{Answer, parse_answer};
    use crate::prelude::*;

    /// Each such field holds a decoded state or a part of one, which is a few hundred bytes.
    const MAX_BYTES: usize = 1 << 20;

    pub(crate) fn serialize<T: Serialize, E: Serialize, S: Serializer>(
        result: &Result<T, E>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Answer::from(result).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, T, E, D>(from: D) -> Result<Result<T, E>, D::Error>
    where
        T: DeserializeOwned,
        E: DeserializeOwned,
        D: Deserializer<'de>,
    {
        let json = Box::<RawValue>::deserialize(from)?;
        if json.get().len() > MAX_BYTES {
            return Err(D::Error::custom("a state is over 1 MiB"));
        }
        // serde_json adds where the value lies in the whole input.
        parse_answer(json.get())
            .map_err(|error| D::Error::custom(format_args!("{error} of the value that ends")))
    }
}

/// Why a call has no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct CallError {
    /// The kind of fault.
    pub kind: CallErrorKind,
    /// The fault in words.
    pub message: String,
}

/// The ways in which a call has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CallErrorKind {
    /// The input is not evidence that this release can read.
    InvalidEvidence,
    /// The input is not an `admission.k8s.io/v1` review.
    InvalidReview,
    /// The input is not a set of facts.
    InvalidFacts,
    /// The input doesn't say which member would leave.
    InvalidDeparture,
    /// The fleet has no such member.
    NotAMember,
    /// A look-up failed, so the request may or may not be about a fleet.
    Undecidable,
}

impl CallError {
    pub(crate) fn new(kind: CallErrorKind, cause: impl ToString) -> Self {
        let what = match kind {
            CallErrorKind::InvalidEvidence => "not readable evidence",
            CallErrorKind::InvalidReview => "not an AdmissionReview",
            CallErrorKind::InvalidFacts => "not admission facts",
            CallErrorKind::InvalidDeparture => "not a member's departure",
            CallErrorKind::NotAMember => "not a member",
            CallErrorKind::Undecidable => "can't tell whether the request is about a fleet",
        };
        // The cause may quote the input.
        Self { kind, message: format!("{what}: {}", clipped(&cause.to_string(), 300)) }
    }
}

/// The text of an input that must be a JSON object. serde would take an array for a struct too.
pub(crate) fn object_text(json: &[u8], kind: CallErrorKind) -> Result<&str, CallError> {
    if json.trim_ascii_start().starts_with(b"[") {
        return Err(CallError::new(kind, "expected an object"));
    }
    simdutf8::basic::from_utf8(json).map_err(|_| CallError::new(kind, "not UTF-8"))
}
