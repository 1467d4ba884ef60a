//! Sorts findings by what they are about.

use super::Finding;

/// What a finding is about, in the order in which a message gives them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Rival,
    Membership,
    Pointer,
    Unobserved,
    Worker,
    Version,
    Cells,
    Proof,
    Load,
    Remark,
}

impl Finding {
    pub(crate) fn topic(&self) -> Topic {
        use Finding::*;
        match self {
            NobodyStays
            | Reserved { .. }
            | TakingTurns { .. }
            | ScaleInPending { .. }
            | ScalingIn
            | Surplus { .. } => Topic::Rival,
            Unlisted { .. }
            | Changed { .. }
            | WorkloadChanged
            | WrongCount { .. }
            | TooFewStay { .. } => Topic::Membership,
            PointerMissing | PointerUnreadable { .. } | PointerChanged => Topic::Pointer,
            Terminating
            | Unresolved { .. }
            | SeveralMachines
            | NoHost
            | TwoLeases
            | NotReady
            | Wedged { .. }
            | NoContainer { .. }
            | NotRunning { .. }
            | NoAddress
            | NoReading
            | Unreadable { .. }
            | SharedAddress
            | SharedProcess
            | Unsupported { .. }
            | Invalid { .. }
            | Stale { .. }
            | StaleSample { .. }
            | NotRead { .. }
            | RestoringUnknown => Topic::Unobserved,
            Overtaken { .. } | OtherWorker { .. } | PrimaryReplaced { .. } => Topic::Worker,
            AdoptionUnseen | NoBaseline => Topic::Proof,
            OffVersion { .. } => Topic::Version,
            CellsMoving { .. } => Topic::Cells,
            Restoring { .. } | Queued { .. } | Draining | NoRoom { .. } => Topic::Load,
            AllTimedOut
            | Recovering { .. }
            | NoMajority { .. }
            | BadLimit { .. }
            | WedgedLeaves
            | LastOnExpected
            | VersionUnchecked
            | BudgetRefuses { .. }
            | FleetsNotServed
            | BadOverride { .. }
            | Overridden { .. }
            | OnlyMember
            | LoadUnchecked { .. }
            | SeveralLeave { .. }
            | NoBudget
            | BudgetUnknown { .. }
            | NotConverged { .. } => Topic::Remark,
        }
    }
}
