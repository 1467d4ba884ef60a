//! The deployment pointer, which `celld deploy` moves and every node follows.

use super::parse;
use crate::{fleet::Expected, prelude::*};

/// What one look at the pointer found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Pointer {
    /// It names this version and prefix.
    At(Expected),
    /// The bucket has none.
    Missing,
    /// Why it can't be fetched or understood.
    Unreadable(String),
}

/// The pointer before and after a poll's reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pointers {
    /// Before.
    pub opening: Pointer,
    /// After.
    pub closing: Pointer,
}

#[derive(Deserialize)]
struct Record {
    version: String,
    prefix: String,
    rollout: Option<Rollout>,
}

#[derive(Deserialize)]
struct Rollout {
    percent: u64,
}

impl Pointer {
    /// Reads the content of the pointer's object.
    pub fn from_json(json: &[u8]) -> Self {
        match parse(json, "a `version` and a `prefix`") {
            Err(cause) => Self::Unreadable(cause),
            Ok(Record { version, prefix, .. }) if version.is_empty() || prefix.is_empty() => {
                Self::Unreadable("its `version` or `prefix` is empty".into())
            }
            Ok(Record { rollout: Some(Rollout { percent }), .. }) if percent != 100 => {
                Self::Unreadable(format!("it is for {percent}% of the fleet, not all"))
            }
            Ok(Record { version, prefix, .. }) => {
                Self::At(Expected { version, prefix: Some(prefix) })
            }
        }
    }

    pub(crate) fn release(&self) -> Option<&Expected> {
        if let Self::At(release) = self { Some(release) } else { None }
    }
}
