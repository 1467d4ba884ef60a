//! One poll for every viewer and scraper: often while they ask, and every 30 s otherwise.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout_at},
};

use super::{
    responses::Responses,
    round::Round,
    subject::{Subject, Watcher},
};

/// Keeps the history going. It is also the longest `--interval`, as samples last only 45 s.
pub(super) const IDLE_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Poller {
    pub(super) responses: Responses,
    interval: Duration,
    /// Whoever subscribes is waiting for a poll.
    latest: watch::Sender<Option<Arc<Round>>>,
    asked: Notify,
}

impl Poller {
    pub(super) fn new(interval: Duration) -> Self {
        let (responses, latest, asked) = Default::default();
        Self { responses, interval, latest, asked }
    }

    /// Polls for ever, with a pause of at least the interval between two polls.
    pub(super) async fn run(&self, subject: Subject) -> Infallible {
        let mut watcher = Watcher::new(subject, self.responses.clone());
        loop {
            let round = Round::poll(&mut watcher, &self.responses, self.interval).await;
            let idle_until = round.finished + IDLE_INTERVAL;
            self.latest.send_replace(Some(Arc::new(round)));
            sleep(self.interval).await;
            let wanted = async {
                while self.latest.receiver_count() == 0 {
                    self.asked.notified().await;
                }
            };
            timeout_at(idle_until, wanted).await.ok();
        }
    }

    /// The last poll, however old it is.
    pub(super) fn latest(&self) -> Option<Arc<Round>> {
        self.latest.borrow().clone()
    }

    /// The last poll while it is fresh and isn't the one already `seen`, or else the next.
    pub(super) async fn fresh(&self, seen: Option<&str>) -> Arc<Round> {
        let (asked, mut latest) = (Instant::now(), self.latest.subscribe());
        self.asked.notify_one();
        loop {
            if let Some(round) = &*latest.borrow_and_update()
                && Some(round.id.as_str()) != seen
                && asked < round.finished + self.interval
            {
                return Arc::clone(round);
            }
            latest.changed().await.expect("the poller holds the sender");
        }
    }
}
