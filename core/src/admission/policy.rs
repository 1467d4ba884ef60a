//! The policy table of `docs/webhook.md`. The first matching row decides.

use super::{
    Decision, Facts, Stage,
    facts::{Undecided, attempted},
    intent::{self, Intent},
    request::Request,
    reservation,
};
use crate::{
    fleet::{
        Expect, Members,
        kubernetes::{FleetRef, Lookup},
    },
    prelude::*,
    verdict::{
        Finding, Removal, Rule,
        removal::{Plan, Ruling, Terms, budget, overrides},
    },
};

pub(super) fn decide(request: &Request, facts: &Facts) -> Result<Decision, Undecided> {
    let intent = intent::of(request, facts)?;
    let ruling = match &intent {
        // The CelldFleet is looked up only for a Pod that has the operator's label.
        None if facts.opening.fleet == Some(Lookup::NotServed) => {
            Rule::Unguarded.with([Finding::FleetsNotServed])
        }
        None => Rule::Unguarded.into(),
        Some(intent) => rule(intent, facts)?,
    };
    Ok(Decision::new(request, intent.as_ref(), ruling, facts))
}

fn rule(intent: &Intent<'_>, facts: &Facts) -> Result<Ruling, Undecided> {
    let overrides = intent.overrides.iter().map(String::as_str);
    overrides::or_else(overrides, facts.now, || match &intent.removal {
        None => roll(&intent.fleet, facts),
        Some(removal) => remove(intent, removal, facts),
    })
}

/// Row 3. A roll may be the fix, so it always passes.
fn roll(fleet: &FleetRef, facts: &Facts) -> Result<Ruling, Undecided> {
    let poll = match facts.members(fleet, Stage::Opening)?.and_then(Members::trusted) {
        Ok(members) => facts.poll(fleet, &members)?,
        Err(unlisted) => Err(Finding::from(&unlisted)),
    };
    Ok(match poll.map(|poll| poll.convergence(&Expect::Annotated)) {
        Ok(report) if report.is_converged() => Rule::Roll.into(),
        Ok(report) => {
            let lead = Finding::NotConverged { reason: report.condition.reason };
            Rule::Roll.with([vec![lead.into()], report.all_findings()].concat())
        }
        Err(unread) => Rule::Roll.with([unread]),
    })
}

/// Rows 4 to 9.
fn remove(intent: &Intent<'_>, removal: &Removal, facts: &Facts) -> Result<Ruling, Undecided> {
    let fleet = &intent.fleet;
    let members = match intent.pod {
        // A Pod that runs no node stops none, whoever the members are, so they aren't listed.
        Some(pod) if !pod.is_running() => Members::default(),
        pod => match facts.members(fleet, Stage::Opening) {
            Ok(Ok(members)) => members,
            Ok(Err(unlisted)) => return Ok(Ruling::unlisted(&unlisted)),
            Err(needs) => {
                let budgets = pod.and_then(|_| fleet.budgets_query(&facts.opening));
                return Err(needs.along_with(budgets, &facts.opening));
            }
        },
    };
    let terms = Terms {
        expect: &Expect::Annotated,
        max_restoring: None,
        default_max_restoring: facts.max_restoring,
        reserved: reservation::rival(fleet, removal, &members, facts),
        lowers: intent.lowers,
    };
    let plan = Plan::new(removal, &members);
    let unread = match plan.judge_unread(&terms) {
        // The only member may be wedged, and a budget may keep it.
        Some(ruling) if ruling.rule != Rule::OnlyMember => return Ok(ruling),
        unread => unread,
    };

    // Asked before the nodes, so that nothing slow lies between the readings and the decision.
    let budgets = intent.pod.map(|_| attempted(fleet.api(&facts.opening).budgets())).transpose()?;
    let mut ruling = match unread {
        Some(ruling) => ruling,
        None => match facts.poll(fleet, &members)? {
            Ok(poll) => plan.judge(&poll, &terms),
            Err(finding) => Rule::Unsettled.with([finding]),
        },
    };
    if let Some((pod, budgets)) = intent.pod.zip(budgets) {
        let refusal = budgets.as_ref().ok().and_then(|all| plan.budget_refusal(all, facts.now));
        let finding = refusal.or_else(|| budget::gap(pod.metadata(), budgets, &ruling));
        ruling.findings.extend(finding.map(Into::into));
    }
    Ok(ruling)
}
