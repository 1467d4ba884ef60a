//! The reads of a fleet's members that several reviews wait for, each for as long as it can.

use std::collections::HashSet;

use celld_state::{Failure, FailureKind, Reading, Target, kubernetes::Lookup};
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use crate::{
    Client,
    client::{Bodies, Route},
    clock,
};

const TOO_SLOW: &str = "no answer within the review's timeout";

/// Every member gets the client's whole time limit, however little the first review has left.
#[derive(Clone)]
pub(super) struct Reads(watch::Receiver<Progress>);

#[derive(Default)]
struct Progress {
    readings: Vec<Reading>,
    ended: Option<Instant>,
}

impl Reads {
    /// Gives the handle, and the work, which must be driven to its end.
    pub(super) fn start(
        client: Client,
        route: Route,
        targets: Vec<Target>,
    ) -> (Self, impl Future<Output = ()>) {
        let (progress, receiver) = watch::channel(Progress::default());
        let client = client.with_observer({
            let progress = progress.clone();
            move |reading| {
                // Nobody is woken until the end.
                progress.send_if_modified(|it| {
                    it.readings.push(reading.clone());
                    false
                });
            }
        });
        let work = async move {
            client.read_all(targets, &route, Bodies::Drop).await;
            progress.send_modify(|it| it.ended = Some(Instant::now()));
        };
        (Self(receiver), work)
    }

    /// The readings, and when the last of them came. At `cut_off`, the targets that have yet to
    /// answer have timed out for this caller alone.
    pub(super) async fn until(
        mut self,
        cut_off: Instant,
        targets: &[Target],
    ) -> (Lookup<Vec<Reading>>, Instant) {
        let _ = timeout_at(cut_off, self.0.wait_for(|it| it.ended.is_some())).await;
        let Progress { readings, ended } = &*self.0.borrow();
        let mut readings = readings.clone();
        if let Some(ended) = ended {
            return (Lookup::Found(readings), *ended);
        }
        // A time-out for each would point to a NetworkPolicy, on no evidence.
        if readings.is_empty() {
            return (Lookup::Failed(format!("the nodes gave {TOO_SLOW}")), Instant::now());
        }
        let answered: HashSet<_> = readings.iter().map(|reading| &reading.member).collect();
        let silent = targets.iter().filter(|target| !answered.contains(&target.uid));
        let timed_out = Vec::from_iter(silent.map(|target| Reading {
            member: target.uid.clone(),
            received_at: clock::now(),
            state: Err(Failure { kind: FailureKind::Timeout, message: TOO_SLOW.into() }),
        }));
        readings.extend(timed_out);
        (Lookup::Found(readings), Instant::now())
    }
}
