//! The rows of the policy table in `docs/webhook.md`.

use crate::{prelude::*, verdict::FleetFinding};

/// The row of the policy that decided. The first that matches does. In JSON it is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Rule {
    /// The request neither removes a member of a live fleet nor rolls one.
    Unguarded = 1,
    /// An override is in force.
    Overridden = 2,
    /// A roll, which may be the fix.
    Roll = 3,
    /// No running member would leave.
    NothingRuns = 4,
    /// The fleet's only member restarts.
    OnlyMember = 5,
    /// Denied: no member would stay, or another removal is under way.
    OneAtATime = 6,
    /// Denied: the survivors aren't settled, or can't be read.
    Unsettled = 7,
    /// Denied: the survivors of a scale-in may lack room.
    NoRoom = 8,
    /// The survivors are fit to take over.
    Safe = 9,
}

impl Rule {
    /// Whether this row denies the removal.
    pub fn denies(self) -> bool {
        matches!(self, Self::OneAtATime | Self::Unsettled | Self::NoRoom)
    }

    pub(crate) fn with(self, findings: impl IntoIterator<Item: Into<FleetFinding>>) -> Ruling {
        Ruling { rule: self, findings: findings.into_iter().map(Into::into).collect() }
    }
}

impl From<Rule> for u8 {
    fn from(rule: Rule) -> Self {
        rule as Self
    }
}

impl TryFrom<u8> for Rule {
    type Error = &'static str;

    fn try_from(row: u8) -> Result<Self, Self::Error> {
        use Rule::*;
        [Unguarded, Overridden, Roll, NothingRuns, OnlyMember, OneAtATime, Unsettled, NoRoom, Safe]
            .into_iter()
            .find(|rule| u8::from(*rule) == row)
            .ok_or("the policy has no such row")
    }
}

/// A row of the policy, with a denial's causes or else the warnings.
pub(crate) struct Ruling {
    pub(crate) rule: Rule,
    pub(crate) findings: Vec<FleetFinding>,
}

impl From<Rule> for Ruling {
    fn from(rule: Rule) -> Self {
        Self { rule, findings: Vec::new() }
    }
}
