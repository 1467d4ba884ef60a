//! What a version alone doesn't tell: which Workers the members run, and whether they loaded them anew.

use alloc::collections::BTreeSet;

use super::{Finding, VersionCount};
use crate::{
    fleet::{Baseline, Evidence, Expected, Member, Poll},
    node::worker_of,
    prelude::*,
};

/// What a poll shows of Workers, measured against the evidence's baseline.
pub(super) struct Workers {
    /// Those that any member has loaded beside its primary, sorted.
    pub(super) co_hosted: Vec<String>,
    needs_proof: bool,
    baseline: Option<Baseline>,
}

impl Workers {
    /// `evidence` is where `poll` came from, if it may ask for proof.
    pub(super) fn new(poll: &Poll<'_>, evidence: Option<&Evidence>) -> Self {
        let mut co_hosted = BTreeSet::new();
        co_hosted.extend(
            poll.observations
                .iter()
                .filter_map(|it| it.state())
                .flat_map(|it| it.co_hosted.clone()),
        );
        let proof = evidence.and_then(|evidence| evidence.proof.as_ref());
        let mut baseline = proof.and_then(|proof| proof.baseline.clone());
        if let Some((baseline, evidence)) = baseline.as_mut().zip(evidence) {
            baseline.observe(evidence);
        }
        let co_hosts =
            !co_hosted.is_empty() || baseline.as_ref().is_some_and(|it| !it.co_hosted.is_empty());
        let needs_proof = proof.is_some_and(|proof| proof.always || co_hosts);
        Self { co_hosted: co_hosted.into_iter().collect(), needs_proof, baseline }
    }

    /// Whether a `Converged` also shows that every member loaded its code since the baseline.
    pub(super) fn needs_proof(&self) -> bool {
        self.needs_proof
    }

    pub(super) fn unproven(&self, member: &Member<'_>) -> Option<Finding> {
        let baseline = self.baseline.as_ref().filter(|_| self.needs_proof)?;
        (!baseline.has_loaded(member)).then_some(Finding::AdoptionUnseen)
    }

    /// What is against the fleet as a whole, given the versions that its members run.
    pub(super) fn findings(
        &self,
        versions: &[VersionCount],
        expected: Option<&Expected>,
    ) -> impl Iterator<Item = Finding> {
        let wanted = expected.and_then(Expected::worker);
        let mut workers = versions.iter().map(|seen| worker_of(&seen.prefix));
        let served = workers.next().flatten().filter(|first| workers.all(|it| it == Some(first)));

        let replaced = [wanted, served].into_iter().flatten().find_map(|worker| {
            let primary = self.baseline.as_ref()?.co_hosted.get(worker)?.clone();
            Some(Finding::PrimaryReplaced { worker: worker.into(), primary })
        });
        let other = served.zip(wanted).filter(|(served, wanted)| served != wanted).map(
            |(served, wanted)| Finding::OtherWorker {
                worker: served.into(),
                expected: wanted.into(),
            },
        );
        let unprovable = self.needs_proof && self.baseline.is_none();
        replaced.or(other).into_iter().chain(unprovable.then_some(Finding::NoBaseline))
    }
}
