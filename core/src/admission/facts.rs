//! The conversation between the policy and its host.

use super::{Decision, Reservation};
use crate::{
    answer::{CallError, CallErrorKind},
    fleet::{
        Members, Poll, Reading, Target, Unlisted,
        kubernetes::{FleetRef, Lookup, LookupError, Objects, Query, Slot},
    },
    prelude::*,
    time::Timestamp,
    verdict::{DEFAULT_MAX_RESTORING, Finding},
};

/// What the host knows so far. It starts with the time and the settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Facts {
    /// The time of this call.
    pub now: Timestamp,
    /// What becomes of a denial.
    #[serde(default)]
    pub mode: Mode,
    /// How many cells a survivor may be restoring, unless its fleet's annotation says.
    #[serde(default = "default_max_restoring")]
    pub max_restoring: u64,
    /// The latest reservation of each fleet. Keep each for ten seconds past its `until`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reservations: Vec<Reservation>,
    /// The answers to `get` steps before the nodes were read.
    #[serde(default)]
    pub opening: Objects,
    /// The answer to the `read` step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readings: Option<Lookup<Vec<Reading>>>,
    /// The answers to `get` steps after the nodes were read.
    #[serde(default)]
    pub closing: Objects,
}

fn default_max_restoring() -> u64 {
    DEFAULT_MAX_RESTORING
}

/// What becomes of a denial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// It is enforced.
    #[default]
    Deny,
    /// It becomes a warning.
    Warn,
}

/// Which of the facts' two sets of objects an answer belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    /// `opening`.
    Opening,
    /// `closing`.
    Closing,
}

/// What is lost if a look-up fails, which tells a host how long to keep trying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stake {
    /// The call may fail, and a failed call usually lets the request through.
    Call,
    /// A removal is denied.
    Removal,
    /// Only a warning.
    Warning,
}

impl Stage {
    /// What is lost without the answer for `slot` at this stage.
    pub fn stake(self, slot: Slot) -> Stake {
        match (self, slot) {
            (_, Slot::Budgets | Slot::Metrics) => Stake::Warning,
            (Self::Closing, _) | (_, Slot::Pods | Slot::ReplicaSets) => Stake::Removal,
            // These tell whether the request is about a fleet at all.
            (_, Slot::Pod | Slot::ReplicaSet | Slot::Workload | Slot::Fleet) => Stake::Call,
        }
    }
}

/// What the host does next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "step", rename_all = "camelCase")]
pub enum Step {
    /// Ask the API server, put the answer in `facts[stage][query.slot]`, and call again.
    Get {
        /// Where the answer goes.
        stage: Stage,
        /// What to ask.
        query: Query,
        /// More to ask at the same time, for the same stage. A host that leaves them out is asked
        /// for each in a later step.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        also: Vec<Query>,
    },
    /// Read each target's `/state`, put the results in `facts.readings`, and call again.
    Read {
        /// The fleet.
        fleet: FleetRef,
        /// Its members, at the addresses that the API server gave.
        targets: Vec<Target>,
        /// What to ask for `facts.closing`, all at once, when the reads have ended. A host that
        /// leaves them out is asked for each in a later step.
        #[serde(default)]
        then: Vec<Query>,
    },
    /// Answer the review.
    Decide(Box<Decision>),
}

/// Why the policy stopped short of a decision.
pub(super) enum Undecided {
    Needs(Box<Step>),
    Fails(CallError),
}

impl From<CallError> for Undecided {
    fn from(error: CallError) -> Self {
        Self::Fails(error)
    }
}

/// A look-up that has no answer yet must be made. One that failed hides whether the request is
/// about a fleet at all.
impl From<LookupError> for Undecided {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::Unasked(query) => Self::get(Stage::Opening, &query),
            error => CallError::new(CallErrorKind::Undecidable, error).into(),
        }
    }
}

impl Undecided {
    fn get(stage: Stage, query: &Query) -> Self {
        Self::Needs(Box::new(Step::Get { stage, query: query.clone(), also: Vec::new() }))
    }

    /// Lets the host ask for `queries` along with an opening look-up, unless `known` has their answers.
    pub(super) fn along_with(
        mut self,
        queries: impl IntoIterator<Item = Query>,
        known: &Objects,
    ) -> Self {
        if let Self::Needs(step) = &mut self
            && let Step::Get { stage: Stage::Opening, query, also } = &mut **step
        {
            also.extend(
                queries.into_iter().filter(|it| it.slot != query.slot && !known.has(it.slot)),
            );
        }
        self
    }
}

/// The outcome of a look-up that the policy can do without, once it has been tried.
pub(super) fn attempted<T>(
    lookup: Result<T, LookupError>,
) -> Result<Result<T, LookupError>, Undecided> {
    match lookup {
        Err(unasked @ LookupError::Unasked(_)) => Err(unasked.into()),
        lookup => Ok(lookup),
    }
}

/// An object that the policy can't do without, or `None` if there is no such object.
pub(super) fn required<T>(lookup: Result<T, LookupError>) -> Result<Option<T>, Undecided> {
    match lookup {
        Err(error) if error.is_absence() => Ok(None),
        lookup => Ok(Some(lookup?)),
    }
}

impl Facts {
    /// The facts to start from, with the default settings.
    pub fn new(now: Timestamp) -> Self {
        Self {
            now,
            mode: Mode::default(),
            max_restoring: DEFAULT_MAX_RESTORING,
            reservations: Vec::new(),
            opening: Objects::default(),
            readings: None,
            closing: Objects::default(),
        }
    }

    /// The objects that a `get` step of this stage fills.
    pub fn objects_mut(&mut self, stage: Stage) -> &mut Objects {
        match stage {
            Stage::Opening => &mut self.opening,
            Stage::Closing => &mut self.closing,
        }
    }

    /// The fleet's members, once the host has looked up all that they take.
    pub(super) fn members<'a>(
        &'a self,
        fleet: &'a FleetRef,
        stage: Stage,
    ) -> Result<Result<Members<'a>, Unlisted>, Undecided> {
        let objects = if stage == Stage::Opening { &self.opening } else { &self.closing };
        let members = Members::of(fleet, objects);
        match members.as_ref().err().and_then(Unlisted::query) {
            Some(query) => {
                Err(Undecided::get(stage, query)
                    .along_with(fleet.inventory_queries(objects), objects))
            }
            None => Ok(members),
        }
    }

    /// The poll that begins with `opening`, once the host has read the nodes and listed them again.
    pub(super) fn poll<'a>(
        &'a self,
        fleet: &'a FleetRef,
        opening: &Members<'a>,
    ) -> Result<Result<Poll<'a>, Finding>, Undecided> {
        let message = match &self.readings {
            Some(Lookup::Found(readings)) => {
                let closing = self.members(fleet, Stage::Closing)?;
                return Ok(Ok(Poll::new(Ok(opening.clone()), readings, closing, self.now)));
            }
            Some(Lookup::Failed(cause)) => cause,
            Some(Lookup::Missing | Lookup::NotServed) => "the nodes weren't read",
            None => {
                let (targets, then) = (opening.targets(), fleet.inventory_queries(&self.opening));
                let step = Step::Read { fleet: fleet.clone(), targets, then };
                return Err(Undecided::Needs(Box::new(step)));
            }
        };
        Ok(Err(Finding::NotRead { message: message.into() }))
    }
}
