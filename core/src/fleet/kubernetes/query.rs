//! What the rules ask of the API server, and where the host puts the answers.

use super::{Budget, CelldFleet, Kind, Pod, PodMetrics, Workload, selector::Selector};
use crate::{
    prelude::*,
    text::{clipped, quoted},
};

/// The API server's answer to one query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "LookupOf{T}"))]
#[serde(rename_all = "camelCase")]
pub enum Lookup<T> {
    /// The object, or the `items` of every page of a list.
    Found(T),
    /// HTTP 404: there is no such object.
    Missing,
    /// HTTP 404: the API server doesn't serve this kind of resource at all.
    NotServed,
    /// Why there is no answer.
    Failed(String),
}

/// The answers so far, each in the slot that its query names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Objects {
    /// The CelldFleet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<Lookup<CelldFleet>>,
    /// The StatefulSet or Deployment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload: Option<Lookup<Workload>>,
    /// The Pods that may be members.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pods: Option<Lookup<Vec<Pod>>>,
    /// A Deployment's ReplicaSets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replica_sets: Option<Lookup<Vec<Workload>>>,
    /// The members' CPU and memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Lookup<Vec<PodMetrics>>>,
    /// The Pod that a review would evict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod: Option<Lookup<Pod>>,
    /// That Pod's ReplicaSet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replica_set: Option<Lookup<Workload>>,
    /// The namespace's PodDisruptionBudgets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budgets: Option<Lookup<Vec<Budget>>>,
}

impl Objects {
    /// Whether the slot's query has been answered.
    pub(crate) fn has(&self, slot: Slot) -> bool {
        match slot {
            Slot::Fleet => self.fleet.is_some(),
            Slot::Workload => self.workload.is_some(),
            Slot::Pods => self.pods.is_some(),
            Slot::ReplicaSets => self.replica_sets.is_some(),
            Slot::Metrics => self.metrics.is_some(),
            Slot::Pod => self.pod.is_some(),
            Slot::ReplicaSet => self.replica_set.is_some(),
            Slot::Budgets => self.budgets.is_some(),
        }
    }

    /// Whether both give the same members. The other slots are about one review's own Pod.
    pub(crate) fn same_inventory(&self, other: &Self) -> bool {
        (&self.fleet, &self.workload, &self.pods, &self.replica_sets)
            == (&other.fleet, &other.workload, &other.pods, &other.replica_sets)
    }
}

/// A member of `Objects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is described where `Objects` holds it")]
pub enum Slot {
    Fleet,
    Workload,
    Pods,
    ReplicaSets,
    Metrics,
    Pod,
    ReplicaSet,
    Budgets,
}

/// One `GET` from the API server.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Query {
    /// Where the answer goes.
    pub slot: Slot,
    /// The resource as RBAC names it, with its group: `statefulsets.apps`.
    pub resource: String,
    /// The namespace. It is empty for a list across the cluster.
    pub namespace: String,
    /// The URL's path. It needs no escaping.
    pub path: String,
    /// For a list, the `labelSelector` parameter, not yet escaped. It may be empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<String>,
}

/// Whether `name` can be a Kubernetes object's, which also makes it safe in a URL and in a shell.
pub fn is_name(name: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= 253
        && name.starts_with(alphanumeric)
        && name.chars().all(|c| alphanumeric(c) || c == '-' || c == '.')
}

/// Why a slot gave no object.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum LookupError {
    /// The host has yet to ask.
    #[error("the inventory lacks its {}", .0.resource)]
    Unasked(Box<Query>),
    #[error("{resource} {} not found in namespace {}", quoted(.name), quoted(.namespace))]
    Missing { resource: String, name: String, namespace: String },
    #[error("the API server doesn't serve {resource}{}", not_installed(*.slot))]
    NotServed { resource: String, slot: Slot },
    /// In the host's words. There may be such an object.
    #[error("{}", clipped(.0, 400))]
    Failed(String),
}

impl LookupError {
    pub(crate) fn query(&self) -> Option<&Query> {
        if let Self::Unasked(query) = self { Some(query) } else { None }
    }

    /// Whether it was tried, and there may be such an object all the same.
    pub(crate) fn is_failure(&self) -> bool {
        self.query().is_none() && !self.is_absence()
    }

    /// Whether there is surely no such object. A 404 for its whole kind may be a proxy's.
    pub(crate) fn is_absence(&self) -> bool {
        matches!(self, Self::Missing { .. })
    }
}

