//! What a dashboard watches, and the verdicts on it.

use std::{collections::HashMap, sync::OnceLock};

use celld_state::{CapacityReport, Evidence, Report};
use celld_state_host::{Engine, EngineError, Fleet};
use tokio::sync::watch;

use super::{document::Document, history::History, responses::Responses};

pub(super) type Histories = HashMap<(), History>;

pub(super) enum Subject {
    /// The demo changes what its fleet expects.
    One(watch::Receiver<Fleet>),
}

/// What one poll saw of the subject.
pub(super) enum Seen {
    One(Box<Judged>),
}

pub(super) struct Judged {
    pub(super) evidence: Evidence,
    pub(super) report: Report,
    pub(super) capacity: CapacityReport,
    pub(super) history: History,
    pub(super) for_page: OnceLock<Document>,
    pub(super) report_json: OnceLock<Document>,
}

impl Subject {
    pub(super) async fn poll(
        &self,
        responses: &Responses,
        histories: &mut Histories,
    ) -> Result<Seen, EngineError> {
        let Self::One(fleet) = self;
        let fleet = fleet.borrow().clone();
        let client = responses.tap(fleet.client().clone());
        let evidence = fleet.with_client(client.clone()).poll().await;
        Ok(Seen::One(Judged::new(evidence, client.engine(), histories).await?.into()))
    }
}

impl Judged {
    async fn new(
        evidence: Evidence,
        engine: &Engine,
        histories: &mut Histories,
    ) -> Result<Self, EngineError> {
        let (report, capacity) =
            (engine.convergence(&evidence).await?, engine.capacity(&evidence).await?);
        let history = histories.entry(()).or_insert_with(|| History::new(evidence.judged_at));
        history.record(evidence.judged_at, &report);
        let (history, for_page, report_json) = (history.clone(), OnceLock::new(), OnceLock::new());
        Ok(Self { evidence, report, capacity, history, for_page, report_json })
    }
}
