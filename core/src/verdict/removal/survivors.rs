//! Whether the members that stay are fit to take over.

use alloc::collections::BTreeSet;

use super::{Plan, Removal, wedged};
use crate::{
    fleet::{Change, Expected, Observation, Poll, count},
    node::{Application, State},
    prelude::*,
    verdict::{
        Finding, FleetFinding,
        versions::{Versions, cells_moving, code},
    },
};

/// The members of a poll, divided by a plan.
pub(super) struct Survivors<'a> {
    plan: &'a Plan<'a>,
    poll: &'a Poll<'a>,
    expected: Option<&'a Expected>,
    list: Vec<Survivor<'a>>,
    leavers: Vec<&'a Observation<'a>>,
    /// Everything that changed during the reads, but for the members that leave.
    changes: Vec<FleetFinding>,
    /// No member reports a version, so there is none to judge.
    legacy: bool,
}

struct Survivor<'a> {
    observation: &'a Observation<'a>,
    part: Option<&'a Application>,
    /// How it isn't settled, whatever the others run.
    findings: Vec<Finding>,
}

impl<'a> Survivors<'a> {
    /// `limit` is how many cells each may be restoring.
    pub(super) fn new(
        plan: &'a Plan<'a>,
        poll: &'a Poll<'a>,
        expected: Option<&'a Expected>,
        limit: u64,
    ) -> Self {
        let mut states = poll.observations.iter().filter_map(Observation::state).peekable();
        let legacy = states.peek().is_some() && states.all(State::is_legacy);
        let (list, leavers, changes) = (Vec::new(), Vec::new(), poll.membership_findings());
        let mut survivors = Self { plan, poll, expected, list, leavers, changes, legacy };

        let (survives, by_name) =
            (plan.survives(), matches!(plan.removal, Removal::Eviction { .. }));
        let mut leaving = BTreeSet::new();
        leaving.extend(plan.leavers.iter().map(|it| it.uid.clone()));
        for observation in &poll.observations {
            let member = &observation.member;
            let (stays, leaves) = (survives(member), leaving.contains(&member.uid));
            // The member that leaves may be the broken one, so it isn't judged. But a new Pod of
            // the same name would be evicted in its place, and a Deployment may keep any of its Pods.
            let may_stay = match by_name {
                true => observation.change == Some(Change::Replaced),
                false => !plan.is_ordered(),
            };
            if stays || !leaves || may_stay {
                survivors.changes.extend(observation.changed().map(|it| it.about(&member.name)));
            }
            survivors.leavers.extend(leaves.then_some(observation));
            if stays {
                let part = observation.application(poll.now).ok();
                let findings = survivors.unrest(observation, limit);
                survivors.list.push(Survivor { observation, part, findings });
            }
        }
        survivors
    }

    /// How one survivor isn't settled.
    fn unrest(&self, observation: &Observation<'a>, limit: u64) -> Vec<Finding> {
        let now = self.poll.now;
        let part = (!self.legacy).then(|| observation.application(now)).transpose();
        let (part, state) = match part.and_then(|part| Ok((part, observation.fresh(now)?))) {
            Ok(observed) => observed,
            Err(Finding::NotReady) if wedged::is_wedged(&observation.member, now) => {
                return wedged::unready(&observation.member, now).into_iter().collect();
            }
            Err(unobserved) => return vec![unobserved],
        };
        let strain = state.strain();
        let restoring = match (strain.restoring, strain.activation_waiting) {
            (Some(cells), _) if cells > limit => Some(Finding::Restoring { cells, limit }),
            // The queue is part of the count, so at zero it is empty.
            (Some(0), _) | (Some(_), Some(_)) => None,
            _ => Some(Finding::RestoringUnknown),
        };
        // Later versions tell of their room in other ways. celld 0.3 has only this queue.
        let for_room = strain.capacity_waiting.filter(|_| self.legacy);
        let cells = strain.activation_waiting.unwrap_or(0).saturating_add(for_room.unwrap_or(0));
        let findings = [
            part.and_then(cells_moving),
            restoring,
            (cells > 0).then_some(Finding::Queued { cells }),
            (strain.draining == Some(true)).then_some(Finding::Draining),
        ];
        findings.into_iter().flatten().collect()
    }

    /// Every reason why they can't take over yet.
    pub(super) fn unsettled(&self) -> Vec<FleetFinding> {
        let (needed, members) = (count(self.plan.quorum()), count(self.list.len()));
        let mut findings = self.changes.clone();
        findings.extend((members < needed).then(|| Finding::TooFewStay { needed, members }.into()));
        if findings.is_empty() && self.can_spare_a_wedged_member() {
            return findings;
        }
        findings.extend(self.each(|survivor| survivor.findings.clone()));
        findings.extend(self.split());
        if !findings.is_empty() {
            findings.extend(self.explanations());
        }
        findings
    }

