//! A poll as the page takes it. `page/messages.d.ts` has the same types.

use std::time::Duration;

use celld_state::{Condition, Evidence, Expected, Reason, Status, Timestamp, kubernetes::FleetRef};
use serde::Serialize;

use super::{
    document::Document,
    history::{History, Since},
    round::Round,
    subject::{Judged, Overview},
};
use crate::overview::overall;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Poll<'a> {
    id: &'a str,
    next_in_ms: u128,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Content<'a> {
    /// It has no verdict, as the page judges the evidence itself.
    Fleet {
        evidence: &'a Evidence,
        history: &'a History,
    },
    Overview {
        namespace: Option<&'a str>,
        status: Status,
        fleets: Vec<Summary<'a>>,
        failures: &'a [String],
    },
    Gone,
}

/// The evidence of every fleet would be too much for a glance.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary<'a> {
    key: &'a str,
    fleet: Option<&'a FleetRef>,
    judged_at: Timestamp,
    since: Since,
    condition: &'a Condition,
    expected: Option<&'a Expected>,
    observed_nodes: u32,
    expected_nodes: u32,
    capacity: Reason,
}

pub(super) fn fleet<'a>(round: &Round, judged: &'a Judged) -> &'a Document {
    let Judged { evidence, history, for_page, .. } = judged;
    for_page
        .get_or_init(|| document(round, round.lag(judged), Content::Fleet { evidence, history }))
}

pub(super) fn overview<'a>(round: &Round, all: &'a Overview) -> &'a Document {
    let Overview { namespace, fleets, failures, for_page, .. } = all;
    for_page.get_or_init(|| {
        let status = overall(fleets.iter().map(|fleet| &fleet.report), failures);
        let (namespace, fleets) = (namespace.as_deref(), fleets.iter().map(summary).collect());
        document(round, Duration::ZERO, Content::Overview { namespace, status, fleets, failures })
    })
}

pub(super) fn gone(round: &Round) -> Document {
    document(round, Duration::ZERO, Content::Gone)
}

fn summary(Judged { key, evidence, report, capacity, history, .. }: &Judged) -> Summary<'_> {
    Summary {
        key,
        fleet: report.fleet.as_ref(),
        judged_at: evidence.judged_at,
        since: history.since,
        condition: &report.condition,
        expected: report.expected.as_ref(),
        observed_nodes: report.application.observed_nodes,
        expected_nodes: report.application.expected_nodes,
        capacity: capacity.condition.reason,
    }
}

fn document(round: &Round, lag: Duration, content: Content<'_>) -> Document {
    Document::json(&Poll { id: &round.id, next_in_ms: (round.next_in + lag).as_millis(), content })
}
