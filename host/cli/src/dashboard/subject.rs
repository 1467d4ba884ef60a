//! What a dashboard watches, and the verdicts on it.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use celld_state::{CapacityReport, Evidence, Report, kubernetes::FleetRef};
use celld_state_host::{Engine, EngineError, Fleet, Fleets, FleetsPoll};
use tokio::sync::watch;

use super::{document::Document, history::History, responses::Responses};

pub(super) enum Subject {
    /// The demo changes what its fleet expects.
    One(watch::Receiver<Fleet>),
    All(Box<Fleets>),
}

/// What one poll saw of the subject.
pub(super) enum Seen {
    One(Box<Judged>),
    All(Box<Overview>),
}

pub(super) struct Overview {
    /// Unless it covers the whole cluster.
    pub(super) namespace: Option<String>,
    /// The worst first.
    pub(super) fleets: Vec<Judged>,
    /// Why there may be more.
    pub(super) failures: Vec<String>,
    pub(super) for_page: OnceLock<Document>,
    pub(super) reports: OnceLock<Document>,
}

pub(super) struct Judged {
    /// Names a fleet on Kubernetes in URLs.
    pub(super) key: String,
    pub(super) evidence: Evidence,
    pub(super) report: Report,
    pub(super) capacity: CapacityReport,
    pub(super) history: History,
    pub(super) for_page: OnceLock<Document>,
    pub(super) report_json: OnceLock<Document>,
}

/// Polls a subject, and carries each fleet's history from one poll to the next.
pub(super) struct Watcher {
    subject: Subject,
    responses: Responses,
    histories: HashMap<String, History>,
}

impl Watcher {
    pub(super) fn new(subject: Subject, responses: Responses) -> Self {
        let subject = match subject {
            Subject::All(fleets) => {
                let client = responses.tap(fleets.client().clone());
                Subject::All(fleets.with_client(client).into())
            }
            one => one,
        };
        Self { subject, responses, histories: HashMap::new() }
    }

    pub(super) async fn poll(&mut self) -> Result<Seen, EngineError> {
        match &mut self.subject {
            Subject::One(fleet) => {
                let fleet = fleet.borrow().clone();
                let client = self.responses.tap(fleet.client().clone());
                let evidence = fleet.with_client(client.clone()).poll().await;
                Ok(Seen::One(self.judge(evidence, client.engine()).await?.into()))
            }
            Subject::All(all) => {
                let FleetsPoll { evidence, failures } = all.poll().await;
                let (engine, namespace) =
                    (all.client().engine().clone(), all.namespace().map(Into::into));
                let mut fleets = Vec::new();
                for evidence in evidence {
                    fleets.push(self.judge(evidence, &engine).await?);
                }
                fleets.sort_by_key(|fleet| fleet.report.rank());
                // A fleet that has gone takes its history with it.
                let present: HashSet<_> = fleets.iter().map(|fleet| &fleet.key).collect();
                self.histories.retain(|key, _| present.contains(key));
                let (for_page, reports) = Default::default();
                Ok(Seen::All(Overview { namespace, fleets, failures, for_page, reports }.into()))
            }
        }
    }

    async fn judge(&mut self, evidence: Evidence, engine: &Engine) -> Result<Judged, EngineError> {
        let (report, capacity) =
            (engine.convergence(&evidence).await?, engine.capacity(&evidence).await?);
        let key = report.fleet.as_ref().map(key).unwrap_or_default();
        let now = evidence.judged_at;
        let history = self.histories.entry(key.clone()).or_insert_with(|| History::new(now));
        history.record(now, &report);
        let (history, for_page, report_json) = (history.clone(), OnceLock::new(), OnceLock::new());
        Ok(Judged { key, evidence, report, capacity, history, for_page, report_json })
    }
}

impl Overview {
    pub(super) fn fleet(&self, key: &str) -> Option<&Judged> {
        self.fleets.iter().find(|fleet| fleet.key == key)
    }
}

/// As in `shop/statefulset/chat`.
fn key(fleet: &FleetRef) -> String {
    format!("{}/{fleet}", fleet.namespace)
}
