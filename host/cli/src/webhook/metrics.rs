//! The webhook's Prometheus metrics. No label holds a name from a request, so their number is fixed.

use std::time::Duration;

use axum::{
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use celld_state::{
    Reading,
    admission::{Decision, Outcome, RequestKind},
};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

use crate::serve;

type Counters<const LABELS: usize> = Family<[(&'static str, String); LABELS], Counter>;

pub(super) struct Metrics {
    registry: Registry,
    decisions: Counters<2>,
    duration: Histogram,
    node_reads: Counters<1>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let (decisions, node_reads) = (Counters::default(), Counters::default());
        let duration = Histogram::new(exponential_buckets(0.000_25, 4.0, 9));
        let mut registry = Registry::with_prefix("celld_state");
        registry.register("admission_decisions", "Reviews answered", decisions.clone());
        registry.register_with_unit(
            "admission_duration",
            "Time to answer a review",
            Unit::Seconds,
            duration.clone(),
        );
        registry.register("node_reads", "Calls to a node's /state", node_reads.clone());

        // `increase()` misses the first event of a series that didn't start at zero.
        let metrics = Self { registry, decisions, duration, node_reads };
        for kind in [RequestKind::Update, RequestKind::Scale, RequestKind::Eviction] {
            for outcome in [Outcome::Allowed, Outcome::Warned, Outcome::Denied] {
                metrics.count(Some((kind, outcome)), 0);
            }
        }
        metrics.count(None, 0);
        metrics
    }

    /// `None` is a failed call.
    pub(super) fn decided(&self, decision: Option<&Decision>, duration: Duration) {
        self.count(decision.map(|decision| (decision.kind, decision.outcome)), 1);
        self.duration.observe(duration.as_secs_f64());
    }

    pub(super) fn node_read(&self, reading: &Reading) {
        let outcome =
            reading.state.as_ref().map_or_else(|failure| failure.kind.to_string(), |_| "ok".into());
        self.node_reads.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub(super) fn scrape(&self) -> Response {
        ([(CONTENT_TYPE, serve::OPEN_METRICS)], serve::metrics(&self.registry)).into_response()
    }

    fn count(&self, decision: Option<(RequestKind, Outcome)>, amount: u64) {
        let (kind, outcome) = match decision {
            Some((kind, outcome)) => (kind.to_string(), outcome.to_string()),
            None => ("unknown".into(), "failed".into()),
        };
        self.decisions.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc_by(amount);
    }
}
