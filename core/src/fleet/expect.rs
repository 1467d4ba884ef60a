//! The version that a fleet should run.

use crate::{node::worker_of, prelude::*};

/// The version that a fleet should run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Expect {
    /// The one in the bucket's pointer or in the fleet's `celld-state/expect-version` annotation, or else any.
    #[default]
    Annotated,
    /// Any, as long as the members agree.
    Any,
    /// This one.
    Release(Expected),
}

impl Expect {
    /// This version, under any prefix.
    pub fn version(version: impl Into<String>) -> Self {
        Self::Release(Expected { version: version.into(), prefix: None })
    }

    /// This version of this worker, as `celld deploy --json` names them.
    pub fn deploy(worker: &str, version: &str) -> Self {
        Self::Release(Expected::deploy(worker, version))
    }
}

/// A version that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// The version.
    pub version: String,
    /// Its prefix, if that matters too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
}

impl Expected {
    pub(super) fn deploy(worker: &str, version: &str) -> Self {
        Self { version: version.into(), prefix: Some(format!("deploy/{worker}/{version}")) }
    }

    /// The Worker that the prefix names.
    pub fn worker(&self) -> Option<&str> {
        worker_of(self.prefix.as_ref()?)
    }

    /// Whether a member with this version and prefix runs what was asked for.
    pub fn matches(&self, version: &str, prefix: &str) -> bool {
        version == self.version && self.prefix.as_ref().is_none_or(|wanted| prefix == wanted)
    }
}
