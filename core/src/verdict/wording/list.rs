//! Many findings in few words: the worst first, and members that share a cause on one line.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use crate::{
    prelude::*,
    text::{Printable, clipped, counted, listed},
    verdict::{Finding, FleetFinding, topic::Topic},
};

/// A fleet can have thousands of members, and one topic must not crowd out the next.
const LINES_PER_TOPIC: usize = 5;

/// One cause, and the members that have it.
struct Line {
    topic: Topic,
    members: Vec<String>,
    cause: String,
}

impl Line {
    /// "a, b: not Ready".
    fn naming(&self, members: &str) -> String {
        if self.members.is_empty() {
            self.cause.clone()
        } else {
            format!("{members}: {}", self.cause)
        }
    }

    fn whole(&self) -> String {
        self.naming(&listed(&self.members, ", "))
    }

    /// In at most `max` bytes. The members' names give way before the cause does.
    fn within(&self, max: usize) -> String {
        let forms = [self.whole(), self.naming(&counted(self.members.len(), "member"))];
        forms.into_iter().find(|it| it.len() <= max).unwrap_or_else(|| clipped(&self.cause, max))
    }
}

fn pending(FleetFinding { finding, .. }: &FleetFinding) -> Option<u64> {
    if let Finding::CellsMoving { pending, .. } = finding { Some(*pending) } else { None }
}

/// By topic, and among members whose cells are moving, the slowest first.
fn grouped(findings: &[FleetFinding]) -> Vec<Line> {
    let mut sorted: Vec<_> = findings.iter().collect();
    sorted.sort_by_key(|it| (it.finding.topic(), Reverse(pending(it))));

    let (mut lines, mut places) = (Vec::new(), BTreeMap::new());
    for FleetFinding { member, finding } in sorted {
        let place = *places.entry(finding.to_string()).or_insert_with_key(|cause: &String| {
            lines.push(Line { topic: finding.topic(), members: Vec::new(), cause: cause.clone() });
            lines.len().saturating_sub(1)
        });
        if let Some((line, member)) = lines.get_mut(place).zip(member.as_ref()) {
            line.members.push(Printable(member).to_string());
        }
    }
    lines
}

/// The lines of a message.
pub(super) fn lines(findings: &[FleetFinding]) -> Vec<String> {
    let mut lines = Vec::new();
    for topic in grouped(findings).chunk_by(|a, b| a.topic == b.topic) {
        if topic.first().is_some_and(|line| line.topic == Topic::Cells) {
            lines.extend(total(findings));
        }
        let (shown, rest) = topic.split_at(topic.len().min(LINES_PER_TOPIC));
        lines.extend(shown.iter().map(Line::whole));
        let more: usize = rest.iter().map(|line| line.members.len().max(1)).sum();
        lines.extend((more > 0).then(|| format!("and {more} more")));
    }
    lines
}

/// The cells that are pending, if more than one member has any.
fn total(findings: &[FleetFinding]) -> Option<String> {
    let moving = findings.iter().filter_map(pending).filter(|cells| *cells > 0);
    let (members, cells) = (moving.clone().count(), moving.fold(0, u64::saturating_add));
    (members > 1).then(|| format!("{cells} cells pending on {members} members"))
}

/// One line of at most `max` bytes for each cause, the worst first.
pub(super) fn brief(findings: &[FleetFinding], max: usize) -> Vec<String> {
    grouped(findings).iter().map(|line| line.within(max)).collect()
}
