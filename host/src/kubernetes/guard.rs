//! Answers admission reviews: it fetches what the core's policy asks for, and holds no rule.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use celld_state::{
    DEFAULT_MAX_RESTORING, Reading, Target,
    admission::{Decision, Facts, Ledger, Mode, Step},
    kubernetes::{FleetRef, Lookup, Objects},
};
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use tokio::time::{Instant, sleep, timeout_at};

use super::Cluster;
use crate::{Client, EngineError, client::Bodies, clock};

/// The API server waits no longer than this for a webhook.
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

const TOO_SLOW: &str = "the nodes or the API server didn't answer within the review's timeout";

/// Guards a cluster's fleets against badly timed removals.
///
/// Clones share their polls and their reservations, so a server makes one and clones it.
#[derive(Clone)]
pub struct Guard {
    cluster: Cluster,
    client: Client,
    mode: Mode,
    max_restoring: u64,
    ledger: Arc<Mutex<Ledger<SharedPoll>>>,
}

/// The readings and the closing inventory of a poll that several reviews may be waiting for.
type SharedPoll = Shared<BoxFuture<'static, Arc<(Vec<Reading>, Objects)>>>;

impl Guard {
    /// Decodes and decides on `client`'s engine.
    pub fn new(cluster: Cluster, client: Client) -> Self {
        Self {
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
        let decision = self.decide(review, began + timeout * 3 / 5);
        timeout_at(began + timeout * 4 / 5, decision).await.unwrap_or(Err(EngineError::Deadline))
    }

    /// After `deadline` every look-up fails at once, and the policy makes do without.
    async fn decide(&self, review: &[u8], deadline: Instant) -> Result<Decision, EngineError> {
        let (mode, max_restoring) = (self.mode, self.max_restoring);
        let mut open =
            self.ledger().open(Facts { mode, max_restoring, ..Facts::new(clock::now()) });
        loop {
            self.ledger().refresh(&mut open, clock::now());
            match self.client.engine.admit(review, &open.facts).await? {
                Step::Get { stage, query } => {
                    let objects = open.facts.objects_mut(stage);
                    Box::pin(self.cluster.api.answer(&query, objects, Some(deadline))).await;
                }
                Step::Read { fleet, targets } => {
                    let start = || self.start_poll(fleet.clone(), targets, deadline);
                    let poll = self.ledger().poll(&mut open, &fleet, clock::now(), start);
                    if let Ok(polled) = timeout_at(deadline, poll).await {
                        let (readings, closing) = Arc::unwrap_or_clone(polled);
                        open.facts.readings = Some(Lookup::Found(readings));
                        open.facts.closing = closing;
                    } else {
                        open.facts.readings = Some(Lookup::Failed(TOO_SLOW.into()));
                    }
                }
                Step::Decide(decision) => {
                    if self.ledger().commit(&mut open, &decision, clock::now()) {
                        return Ok(*decision);
                    }
                }
            }
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger<SharedPoll>> {
        self.ledger.lock().expect("nothing panics under this lock")
    }

    fn start_poll(&self, fleet: FleetRef, targets: Vec<Target>, deadline: Instant) -> SharedPoll {
        // The member that leaves may be the one that hangs, and must not use up a short review.
        let share = deadline.saturating_duration_since(Instant::now()) * 3 / 4;
        let client = self.client.clone().with_timeout(share.min(self.client.timeout()));
        let cluster = self.cluster.clone();
        let poll = async move {
            let results =
                client.read_all(targets, &cluster.route(&fleet.namespace), Bodies::Drop).await;
            let readings = results.into_iter().map(|(reading, _)| reading).collect();
            Arc::new((readings, cluster.inventory(&fleet).await))
        };
        let poll = poll.boxed().shared();
        tokio::spawn(self.clone().see_out(poll.clone()));
        poll
    }

    /// Drives a poll even if its reviews give up, and frees it once no other can join.
    async fn see_out(self, poll: SharedPoll) {
        poll.await;
        sleep(Ledger::<SharedPoll>::REUSE).await;
        self.ledger().expire(clock::now());
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("mode", &self.mode).finish_non_exhaustive()
    }
}
