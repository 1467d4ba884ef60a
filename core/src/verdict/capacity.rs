//! Can the fleet lose a member?

use core::time::Duration;

use super::{Condition, ConditionType, Finding, FleetFinding, Reason, wording};
use crate::{
    fleet::{
        Evidence, Inventory, Observation, Poll,
        kubernetes::{FleetRef, Metrics, Usage},
    },
    node::Load,
    prelude::*,
    text::display_as_json_name,
    time::{CLOCK_SKEW, Timestamp},
};

const MAX_SAMPLE_AGE: Duration = Duration::from_secs(45);

/// Whether a fleet can lose a member, and each member's load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CapacityReport {
    /// The fleet, if it is on Kubernetes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetRef>,
    /// The verdict.
    pub condition: Condition,
    /// The time of judging.
    pub observed_at: Timestamp,
    /// How many members there should be.
    pub expected_nodes: u32,
    /// Each member, sorted by name.
    pub nodes: Vec<CapacityRow>,
    /// What is against the fleet and isn't in a member's row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FleetFinding>,
}

/// One member, with its sample or the reason for having none. Missing data is never zero load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CapacityRow {
    /// The Pod's name, or else `IP:PORT`.
    pub name: String,
    /// The Pod's UID, or else `IP:PORT`.
    pub uid: String,
    /// Its load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    /// Why it has no sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<NoSample>,
    /// Its findings in words, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Why it has no sample, or no room.
    pub findings: Vec<Finding>,
}

/// A member's fresh load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    /// It has memory headroom, isn't pressured or draining, and has nothing waiting.
    pub has_room: bool,
    /// The process's identity, if the node says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime_generation: Option<String>,
    /// What the node says.
    #[serde(flatten)]
    pub load: Load,
    /// What Metrics Server says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Usage>,
    /// Why this member has no CPU and memory figures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metrics_missing: Option<String>,
}

/// Why a member has no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum NoSample {
    /// It wasn't read, or its answer can't be used.
    Unavailable,
    /// Its runtime doesn't report load.
    Unsupported,
    /// Its stamp is too old, too far ahead, or from before its container started.
    Stale,
    /// The closing inventory doesn't show it unchanged.
    Changed,
}

display_as_json_name!(NoSample);

impl Evidence {
    /// Judges whether the other members would have room if one left.
    pub fn capacity(&self) -> CapacityReport {
        let poll = self.poll();
        let metrics = match &self.closing {
            Inventory::Kubernetes { fleet, objects } => Metrics::new(fleet, objects),
            _ => None,
        };
        let nodes: Vec<_> =
            poll.observations.iter().map(|it| row(&poll, it, metrics.as_ref())).collect();
        let mut report = CapacityReport {
            fleet: self.opening.fleet(),
            condition: Condition::new(ConditionType::CanLoseMember, reason(&poll, &nodes)),
            observed_at: poll.now.whole_seconds(),
            expected_nodes: poll.expected,
            nodes,
            findings: poll.fleet_findings(),
        };
        report.condition.message = wording::capacity(&report);
        report
    }
}

impl CapacityReport {
    /// Everything that is against the fleet or one of its members.
    pub fn all_findings(&self) -> Vec<FleetFinding> {
        FleetFinding::gather(
            &self.findings,
            self.nodes.iter().map(|row| (&row.name, &row.findings)),
        )
    }
}

/// The table of `docs/verdicts.md`: the first match decides.
fn reason(poll: &Poll<'_>, nodes: &[CapacityRow]) -> Reason {
    if let Some(reason) = poll.membership_reason() {
        reason
    } else if !poll.has_expected_count() || nodes.iter().any(|row| row.sample.is_none()) {
        Reason::IncompleteCoverage
    } else if nodes.len() == 1 {
        Reason::SingleMember
    } else if nodes.iter().any(|row| !row.findings.is_empty()) {
        Reason::InsufficientRoom
    } else {
        Reason::SufficientRoom
    }
}

fn row(
    poll: &Poll<'_>,
    observation: &Observation<'_>,
    metrics: Option<&Metrics<'_>>,
) -> CapacityRow {
    let load = poll.sample(observation);
    let no_room = observation.no_room();
    let sample = load.as_ref().ok().map(|&load| {
        let usage = metrics.zip(observation.member.pod).map(|(all, pod)| all.usage(pod, poll.now));
        Sample {
            has_room: no_room.is_none(),
            runtime_generation: observation
                .state()
                .and_then(|it| Some(it.runtime_generation()?.into())),
            load: load.clone(),
            metrics_missing: usage.as_ref().and_then(|it| Some(it.as_ref().err()?.to_string())),
            metrics: usage.and_then(Result::ok),
        }
    });
    let reason = load.as_ref().err().map(|finding| match finding {
        Finding::Unsupported { .. } => NoSample::Unsupported,
        Finding::StaleSample { .. } => NoSample::Stale,
        Finding::Changed { .. } => NoSample::Changed,
        _ => NoSample::Unavailable,
    });
    let mut findings: Vec<_> =
        [observation.changed(), load.err(), no_room].into_iter().flatten().collect();
    findings.dedup();
    let (name, uid) = (observation.member.name.clone(), observation.member.uid.clone());
    CapacityRow { name, uid, sample, reason, message: wording::sentence(&findings), findings }
}

impl<'a> Poll<'a> {
    /// A member's load, if it is fresh and the member held still.
    pub(super) fn sample(&self, observation: &Observation<'a>) -> Result<&'a Load, Finding> {
        let (state, _) = observation.answered()?;
        // The operator pins the fork, so a stock node in a CelldFleet is not what it should be.
        let operated = self.owners.is_some_and(|owners| owners.fleet.is_some());
        let load = match state.stock && !operated {
            true => state.load.as_ref()?,
            false => &state.capacity.as_ref()?.load,
        };
        let stamp = Timestamp::from_millis(load.sampled_ms.try_into().unwrap_or(i64::MAX));
        let staleness = observation.staleness(stamp, self.now, MAX_SAMPLE_AGE, CLOCK_SKEW);
        let stale = staleness.map(|staleness| Finding::StaleSample { staleness });
        observation.changed().or(stale).map_or(Ok(load), Err)
    }
}

impl Observation<'_> {
    /// A shortage that a node reports counts whether or not it gives a sample.
    pub(super) fn no_room(&self) -> Option<Finding> {
        let signs = self.state()?.strain().shortages();
        (!signs.is_empty()).then_some(Finding::NoRoom { signs })
    }
}
