//! What a `/state` body says, once decoded.

use super::{Capacity, Load, Strain};
use crate::{answer, prelude::*, text::display_as_json_name};

/// A node's state. Its three parts succeed or fail independently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// The code that the node runs, and how many cells have moved to it.
    #[serde(with = "answer::field")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<Application, PartError>"))]
    pub application: Result<Application, PartError>,
    /// The node's load with its process's identity, as celld-operator reads it.
    #[serde(with = "answer::field")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<Capacity, PartError>"))]
    pub capacity: Result<Capacity, PartError>,
    /// The node's load, from stock celld too.
    #[serde(with = "answer::field", default = "unrecorded")]
    #[cfg_attr(feature = "schema", schemars(with = "answer::Answer<Load, PartError>"))]
    pub load: Result<Load, PartError>,
    /// What the node does report of its load, when that isn't all. celld 0.3 has only this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial_load: Option<Strain>,
    /// The response has no `shutdown`, so the node runs stock celld.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub stock: bool,
    /// The Workers that the node has loaded beside its primary: the first 100, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub co_hosted: Vec<String>,
}

/// Evidence may hold states that have only the other two parts.
fn unrecorded() -> Result<Load, PartError> {
    Err(PartError { kind: PartErrorKind::Unsupported, message: "no load was recorded".into() })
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

    /// Whatever the node reports of its strain, from whichever part has it.
    pub fn strain(&self) -> Strain {
        let load = self.capacity.as_ref().map(|part| &part.load).or(self.load.as_ref());
        let strain = load.map_or(self.partial_load.unwrap_or_default(), Strain::from);
        let restoring = self.application.as_ref().ok().and_then(|part| part.restoring_cells);
        Strain { restoring: strain.restoring.or(restoring), ..strain }
    }

    /// Whether the node reports no `deployment`, no `node_load` and no `shutdown`, as celld 0.3.
    pub(crate) fn is_legacy(&self) -> bool {
        let errors = [self.application.as_ref().err(), self.load.as_ref().err()];
        self.stock
            && errors.iter().all(|it| it.is_some_and(|it| it.kind == PartErrorKind::Unsupported))
    }

    /// Whether a part decoded, and none is wrong: some may be unsupported.
    pub fn is_sound(&self) -> bool {
        let errors = [
            self.application.as_ref().err(),
            self.capacity.as_ref().err(),
            self.load.as_ref().err(),
        ];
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

/// The Worker that a prefix of the form `deploy/<worker>/<version>` names.
pub(crate) fn worker_of(prefix: &str) -> Option<&str> {
    Some(prefix.strip_prefix("deploy/")?.rsplit_once('/')?.0)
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

/// For `#[serde(with)]` on a number that JavaScript would round.
pub(crate) mod decimal {
    use serde::{Deserializer, Serializer, de::Error};

    use crate::prelude::*;

    pub(crate) fn serialize<S: Serializer>(value: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&value.to_string())
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}
