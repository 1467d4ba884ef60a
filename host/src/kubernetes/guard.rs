//! Answers admission reviews: it fetches what the core's policy asks for, and holds no rule.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use celld_state::{
    DEFAULT_MAX_RESTORING, Target,
    admission::{Decision, Facts, Ledger, MAX_REVIEW_TIME, Mode, Stage, Stake, Step},
    kubernetes::{FleetRef, Lookup, Query},
};
use tokio::time::{Instant, sleep};

use super::{
    Cluster,
    answers::{Answers, Window},
    reads::Reads,
};
use crate::{Client, EngineError, budget::lock, clock};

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
        let timeout = timeout.min(MAX_REVIEW_TIME);
        // The API server rounds its figure up, and the answer has yet to travel.
        let decision = self.decide(review, Deadlines::within(timeout));
        tokio::time::timeout(timeout * 9 / 10, decision).await.unwrap_or(Err(EngineError::Deadline))
    }

    async fn decide(&self, review: &[u8], deadlines: Deadlines) -> Result<Decision, EngineError> {
        let (mode, max_restoring) = (self.mode, self.max_restoring);
        let mut open =
            self.ledger().open(Facts { mode, max_restoring, ..Facts::new(clock::now()) });
        // After `open`, so that no answer is from before a removal that the ledger counts as past.
        let mut since = Instant::now();
        let windows = |stage: Stage, since| {
            move |query: &Query| Window { since, deadline: deadlines.of(stage.stake(query.slot)) }
        };
        loop {
            self.ledger().refresh(&mut open, clock::now());
            match self.client.engine.admit(review, &open.facts).await? {
                Step::Get { stage, query, also: mut queries } => {
                    queries.push(query);
                    let objects = open.facts.objects_mut(stage);
                    self.answers.fill(objects, &queries, windows(stage, since)).await;
                }
                Step::Read { fleet, targets, then } => {
                    let start = || self.start_reads(&fleet, targets.clone());
                    let reads = self.ledger().poll(&mut open, &fleet, clock::now(), start);
                    // The member that leaves may be the one that hangs, and must not use up the review.
                    let (readings, ended) =
                        reads.until(deadlines.after_quarters(3), &targets).await;
                    since = since.max(ended);
                    if let Lookup::Found(_) = readings {
                        let closing = &mut open.facts.closing;
                        self.answers.fill(closing, &then, windows(Stage::Closing, since)).await;
                    }
                    open.facts.readings = Some(readings);
                }
                Step::Decide(decision) => {
                    if self.ledger().commit(&mut open, &decision, clock::now()) {
                        return Ok(*decision);
                    }
                    // Another removal got in first, and no answer from before it will do.
                    since = Instant::now();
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

/// When a review stops waiting. After that a look-up fails at once, and the policy does without it.
#[derive(Clone, Copy)]
struct Deadlines {
    for_evidence: Instant,
    /// For what shows whether the request is about a fleet.
    last_chance: Instant,
}

impl Deadlines {
    fn within(timeout: Duration) -> Self {
        let (now, usual) = (Instant::now(), timeout * 3 / 5);
        let longest = timeout.saturating_sub(MARGIN).clamp(usual, timeout * 17 / 20);
        Self { for_evidence: now + usual, last_chance: now + longest }
    }

    fn of(self, stake: Stake) -> Instant {
        match stake {
            Stake::Call => self.last_chance,
            Stake::Removal => self.for_evidence,
            Stake::Warning => self.after_quarters(1),
        }
    }

    /// When this many quarters of the time that is left for evidence will have passed.
    fn after_quarters(self, quarters: u32) -> Instant {
        let now = Instant::now();
        now + self.for_evidence.saturating_duration_since(now) * quarters / 4
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("mode", &self.mode).finish_non_exhaustive()
    }
}
