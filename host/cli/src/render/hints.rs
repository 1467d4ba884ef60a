//! What to do about a finding, in this command's own flags. The core names none.

use std::collections::BTreeSet;

use celld_state::{FailureKind, Finding, FleetFinding, Reason, RemovalReport, Report};

/// Each hint that fits one of the findings, once.
pub(super) fn for_findings(findings: &[FleetFinding]) -> Vec<&'static str> {
    distinct(findings.iter().filter_map(|it| for_finding(&it.finding)))
}

/// The same, with the settings that bear on a denial.
pub(super) fn for_removal(report: &RemovalReport) -> Vec<&'static str> {
    let hint = |FleetFinding { finding, .. }: &FleetFinding| match finding {
        Finding::Restoring { .. } => Some(
            "--max-restoring sets how many cells may be restoring; on Kubernetes, so does the \
             annotation celld-state/max-restoring",
        ),
        Finding::OffVersion { expected: None, .. } => Some(
            "name the right version with --expect-version, and members on another may go first",
        ),
        Finding::NoRoom { .. } | Finding::NobodyStays if report.for_good => {
            Some("--for-good needs room on other members; leave it out to ask about a restart")
        }
        finding => for_finding(finding),
    };
    distinct(report.findings.iter().filter_map(hint))
}

fn distinct(hints: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    hints.collect::<BTreeSet<_>>().into_iter().collect()
}

fn for_finding(finding: &Finding) -> Option<&'static str> {
    match finding {
        Finding::Unreadable { failure, .. } => for_failure(*failure),
        Finding::SeveralMachines => Some("if each address is a member, use --resolve"),
        Finding::PointerMissing => {
            Some("the bucket's URL must be the one that the nodes use, with the same prefix")
        }
        Finding::NoHost => Some("name the host with --via ssh://[USER@]HOST[:PORT]"),
        Finding::AllTimedOut => Some("allow it in a NetworkPolicy, or use --via port-forward"),
        _ => None,
    }
}

pub(super) fn for_failure(failure: FailureKind) -> Option<&'static str> {
    (failure == FailureKind::TooLarge).then_some("--max-bytes raises the limit on a response")
}

/// For the end of a wait, by when every node has had time to adopt.
pub(crate) fn failed_adoption(report: &Report) -> Option<&'static str> {
    let findings = report.all_findings();
    let stayed = findings.iter().any(|it| matches!(it.finding, Finding::OffVersion { .. }));
    (stayed && !report.is_hopeless() && report.condition.reason != Reason::Overtaken)
        .then_some("if a node stayed on the old version, the reason is in that node's log")
}
