//! What a `/state` body says, once decoded.

use super::Capacity;
use crate::{answer, prelude::*, text::display_as_json_name};

/// A node's state. The two parts succeed or fail independently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct State {
    /// The code that the node runs, and how many cells have moved to it.
    #[serde(with = "answer::field")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<Application, PartError>"))]
    pub application: Result<Application, PartError>,
    /// The node's load.
    #[serde(with = "answer::field")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<Capacity, PartError>"))]
    pub capacity: Result<Capacity, PartError>,
}

impl State {
    /// The process's identity, from whichever part has it. Stock celld has none.
    pub fn runtime_generation(&self) -> Option<&str> {
        let application = self.application.as_ref().ok();
        (application.and_then(|part| part.runtime_generation.as_deref())).or(self
            .capacity
            .as_ref()
            .ok()
            .map(|part| part.runtime_generation.as_str()))
    }

    /// Whether a part decoded, and neither is wrong: one may be unsupported.
    pub fn is_sound(&self) -> bool {
        let errors = [self.application.as_ref().err(), self.capacity.as_ref().err()];
        errors.contains(&None)
            && errors.iter().flatten().all(|error| error.kind == PartErrorKind::Unsupported)
    }
}

/// The code that a node runs, and how many cells have moved to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Application {
    /// The version that the node has adopted.
    pub version: String,
    /// Where that version lies in the bucket: `deploy/<worker>/<version>`.
    pub prefix: String,
    /// Counts this process's adoptions, so it means nothing on another node. A decimal string in
    /// JSON, because JavaScript would round it.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub generation: u64,
    /// Cells in memory.
    pub resident_cells: u64,
    /// Resident cells that still run an earlier generation.
    pub pending_cells: u64,
    /// Cells in motion. They overlap the pending ones: never add the two.
    pub swapping_cells: u64,
    /// Cells being restored, if the node says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restoring_cells: Option<u64>,
    /// The process's identity, if the node says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime_generation: Option<String>,
}

/// Why a whole document was refused. The message never quotes the document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Refusal {
    /// The kind of fault.
    pub kind: RefusalKind,
    /// The fault in words.
    pub message: String,
}

/// The ways in which a whole document is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RefusalKind {
    /// Over the size limit.
    TooLarge,
    /// A value inside more than 64 containers.
    TooDeep,
    /// A repeated key in any object.
    DuplicateKey,
    /// Anything but exactly one JSON object in UTF-8.
    Malformed,
    /// The node sent an error in place of its state.
    NodeError,
}

/// Why one part of a document gave nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct PartError {
    /// The kind of fault.
    pub kind: PartErrorKind,
    /// The fault in words, naming the field.
    pub message: String,
}

/// The ways in which one part fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum PartErrorKind {
    /// This runtime doesn't report the part.
    Unsupported,
    /// The runtime generation is missing or too long.
    Identity,
    /// A field is missing, of the wrong type or out of range.
    Invalid,
}

display_as_json_name!(PartErrorKind, RefusalKind);

mod decimal {
    use serde::{Deserializer, Serializer, de::Error};

    use crate::prelude::*;

    pub(super) fn serialize<S: Serializer>(value: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&value.to_string())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}
