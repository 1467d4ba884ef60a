//! The policy's answer about one member of any fleet, from the evidence of one poll.

use core::convert::Infallible;

use super::{DEFAULT_MAX_RESTORING, Plan, Removal, Rule, Ruling, Terms, overrides};
use crate::{
    answer::{CallError, CallErrorKind},
    fleet::{
        Departure, Evidence, Inventory, Member, Members, Observation, Poll, Unlisted, count,
        kubernetes::FleetRef,
    },
    prelude::*,
    text::{Printable, listed, quoted},
    time::Timestamp,
    verdict::{
        Condition, ConditionType, Finding, FleetFinding, Reason, Status, topic::Topic, wording,
    },
};

/// Whether one member may go now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RemovalReport {
    /// The fleet, if it is on Kubernetes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetRef>,
    /// The verdict.
    pub condition: Condition,
    /// The time of judging.
    pub observed_at: Timestamp,
    /// The member's name.
    pub member: String,
    /// The question was about a scale-in, and not about a restart.
    pub for_good: bool,
    /// The row of the policy that decided, from 2 to 9.
    #[cfg_attr(feature = "schema", schemars(with = "u8"))]
    pub rule: Rule,
    /// Why it may not go, or else the warnings.
    pub findings: Vec<FleetFinding>,
    /// Each member, sorted by name.
    pub nodes: Vec<RemovalRow>,
}

/// One member, and what it has to do with the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RemovalRow {
    /// Its name, as in any other report.
    pub name: String,
    /// Its `uid`, as in any other report.
    pub uid: String,
    /// The version that it has adopted, if it was observed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Cells being restored, if it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restoring_cells: Option<u64>,
    /// Those of the report's findings that are about it.
    pub findings: Vec<Finding>,
}

impl RemovalReport {
    /// Whether the verdict is `True`.
    pub fn is_allowed(&self) -> bool {
        self.condition.status == Status::True
    }
}

impl Evidence {
    /// Judges whether a member may go now, as the webhook would judge its eviction or a scale-in.
    ///
    /// The only error is that the fleet has no such member.
    pub fn removal(&self, departure: &Departure) -> Result<RemovalReport, CallError> {
        let poll = self.poll();
        let (member, ruling) = match self.opening.members() {
            Err(unlisted) => (departure.member.clone(), Ruling::unlisted(&unlisted)),
            Ok(members) if members.is_count_guessed => {
                let cause = "no count of members was given, and the bucket doesn't show a dead one";
                (departure.member.clone(), Ruling::unlisted(&Unlisted::Other(cause.into())))
            }
            Ok(members) => {
                let member =
                    members.find(&departure.member).ok_or_else(|| stranger(departure, &members))?;
                (member.name.clone(), self.rule_on(member, &members, &poll, departure))
            }
        };
        let mut condition = Condition::new(ConditionType::CanRemoveMember, reason(&ruling));
        condition.message = wording::departure(&member, &ruling);
        Ok(RemovalReport {
            fleet: self.opening.fleet(),
            condition,
            observed_at: poll.now.whole_seconds(),
            member,
            for_good: departure.for_good,
            rule: ruling.rule,
            nodes: rows(&poll, &ruling.findings),
            findings: ruling.findings,
        })
    }

