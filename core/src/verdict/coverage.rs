//! What every question asks first: did the poll see the whole fleet, and is what it saw fresh?

use core::time::Duration;

use super::{Finding, FleetFinding, Reason};
use crate::{
    fleet::{
        Change, Failure, FailureKind, Observation, Obstacle, Poll, Unanswered, Unlisted, count,
        kubernetes::ListError,
    },
    node::{Application, PartError, PartErrorKind, State},
    prelude::*,
    time::{CLOCK_SKEW, Staleness, Timestamp},
};

const MAX_ANSWER_AGE: Duration = Duration::from_secs(90);

impl Poll<'_> {
    /// Why the two inventories don't give one list of members, unless they do.
    pub(super) fn membership_reason(&self) -> Option<Reason> {
        let changed = self.workload_changed
            || !self.joined.is_empty()
            || self.observations.iter().any(|it| it.change.is_some());
        self.unlisted.as_ref().map(reason).or(changed.then_some(Reason::MembershipChanged))
    }

    /// What is wrong with the inventories, apart from the changes of the opening one's members.
    pub(super) fn membership_findings(&self) -> Vec<FleetFinding> {
        let joined = Finding::Changed { change: Change::Joined };
        let unlisted = self.unlisted.iter().map(|unlisted| Finding::from(unlisted).into());
        unlisted
            .chain(self.joined.iter().map(|member| joined.clone().about(&member.name)))
            .chain(self.workload_changed.then(|| Finding::WorkloadChanged.into()))
            .collect()
    }

    /// What is against the fleet as a whole, whatever the question.
    pub(super) fn fleet_findings(&self) -> Vec<FleetFinding> {
        let (members, expected) = (count(self.observations.len()), self.expected);
        let miscounted = self.unlisted.is_none() && !self.has_expected_count();
        let mut findings = self.membership_findings();
        findings.extend(miscounted.then(|| Finding::WrongCount { members, expected }.into()));
        findings.extend(self.all_timed_out().then(|| Finding::AllTimedOut.into()));
        findings
    }

    pub(super) fn has_expected_count(&self) -> bool {
        self.expected > 0 && count(self.observations.len()) == self.expected
    }

    /// Whether the members are Pods, and every one that was asked stayed silent.
    pub(super) fn all_timed_out(&self) -> bool {
        let mut asked = self.observations.iter().filter(|it| it.member.address.is_ok()).peekable();
        let timed_out = |observation: &Observation<'_>| {
            let Err(Unanswered::Failed(failure)) = observation.answer else { return false };
            failure.kind == FailureKind::Timeout
        };
        self.owners.is_some() && asked.peek().is_some() && asked.all(timed_out)
    }
}

impl<'a> Observation<'a> {
    /// The member's state and when it was received, or why there is none.
    pub(super) fn answered(&self) -> Result<(&'a State, Timestamp), Finding> {
        self.answer.as_ref().copied().map_err(Finding::from)
    }

    /// What the member runs, if its answer is fresh.
    pub(super) fn application(&self, now: Timestamp) -> Result<&'a Application, Finding> {
        let application = self.answered()?.0.application.as_ref()?;
        self.fresh(now).map(|_| application)
    }

    /// The member's state, if its answer is fresh.
    pub(super) fn fresh(&self, now: Timestamp) -> Result<&'a State, Finding> {
        let (state, received_at) = self.answered()?;
        match self.staleness(received_at, now, MAX_ANSWER_AGE, Duration::ZERO) {
            Some(staleness) => Err(Finding::Stale { staleness }),
            None => Ok(state),
        }
    }

    /// [`Timestamp::staleness`], and also whether `time` is before the member's container started.
    pub(super) fn staleness(
        &self,
        time: Timestamp,
        now: Timestamp,
        max_age: Duration,
        max_lead: Duration,
    ) -> Option<Staleness> {
        let started = self.member.pod.and_then(|pod| pod.started_at());
        let too_early = started.is_some_and(|started| time < started.minus(CLOCK_SKEW));
        time.staleness(now, max_age, max_lead).or(too_early.then_some(Staleness::BeforeStart))
    }

    pub(super) fn changed(&self) -> Option<Finding> {
        self.change.map(|change| Finding::Changed { change })
    }
}

fn reason(unlisted: &Unlisted) -> Reason {
    match unlisted {
        Unlisted::Kubernetes(error) if error.query().is_some() => Reason::MembershipUnavailable,
        Unlisted::Kubernetes(ListError::FleetDeleting(_)) => Reason::FleetDeleting,
        Unlisted::Kubernetes(ListError::List(_) | ListError::Strays(..)) | Unlisted::Other(_) => {
            Reason::MembershipUnavailable
        }
        Unlisted::Kubernetes(_) => Reason::WorkloadUnavailable,
    }
}

impl From<&Unlisted> for Finding {
    fn from(unlisted: &Unlisted) -> Self {
        Self::Unlisted { reason: reason(unlisted), message: unlisted.to_string() }
    }
}

impl From<&Unanswered<'_>> for Finding {
    fn from(unanswered: &Unanswered<'_>) -> Self {
        match unanswered {
            Unanswered::NotAsked(obstacle) => match obstacle.clone() {
                Obstacle::Terminating => Self::Terminating,
                Obstacle::NotReady => Self::NotReady,
                Obstacle::NoContainer(container) => Self::NoContainer { container },
                Obstacle::NotRunning(container) => Self::NotRunning { container },
                Obstacle::NoAddress => Self::NoAddress,
                Obstacle::Unresolved(message) => Self::Unresolved { message },
                Obstacle::SeveralMachines => Self::SeveralMachines,
                Obstacle::NoHost => Self::NoHost,
                Obstacle::TwoLeases => Self::TwoLeases,
            },
            Unanswered::NoReading => Self::NoReading,
            Unanswered::Failed(Failure { kind: FailureKind::NotImplemented, message }) => {
                Self::Unsupported { message: message.clone() }
            }
            Unanswered::Failed(Failure { kind, message }) => {
                Self::Unreadable { failure: *kind, message: message.clone() }
            }
            Unanswered::SharedAddress => Self::SharedAddress,
            Unanswered::SharedProcess => Self::SharedProcess,
        }
    }
}

impl From<&PartError> for Finding {
    fn from(PartError { kind, message }: &PartError) -> Self {
        let message = message.clone();
        match kind {
            PartErrorKind::Unsupported => Self::Unsupported { message },
            PartErrorKind::Identity | PartErrorKind::Invalid => Self::Invalid { message },
        }
    }
}
