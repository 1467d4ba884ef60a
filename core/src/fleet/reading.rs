//! The result of asking one member for its state.

use crate::{
    answer,
    node::{Refusal, RefusalKind, State},
    prelude::*,
    text::display_as_json_name,
    time::Timestamp,
};

/// What one member answered, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    /// The member's `uid`, as its target gives it. An address may be in any spelling.
    pub member: String,
    /// When the answer arrived or the call failed, by the clock that also gives the time of judging.
    pub received_at: Timestamp,
    /// The decoded body, or why there is none.
    #[serde(with = "answer::field")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<State, Failure>"))]
    pub state: Result<State, Failure>,
}

/// Why a member gave no state. The message never quotes a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Failure {
    /// The kind of fault.
    pub kind: FailureKind,
    /// The fault in words.
    pub message: String,
}

/// The ways in which a read fails. The first five are a refusal's, so that the decoder's answer
/// can go into a reading as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The body is over the size limit.
    TooLarge,
    /// The body nests too deeply.
    TooDeep,
    /// The body repeats a key.
    DuplicateKey,
    /// The body is not one JSON object.
    Malformed,
    /// The node sent an error in place of its state.
    NodeError,
    /// No whole answer came in time from the node's own address.
    Timeout,
    /// The connection was refused or broke, or the answer was not HTTP.
    Connection,
    /// The API server's tunnel to the Pod failed or stayed silent.
    PortForward,
    /// The login failed, or the SSH server couldn't connect to the node.
    Ssh,
    /// HTTP 501.
    NotImplemented,
    /// Any other status but 200.
    Status,
    /// The WebAssembly module failed on this body.
    Engine,
}

display_as_json_name!(FailureKind);

impl Failure {
    /// The failure for an HTTP status other than 200.
    pub fn status(code: u16) -> Self {
        let (kind, meaning) = match code {
            300..=399 => (FailureKind::Status, "a redirect, which is never followed"),
            401 => (FailureKind::Status, "this celld wants credentials, and we send none"),
            404 => (FailureKind::Status, "this may not be celld's internal listener"),
            501 => (FailureKind::NotImplemented, "this runtime doesn't serve its state"),
            503 => (FailureKind::Status, "the node is unavailable, as when it recovers at start"),
            _ => (FailureKind::Status, "only 200 counts"),
        };
        Self { kind, message: format!("HTTP {code}: {meaning}") }
    }
}

impl From<Refusal> for Failure {
    fn from(Refusal { kind, message }: Refusal) -> Self {
        let kind = match kind {
            RefusalKind::TooLarge => FailureKind::TooLarge,
            RefusalKind::TooDeep => FailureKind::TooDeep,
            RefusalKind::DuplicateKey => FailureKind::DuplicateKey,
            RefusalKind::Malformed => FailureKind::Malformed,
            RefusalKind::NodeError => FailureKind::NodeError,
        };
        Self { kind, message }
    }
}
