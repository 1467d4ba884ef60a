//! What earlier polls of a fleet showed, so that a page opened late still has the whole story.

use std::time::Duration;

use celld_state::{Expected, Release, Report, Status, Timestamp};
use serde::Serialize;

const WINDOW: Duration = Duration::from_secs(3600);
const MAX_POINTS: usize = 400;
/// Polls this far apart mean that the server was stopped, and doesn't know what happened between.
const GAP: Duration = Duration::from_secs(120);

#[derive(Clone, Serialize)]
pub(super) struct History {
    pub(super) since: Since,
    points: Vec<Point>,
    #[serde(skip)]
    expected: Option<Expected>,
    #[serde(skip)]
    converged_on: Option<Release>,
}

/// Since when the fleet has been converged, or has not. A stuck rollout passes through many
/// reasons, so a change of reason or from `False` to `Unknown` doesn't count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Since {
    pub(super) at: Timestamp,
    event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Event {
    /// The verdict may be older than that.
    FirstPoll,
    NewExpectation,
    NewVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Point {
    at: Timestamp,
    status: Status,
    /// Absent when no member was observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells_left: Option<u64>,
    /// Whether the server kept polling since the point before.
    follows: bool,
}

impl History {
    pub(super) fn new(at: Timestamp) -> Self {
        let since = Since { at, event: Event::FirstPoll };
        Self { since, points: Vec::new(), expected: None, converged_on: None }
    }

    pub(super) fn record(&mut self, at: Timestamp, report: &Report) {
        self.add(at, report.condition.status, report.cells_left(), report.expected.as_ref());
        // A whole rollout may fit between two polls.
        let version = report.application.observed_version.clone().filter(|_| report.is_converged());
        if let Some((before, now)) = self.converged_on.as_ref().zip(version.as_ref())
            && before != now
        {
            self.since = Since { at, event: Event::NewVerdict };
        }
        self.converged_on = version;
    }

    fn add(
        &mut self,
        at: Timestamp,
        status: Status,
        cells_left: Option<u64>,
        expected: Option<&Expected>,
    ) {
        // The clock may have been set back.
        self.points.retain(|point| point.at <= at);
        let last = self.points.last().copied().filter(|last| at <= last.at.plus(GAP));
        // A workload that can't be read shows no annotation, but still has it.
        let expected = expected.or(self.expected.as_ref().filter(|_| status == Status::Unknown));
        let event = match last {
            None => Some(Event::FirstPoll),
            Some(_) if expected != self.expected.as_ref() => Some(Event::NewExpectation),
            Some(last) => ((last.status == Status::True) != (status == Status::True))
                .then_some(Event::NewVerdict),
        };
        self.since = event.map_or(self.since, |event| Since { at, event });
        self.expected = expected.cloned();

        let point = Point { at, status, cells_left, follows: last.is_some() };
        // A level stretch needs only its two ends.
        if let [.., before, last] = &self.points[..]
            && last.continues(before)
            && point.continues(last)
            && [before.cells_left, last.cells_left] == [cells_left; 2]
        {
            self.points.pop();
        }
        self.points.push(point);
        self.trim(at.minus(WINDOW));
    }

    fn trim(&mut self, start: Timestamp) {
        // The last point before the window stays, as a level stretch may begin there.
        let earlier = self.points.partition_point(|point| point.at < start);
        self.points.drain(..earlier.saturating_sub(1));
        if self.points.len() > MAX_POINTS {
            // Thin out where the points are densest, and keep each change of verdict if possible.
            let stretches = self.points.windows(3).enumerate();
            let densest = stretches
                .filter(|(_, three)| three[1].continues(&three[0]) && three[2].continues(&three[1]))
                .min_by_key(|(_, three)| three[2].at.as_millis() - three[0].at.as_millis());
            self.points.remove(densest.map_or(0, |(first, _)| first + 1));
        }
    }
}

impl Point {
    fn continues(&self, before: &Self) -> bool {
        self.follows && self.status == before.status
    }
}

#[cfg(test)]
mod tests {
    use Status::{False, True, Unknown};

    use super::*;

    fn at(seconds: i64) -> Timestamp {
        Timestamp::from_millis(seconds * 1000)
    }

    fn since(polls: &[(i64, Status, Option<&str>)]) -> (i64, Event) {
        let mut history = History::new(at(0));
        for &(seconds, status, version) in polls {
            let expected = version.map(|it| Expected { version: it.into(), prefix: None });
            history.add(at(seconds), status, None, expected.as_ref());
        }
        (history.since.at.as_millis() / 1000, history.since.event)
    }

    #[test]
    fn a_stuck_rollout_keeps_its_start_while_the_workload_is_unreadable() {
        let v2 = Some("v2");
        let polls = [(0, True, v2), (30, False, v2), (60, Unknown, None), (90, False, v2)];
        assert_eq!(since(&polls), (30, Event::NewVerdict));
    }

    #[test]
    fn a_new_expected_version_starts_the_time_again() {
        let polls = [(0, False, Some("v2")), (30, False, Some("v3")), (60, False, Some("v3"))];
        assert_eq!(since(&polls), (30, Event::NewExpectation));
    }

    #[test]
    fn nothing_is_claimed_about_time_that_was_not_watched() {
        assert_eq!(since(&[(0, True, None), (30, True, None)]), (0, Event::FirstPoll));
        assert_eq!(since(&[(0, True, None), (600, True, None)]), (600, Event::FirstPoll));
        assert_eq!(since(&[(600, True, None), (30, True, None)]), (30, Event::FirstPoll));
    }

    #[test]
    fn a_busy_day_keeps_an_hour_in_few_points_with_each_change_of_verdict() {
        let mut history = History::new(at(0));
        for second in (0..=20_000).step_by(2) {
            let status = if second == 18_000 { Unknown } else { False };
            history.add(at(second), status, Some(second.unsigned_abs()), None);
        }
        assert_eq!(history.points.len(), MAX_POINTS);
        assert!((at(16_300)..=at(16_400)).contains(&history.points[0].at));
        assert!(history.points.iter().any(|point| point.status == Unknown));
    }

    #[test]
    fn a_quiet_fleet_takes_two_points() {
        let mut history = History::new(at(0));
        (0..1000).for_each(|poll| history.add(at(poll * 30), True, Some(0), None));
        assert_eq!(Vec::from_iter(history.points.iter().map(|it| it.at)), [at(0), at(29_970)]);
    }
}
