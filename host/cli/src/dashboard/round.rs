//! One poll of everything that the dashboard watches.

use std::{
    collections::HashMap,
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use celld_state_host::EngineError;
use tokio::time::Instant;

use super::{
    document::Document,
    responses::Responses,
    subject::{Seen, Watcher},
};

pub(super) struct Round {
    /// Differs from that of any other poll, across restarts too.
    pub(super) id: String,
    pub(super) finished: Instant,
    /// About how long after this poll the next one ends, while someone looks.
    pub(super) next_in: Duration,
    pub(super) seen: Result<Seen, EngineError>,
    /// By the member's UID.
    pub(super) responses: HashMap<String, Document>,
    pub(super) metrics: OnceLock<Document>,
}

impl Round {
    pub(super) async fn poll(
        watcher: &mut Watcher,
        responses: &Responses,
        interval: Duration,
    ) -> Self {
        let began = Instant::now();
        let seen = watcher.poll().await;
        // Not as JSON, since a node may have sent anything.
        let documents = (responses.take().into_iter())
            .map(|(member, body)| (member, Document::new("text/plain", body)));
        Self {
            id: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().to_string(),
            finished: Instant::now(),
            next_in: interval + began.elapsed(),
            seen,
            responses: documents.collect(),
            metrics: OnceLock::new(),
        }
    }
}
