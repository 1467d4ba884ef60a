//! Has the fleet converged?

use super::{
    ApplicationStatus, Condition, ConditionType, Finding, FleetFinding, MemberReason, NodeRow,
    Reason, Release, Report,
    versions::{Versions, cells_moving},
    wording,
    workers::Workers,
};
use crate::{
    fleet::{Evidence, Expect, Expected, Observation, Poll, count},
    node::Application,
    prelude::*,
};

impl Evidence {
    /// Judges whether every cell of every member runs one version, and the expected one.
    pub fn convergence(&self) -> Report {
        let poll = self.poll();
        let report = poll.report(&self.expect, Workers::new(&poll, Some(self)));
        Report { fleet: self.opening.fleet(), ..report }
    }
}

impl Poll<'_> {
    pub(crate) fn convergence(&self, expect: &Expect) -> Report {
        self.report(expect, Workers::new(self, None))
    }

    fn report(&self, expect: &Expect, workers: Workers) -> Report {
        let expected = self.expected_version(expect);
        let parts: Vec<_> = self.observations.iter().map(|it| it.application(self.now)).collect();
        let observed = parts.iter().flatten().copied();
        let versions = Versions::new(observed.clone(), expected.as_ref());
        let rows = self.observations.iter().zip(&parts);

        let total = |cells: fn(&Application) -> u64| {
            observed.clone().map(cells).fold(0, u64::saturating_add)
        };
        let observed_nodes = count(observed.clone().count());
        let mut application = ApplicationStatus {
            observed_at: self.now.whole_seconds(),
            expected_nodes: self.expected,
            observed_nodes,
            unavailable_nodes: self.expected.max(count(parts.len())).saturating_sub(observed_nodes),
            observed_version: None,
            versions: versions.counts(),
            pending_cells: total(|part| part.pending_cells),
            swapping_cells: total(|part| part.swapping_cells),
            nodes: rows
                .map(|(observation, part)| row(observation, part, &versions, &workers))
                .collect(),
        };
        let pointer = self.pointer_finding(expect);
        let gap = self.gap(&application, pointer.as_ref());
        if let ([only], None) = (application.versions.as_slice(), gap) {
            let (version, prefix) = (only.version.clone(), only.prefix.clone());
            application.observed_version = Some(Release { version, prefix });
        }
        let mut findings = self.fleet_findings();
        findings.extend(pointer.map(Into::into));
        findings.extend(workers.findings(&application.versions, expected.as_ref()).map(Into::into));

        let reason = gap.unwrap_or_else(|| reason(&application, &findings));
        let mut report = Report {
            fleet: None,
            condition: Condition::new(ConditionType::ApplicationConverged, reason),
            expected,
            application,
            reloaded: reason == Reason::Converged && workers.needs_proof(),
            co_hosted: workers.co_hosted,
            findings,
        };
        report.condition.message = wording::convergence(&report);
        report
    }

    pub(super) fn expected_version(&self, expect: &Expect) -> Option<Expected> {
        match expect {
            Expect::Release(expected) => Some(expected.clone()),
            Expect::Annotated if let Some(pointer) = self.pointer => {
                pointer.closing.release().cloned()
            }
            Expect::Annotated => {
                let version = self.owners?.annotations().expected_version()?;
                Some(Expected { version: version.into(), prefix: None })
            }
            Expect::Any => None,
        }
    }

    /// The first rows of the table in `docs/verdicts.md`: why the poll didn't see the whole fleet.
    fn gap(&self, application: &ApplicationStatus, pointer: Option<&Finding>) -> Option<Reason> {
        let incomplete = !self.has_expected_count() || application.unavailable_nodes > 0;
        self.membership_reason()
            .or(pointer.and_then(Finding::pointer_fault))
            .or(incomplete.then_some(Reason::IncompleteCoverage))
    }
}

