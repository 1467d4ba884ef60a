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
    subject::{Judged, Seen, Watcher},
};

pub(super) struct Round {
    /// Differs from that of any other poll, across restarts too.
    pub(super) id: String,
    /// By the clock of the evidence.
    ended: Duration,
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
        let ended = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            id: ended.as_micros().to_string(),
            ended,
            finished: Instant::now(),
            next_in: interval + began.elapsed(),
            seen,
            responses: documents.collect(),
            metrics: OnceLock::new(),
        }
    }

    /// How old a fleet's evidence was when the poll ended, as other fleets may have been slower.
    pub(super) fn lag(&self, fleet: &Judged) -> Duration {
        let judged_at = fleet.evidence.judged_at.as_millis().try_into().unwrap_or_default();
        self.ended.saturating_sub(Duration::from_millis(judged_at))
    }
}
