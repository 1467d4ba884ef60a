//! What the calls of a poll share: one link, whose lanes they take in turn and whose time they divide.
//!
//! On a slow link, calls that start together all finish late together, through no fault of any
//! node. So a call's time limit is on the time that it would take with the link to itself: its
//! timer stands still while the link carries other members' bodies.

use std::{sync::Mutex, time::Duration};

use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, sleep},
};

use crate::budget::lock;

/// 1 Mbit/s. Bytes that come more slowly than this aren't taken to fill the link, so that a node
/// that trickles its answer buys no time for the others.
const SLOWEST_BYTES_PER_SECOND: f64 = 125_000.0;
/// A paused timer is looked at no more often than this.
const TICK: Duration = Duration::from_millis(10);

/// Bodies begin to be read this many at a time. On a fast link they end before more begin, so a
/// poll needs few buffers, and those stay in the processor's cache.
const LANES: usize = 8;
/// A body that takes longer than this goes on without its lane.
pub(crate) const LANE_TIME: Duration = Duration::from_millis(10);

/// What the calls of one poll have received. A poll's bytes are bounded, and so is its time.
pub(crate) struct Link {
    traffic: Mutex<Traffic>,
    lanes: Semaphore,
}

struct Traffic {
    began: Instant,
    /// How long the link has spent carrying bodies.
    busy: Duration,
    /// Up to when that has been counted.
    counted: Instant,
    /// How many bodies have begun to arrive, and not ended.
    bodies: usize,
}

impl Link {
    pub(crate) fn new() -> Self {
        let now = Instant::now();
        let traffic = Traffic { began: now, busy: Duration::ZERO, counted: now, bodies: 0 };
        Self { traffic: Mutex::new(traffic), lanes: Semaphore::new(LANES) }
    }

    /// Waits for a turn to begin reading a body.
    pub(crate) async fn lane(&self) -> SemaphorePermit<'_> {
        self.lanes.acquire().await.expect("the semaphore is never closed")
    }

    /// A clock that stands still while the link is busy.
    fn idle(&self) -> Duration {
        let traffic = lock(&self.traffic);
        traffic.began.elapsed().saturating_sub(traffic.busy)
    }
}

/// The time that one call has left.
pub(crate) struct Timer<'a> {
    link: &'a Link,
    state: Mutex<State>,
}

#[derive(Clone, Copy)]
enum State {
    /// It runs out when the link's idle clock shows this.
    Until(Duration),
    /// It is paused with this much left.
    Paused(Duration),
}

/// A body on its way.
pub(crate) struct Transfer<'a>(&'a Timer<'a>);

impl<'a> Timer<'a> {
    pub(crate) fn start(link: &'a Link, limit: Duration) -> Self {
        Self { link, state: Mutex::new(State::Until(link.idle().saturating_add(limit))) }
    }

    fn left(&self) -> Duration {
        match *lock(&self.state) {
            State::Until(end) => end.saturating_sub(self.link.idle()),
            State::Paused(left) => left.max(TICK),
        }
    }

    /// Resolves when the time is up.
    pub(crate) async fn expired(&self) {
        while !self.left().is_zero() {
            sleep(self.left()).await;
        }
    }

    /// Stands still during `wait`, which is none of the node's doing.
    pub(crate) async fn pause_for<T>(&self, wait: impl Future<Output = T>) -> T {
        if matches!(*lock(&self.state), State::Paused(_)) {
            return wait.await;
        }
        let left = self.left();
        *lock(&self.state) = State::Paused(left);
        let result = wait.await;
        *lock(&self.state) = State::Until(self.link.idle().saturating_add(left));
        result
    }

    /// Notes that the call's body has begun to arrive.
    pub(crate) fn transfer(&self) -> Transfer<'_> {
        let mut traffic = lock(&self.link.traffic);
        if traffic.bodies == 0 {
            traffic.counted = Instant::now();
        }
        traffic.bodies += 1;
        Transfer(self)
    }
}

impl Transfer<'_> {
    /// Charges this call, and no other, with the time that the link took over these bytes.
    pub(crate) fn received(&self, bytes: usize) {
        let took = {
            let (mut traffic, now) = (lock(&self.0.link.traffic), Instant::now());
            let at_most = Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_PER_SECOND);
            let took = at_most.min(now - traffic.counted);
            traffic.busy += took;
            traffic.counted = now;
            took
        };
        if let State::Until(end) = &mut *lock(&self.0.state) {
            *end = end.saturating_sub(took);
        }
    }
}

impl Drop for Transfer<'_> {
    fn drop(&mut self) {
        lock(&self.0.link.traffic).bodies -= 1;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    const LIMIT: Duration = Duration::from_secs(2);

    /// A call whose body begins after `delay` ms, and brings `bytes` every `gap` ms, `count` times.
    /// Gives the millisecond at which its time ran out, if it did.
    async fn call(link: &Link, [delay, bytes, gap, count]: [u64; 4]) -> Option<u128> {
        let (began, timer) = (Instant::now(), Timer::start(link, LIMIT));
        let body = async {
            sleep(Duration::from_millis(delay)).await;
            let transfer = timer.transfer();
            for _ in 0..count {
                sleep(Duration::from_millis(gap)).await;
                transfer.received(bytes as usize);
            }
        };
        tokio::select! {
            () = body => None,
            () = timer.expired() => Some(began.elapsed().as_millis()),
        }
    }

    async fn poll(calls: impl IntoIterator<Item = [u64; 4]>) -> Vec<Option<u128>> {
        let link = Link::new();
        join_all(calls.into_iter().map(|shape| call(&link, shape))).await
    }

    const HUNG: [u64; 4] = [60_000, 0, 0, 0];

    #[tokio::test(start_paused = true)]
    async fn a_call_alone_has_its_limit_however_fast_its_bytes_come() {
        for shape in [HUNG, [0, 1, 50, 1000], [0, 100_000, 10, 1000]] {
            assert_eq!(poll([shape]).await, [Some(2000)]);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn calls_that_fill_the_link_outlast_the_limit_and_a_hung_one_ends_after_them() {
        // A hundred bodies of 220 kB take 8.8 s at 2.5 MB/s.
        let ends = poll((0..100).map(|turn| [300 + 4 * turn, 10_000, 400, 22]).chain([HUNG])).await;
        assert_eq!(ends[..100], [None; 100]);
        assert!((8800..=11_200).contains(&ends[100].unwrap()), "{ends:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn nodes_that_trickle_buy_no_time() {
        for end in poll((0..40).map(|turn| [turn, 1, 50, 1000]).chain([HUNG])).await {
            assert!((2000..2050).contains(&end.unwrap()), "{end:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn nodes_that_are_slow_to_begin_buy_no_time() {
        let ends = poll((0..60).map(|turn| [30 * turn, 220_000, 1, 1]).chain([HUNG])).await;
        assert!((2000..2100).contains(&ends[60].unwrap()), "{ends:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_is_not_counted() {
        let (began, link) = (Instant::now(), Link::new());
        let timer = Timer::start(&link, LIMIT);
        let call = async {
            sleep(Duration::from_millis(500)).await;
            timer.pause_for(sleep(Duration::from_secs(10))).await;
        };
        let ((), ended) = tokio::join!(call, async {
            timer.expired().await;
            began.elapsed()
        });
        assert_eq!(ended, Duration::from_secs(12));
    }
}