/// The other rows of that table. The first match decides.
fn reason(application: &ApplicationStatus, of_fleet: &[FleetFinding]) -> Reason {
    let any = |test: fn(&Finding) -> bool| {
        let of_members = application.nodes.iter().flat_map(|row| &row.findings);
        of_fleet.iter().map(|it| &it.finding).chain(of_members).any(test)
    };
    if any(|finding| matches!(finding, Finding::Overtaken { .. })) {
        Reason::Overtaken
    } else if any(|finding| matches!(finding, Finding::PrimaryReplaced { .. })) {
        Reason::PrimaryReplaced
    } else if application.versions.len() > 1 {
        Reason::MixedVersions
    } else if any(|finding| matches!(finding, Finding::OffVersion { .. })) {
        Reason::UnexpectedVersion
    } else if any(|finding| matches!(finding, Finding::CellsMoving { .. })) {
        Reason::Converging
    } else if any(|finding| matches!(finding, Finding::AdoptionUnseen | Finding::NoBaseline)) {
        Reason::AdoptionUnseen
    } else {
        Reason::Converged
    }
}

impl Report {
    /// Whether no later poll could give `Converged`, so that a wait may as well end.
    pub fn is_hopeless(&self) -> bool {
        let (expected, agreed) =
            (self.expected.as_ref(), self.application.observed_version.as_ref());
        self.findings.iter().any(|it| match &it.finding {
            Finding::NoBaseline => true,
            // It lasts if the co-hosted Worker is the very one that the fleet is expected to run.
            Finding::PrimaryReplaced { worker, .. } => expected.is_some_and(|expected| {
                expected.worker() == Some(worker)
                    || agreed
                        .is_some_and(|agreed| expected.matches(&agreed.version, &agreed.prefix))
            }),
            _ => false,
        })
    }

    /// Everything that is against the fleet or one of its members.
    pub fn all_findings(&self) -> Vec<FleetFinding> {
        let rows = self.application.nodes.iter();
        FleetFinding::gather(&self.findings, rows.map(|row| (&row.name, &row.findings)))
    }
}

fn row(
    observation: &Observation<'_>,
    part: &Result<&Application, Finding>,
    versions: &Versions<'_>,
    workers: &Workers,
) -> NodeRow {
    let (unobserved, part) = (part.as_ref().err(), part.as_ref().ok().copied());
    let off_version = part.and_then(|part| versions.off_version(part));
    let moving = part.and_then(cells_moving);
    let reason = match (unobserved, &moving) {
        (Some(Finding::Unsupported { .. }), _) => MemberReason::Unsupported,
        (Some(Finding::Stale { .. }), _) => MemberReason::StaleOrIncomplete,
        (Some(_), _) => MemberReason::Unavailable,
        (None, Some(_)) => MemberReason::CellsTransitioning,
        (None, None) => MemberReason::Converged,
    };
    let cells_left = part.map(|part| match off_version {
        Some(_) => part.resident_cells,
        None => part.pending_cells,
    });
    let on_version = part.is_some() && off_version.is_none();
    let unproven = workers.unproven(&observation.member).filter(|_| on_version);
    let findings = [observation.changed(), unobserved.cloned(), off_version, moving, unproven];
    let findings: Vec<_> = findings.into_iter().flatten().collect();
    NodeRow {
        name: observation.member.name.clone(),
        uid: observation.member.uid.clone(),
        address: observation.member.pod_address(),
        runtime_generation: part.and_then(|part| part.runtime_generation.clone()),
        version: part.map(|part| part.version.clone()),
        prefix: part.map(|part| part.prefix.clone()),
        reason,
        resident_cells: part.map(|part| part.resident_cells),
        pending_cells: part.map(|part| part.pending_cells),
        swapping_cells: part.map(|part| part.swapping_cells),
        restoring_cells: part.and_then(|part| part.restoring_cells),
        cells_left,
        message: unobserved.map(Finding::to_string),
        hold_up: findings.first().map(Finding::to_string),
        findings,
    }
}
