//! Has the fleet converged?

use super::{
    ApplicationStatus, Condition, ConditionType, Finding, FleetFinding, MemberReason, NodeRow,
    Reason, Release, Report,
    finding::count,
    versions::{Versions, cells_moving},
    wording,
};
use crate::{
    fleet::{Evidence, Expect, Expected, Observation, Poll},
    node::Application,
    prelude::*,
};

impl Evidence {
    /// Judges whether every cell of every member runs one version, and the expected one.
    pub fn convergence(&self) -> Report {
        Report { fleet: self.opening.fleet(), ..self.poll().convergence(&self.expect) }
    }
}

impl Poll<'_> {
    pub(crate) fn convergence(&self, expect: &Expect) -> Report {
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
            nodes: rows.map(|(observation, part)| row(observation, part, &versions)).collect(),
        };
        let reason = self.reason(&application);
        if let ([only], false) = (application.versions.as_slice(), reason.is_unknown()) {
            let (version, prefix) = (only.version.clone(), only.prefix.clone());
            application.observed_version = Some(Release { version, prefix });
        }

        let condition = Condition::new(ConditionType::ApplicationConverged, reason);
        let mut report = Report {
            fleet: None,
            condition,
            expected,
            application,
            findings: self.fleet_findings(),
        };
        report.condition.message = wording::convergence(&report);
        report
    }

    pub(super) fn expected_version(&self, expect: &Expect) -> Option<Expected> {
        match expect {
            Expect::Release(expected) => Some(expected.clone()),
            Expect::Annotated => {
                let version = self.owners?.annotations().expected_version()?;
                Some(Expected { version: version.into(), prefix: None })
            }
            Expect::Any => None,
        }
    }

    /// The table of `docs/verdicts.md`: the first match decides.
    fn reason(&self, application: &ApplicationStatus) -> Reason {
        let any = |test: fn(&Finding) -> bool| {
            application.nodes.iter().flat_map(|row| &row.findings).any(test)
        };
        if let Some(reason) = self.membership_reason() {
            reason
        } else if !self.has_expected_count() || application.unavailable_nodes > 0 {
            Reason::IncompleteCoverage
        } else if application.versions.len() > 1 {
            Reason::MixedVersions
        } else if any(|finding| matches!(finding, Finding::OffVersion { .. })) {
            Reason::UnexpectedVersion
        } else if any(|finding| matches!(finding, Finding::CellsMoving { .. })) {
            Reason::Converging
        } else {
            Reason::Converged
        }
    }
}

impl Report {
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
    let findings = [observation.changed(), unobserved.cloned(), off_version, moving];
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
