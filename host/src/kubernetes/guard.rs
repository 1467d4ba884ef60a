//! Answers admission reviews: it fetches what the core's policy asks for, and holds no rule.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use celld_state::{
    DEFAULT_MAX_RESTORING, Target,
    admission::{Decision, Facts, Ledger, Mode, Stage, Step},
    kubernetes::{FleetRef, Lookup},
};
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    Cluster,
    answers::{Answers, Window},
    reads::Reads,
};
use crate::{Client, EngineError, budget::lock, clock};

/// The API server waits no longer than this for a webhook.
const MAX_TIMEOUT: Duration = Duration::from_secs(30);
/// What is left of the API server's time when we stop trying to learn whether a fleet is concerned.
const MARGIN: Duration = Duration::from_millis(1500);

/// Guards a cluster's fleets against badly timed removals.
///
/// Clones share their polls and their reservations, so a server makes one and clones it.
#[derive(Clone)]
pub struct Guard {
    cluster: Cluster,
    client: Client,
    mode: Mode,
    max_restoring: u64,
    ledger: Arc<Mutex<Ledger<Reads>>>,
    answers: Answers,
}

impl Guard {
    /// Decodes and decides on `client`'s engine.
    pub fn new(cluster: Cluster, client: Client) -> Self {
        Self {
            answers: Answers::new(cluster.api.clone()),
            cluster,
            client,
            mode: Mode::Deny,
            max_restoring: DEFAULT_MAX_RESTORING,
            ledger: Arc::default(),
        }
    }

    /// Enforces denials, or turns them into warnings.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Lets each survivor of a removal be restoring this many cells, in place of 8.
    /// A fleet's `celld-state/max-restoring` annotation beats it.
    pub fn with_max_restoring(self, max_restoring: u64) -> Self {
        Self { max_restoring, ..self }
    }

    /// Decides an AdmissionReview well within `timeout`, the time that the API server will wait.
    ///
    /// On an error, fail the call and let the webhook's `failurePolicy` decide.
    pub async fn review(&self, review: &[u8], timeout: Duration) -> Result<Decision, EngineError> {
        // The API server rounds its figure up, and the answer has yet to travel.
        let (began, timeout) = (Instant::now(), timeout.min(MAX_TIMEOUT));
        let longest = timeout.saturating_sub(MARGIN).clamp(timeout * 3 / 5, timeout * 17 / 20);
        let decision = self.decide(review, began + timeout * 3 / 5, began + longest);
        timeout_at(began + timeout * 9 / 10, decision).await.unwrap_or(Err(EngineError::Deadline))
    }

    /// After the deadline every look-up fails at once, and the policy makes do without.
    ///
    /// The Pod and its owners have until `last_chance`: without them the call fails, and a failed
    /// call usually lets the request through.
    async fn decide(
        &self,
        review: &[u8],
        deadline: Instant,
        last_chance: Instant,
    ) -> Result<Decision, EngineError> {
        let (mode, max_restoring) = (self.mode, self.max_restoring);
        let mut open =
            self.ledger().open(Facts { mode, max_restoring, ..Facts::new(clock::now()) });
        // After `open`, so that no answer is from before a removal that the ledger counts as past.
        let mut window = Window { since: Instant::now(), deadline };
        loop {
            self.ledger().refresh(&mut open, clock::now());
            match self.client.engine.admit(review, &open.facts).await? {
                Step::Get { stage, query, also: mut queries } => {
                    let identifies = stage == Stage::Opening && query.label_selector.is_none();
                    let deadline = if identifies { last_chance } else { deadline };
                    queries.push(query);
                    let objects = open.facts.objects_mut(stage);
                    self.answers.fill(objects, &queries, Window { deadline, ..window }).await;
                }
                Step::Read { fleet, targets, then } => {
                    let start = || self.start_reads(&fleet, targets.clone());
                    let reads = self.ledger().poll(&mut open, &fleet, clock::now(), start);
                    // The member that leaves may be the one that hangs, and must not use up the review.
                    let now = Instant::now();
                    let cut_off = now + deadline.saturating_duration_since(now) * 3 / 4;
                    let (readings, ended) = reads.until(cut_off, &targets).await;
                    window.since = window.since.max(ended);
                    if let Lookup::Found(_) = readings {
                        self.answers.fill(&mut open.facts.closing, &then, window).await;
                    }
                    open.facts.readings = Some(readings);
                }
                Step::Decide(decision) => {
                    if self.ledger().commit(&mut open, &decision, clock::now()) {
                        return Ok(*decision);
                    }
                    // Another removal got in first, and no answer from before it will do.
                    window.since = Instant::now();
                }
            }
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger<Reads>> {
        lock(&self.ledger)
    }

    /// The reads go on even if their reviews give up, and are freed once no other can join.
    fn start_reads(&self, fleet: &FleetRef, targets: Vec<Target>) -> Reads {
        let route = self.cluster.route(&fleet.namespace);
        let ((reads, work), guard) =
            (Reads::start(self.client.clone(), route, targets), self.clone());
        tokio::spawn(async move {
            work.await;
            sleep(Ledger::<Reads>::REUSE).await;
            guard.ledger().expire(clock::now());
        });
        reads
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("mode", &self.mode).finish_non_exhaustive()
    }
}
