//! The questions that a poll answers.
//!
//! Rules return [`Finding`]s, and `wording` alone turns those into sentences.

mod capacity;
mod condition;
mod convergence;
mod coverage;
mod finding;
mod overall;
mod pointer;
pub(crate) mod removal;
mod report;
mod topic;
mod versions;
pub(crate) mod wording;
mod workers;

pub use capacity::{CapacityReport, CapacityRow, NoSample, Sample};
pub use condition::{Condition, ConditionType, Reason, Status};
pub use finding::{Finding, FleetFinding, OverrideFault};
pub use removal::{DEFAULT_MAX_RESTORING, Removal, RemovalReport, RemovalRow, Rule};
pub use report::{ApplicationStatus, MemberReason, NodeRow, Release, Report, VersionCount};
pub(crate) use versions::{Versions, cells_moving};
