//! Verdicts, in the shape of a Kubernetes condition.

use crate::{prelude::*, text::display_as_json_name};

/// A verdict about a fleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Condition {
    /// The question.
    #[serde(rename = "type")]
    pub kind: ConditionType,
    /// The answer.
    pub status: Status,
    /// Its cause.
    pub reason: Reason,
    /// Its cause in words, naming members. Text from nodes is already escaped.
    pub message: String,
}

impl Condition {
    /// The message is worded last, from the finished report.
    pub(super) fn new(kind: ConditionType, reason: Reason) -> Self {
        Self { kind, status: reason.status(), reason, message: String::new() }
    }
}

/// The questions that evidence answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum ConditionType {
    /// Does every member run the same code, in every cell?
    ApplicationConverged,
    /// Would the others have room if one member left?
    CanLoseMember,
    /// May this member go now?
    CanRemoveMember,
}

/// A condition's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Status {
    /// Yes.
    True,
    /// No.
    False,
    /// The evidence doesn't tell.
    Unknown,
}

/// The cause of an answer. Those up to `IncompleteCoverage` tell why there is no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Reason {
    /// The CelldFleet is being deleted.
    FleetDeleting,
    /// The fleet or its workload can't be read.
    WorkloadUnavailable,
    /// The members can't be listed, or one is a stray.
    MembershipUnavailable,
    /// The opening and closing inventories differ.
    MembershipChanged,
    /// The bucket has no deployment pointer.
    PointerMissing,
    /// The pointer can't be fetched or understood.
    PointerUnreadable,
    /// The pointer moved during the poll.
    PointerChanged,
    /// No members, not the expected number, or one without a fresh observation.
    IncompleteCoverage,
    /// The pointer names another version than the expected one.
    Overtaken,
    /// A Worker that was co-hosted has become the primary.
    PrimaryReplaced,
    /// More than one version and prefix.
    MixedVersions,
    /// All agree, but not on the expected version.
    UnexpectedVersion,
    /// Cells are still moving.
    Converging,
    /// All is at rest, but a member hasn't been seen to load its code since the baseline.
    AdoptionUnseen,
    /// Every cell of every member runs one version.
    Converged,
    /// There is no other member to take the cells.
    SingleMember,
    /// A member lacks room.
    InsufficientRoom,
    /// There are two members or more, and all have room.
    SufficientRoom,
    /// Another removal is still under way.
    RemovalUnderWay,
    /// A member that would stay isn't settled.
    SurvivorsUnsettled,
    /// The member may go.
    Removable,
}

impl Reason {
    /// The answer that this cause implies.
    pub fn status(self) -> Status {
        match self {
            Self::FleetDeleting
            | Self::WorkloadUnavailable
            | Self::MembershipUnavailable
            | Self::MembershipChanged
            | Self::PointerMissing
            | Self::PointerUnreadable
            | Self::PointerChanged
            | Self::IncompleteCoverage
            | Self::AdoptionUnseen => Status::Unknown,
            Self::Overtaken
            | Self::PrimaryReplaced
            | Self::MixedVersions
            | Self::UnexpectedVersion
            | Self::Converging
            | Self::SingleMember
            | Self::InsufficientRoom
            | Self::RemovalUnderWay
            | Self::SurvivorsUnsettled => Status::False,
            Self::Converged | Self::SufficientRoom | Self::Removable => Status::True,
        }
    }
}

display_as_json_name!(ConditionType, Reason, Status);
