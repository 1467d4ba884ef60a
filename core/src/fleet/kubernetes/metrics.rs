//! When Metrics Server's figures for a Pod count.

use alloc::collections::BTreeMap;
use core::{ops::RangeInclusive, time::Duration};

use super::{FleetRef, LookupError, Metadata, Objects, PodMember, quantity};
use crate::{
    prelude::*,
    time::{CLOCK_SKEW, Staleness, Timestamp},
};

/// AKS scrapes only once a minute, and is often late. No verdict rests on these figures.
const MAX_AGE: Duration = Duration::from_secs(180);
const WINDOW: RangeInclusive<Duration> = Duration::from_secs(5)..=MAX_AGE;

/// A `metrics.k8s.io/v1beta1` PodMetrics.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PodMetrics {
    metadata: Metadata,
    // These stay text until they are judged, so that one bad entry costs one member its figures.
    timestamp: Option<String>,
    window: Option<String>,
    containers: Option<Vec<ContainerMetrics>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
struct ContainerMetrics {
    name: String,
    usage: Quantities,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Quantities {
    cpu: Option<String>,
    memory: Option<String>,
}

/// What Metrics Server measured for celld's container, rounded up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Thousandths of a core.
    pub cpu_millicores: u64,
    /// The working set.
    pub memory_bytes: u64,
    /// How long ago they were measured, up to 180.
    pub age_seconds: u64,
}

/// Why a member has no CPU and memory figures.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NoUsage {
    #[error(transparent)]
    Lookup(LookupError),
    #[error("there isn't exactly one PodMetrics for the Pod")]
    NoPod,
    #[error("the metrics haven't exactly one entry for the container")]
    NoContainer,
    #[error("the metrics have no readable timestamp")]
    NoTimestamp,
    #[error("the metrics' window isn't 5 to 180 s")]
    Window,
    #[error("the metrics are over 3 minutes old")]
    TooOld,
    #[error("the metrics are over 5 s ahead of our clock")]
    Ahead,
    #[error("the metrics' window began before the container started")]
    BeforeStart,
    #[error("the metrics' CPU or memory is missing, negative or unreadable")]
    Unreadable,
}

/// Metrics Server's answer for a fleet, by the Pods' names.
pub(crate) struct Metrics<'a>(Result<BTreeMap<&'a str, Vec<&'a PodMetrics>>, LookupError>);

impl<'a> Metrics<'a> {
    /// `None` if Metrics Server wasn't asked.
    pub(crate) fn new(fleet: &FleetRef, objects: &'a Objects) -> Option<Self> {
        objects.metrics.as_ref()?;
        let selector = fleet.owners(objects).ok()?.pod_selector()?;
        Some(Self(fleet.api(objects).metrics(&selector).map(|all| {
            let mut by_name = BTreeMap::<_, Vec<_>>::new();
            all.iter().for_each(|it| by_name.entry(&*it.metadata.name).or_default().push(it));
            by_name
        })))
    }

    pub(crate) fn usage(&self, pod: PodMember<'_>, now: Timestamp) -> Result<Usage, NoUsage> {
        let by_name = self.0.as_ref().map_err(|error| NoUsage::Lookup(error.clone()))?;
        let Metadata { name, namespace, .. } = pod.metadata();
        let metrics = match by_name.get(name.as_str()).map(Vec::as_slice) {
            Some([only]) if only.metadata.namespace == *namespace => only,
            _ => return Err(NoUsage::NoPod),
        };

        let entries = metrics.containers.iter().flatten();
        let mut entries = entries.filter(|entry| entry.name == pod.container_name);
        let (Some(ContainerMetrics { usage, .. }), None) = (entries.next(), entries.next()) else {
            return Err(NoUsage::NoContainer);
        };

        let end = metrics.timestamp.as_ref().and_then(|end| end.parse::<Timestamp>().ok());
        let end = end.ok_or(NoUsage::NoTimestamp)?;
        let window = metrics.window.as_deref().and_then(quantity::duration);
        let window = window.filter(|it| WINDOW.contains(it)).ok_or(NoUsage::Window)?;
        match end.staleness(now, MAX_AGE, CLOCK_SKEW) {
            Some(Staleness::TooOld) => return Err(NoUsage::TooOld),
            Some(_) => return Err(NoUsage::Ahead),
            None => {}
        }
        if pod.started_at().is_none_or(|started| end.minus(window) < started) {
            return Err(NoUsage::BeforeStart);
        }

        let cpu = usage.cpu.as_deref().and_then(|cpu| quantity::amount(cpu, 3));
        let memory = usage.memory.as_deref().and_then(|memory| quantity::amount(memory, 0));
        let (cpu_millicores, memory_bytes) = cpu.zip(memory).ok_or(NoUsage::Unreadable)?;
        let age_millis = now.as_millis().saturating_sub(end.as_millis()).max(0).unsigned_abs();
        Ok(Usage { cpu_millicores, memory_bytes, age_seconds: age_millis.div_ceil(1000) })
    }
}
