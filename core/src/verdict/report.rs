//! The shape of a convergence verdict.

use super::{Condition, Finding, FleetFinding, Status};
use crate::{
    fleet::{Expected, kubernetes::FleetRef},
    prelude::*,
    text::display_as_json_name,
    time::Timestamp,
};

/// Whether a fleet has converged, and what each member runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The fleet, if it is on Kubernetes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetRef>,
    /// The verdict.
    pub condition: Condition,
    /// The version that was asked for. Without one, agreement is all that the verdict shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expected>,
    /// What the members run, in the shape of celld-operator's `status.application`.
    pub application: ApplicationStatus,
    /// The Workers that members run beside the primary. `/state` shows no version of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub co_hosted: Vec<String>,
    /// The fleet has converged, and every member has loaded its code since the baseline.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub reloaded: bool,
    /// What is against the fleet and isn't in a member's row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FleetFinding>,
}

impl Report {
    /// Whether the verdict is `True`.
    pub fn is_converged(&self) -> bool {
        self.condition.status == Status::True
    }

    /// The observed members' cells that don't run the right version yet, if any member was observed.
    pub fn cells_left(&self) -> Option<u64> {
        self.application.nodes.iter().filter_map(|row| row.cells_left).reduce(u64::saturating_add)
    }
}

/// What a fleet's members run. Totals cover only members with a fresh observation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApplicationStatus {
    /// The time of judging.
    pub observed_at: Timestamp,
    /// How many members there should be.
    pub expected_nodes: u32,
    /// How many have a fresh observation.
    pub observed_nodes: u32,
    /// How many lack one, or are missing.
    pub unavailable_nodes: u32,
    /// The fleet's version, when every member was observed and they agree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_version: Option<Release>,
    /// Each version seen, sorted by version and prefix.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<VersionCount>,
    /// Cells that still run an earlier generation.
    pub pending_cells: u64,
    /// Cells in motion. They overlap the pending ones.
    pub swapping_cells: u64,
    /// Each member, sorted by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeRow>,
}

/// A version of a worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Release {
    /// The version.
    pub version: String,
    /// Where it lies in the bucket.
    pub prefix: String,
}

/// How many members run one version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VersionCount {
    /// The version.
    pub version: String,
    /// Where it lies in the bucket.
    pub prefix: String,
    /// How many members run it.
    pub nodes: u32,
}

/// One member. Its version and cell counts are present only with a fresh observation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NodeRow {
    /// The Pod's name, or else `HOST[:PORT]`.
    pub name: String,
    /// The Pod's UID or the lease's process key, or else the name.
    pub uid: String,
    /// A Pod's `IP:PORT`, if it was read. Any other member has its address as its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The process's identity, if the node says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime_generation: Option<String>,
    /// The version that it has adopted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// That version's prefix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    /// The member's own state, whatever the others run.
    pub reason: MemberReason,
    /// Cells in memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resident_cells: Option<u64>,
    /// Cells that still run an earlier generation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending_cells: Option<u64>,
    /// Cells in motion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swapping_cells: Option<u64>,
    /// Cells being restored, if the node says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restoring_cells: Option<u64>,
    /// Cells that don't run the right version yet: the pending ones or, on the wrong version, all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells_left: Option<u64>,
    /// Why the member wasn't observed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Its first finding in words, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold_up: Option<String>,
    /// Each way in which the member keeps the fleet from `Converged`, the worst first.
    pub findings: Vec<Finding>,
}

/// A member's own state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum MemberReason {
    /// It wasn't read, or its answer can't be used.
    Unavailable,
    /// Its runtime doesn't report a deployment.
    Unsupported,
    /// Its answer is too old, from the future, or from before its container started.
    StaleOrIncomplete,
    /// It has cells pending or swapping.
    CellsTransitioning,
    /// All its cells run the version that it has adopted.
    Converged,
}

display_as_json_name!(MemberReason);
