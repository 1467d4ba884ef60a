//! The verdicts of many fleets together.

use super::{Reason, Report, Status};

impl Status {
    /// `False` if any is, else `Unknown` if any is or there is none, and else `True`.
    pub fn overall(statuses: impl IntoIterator<Item = Self>) -> Self {
        statuses.into_iter().min_by_key(|status| status.rank()).unwrap_or(Self::Unknown)
    }

    fn rank(self) -> u8 {
        match self {
            Self::False => 0,
            Self::Unknown => 1,
            Self::True => 2,
        }
    }
}

impl Report {
    /// Sorts the worst fleet first. Of those that aren't done, the ones that only have cells left
    /// to move come last.
    pub fn rank(&self) -> impl Ord + use<> {
        let reason = self.condition.reason;
        (reason.status().rank(), reason != Reason::UnexpectedVersion, reason == Reason::Converging)
    }
}
