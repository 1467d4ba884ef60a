//! The few fields of Kubernetes objects that the rules read. All others are dropped on the way in,
//! which keeps secrets in a Pod's environment or `last-applied-configuration` out of evidence.

use super::{
    annotations::AnnotationValues,
    selector::{Labels, Selector},
};
use crate::{prelude::*, text::display_as_json_name, time::Timestamp};

/// Ties a workload and its Pods to a CelldFleet, by that fleet's UID.
pub(crate) const FLEET_LABEL: &str = "celld.eric.dev/fleet-uid";
/// `"true"` puts a plain workload under the webhook's guard.
pub(crate) const GUARD_LABEL: &str = "celld-state/guard";

/// The kinds of object that can stand for a fleet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Kind {
    /// celld-operator's resource.
    CelldFleet,
    /// A plain StatefulSet.
    StatefulSet,
    /// A plain Deployment.
    Deployment,
}

display_as_json_name!(Kind);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub(crate) name: String,
    pub(crate) namespace: String,
    pub(crate) uid: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) generation: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) deletion_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub(crate) labels: Labels,
    pub(crate) annotations: AnnotationValues,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    owner_references: Vec<Owner>,
}

impl Metadata {
    pub(crate) fn is_deleting(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub(crate) fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Owner {
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) uid: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    controller: Option<bool>,
}

/// A StatefulSet, a Deployment, a ReplicaSet, or the Scale of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Workload {
    pub(crate) metadata: Metadata,
    #[serde(default)]
    pub(crate) spec: WorkloadSpec,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<WorkloadStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct WorkloadStatus {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    observed_generation: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct WorkloadSpec {
    /// The API server fills it in everywhere but in a Scale, where absent is zero.
    #[serde(default)]
    pub(crate) replicas: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) selector: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ordinals: Option<Ordinals>,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    paused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Ordinals {
    #[serde(default)]
    start: u32,
}

impl Workload {
    pub(crate) fn controls(&self, object: &Metadata) -> bool {
        object.controller().is_some_and(|owner| owner.uid == self.metadata.uid)
    }

    /// Whether this is a live fleet of its own. The operator's workloads are judged at their CelldFleet.
    pub(crate) fn is_guarded(&self) -> bool {
        self.metadata.label(GUARD_LABEL) == Some("true")
            && self.metadata.label(FLEET_LABEL).is_none()
            && !self.metadata.is_deleting()
    }

    /// Whether it is a paused Deployment whose controller has nothing left to see.
    pub(crate) fn is_paused(&self) -> bool {
        let seen = self.status.as_ref().and_then(|status| status.observed_generation);
        self.spec.paused && seen.is_none_or(|seen| Some(seen) >= self.metadata.generation)
    }

    pub(crate) fn first_ordinal(&self) -> u32 {
        self.spec.ordinals.as_ref().map_or(0, |ordinals| ordinals.start)
    }
}

/// A `celld.eric.dev/v1alpha1` CelldFleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CelldFleet {
    pub(crate) metadata: Metadata,
    pub(crate) spec: FleetSpec,
    #[serde(default)]
    status: FleetStatus,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct FleetSpec {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) replicas: Option<u32>,
    profile: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bucket_workload: Option<String>,
    /// With a capacity policy, the operator may keep the workload away from `replicas`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) capacity: Option<CapacityPolicy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct CapacityPolicy {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct FleetStatus {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    desired_replicas: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    observed_generation: Option<u64>,
}

impl CelldFleet {
    /// The kind of workload that the operator makes, unless the profile is unknown.
    pub(crate) fn workload_kind(&self) -> Option<Kind> {
        match (self.spec.profile.as_str(), self.spec.bucket_workload.as_deref()) {
            ("PersistentFleet", _) | ("Bucket", Some("Ordered")) => Some(Kind::StatefulSet),
            ("Bucket", _) => Some(Kind::Deployment),
            _ => None,
        }
    }

    /// The count that the operator is heading for. A fleet has one member at least, so 0 is "unset".
    pub(crate) fn desired_replicas(&self) -> Option<u32> {
        self.status.desired_replicas.filter(|desired| *desired > 0)
    }

    /// Whether the operator has seen the latest edit, if the status tells.
    pub(crate) fn is_reconciled(&self) -> Option<bool> {
        self.status.observed_generation.map(|seen| Some(seen) >= self.metadata.generation)
    }

    pub(crate) fn owns(&self, object: &Metadata) -> bool {
        object.label(FLEET_LABEL) == Some(&self.metadata.uid)
    }
}
