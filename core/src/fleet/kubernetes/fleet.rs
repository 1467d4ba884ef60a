//! Which Pods are a fleet's members.

use core::{fmt, num::NonZeroU16};

use super::{
    Api, FLEET_LABEL, Kind, LookupError, Objects, Owners, Pod, PodMember, Query, Workload,
};
use crate::{
    fleet::DEFAULT_PORT,
    prelude::*,
    text::{Printable, listed, quoted},
};

/// Names a fleet on Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FleetRef {
    /// The kind of object that stands for the fleet.
    pub kind: Kind,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// celld's internal port, in place of the `celld-state/port` annotation or 8081.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<NonZeroU16>,
    /// celld's container, in place of the `celld-state/container` annotation or `celld`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
}

/// The Pods that a fleet's workload owns.
pub(crate) struct Listed<'a> {
    pub(crate) owners: Owners<'a>,
    pub(crate) controllers: Vec<&'a Workload>,
    pub(crate) pods: Vec<PodMember<'a>>,
    pub(crate) container: &'a str,
    pub(crate) port: u16,
    /// Why reading these Pods would not show the whole fleet.
    pub(crate) flaw: Option<ListError>,
}

/// Why a fleet's Pods can't be listed, or can't be listed yet.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ListError {
    /// The CelldFleet or the workload.
    #[error(transparent)]
    Owner(LookupError),
    /// The Pods or the ReplicaSets.
    #[error(transparent)]
    List(LookupError),
    #[error("{0} is being deleted")]
    FleetDeleting(FleetRef),
    #[error("the {1} of {0} is being deleted")]
    WorkloadDeleting(FleetRef, Kind),
    #[error("{0} has an unknown profile")]
    UnknownProfile(FleetRef),
    #[error("{0} has a {1} without its `{FLEET_LABEL}` label")]
    ForeignWorkload(FleetRef, Kind),
    #[error("the workload has no selector")]
    NoSelector,
    #[error("the annotation `celld-state/port` is {}, not a port", quoted(.0))]
    BadPort(String),
    #[error("{}: a stray Pod, with the fleet's labels but not controlled by its {}", listed(.0, ", "), .1)]
    Strays(Vec<String>, Kind),
}

impl ListError {
    /// The query whose answer is still missing, if that is the cause.
    pub(crate) fn query(&self) -> Option<&Query> {
        match self {
            Self::Owner(error) | Self::List(error) => error.query(),
            _ => None,
        }
    }
}

