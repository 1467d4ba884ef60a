//! What to do about a finding, in this command's own flags. The core names none.

use celld_state::{FailureKind, Finding, FleetFinding};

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
