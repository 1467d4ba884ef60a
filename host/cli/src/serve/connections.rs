//! A listener's open connections, and which of them must close.
//!
//! A plain cap would let silent clients take every place and lock the others out. So a full
//! listener makes room by closing a connection that has no request in progress.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{
    task::JoinHandle,
    time::{Instant, sleep},
};

/// From accepting a connection, through its TLS handshake, to the end of its first request's headers.
pub(super) const FIRST_REQUEST: Duration = Duration::from_secs(10);
/// To read an answer and send the next request. Longer than Go's clients keep an idle connection,
/// so that none closes under a request.
const NEXT_REQUEST: Duration = Duration::from_secs(120);
/// How often a full listener looks for room.
const RECHECK: Duration = Duration::from_millis(5);

/// What a connection is doing. Its task reports, and the listener reads.
#[derive(Clone)]
pub(super) struct Activity(Arc<Mutex<Option<Idle>>>);

/// A connection with no request in progress. The least is the first to close.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Idle {
    /// Its last request succeeded, so its client is one that belongs here.
    served: bool,
    since: Instant,
}

impl Activity {
    pub(super) fn new() -> Self {
        Self(Arc::new(Mutex::new(Some(Idle { served: false, since: Instant::now() }))))
    }

    pub(super) fn begin_request(&self) {
        *self.idle() = None;
    }

    pub(super) fn end_request(&self, served: bool) {
        *self.idle() = Some(Idle { served, since: Instant::now() });
    }

    fn idle(&self) -> MutexGuard<'_, Option<Idle>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

pub(super) struct Connections {
    open: Vec<(JoinHandle<()>, Activity)>,
    cap: usize,
    grace: Duration,
}

impl Connections {
    pub(super) fn new(cap: usize, grace: Duration) -> Self {
        Self { open: Vec::new(), cap, grace }
    }

    pub(super) fn add(&mut self, task: JoinHandle<()>, activity: Activity) {
        self.open.push((task, activity));
    }

    /// Returns once there is a place for one more.
    pub(super) async fn make_room(&mut self) {
        while self.open.len() >= self.cap {
            self.close_overdue();
            if self.open.len() < self.cap {
                return;
            }
            match self.most_expendable() {
                Some(index) => {
                    let (task, _) = self.open.swap_remove(index);
                    task.abort();
                    // Its descriptor is free only when the task has ended.
                    let _ = task.await;
                }
                None => sleep(RECHECK).await,
            }
        }
    }

    /// Closes those whose next request is late, and forgets those that have ended.
    pub(super) fn close_overdue(&mut self) {
        let now = Instant::now();
        self.open.retain(|(task, activity)| {
            if let Some(Idle { served, since }) = *activity.idle()
                && now - since > if served { NEXT_REQUEST } else { FIRST_REQUEST }
            {
                task.abort();
            }
            !task.is_finished()
        });
    }

    fn most_expendable(&self) -> Option<usize> {
        let open = self.open.iter().enumerate();
        let (idle, index) =
            open.filter_map(|(index, (_, it))| Some(((*it.idle())?, index))).min()?;
        (idle.since.elapsed() >= self.grace).then_some(index)
    }
}
