//! Everything that a verdict rests on.

use super::{Expect, Inventory, Poll, Proof, Reading, bucket::Pointers};
use crate::{prelude::*, time::Timestamp};

/// One poll of a fleet. It holds no cell id and no field that a rule doesn't read, so it can be
/// saved, and judged again on any engine and any later day.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
// A misspelled `expect` must not read as "any version will do".
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Evidence {
    /// The version of this format: 1.
    #[cfg_attr(feature = "schema", schemars(with = "u8", extend("const" = 1)))]
    format: Format,
    /// The time of judging.
    pub judged_at: Timestamp,
    /// The version that the fleet should run.
    #[serde(default)]
    pub expect: Expect,
    /// The bucket's deployment pointer, if it was read. It is the version to expect by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<Pointers>,
    /// Asks for proof that each member has loaded its code since an earlier poll.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// What the poll was made to answer, and what a replay answers again.
    #[serde(default, skip_serializing_if = "Question::is_convergence")]
    pub question: Question,
    /// The members before the reads.
    pub opening: Inventory,
    /// One result for each target of the opening inventory.
    pub readings: Vec<Reading>,
    /// The members after the reads.
    pub closing: Inventory,
}

impl Evidence {
    /// Evidence that expects no version, unless the fleet's annotation names one.
    pub fn new(
        opening: Inventory,
        readings: Vec<Reading>,
        closing: Inventory,
        judged_at: Timestamp,
    ) -> Self {
        let (expect, pointer, proof, question) = Default::default();
        Self {
            format: Format,
            judged_at,
            expect,
            pointer,
            proof,
            question,
            opening,
            readings,
            closing,
        }
    }

    /// The same evidence, held to `expect`.
    pub fn expecting(self, expect: Expect) -> Self {
        Self { expect, ..self }
    }

    pub(crate) fn poll(&self) -> Poll<'_> {
        let (opening, closing) = (self.opening.members(), self.closing.members());
        let poll = Poll::new(opening, &self.readings, closing, self.judged_at);
        Poll { pointer: self.pointer.as_ref(), ..poll }
    }
}

/// What can be asked of a fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// Has it converged?
    #[default]
    Convergence,
    /// Can it lose a member?
    Capacity,
    /// May this member go?
    Removal(Departure),
}

/// A member that would leave its fleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
// A misspelled `forGood` must not read as a restart.
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Departure {
    /// Its name or its address.
    pub member: String,
    /// It won't come back, so the others need room too.
    #[serde(default)]
    pub for_good: bool,
    /// How many cells a survivor may be restoring, in place of the `celld-state/max-restoring`
    /// annotation or 8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_restoring: Option<u64>,
}

impl Departure {
    /// A member that would come back.
    pub fn restart(member: impl Into<String>) -> Self {
        Self { member: member.into(), for_good: false, max_restoring: None }
    }

    /// A member that wouldn't, as in a scale-in.
    pub fn for_good(member: impl Into<String>) -> Self {
        Self { for_good: true, ..Self::restart(member) }
    }
}

impl Question {
    fn is_convergence(&self) -> bool {
        *self == Self::Convergence
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u64", try_from = "u64")]
struct Format;

impl From<Format> for u64 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u64> for Format {
    type Error = String;

    fn try_from(format: u64) -> Result<Self, String> {
        match format {
            1 => Ok(Self),
            _ => Err(format!("it has format {format}, and this release reads format 1")),
        }
    }
}
