//! Lets concurrent reviews share their calls to the API server.
//!
//! A review takes only an answer whose call was sent after the review began. It might have got that
//! very answer itself, so sharing makes no evidence older.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use celld_state::kubernetes::{Objects, Query};
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::api::{Api, LAST_CALL, Reply};
use crate::budget::lock;

/// How long a review waits for a call that is too old for it to end, before it sends the next.
/// Those who come meanwhile then share that one.
const GATHER: Duration = Duration::from_millis(50);
/// How long an answer is kept for reviews that have yet to ask.
const KEEP: Duration = Duration::from_secs(1);

/// The latest call for each query.
#[derive(Clone)]
pub(super) struct Answers {
    api: Api,
    calls: Arc<Mutex<HashMap<Query, Call>>>,
}

#[derive(Clone)]
struct Call {
    sent: Instant,
    deadline: Instant,
    reply: Shared<BoxFuture<'static, Reply>>,
}

/// When a review's answers may be from.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) since: Instant,
    pub(super) deadline: Instant,
}

impl Answers {
    pub(super) fn new(api: Api) -> Self {
        Self { api, calls: Arc::default() }
    }

    /// Asks all of `queries` at once, and fills each one's slot within its `window`.
    pub(super) async fn fill(
        &self,
        objects: &mut Objects,
        queries: &[Query],
        window: impl Fn(&Query) -> Window,
    ) {
        for reply in join_all(queries.iter().map(|query| self.reply(query, window(query)))).await {
            reply.store(objects);
        }
    }

    async fn reply(&self, query: &Query, window: Window) -> Reply {
        let shared = async {
            let latest = lock(&self.calls).get(query).cloned();
            if let Some(older) = latest.filter(|call| call.sent < window.since) {
                let _ = timeout(GATHER, older.reply).await;
            }
            loop {
                let call = self.join_or_send(query, window);
                let reply = call.reply.clone().await;
                if !call.is_cut_short_for(window) {
                    return reply;
                }
            }
        };
        match timeout_at(window.deadline, shared).await {
            Ok(reply) => reply,
            // This fails at once, in words that name the query.
            Err(_) => self.api.reply_by(query, window.deadline).await,
        }
    }

    fn join_or_send(&self, query: &Query, window: Window) -> Call {
        let mut calls = lock(&self.calls);
        let usable = |call: &&Call| call.sent >= window.since && !call.is_cut_short_for(window);
        if let Some(call) = calls.get(query).filter(usable) {
            return call.clone();
        }
        let (api, owned) = (self.api.clone(), query.clone());
        let reply = async move { api.reply_by(&owned, window.deadline).await };
        let call =
            Call { sent: Instant::now(), deadline: window.deadline, reply: reply.boxed().shared() };
        calls.insert(query.clone(), call.clone());
        tokio::spawn(self.clone().see_out(query.clone(), call.clone()));
        call
    }

    /// Drives a call even if its reviews give up, and then forgets it.
    async fn see_out(self, query: Query, call: Call) {
        call.reply.clone().await;
        let sent = call.sent;
        drop(call);
        sleep(KEEP).await;
        let mut calls = lock(&self.calls);
        if calls.get(&query).is_some_and(|latest| latest.sent == sent) {
            calls.remove(&query);
        }
    }
}

impl Call {
    /// Whether it failed only as its sender ran out of time, while this review has more.
    fn is_cut_short_for(&self, window: Window) -> bool {
        self.reply.peek().is_some_and(|reply| reply.failed)
            && Instant::now() + LAST_CALL >= self.deadline
            && window.deadline > self.deadline + LAST_CALL
    }
}