    /// Those that are off version, unless they all run one. Others on the leavers' wrong version
    /// don't count: each of them could never leave for the sake of the rest.
    fn split(&self) -> Vec<FleetFinding> {
        let poll = self.poll;
        let observed = poll.observations.iter().filter_map(|it| it.application(poll.now).ok());
        let versions = Versions::new(observed, self.expected);
        let is_wrong = versions.wrong(poll.expected);
        let shares_a_wrong_version = |part: &Application| {
            let runs_it = |it: &&Observation<'_>| {
                it.change.is_none()
                    && it.application(poll.now).is_ok_and(|it| code(it) == code(part))
            };
            is_wrong(part) && self.leavers.iter().all(runs_it)
        };
        let counted =
            |survivor: &Survivor<'a>| survivor.part.filter(|it| !shares_a_wrong_version(it));
        if Versions::new(self.list.iter().filter_map(counted), None).len() <= 1 {
            return Vec::new();
        }
        self.each(|survivor| counted(survivor).and_then(|part| versions.off_version(part)))
    }

    /// Whether one member would leave, and it is wedged.
    fn takes_a_wedged_member(&self) -> bool {
        let is_wedged = |it: &&Observation<'_>| {
            it.change.is_none() && wedged::is_wedged(&it.member, self.poll.now)
        };
        self.plan.casualties == 1 && self.leavers.iter().all(is_wedged)
    }

    /// How many are Ready and settled on one version.
    fn settled(&self) -> u32 {
        let at_rest = self.list.iter().filter(|survivor| survivor.findings.is_empty());
        match self.legacy {
            true => count(at_rest.count()),
            false => Versions::new(at_rest.filter_map(|survivor| survivor.part), None).most(),
        }
    }

    /// A wedged member may go while a majority is settled, and no other is coming or going.
    fn can_spare_a_wedged_member(&self) -> bool {
        let in_flux = |it: &Finding| {
            matches!(it, Finding::Terminating | Finding::NotReady | Finding::Draining)
        };
        self.takes_a_wedged_member()
            && self.settled() > self.poll.expected / 2
            && !self.list.iter().flat_map(|survivor| &survivor.findings).any(in_flux)
    }

    /// What helps to understand a denial, and is no cause of one.
    fn explanations(&self) -> Vec<FleetFinding> {
        let (settled, expected) = (self.settled(), self.poll.expected);
        let outnumbered = self.takes_a_wedged_member() && settled <= expected / 2;
        let recovering = self.leavers.iter().filter_map(|Observation { member, .. }| {
            let unready = wedged::unready(member, self.poll.now);
            Some(unready.filter(|it| matches!(it, Finding::Recovering { .. }))?.about(&member.name))
        });
        recovering
            .chain(outnumbered.then(|| Finding::NoMajority { settled, expected }.into()))
            .chain(self.poll.all_timed_out().then(|| Finding::AllTimedOut.into()))
            .collect()
    }

    /// Those that report a shortage or, if members leave for good, lack a sample that their celld supports.
    pub(super) fn short_of_room(&self) -> Vec<FleetFinding> {
        self.each(|Survivor { observation, .. }| {
            let needs_sample = self.plan.for_good && observation.member.is_serving();
            let unsampled = self.poll.sample(observation).err();
            let unsampled =
                unsampled.filter(|it| needs_sample && !matches!(it, Finding::Unsupported { .. }));
            [unsampled, observation.no_room()].into_iter().flatten()
        })
    }

    /// What whoever goes ahead should know.
    pub(super) fn warnings(&self) -> Vec<FleetFinding> {
        let on_expected = |observation: &Observation<'_>| {
            let part = observation.application(self.poll.now).ok();
            part.zip(self.expected)
                .is_some_and(|(part, it)| it.matches(&part.version, &part.prefix))
        };
        let last_on_expected = self.leavers.iter().any(|it| on_expected(it))
            && !self.list.iter().any(|survivor| on_expected(survivor.observation));
        let serving =
            self.list.iter().filter(|it| self.plan.for_good && it.observation.member.is_serving());
        let unchecked =
            count(serving.filter(|it| self.poll.sample(it.observation).is_err()).count());
        let leaving = count(self.plan.casualties);

        let warnings = [
            self.takes_a_wedged_member().then_some(Finding::WedgedLeaves),
            last_on_expected.then_some(Finding::LastOnExpected),
            self.legacy.then_some(Finding::VersionUnchecked),
            (unchecked > 0).then_some(Finding::LoadUnchecked { members: unchecked }),
            (leaving > 1).then_some(Finding::SeveralLeave { members: leaving }),
        ];
        warnings.into_iter().flatten().map(Into::into).collect()
    }

    fn each<I: IntoIterator<Item = Finding>>(
        &self,
        find: impl Fn(&Survivor<'a>) -> I,
    ) -> Vec<FleetFinding> {
        let about = |survivor: &Survivor<'a>| {
            let name = &survivor.observation.member.name;
            find(survivor).into_iter().map(|finding| finding.about(name))
        };
        self.list.iter().flat_map(about).collect()
    }
}