    fn rule_on(
        &self,
        member: &Member<'_>,
        members: &Members<'_>,
        poll: &Poll<'_>,
        departure: &Departure,
    ) -> Ruling {
        let removal = Removal::Eviction { pod: member.name.clone(), uid: member.uid.clone() };
        let plan = Plan { for_good: departure.for_good, ..Plan::new(&removal, members) };
        let terms = Terms {
            expect: &self.expect,
            max_restoring: departure.max_restoring,
            default_max_restoring: DEFAULT_MAX_RESTORING,
            reserved: None,
            lowers: false,
        };
        // A node that restarts boots from the pointer.
        let judge = |plan: &Plan<'_>| match poll.pointer_finding(&self.expect) {
            Some(finding) => Rule::Unsettled.with([finding]),
            None => plan.judge_unread(&terms).unwrap_or_else(|| plan.judge(poll, &terms)),
        };
        // A workload that shrinks picks the member itself, so its own scale-in must be safe too.
        let scale_in = Removal::ScaleIn {
            replicas: plan.replicas().saturating_sub(1),
            first_ordinal: plan.current_ordinals().start,
        };
        let shrinks = departure.for_good && members.owners.is_some();
        let judge_both = || {
            let (named, allows) = (judge(&plan), |it: &Ruling| reason(it) == Reason::Removable);
            let picked = (shrinks && allows(&named)).then(|| judge(&Plan::new(&scale_in, members)));
            picked.filter(|it| !allows(it)).unwrap_or(named)
        };
        let annotated = members.owners.and_then(|owners| owners.annotations().override_until());
        let Ok::<_, Infallible>(mut ruling) =
            overrides::or_else(annotated, poll.now, || Ok(judge_both()));

        if let Inventory::Kubernetes { fleet, objects } = &self.closing
            && let Ok(budgets) = fleet.api(objects).budgets()
        {
            ruling.findings.extend(plan.budget_refusal(budgets, poll.now).map(Into::into));
        }
        ruling
    }
}

fn stranger(departure: &Departure, members: &Members<'_>) -> CallError {
    let names: Vec<_> = members.list.iter().map(|it| Printable(&it.name).to_string()).collect();
    let fleet = if names.is_empty() { "none".into() } else { listed(&names, ", ") };
    let short = if count(names.len()) < members.expected {
        ". That is fewer than expected: if this node is down, just start it"
    } else {
        ""
    };
    CallError::new(
        CallErrorKind::NotAMember,
        format_args!("{}; the fleet has {fleet}{short}", quoted(&departure.member)),
    )
}

fn reason(Ruling { rule, findings }: &Ruling) -> Reason {
    let findings = || findings.iter().map(|it| &it.finding);
    let unknown = findings().find_map(|finding| match finding {
        Finding::Unlisted { reason, .. } => Some(*reason),
        Finding::Changed { .. } | Finding::WorkloadChanged => Some(Reason::MembershipChanged),
        Finding::Overtaken { .. } => Some(Reason::Overtaken),
        _ if finding.topic() == Topic::Pointer => finding.pointer_fault(),
        _ => (finding.topic() <= Topic::Unobserved).then_some(Reason::IncompleteCoverage),
    });
    match rule {
        Rule::OneAtATime if findings().any(|it| *it == Finding::NobodyStays) => {
            Reason::SingleMember
        }
        Rule::OneAtATime => Reason::RemovalUnderWay,
        Rule::Unsettled => unknown.unwrap_or(Reason::SurvivorsUnsettled),
        Rule::NoRoom => unknown.unwrap_or(Reason::InsufficientRoom),
        _ => Reason::Removable,
    }
}

fn rows(poll: &Poll<'_>, findings: &[FleetFinding]) -> Vec<RemovalRow> {
    let mut rows: Vec<_> = poll.observations.iter().map(|it| row(it, poll.now)).collect();
    for FleetFinding { member, finding } in findings {
        let place =
            member.as_ref().and_then(|name| rows.binary_search_by(|it| it.name.cmp(name)).ok());
        if let Some(row) = place.and_then(|place| rows.get_mut(place)) {
            row.findings.push(finding.clone());
        }
    }
    rows
}

fn row(observation: &Observation<'_>, now: Timestamp) -> RemovalRow {
    RemovalRow {
        name: observation.member.name.clone(),
        uid: observation.member.uid.clone(),
        version: observation.application(now).ok().map(|part| part.version.clone()),
        restoring_cells: observation.fresh(now).ok().and_then(|state| state.strain().restoring),
        findings: Vec::new(),
    }
}
