//! Polls until a verdict is `True`.

use std::time::Duration;

use celld_state::{Departure, Evidence, Expect, Proof, Question, Release, RemovalReport, Report};
use tokio::time::{Instant, sleep, timeout};

use crate::{EngineError, Fleet};

/// How long to wait, and for what beyond one `Converged`.
#[derive(Clone, Debug)]
pub struct Wait {
    /// When to give up. The first poll always finishes. Five minutes by default.
    pub timeout: Duration,
    /// The pause between polls. One second by default.
    pub interval: Duration,
    /// How long the verdict must hold on one version, as after a rollback that overtakes a deploy.
    pub settle: Duration,
    /// Proof that each member has loaded its code since a baseline. A wait for an
    /// [`Expect::deploy`] or for the pointer on a fleet that co-hosts Workers can't pass without it.
    pub proof: Option<Proof>,
}

impl Default for Wait {
    fn default() -> Self {
        let (timeout, interval) = (Duration::from_secs(5 * 60), Duration::from_secs(1));
        Self { timeout, interval, settle: Duration::ZERO, proof: None }
    }
}

/// How a wait ended, with its last verdict.
#[derive(Clone, Debug)]
pub struct Waited<R> {
    /// How it ended.
    pub end: WaitEnd,
    /// The last verdict.
    pub report: R,
    /// What that verdict rests on.
    pub evidence: Evidence,
}

/// The ways in which a wait ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitEnd {
    /// The verdict is `True`, and has held for as long as was asked.
    Passed,
    /// The time ran out first.
    TimedOut,
    /// No later poll could pass.
    Hopeless,
}

impl Fleet {
    /// Polls until the fleet has converged, and shows `progress` each verdict with its evidence.
    pub async fn wait(
        &self,
        wait: Wait,
        mut progress: impl FnMut(&Report, &Evidence),
    ) -> Result<Waited<Report>, EngineError> {
        let (pace, mut streak, mut proof) = (Pace::new(&wait), Streak::default(), wait.proof);
        let fleet = self.clone().losing_no_member(0);
        let (mut began, mut evidence) = (Instant::now(), fleet.poll().await);
        loop {
            if follows_a_deploy(&evidence) {
                proof.get_or_insert_default();
            }
            if let Some(baseline) = proof.as_mut().and_then(|proof| proof.baseline.as_mut()) {
                baseline.observe(&evidence);
            }
            evidence.proof = proof.clone();
            let report = self.client().engine().convergence(&evidence).await?;
            progress(&report, &evidence);

            let end = if streak.extend(&report, began).is_some_and(|held| held >= wait.settle) {
                WaitEnd::Passed
            } else if report.is_hopeless() {
                WaitEnd::Hopeless
            } else if let Some(next) = pace.next(fleet.poll()).await {
                (began, evidence) = next;
                continue;
            } else {
                WaitEnd::TimedOut
            };
            return Ok(Waited { end, report, evidence });
        }
    }

    /// Polls until a member may go. Of `wait`, only the time-out and the interval apply.
    pub async fn wait_to_remove(
        &self,
        departure: &Departure,
        wait: Wait,
        mut progress: impl FnMut(&RemovalReport, &Evidence),
    ) -> Result<Waited<RemovalReport>, EngineError> {
        let (pace, poll) =
            (Pace::new(&wait), || self.poll_for(Question::Removal(departure.clone())));
        let mut evidence = poll().await;
        loop {
            let report = self.client().engine().removal(&evidence, departure).await?;
            progress(&report, &evidence);
            let end = if report.is_allowed() {
                WaitEnd::Passed
            } else if let Some((_, next)) = pace.next(poll()).await {
                evidence = next;
                continue;
            } else {
                WaitEnd::TimedOut
            };
            return Ok(Waited { end, report, evidence });
        }
    }
}

/// Whether the expected version stands for all that was deployed, co-hosted Workers included.
fn follows_a_deploy(evidence: &Evidence) -> bool {
    match &evidence.expect {
        Expect::Release(deploy) => deploy.worker().is_some(),
        Expect::Annotated => evidence.pointer.is_some(),
        Expect::Any => false,
    }
}

/// The pauses and the deadline of a wait.
struct Pace {
    began: Instant,
    timeout: Duration,
    interval: Duration,
}

impl Pace {
    fn new(&Wait { timeout, interval, .. }: &Wait) -> Self {
        Self { began: Instant::now(), timeout, interval }
    }

    /// Runs `poll` after a pause, and tells when it began. `None` once the time is up.
    async fn next(&self, poll: impl Future<Output = Evidence>) -> Option<(Instant, Evidence)> {
        let paused = async {
            sleep(self.interval).await;
            (Instant::now(), poll.await)
        };
        timeout(self.timeout.saturating_sub(self.began.elapsed()), paused).await.ok()
    }
}

/// Since when the fleet has been converged on one and the same version.
#[derive(Default)]
struct Streak(Option<(Release, Instant)>);

impl Streak {
    /// How long the verdict has surely held: from the end of its first poll to the start of this one.
    fn extend(&mut self, report: &Report, began: Instant) -> Option<Duration> {
        let release =
            report.application.observed_version.as_ref().filter(|_| report.is_converged());
        if release != self.0.as_ref().map(|(release, _)| release) {
            self.0 = release.map(|release| (release.clone(), Instant::now()));
        }
        self.0.as_ref().map(|(_, since)| began.saturating_duration_since(*since))
    }
}
