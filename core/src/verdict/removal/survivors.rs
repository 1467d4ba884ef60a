//! Whether the members that stay are fit to take over.

use super::Plan;
use crate::{
    fleet::{Observation, Poll},
    node::Application,
    prelude::*,
    verdict::{
        Finding, FleetFinding,
        finding::count,
        versions::{Versions, cells_moving},
    },
};

pub(super) struct Survivors<'a> {
    plan: &'a Plan<'a>,
    poll: &'a Poll<'a>,
    list: Vec<&'a Observation<'a>>,
}

impl<'a> Survivors<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, poll: &'a Poll<'a>) -> Self {
        let survives = plan.survives();
        let list = poll.observations.iter().filter(|it| survives(&it.member)).collect();
        Self { plan, poll, list }
    }

    /// Every way in which they aren't settled. The expected version plays no part.
    pub(super) fn unsettled(&self, limit: u64) -> Vec<FleetFinding> {
        let poll = self.poll;
        let mut findings = poll.membership_findings();
        let changes =
            poll.observations.iter().filter_map(|it| Some(it.changed()?.about(&it.member.name)));
        findings.extend(changes);
        let (needed, members) = (count(self.plan.quorum()), count(self.list.len()));
        findings.extend((members < needed).then(|| Finding::TooFewStay { needed, members }.into()));

        let observed = self.list.iter().filter_map(|it| it.application(poll.now).ok());
        let versions = Versions::new(observed, None);
        let restoring = |part: &Application| match part.restoring_cells {
            Some(cells) => (cells > limit).then_some(Finding::Restoring { cells, limit }),
            None => Some(Finding::RestoringUnknown),
        };
        findings.extend(self.each(|survivor| match survivor.application(poll.now) {
            Ok(part) => [versions.off_version(part), cells_moving(part), restoring(part)],
            Err(unobserved) => [Some(unobserved), None, None],
        }));
        // This only explains: silence from the member that leaves is no cause.
        if !findings.is_empty() && poll.all_timed_out() {
            findings.push(Finding::AllTimedOut.into());
        }
        findings
    }

    /// Those that lack room, or lack a sample that their runtime supports.
    pub(super) fn short_of_room(&self) -> Vec<FleetFinding> {
        self.each(|survivor| {
            let unsampled = self.poll.sample(survivor).err();
            [unsampled.filter(|it| !matches!(it, Finding::Unsupported { .. })), survivor.no_room()]
        })
    }

    pub(super) fn scale_in_warnings(&self) -> Vec<Finding> {
        let unchecked = count(self.list.iter().filter(|it| self.poll.sample(it).is_err()).count());
        let leaving = count(self.plan.casualties());
        let warnings = [
            (unchecked > 0).then_some(Finding::LoadUnchecked { members: unchecked }),
            (leaving > 1).then_some(Finding::SeveralLeave { members: leaving }),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn each<const N: usize>(
        &self,
        find: impl Fn(&Observation<'a>) -> [Option<Finding>; N],
    ) -> Vec<FleetFinding> {
        let about = |survivor: &&'a Observation<'a>| {
            let name = &survivor.member.name;
            find(survivor).into_iter().flatten().map(|finding| finding.about(name))
        };
        self.list.iter().flat_map(about).collect()
    }
}
