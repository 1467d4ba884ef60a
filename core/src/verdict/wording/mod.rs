//! The one place where findings and rules become sentences. Nothing decides by what is written here.

mod finding;
mod list;
mod ruling;

use self::list::lines;
pub(crate) use self::ruling::{denial, departure, ruling, warnings};
use super::{CapacityReport, Finding, FleetFinding, Reason, Report, VersionCount};
use crate::{
    fleet::count,
    prelude::*,
    text::{counted, listed, quoted},
};

/// One member's findings, if it has any.
pub(super) fn sentence(findings: &[Finding]) -> Option<String> {
    findings.iter().map(Finding::to_string).reduce(|all, next| format!("{all}; {next}"))
}

/// `lead`, and then the findings.
fn message(lead: Option<String>, findings: &[FleetFinding]) -> String {
    lead.into_iter().chain(lines(findings)).collect::<Vec<_>>().join("; ")
}

/// "2 of 3 members observed", unless the trouble is that there aren't 3.
fn coverage(seen: usize, listed: usize, expected: u32, verb: &str) -> Option<String> {
    (seen < listed && count(listed) == expected)
        .then(|| format!("{seen} of {listed} members {verb}"))
}

pub(super) fn convergence(report: &Report) -> String {
    let application = &report.application;
    let nodes = &application.nodes;
    let lead = match (report.condition.reason, &application.observed_version) {
        (Reason::IncompleteCoverage, _) => {
            let observed = nodes.iter().filter(|row| row.version.is_some()).count();
            coverage(observed, nodes.len(), application.expected_nodes, "observed")
        }
        (Reason::MixedVersions, _) => {
            Some(format!("the fleet runs {}", counted(application.versions.len(), "version")))
        }
        (Reason::UnexpectedVersion, _) => Some("no member runs the expected version".into()),
        (Reason::Overtaken | Reason::PrimaryReplaced, _) => None,
        (Reason::AdoptionUnseen, _) => {
            Some("members may still run old code: POST /reload each node".into())
        }
        (_, Some(agreed)) => {
            let (members, version) = (counted(nodes.len(), "member"), quoted(&agreed.version));
            let s = if nodes.len() == 1 { "s" } else { "" };
            Some(match report.expected {
                Some(_) => format!("{members} run{s} the expected {version}"),
                None => format!(
                    "{members} agree{s} on {version}, but no version was named as the expected one"
                ),
            })
        }
        (_, None) => None,
    };
    let message = message(lead, &report.all_findings());
    let co_hosted: Vec<_> = report.co_hosted.iter().map(|worker| quoted(worker)).collect();
    match (report.is_converged(), report.reloaded, listed(&co_hosted, ", ").as_str()) {
        (false, ..) | (_, false, "") => message,
        (_, false, workers) => format!("{message}; the co-hosted {workers} went unchecked"),
        (_, true, "") => format!("{message}; each has loaded its code since the baseline"),
        (_, true, workers) => format!(
            "{message}; each has loaded its code since the baseline, including the co-hosted \
             {workers}, for which /state shows no version"
        ),
    }
}

pub(super) fn capacity(report: &CapacityReport) -> String {
    let nodes = &report.nodes;
    let lead = match report.condition.reason {
        Reason::IncompleteCoverage => {
            let sampled = nodes.iter().filter(|row| row.sample.is_some()).count();
            coverage(sampled, nodes.len(), report.expected_nodes, "sampled")
        }
        Reason::SingleMember => Some("the only member's cells would have nowhere to go".into()),
        Reason::SufficientRoom => Some(format!("all {} members have room", nodes.len())),
        _ => None,
    };
    message(lead, &report.all_findings())
}

pub(crate) fn agreement(
    files: usize,
    agree: Option<bool>,
    versions: &[VersionCount],
    findings: &[FleetFinding],
) -> String {
    let files = counted(files, "file");
    let lead = match (agree, versions) {
        (Some(true), [only]) => format!("the {files} agree on {}", quoted(&only.version)),
        (Some(_), _) => format!("the {files} disagree, with {} versions", versions.len()),
        (None, _) => format!("can't tell whether the {files} agree"),
    };
    format!(
        "{}; files may be old, so this is not a verdict on the fleet",
        message(Some(lead), findings)
    )
}
