//! What a rule can hold against a member or a fleet.

use super::{Reason, Removal};
use crate::{
    fleet::{Change, FailureKind},
    node::Shortage,
    prelude::*,
    time::{Staleness, Timestamp},
};

/// One thing that is against a member or a fleet, with its figures. More kinds may be added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Finding {
    // Who the members are.
    /// There is no trustworthy list of members.
    Unlisted {
        /// The verdict's reason.
        reason: Reason,
        /// What went wrong.
        message: String,
    },
    /// The member changed while the nodes were read.
    Changed {
        /// How.
        change: Change,
    },
    /// The workload changed while the nodes were read.
    WorkloadChanged,
    /// The fleet has no members, or not the expected number.
    WrongCount {
        /// How many it has.
        members: u32,
        /// How many it should have.
        expected: u32,
    },

    // The deployment pointer.
    /// The bucket has none.
    PointerMissing,
    /// It can't be fetched or understood.
    PointerUnreadable {
        /// Why not.
        message: String,
    },
    /// It moved while the nodes were read.
    PointerChanged,
    /// It names another version than the expected one.
    Overtaken {
        /// That version, or its prefix where only that differs.
        by: String,
    },

    // Why a member wasn't observed.
    /// Its Pod is terminating.
    Terminating,
    /// Its Pod isn't Ready.
    NotReady,
    /// Its Pod hasn't been Ready for five minutes.
    Wedged {
        /// Since when.
        since: Timestamp,
    },
    /// Its Pod runs, but has no container of this name.
    NoContainer {
        /// The name.
        container: String,
    },
    /// Its Pod is Ready, but doesn't show this container running.
    NotRunning {
        /// The name.
        container: String,
    },
    /// Its Pod has no usable IP address.
    NoAddress,
    /// Its name leads to no address.
    Unresolved {
        /// Why not.
        message: String,
    },
    /// Its name has several addresses of one family.
    SeveralMachines,
    /// Its lease has a loopback address, so there is no host to log in to.
    NoHost,
    /// Two live leases have its address, as just after a restart.
    TwoLeases,
    /// The evidence has no reading of it, or several.
    NoReading,
    /// The call to it failed, or its answer was refused.
    Unreadable {
        /// The kind of fault.
        failure: FailureKind,
        /// The fault in words.
        message: String,
    },
    /// Another member has its address.
    SharedAddress,
    /// Another member has its runtime generation, so one process answered twice.
    SharedProcess,
    /// Its celld doesn't report what the question needs.
    Unsupported {
        /// What is missing.
        message: String,
    },
    /// A field that the question needs is missing or wrong.
    Invalid {
        /// Which, and how.
        message: String,
    },
    /// Its answer is stale by our clock.
    Stale {
        /// How.
        staleness: Staleness,
    },
    /// Its load is stale by the time stamp that it sent.
    StaleSample {
        /// How.
        staleness: Staleness,
    },
    /// Every direct read of a Pod timed out, which is what a NetworkPolicy looks like from outside.
    AllTimedOut,

    // What a member runs, and how busy it is.
    /// It runs another version than the expected one or, if none is, than most members.
    OffVersion {
        /// Its version, or its prefix where only that differs.
        runs: String,
        /// What it should run, if that was said.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expected: Option<String>,
    },
    /// The fleet's primary is another Worker than the expected one.
    OtherWorker {
        /// The one that it serves.
        worker: String,
        /// The one that it should.
        expected: String,
    },
    /// A Worker that the baseline shows as co-hosted was deployed last, which makes it the primary.
    PrimaryReplaced {
        /// That Worker.
        worker: String,
        /// The primary in the baseline.
        primary: String,
    },
    /// It hasn't been seen to adopt, restart or join since the baseline.
    AdoptionUnseen,
    /// The verdict needs proof that each member loaded its code, and there is no baseline for it.
    NoBaseline,
    /// Its cells haven't all moved to its version. The two counts overlap.
    CellsMoving {
        /// Cells on an earlier generation.
        pending: u64,
        /// Cells in motion.
        swapping: u64,
    },
    /// It has too many cells restoring.
    Restoring {
        /// How many it has.
        cells: u64,
        /// How many it may have.
        limit: u64,
    },
    /// It doesn't say whether cells are restoring.
    RestoringUnknown,
    /// It has cold starts queued.
    Queued {
        /// How many.
        cells: u64,
    },
    /// It is handing its cells off, so it is leaving too.
    Draining,
    /// It has no room for more cells.
    NoRoom {
        /// What shows it.
        signs: Vec<Shortage>,
    },

    // Against a removal.
    /// No member would stay.
    NobodyStays,
    /// Some of the members that should stay are missing.
    TooFewStay {
        /// How many should stay.
        needed: u32,
        /// How many would.
        members: u32,
    },
    /// Another removal was just allowed, and doesn't show yet.
    Reserved {
        /// That removal.
        removal: Removal,
    },
    /// This very removal was just allowed and failed, so others get a turn.
    TakingTurns {
        /// When it may be tried again.
        until: Timestamp,
    },
    /// The operator has yet to apply a scale-in.
    ScaleInPending {
        /// The workload's count.
        from: u32,
        /// The count that was asked for.
        to: u32,
    },
    /// A scale-in has dropped this member of a StatefulSet, and it still serves.
    ScalingIn,
    /// A Deployment has more Ready Pods than it wants.
    Surplus {
        /// How many are Ready.
        ready: u32,
        /// How many it wants.
        replicas: u32,
    },
    /// The member that would leave isn't Ready, but may still be recovering.
    Recovering {
        /// When it will count as wedged.
        until: Timestamp,
    },
    /// Too few members are Ready and settled for a wedged one to go.
    NoMajority {
        /// How many are.
        settled: u32,
        /// How many members there should be.
        expected: u32,
    },
    /// The annotation `celld-state/max-restoring` is not a number, and doesn't count.
    BadLimit {
        /// Its value.
        value: String,
    },
    /// The nodes weren't read at all.
    NotRead {
        /// Why not.
        message: String,
    },
    /// The override annotation is set, but doesn't count.
    BadOverride {
        /// Its value.
        value: String,
        /// What is wrong with that.
        fault: OverrideFault,
    },

    // Warnings about a removal that may go ahead.
    /// An override is in force, so nothing was checked.
    Overridden {
        /// When it ends.
        until: Timestamp,
    },
    /// The fleet's only member would leave.
    OnlyMember,
    /// A wedged member would leave, with whatever only it holds.
    WedgedLeaves,
    /// The only members on the expected version would leave.
    LastOnExpected,
    /// No member reports its version, as in celld 0.3.
    VersionUnchecked,
    /// A PodDisruptionBudget will refuse the eviction, whatever the webhook says.
    BudgetRefuses {
        /// The Pod's namespace.
        namespace: String,
        /// Its name.
        pod: String,
    },
    /// The Pod has the operator's label, but the API server serves no CelldFleets.
    FleetsNotServed,
    /// Some members that stay report no load.
    LoadUnchecked {
        /// How many.
        members: u32,
    },
    /// More than one running member would leave.
    SeveralLeave {
        /// How many.
        members: u32,
    },
    /// No PodDisruptionBudget covers the Pod.
    NoBudget,
    /// The PodDisruptionBudgets can't be listed.
    BudgetUnknown {
        /// Why not.
        message: String,
    },
    /// The fleet that is being rolled hasn't converged. Its own findings follow.
    NotConverged {
        /// Its verdict's reason.
        reason: Reason,
    },
}

/// Why the value of `celld-state/override-until` is no override.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum OverrideFault {
    /// It is not an RFC 3339 time.
    Malformed,
    /// It has passed.
    Passed,
    /// It is more than 24 hours ahead.
    TooFar,
}

/// A finding in a list that covers a whole fleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FleetFinding {
    /// The member that it is about, unless it is about the fleet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
}

impl FleetFinding {
    /// A report's own findings, then those of each of its rows.
    pub(super) fn gather<'a>(
        own: &[Self],
        rows: impl Iterator<Item = (&'a String, &'a Vec<Finding>)>,
    ) -> Vec<Self> {
        let of_rows = rows.flat_map(|(name, row)| row.iter().map(|it| it.clone().about(name)));
        own.iter().cloned().chain(of_rows).collect()
    }
}

impl From<Finding> for FleetFinding {
    fn from(finding: Finding) -> Self {
        Self { member: None, finding }
    }
}

impl Finding {
    pub(crate) fn about(self, member: &str) -> FleetFinding {
        FleetFinding { member: Some(member.into()), finding: self }
    }
}