impl FleetRef {
    /// A fleet whose port and container come from its annotations, or else the defaults.
    pub fn new(kind: Kind, namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into(), port: None, container: None }
    }

    /// What to fetch next for an inventory, until it is complete or has failed.
    pub fn next_query(&self, objects: &Objects) -> Option<Query> {
        self.list(objects).err()?.query().cloned()
    }

    /// Every query of an inventory whose owners are as in `objects`. They can be asked at once.
    pub(crate) fn inventory_queries(&self, objects: &Objects) -> Vec<Query> {
        let Ok(owners) = self.owners(objects) else { return Vec::new() };
        let nothing = Objects::default();
        let api = self.api(&nothing);
        let sets =
            owners.workload.spec.selector.as_ref().filter(|_| owners.kind == Kind::Deployment);
        let lookups = [
            owners.fleet.and_then(|_| api.fleet(&self.name).err()),
            api.workload(owners.kind, &self.name).err(),
            owners.pod_selector().and_then(|selector| api.pods(&selector).err()),
            sets.and_then(|selector| api.replica_sets(selector).err()),
        ];
        lookups.iter().flatten().filter_map(LookupError::query).cloned().collect()
    }

    /// What to fetch for the members' CPU and memory, given a complete inventory.
    pub fn metrics_query(&self, objects: &Objects) -> Option<Query> {
        let selector = self.owners(objects).ok()?.pod_selector()?;
        self.api(objects).metrics(&selector).err()?.query().cloned()
    }

    /// What to fetch to tell whether a PodDisruptionBudget will refuse an eviction.
    pub fn budgets_query(&self, objects: &Objects) -> Option<Query> {
        self.api(objects).budgets().err()?.query().cloned()
    }

    pub(crate) fn api<'a>(&self, objects: &'a Objects) -> Api<'a, '_> {
        Api { objects, namespace: &self.namespace }
    }

    pub(crate) fn owners<'a>(&self, objects: &'a Objects) -> Result<Owners<'a>, ListError> {
        let api = self.api(objects);
        let (fleet, kind) = match self.kind {
            Kind::CelldFleet => {
                let fleet = api.fleet(&self.name).map_err(ListError::Owner)?;
                if fleet.metadata.is_deleting() {
                    return Err(ListError::FleetDeleting(self.clone()));
                }
                let kind = fleet.workload_kind();
                (Some(fleet), kind.ok_or_else(|| ListError::UnknownProfile(self.clone()))?)
            }
            kind => (None, kind),
        };
        let workload = api.workload(kind, &self.name).map_err(ListError::Owner)?;
        if fleet.is_some_and(|fleet| !fleet.owns(&workload.metadata)) {
            return Err(ListError::ForeignWorkload(self.clone(), kind));
        }
        if workload.metadata.is_deleting() {
            return Err(ListError::WorkloadDeleting(self.clone(), kind));
        }
        Ok(Owners { fleet, workload, kind })
    }

    pub(crate) fn list<'a>(&'a self, objects: &'a Objects) -> Result<Listed<'a>, ListError> {
        let (api, owners) = (self.api(objects), self.owners(objects)?);
        let selector = owners.pod_selector().ok_or(ListError::NoSelector)?;
        let pods = api.pods(&selector).map_err(ListError::List)?;
        // A Pod that is newer than the list of ReplicaSets looks like a stray, so Pods are asked first.
        let controllers = controllers(owners, api)?;

        let (owned, strays): (Vec<&Pod>, Vec<&Pod>) = (pods.iter())
            .filter(|pod| selector.matches(&pod.metadata.labels) && !pod.is_finished())
            .partition(|pod| controllers.iter().any(|it| it.controls(&pod.metadata)));
        let annotations = owners.annotations();
        let (port, flaw) = match self.port.map_or_else(|| annotations.port(), |port| Ok(port.get()))
        {
            Ok(port) => (port, astray(&strays, owners.kind)),
            Err(value) => (DEFAULT_PORT, Some(ListError::BadPort(value.into()))),
        };
        let container = self.container.as_deref().unwrap_or(annotations.container());
        let pods = owned.into_iter().map(|pod| pod.member(container)).collect();
        Ok(Listed { owners, controllers, pods, container, port, flaw })
    }
}

/// What may control a member: the StatefulSet, or the Deployment's live ReplicaSets.
fn controllers<'a>(owners: Owners<'a>, api: Api<'a, '_>) -> Result<Vec<&'a Workload>, ListError> {
    let workload = owners.workload;
    if owners.kind != Kind::Deployment {
        return Ok(vec![workload]);
    }
    let selector = workload.spec.selector.as_ref().ok_or(ListError::NoSelector)?;
    let sets = api.replica_sets(selector).map_err(ListError::List)?.iter();
    Ok(sets.filter(|set| workload.controls(&set.metadata) && !set.metadata.is_deleting()).collect())
}

fn astray(strays: &[&Pod], kind: Kind) -> Option<ListError> {
    let mut names: Vec<_> =
        strays.iter().map(|pod| Printable(&pod.metadata.name).to_string()).collect();
    names.sort_unstable();
    (!names.is_empty()).then_some(ListError::Strays(names, kind))
}

/// As kubectl writes it: `statefulset/chat`.
impl fmt::Display for FleetRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.to_string().to_ascii_lowercase(), Printable(&self.name))
    }
}
