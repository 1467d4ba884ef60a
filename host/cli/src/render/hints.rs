//! What to do about a finding, in this command's own flags. The core names none.

use celld_state::{FailureKind, Finding, FleetFinding, Report};

/// Each hint that fits one of the findings, once.
pub(super) fn for_findings(findings: &[FleetFinding]) -> Vec<&'static str> {
    let mut hints: Vec<_> = findings.iter().filter_map(|it| for_finding(&it.finding)).collect();
    hints.sort_unstable();
    hints.dedup();
    hints
}

fn for_finding(finding: &Finding) -> Option<&'static str> {
    match finding {
        Finding::Unreadable { failure, .. } => for_failure(*failure),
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
    (stayed && !report.is_hopeless())
        .then_some("if a node stayed on the old version, the reason is in that node's log")
}