fn not_installed(slot: Slot) -> &'static str {
    match slot {
        Slot::Fleet => ": the CelldFleet CRD is not installed",
        Slot::Metrics => ": Metrics Server is not installed",
        _ => "",
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resource {
    plural: &'static str,
    group: &'static str,
    version: &'static str,
}

pub(super) const CELLD_FLEETS: Resource =
    Resource { plural: "celldfleets", group: "celld.eric.dev", version: "v1alpha1" };
pub(super) const STATEFUL_SETS: Resource =
    Resource { plural: "statefulsets", group: "apps", version: "v1" };
pub(super) const DEPLOYMENTS: Resource =
    Resource { plural: "deployments", group: "apps", version: "v1" };
pub(super) const REPLICA_SETS: Resource =
    Resource { plural: "replicasets", group: "apps", version: "v1" };
pub(super) const PODS: Resource = Resource { plural: "pods", group: "", version: "v1" };
const POD_METRICS: Resource =
    Resource { plural: "pods", group: "metrics.k8s.io", version: "v1beta1" };
const BUDGETS: Resource =
    Resource { plural: "poddisruptionbudgets", group: "policy", version: "v1" };

impl Resource {
    /// As RBAC names it.
    fn name(self) -> String {
        match self.group {
            "" => self.plural.into(),
            group => format!("{}.{group}", self.plural),
        }
    }

    pub(super) fn is_asked_by(self, query: &Query) -> bool {
        query.resource == self.name()
    }

    /// Asks for the resource's API group, which is served only if it has a resource.
    pub(super) fn group(self, slot: Slot) -> Query {
        let path = match self.group {
            "" => format!("/api/{}", self.version),
            group => format!("/apis/{group}/{}", self.version),
        };
        Query { slot, resource: self.name(), namespace: String::new(), path, label_selector: None }
    }

    /// Without a namespace, the list covers the cluster.
    pub(super) fn list(self, slot: Slot, namespace: Option<&str>, selector: &Selector) -> Query {
        let group = self.group(slot);
        let path = match namespace {
            Some(namespace) => format!("{}/namespaces/{namespace}/{}", group.path, self.plural),
            None => format!("{}/{}", group.path, self.plural),
        };
        let namespace = namespace.unwrap_or_default().into();
        Query { namespace, path, label_selector: Some(selector.to_query()), ..group }
    }
}

/// The objects of one namespace, as far as they have been fetched.
#[derive(Clone, Copy)]
pub(crate) struct Api<'a, 'n> {
    pub(crate) objects: &'a Objects,
    pub(crate) namespace: &'n str,
}

enum Which<'a> {
    Named(&'a str),
    Matching(&'a Selector),
}

impl<'a> Api<'a, '_> {
    pub(crate) fn fleet(self, name: &str) -> Result<&'a CelldFleet, LookupError> {
        self.get(&self.objects.fleet, Slot::Fleet, CELLD_FLEETS, Which::Named(name))
    }

    pub(crate) fn workload(self, kind: Kind, name: &str) -> Result<&'a Workload, LookupError> {
        let resource = if kind == Kind::Deployment { DEPLOYMENTS } else { STATEFUL_SETS };
        self.get(&self.objects.workload, Slot::Workload, resource, Which::Named(name))
    }

    pub(crate) fn pod(self, name: &str) -> Result<&'a Pod, LookupError> {
        self.get(&self.objects.pod, Slot::Pod, PODS, Which::Named(name))
    }

    pub(crate) fn replica_set(self, name: &str) -> Result<&'a Workload, LookupError> {
        self.get(&self.objects.replica_set, Slot::ReplicaSet, REPLICA_SETS, Which::Named(name))
    }

    pub(crate) fn pods(self, selector: &Selector) -> Result<&'a Vec<Pod>, LookupError> {
        self.get(&self.objects.pods, Slot::Pods, PODS, Which::Matching(selector))
    }

    pub(crate) fn replica_sets(
        self,
        selector: &Selector,
    ) -> Result<&'a Vec<Workload>, LookupError> {
        self.get(
            &self.objects.replica_sets,
            Slot::ReplicaSets,
            REPLICA_SETS,
            Which::Matching(selector),
        )
    }

    pub(crate) fn metrics(self, selector: &Selector) -> Result<&'a Vec<PodMetrics>, LookupError> {
        self.get(&self.objects.metrics, Slot::Metrics, POD_METRICS, Which::Matching(selector))
    }

    pub(crate) fn budgets(self) -> Result<&'a Vec<Budget>, LookupError> {
        self.get(
            &self.objects.budgets,
            Slot::Budgets,
            BUDGETS,
            Which::Matching(&Selector::default()),
        )
    }

    fn get<T>(
        self,
        lookup: &'a Option<Lookup<T>>,
        slot: Slot,
        resource: Resource,
        which: Which<'_>,
    ) -> Result<&'a T, LookupError> {
        let lookup = match lookup {
            Some(Lookup::Found(found)) => return Ok(found),
            Some(Lookup::Failed(cause)) => return Err(LookupError::Failed(cause.clone())),
            Some(Lookup::Missing) => Some(Lookup::Missing),
            Some(Lookup::NotServed) => Some(Lookup::NotServed),
            None => None,
        };
        Err(self.error(lookup, slot, resource, which))
    }

    fn error(
        self,
        lookup: Option<Lookup<()>>,
        slot: Slot,
        resource: Resource,
        which: Which<'_>,
    ) -> LookupError {
        let namespace = self.namespace;
        // Anyone can write any name into an owner reference: it must not steer a request.
        let query = match (lookup, which) {
            (None, Which::Named(name)) if is_name(namespace) && is_name(name) => {
                let list = resource.list(slot, Some(namespace), &Selector::default());
                Query { path: format!("{}/{name}", list.path), label_selector: None, ..list }
            }
            (None, Which::Matching(selector)) if is_name(namespace) => {
                resource.list(slot, Some(namespace), selector)
            }
            (None | Some(Lookup::Missing), Which::Named(name)) => {
                let (name, namespace) = (name.into(), namespace.into());
                return LookupError::Missing { resource: resource.name(), name, namespace };
            }
            _ => return LookupError::NotServed { resource: resource.name(), slot },
        };
        LookupError::Unasked(Box::new(query))
    }
}
