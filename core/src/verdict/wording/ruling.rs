//! A ruling on a removal or a roll, as a message and as Kubernetes warnings.

use core::time::Duration;

use super::{list::brief, message};
use crate::{
    fleet::kubernetes::{FleetRef, GUARD_LABEL, OVERRIDE_ANNOTATION},
    prelude::*,
    text::{Printable, clipped},
    time::Timestamp,
    verdict::{Finding, FleetFinding, Reason, Removal, Rule, removal::Ruling, topic::Topic},
};

const SUGGESTED_OVERRIDE: Duration = Duration::from_secs(15 * 60);

const WARNING_PREFIX: &str = "celld-state: ";
/// The API server may cut or drop a warning of over 120 bytes.
const WARNING_ROOM: usize = 120 - WARNING_PREFIX.len();
const MAX_WARNINGS: usize = 5;

/// A ruling in a few words.
fn summary(Ruling { rule, findings }: &Ruling) -> &'static str {
    let any = |test: fn(&Finding) -> bool| findings.iter().any(|it| test(&it.finding));
    match rule {
        Rule::Unguarded => "the request neither removes nor restarts members of a guarded fleet",
        Rule::Overridden => "nothing was checked",
        Rule::Roll if findings.is_empty() => "a roll of a converged fleet",
        Rule::Roll => "a roll is always allowed, because it may repair the fleet",
        Rule::NothingRuns => "no running member would leave",
        Rule::OnlyMember => "there is no other member to wait for",
        Rule::OneAtATime if any(|it| *it == Finding::NobodyStays) => "the fleet would be empty",
        Rule::OneAtATime => "another removal is still under way",
        Rule::Unsettled if any(|it| matches!(it, Finding::TooFewStay { .. })) => {
            "the fleet is short of members"
        }
        Rule::Unsettled
            if any(|it| {
                it.topic() == Topic::Pointer || matches!(it, Finding::Overtaken { .. })
            }) =>
        {
            "it might restart on an unexpected version"
        }
        Rule::Unsettled if any(|it| it.topic() <= Topic::Unobserved) => {
            "the members that would stay can't all be read"
        }
        Rule::Unsettled => "the members that would stay aren't settled",
        Rule::NoRoom => "the members that would stay may lack room",
        Rule::Safe if any(|it| *it == Finding::WedgedLeaves) => "enough members are settled",
        Rule::Safe => "the members that stay are settled",
    }
}

/// A ruling with its findings.
pub(crate) fn ruling(ruling: &Ruling) -> String {
    match ruling.findings.as_slice() {
        [] => summary(ruling).into(),
        findings => format!("{} ({})", summary(ruling), message(None, findings)),
    }
}

/// Why a removal is denied. The command that overrides comes last, so that it can be copied whole.
pub(crate) fn denial(
    fleet: &FleetRef,
    removal: &Removal,
    denied: &Ruling,
    now: Timestamp,
) -> String {
    let (namespace, until) = (&fleet.namespace, now.plus(SUGGESTED_OVERRIDE).whole_seconds());
    let remedy = denied.findings.iter().find_map(|it| match it.finding {
        Finding::Restoring { .. } => {
            Some(" The annotation celld-state/max-restoring sets that limit.".into())
        }
        Finding::Unlisted { reason: Reason::WorkloadUnavailable, .. } => Some(format!(
            " If an override can't be read either, stop guarding the namespace with \
             `kubectl label namespace {namespace} {GUARD_LABEL}-`."
        )),
        _ => None,
    });
    let remedy = remedy.unwrap_or_default();
    format!(
        "{removal} is unsafe for {fleet} now: {}.{remedy} To override for 15 minutes: \
         kubectl annotate --overwrite -n {namespace} {fleet} {OVERRIDE_ANNOTATION}={until}",
        ruling(denied)
    )
}

/// The warnings of a request that goes ahead, if only because denials are not enforced.
pub(crate) fn warnings(removal: Option<&Removal>, ruling: &Ruling) -> Vec<String> {
    let lines = match (removal, ruling.findings.as_slice()) {
        (Some(removal), findings) if ruling.rule.denies() => {
            let lead = format!("would deny {removal}: {}", summary(ruling));
            [vec![clipped(&lead, WARNING_ROOM)], brief(findings, WARNING_ROOM)].concat()
        }
        (_, [FleetFinding { finding: lead @ Finding::NotConverged { .. }, .. }, causes @ ..]) => {
            let lead = format!("{lead}: ");
            let causes = brief(causes, WARNING_ROOM.saturating_sub(lead.len()));
            causes.iter().take(1).map(|worst| format!("{lead}{worst}")).collect()
        }
        (_, findings) => brief(findings, WARNING_ROOM),
    };
    lines.iter().take(MAX_WARNINGS).map(|line| format!("{WARNING_PREFIX}{line}")).collect()
}

/// The answer to "may this member go?".
pub(crate) fn departure(member: &str, answer: &Ruling) -> String {
    let verb = if answer.rule.denies() { "may not go" } else { "may go" };
    format!("{} {verb}: {}", Printable(member), ruling(answer))
}
