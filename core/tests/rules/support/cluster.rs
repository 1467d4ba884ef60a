//! One namespace, `prod`, that holds one fleet, `chat`, and answers queries as the API server would.

use celld_state::{
    Evidence, Inventory,
    kubernetes::{FleetRef, Kind, Objects, Query, Slot},
};
use serde_json::from_value;

use super::{Edit, Value, at, json, node, node::read};

pub(crate) const FLEET_LABEL: &str = "celld.eric.dev/fleet-uid";

/// The operator's three layouts, then the two without it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    Persistent,
    OrderedBucket,
    Bucket,
    PlainStatefulSet,
    PlainDeployment,
}

use Layout::*;

impl Layout {
    pub(crate) const ALL: [Self; 5] =
        [Persistent, OrderedBucket, Bucket, PlainStatefulSet, PlainDeployment];
    pub(crate) const OPERATED: [Self; 3] = [Persistent, OrderedBucket, Bucket];
    pub(crate) const ORDERED: [Self; 3] = [Persistent, OrderedBucket, PlainStatefulSet];
    pub(crate) const UNORDERED: [Self; 2] = [Bucket, PlainDeployment];
    pub(crate) const PLAIN: [Self; 2] = [PlainStatefulSet, PlainDeployment];

    pub(crate) fn is_ordered(self) -> bool {
        Self::ORDERED.contains(&self)
    }

    pub(crate) fn is_operated(self) -> bool {
        Self::OPERATED.contains(&self)
    }
}

/// A null object doesn't exist.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) layout: Layout,
    pub(crate) subject: FleetRef,
    pub(crate) fleet: Value,
    pub(crate) workload: Value,
    pub(crate) replica_sets: Vec<Value>,
    pub(crate) pods: Vec<Value>,
    /// The node that listens at each Pod's first IP address.
    pub(crate) nodes: Vec<Value>,
    pub(crate) metrics: Vec<Value>,
    pub(crate) budgets: Vec<Value>,
    /// Answers that stand in for the true ones, by slot.
    pub(crate) faults: Value,
}

pub(crate) fn owner(kind: &str, name: &str, uid: &str) -> Value {
    json!([{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": uid, "controller": true}])
}

impl Cluster {
    /// A converged fleet with room, and with a disruption budget.
    pub(crate) fn new(layout: Layout, members: usize) -> Self {
        let (kind, mut spec) = match layout {
            Persistent => (
                Kind::CelldFleet,
                json!({"profile": "PersistentFleet", "bucketWorkload": "Deployment"}),
            ),
            OrderedBucket => {
                (Kind::CelldFleet, json!({"profile": "Bucket", "bucketWorkload": "Ordered"}))
            }
            Bucket => (Kind::CelldFleet, json!({"profile": "Bucket"})),
            PlainStatefulSet => (Kind::StatefulSet, Value::Null),
            PlainDeployment => (Kind::Deployment, Value::Null),
        };
        let selector = json!({"matchLabels": {"app": "chat"}});
        let mut cluster = Self {
            layout,
            subject: FleetRef::new(kind, "prod", "chat"),
            fleet: Value::Null,
            workload: Value::Null,
            replica_sets: Vec::new(),
            pods: Vec::new(),
            nodes: Vec::new(),
            metrics: Vec::new(),
            budgets: vec![json!({"spec": {"maxUnavailable": 1, "selector": selector}})],
            faults: json!({}),
        };
        cluster.workload = json!({
            "metadata": cluster.metadata("chat", "workload-uid"),
            "spec": {
                "replicas": members,
                "selector": selector,
                "template": {"spec": {"containers": [{"name": "celld", "image": "celld:1"}]}},
            },
        });
        if layout.is_operated() {
            cluster.fleet = json!({
                "metadata": {"name": "chat", "namespace": "prod", "uid": "fleet-uid"},
                "spec": spec.set("replicas", members).set("runtimeImage", "celld:1"),
                "status": {"desiredReplicas": members},
            });
        } else {
            cluster.workload.set("metadata.labels.celld-state/guard", "true");
        }
        if !layout.is_ordered() {
            cluster.add_replica_set().set("spec.replicas", members);
        }
        for _ in 0..members {
            cluster.add_pod();
        }
        cluster
    }

    fn metadata(&self, name: &str, uid: &str) -> Value {
        let mut labels = json!({"app": "chat"});
        if self.layout.is_operated() {
            labels[FLEET_LABEL] = "fleet-uid".into();
        }
        json!({"name": name, "namespace": "prod", "uid": uid, "generation": 1, "labels": labels})
    }

    /// Adds the next of `set-0`, `set-1` and so on, which wants one Pod.
    pub(crate) fn add_replica_set(&mut self) -> &mut Value {
        let name = format!("set-{}", self.replica_sets.len());
        let mut metadata = self.metadata(&name, &format!("{name}-uid"));
        metadata["ownerReferences"] = owner("Deployment", "chat", "workload-uid");
        self.replica_sets.push_mut(json!({"metadata": metadata, "spec": {"replicas": 1}}))
    }

    /// Adds the next of `chat-0`, `chat-1` and so on, Ready since an hour ago, with its node.
    pub(crate) fn add_pod(&mut self) -> &mut Value {
        let index = self.nodes.len();
        let name = format!("chat-{index}");
        let mut metadata = self.metadata(&name, &format!("uid-{index}"));
        metadata["ownerReferences"] = match self.layout.is_ordered() {
            true => owner("StatefulSet", "chat", "workload-uid"),
            false => owner("ReplicaSet", "set-0", "set-0-uid"),
        };
        self.nodes.push(node(index));
        self.metrics.push(json!({
            "metadata": {"name": name, "namespace": "prod"},
            "timestamp": at(-10_000),
            "window": "15s",
            "containers": [{"name": "celld", "usage": {"cpu": "250m", "memory": "64Mi"}}],
        }));
        self.pods.push_mut(json!({
            "metadata": metadata,
            "status": {
                "phase": "Running",
                "podIP": format!("127.0.0.{}", index + 1),
                "conditions": [
                    {"type": "Ready", "status": "True"},
                    {"type": "PodScheduled", "status": "True"},
                ],
                "containerStatuses": [{
                    "name": "celld",
                    "containerID": format!("containerd://{index}"),
                    "restartCount": 0,
                    "state": {"running": {"startedAt": at(-3_600_000)}},
                }],
            },
        }))
    }

    /// The status of celld's container in a Pod.
    pub(crate) fn container(&mut self, pod: usize) -> &mut Value {
        &mut self.pods[pod]["status"]["containerStatuses"][0]
    }

    /// The Pod's container runs, but it isn't Ready.
    pub(crate) fn unready(&mut self, pod: usize) -> &mut Value {
        self.pods[pod].set("status.conditions.0.status", "False")
    }

    /// The Pod's container runs, and it hasn't been Ready for this long.
    pub(crate) fn unready_for(&mut self, pod: usize, millis: i64) -> &mut Value {
        self.unready(pod).set("status.conditions.0.lastTransitionTime", at(-millis))
    }

    pub(crate) fn wedge(&mut self, pod: usize) -> &mut Value {
        self.unready_for(pod, 300_000)
    }

    /// The nodes of these Pods run another version.
    pub(crate) fn run(&mut self, version: &str, pods: &[usize]) -> &mut Self {
        pods.iter().for_each(|&pod| self.nodes[pod] = super::on(version, self.nodes[pod].take()));
        self
    }

    /// The Pod's container has exited.
    pub(crate) fn crash(&mut self, pod: usize) -> &mut Value {
        self.container(pod).set("state", json!({"waiting": {"reason": "CrashLoopBackOff"}}));
        self.unready(pod)
    }

    /// The Pod never started.
    pub(crate) fn pending(&mut self, pod: usize) -> &mut Value {
        self.pods[pod].set("status", json!({"phase": "Pending"}))
    }

    /// The Pod's node never answers.
    pub(crate) fn hang(&mut self, pod: usize) -> &mut Value {
        self.nodes[pod].set("", Value::Null)
    }

    /// The look-up for `slot` fails.
    pub(crate) fn forbid(&mut self, slot: &str) -> &mut Value {
        self.faults.set(slot, json!({"failed": format!("forbidden to get {slot}")}))
    }

    /// The object that stands for the fleet.
    pub(crate) fn parent(&mut self) -> &mut Value {
        if self.layout.is_operated() { &mut self.fleet } else { &mut self.workload }
    }

    /// Every count of replicas is this one, and no Pod has come or gone yet.
    pub(crate) fn resize(&mut self, replicas: usize) -> &mut Value {
        if self.layout.is_operated() {
            self.fleet.set("spec.replicas", replicas).set("status.desiredReplicas", replicas);
        }
        self.workload.set("spec.replicas", replicas)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Self) -> &mut Value) -> Self {
        change(&mut self);
        self
    }

    /// Puts the answer to `query` in its slot.
    pub(crate) fn answer(&self, query: &Query, objects: &mut Objects) {
        let answer = self.look_up(query);
        match query.slot {
            Slot::Fleet => objects.fleet = from_value(answer).unwrap(),
            Slot::Workload => objects.workload = from_value(answer).unwrap(),
            Slot::Pods => objects.pods = from_value(answer).unwrap(),
            Slot::ReplicaSets => objects.replica_sets = from_value(answer).unwrap(),
            Slot::Metrics => objects.metrics = from_value(answer).unwrap(),
            Slot::Pod => objects.pod = from_value(answer).unwrap(),
            Slot::ReplicaSet => objects.replica_set = from_value(answer).unwrap(),
            Slot::Budgets => objects.budgets = from_value(answer).unwrap(),
        }
    }

    /// Goes by the query's path. Lists aren't filtered: the core must not rely on that.
    fn look_up(&self, query: &Query) -> Value {
        let (api, path) = query.path.split_once("/namespaces/prod/").unwrap();
        let (plural, name) = path.split_once('/').unwrap_or((path, ""));
        let objects = match (api, plural, self.layout.is_ordered()) {
            ("/apis/celld.eric.dev/v1alpha1", "celldfleets", _) => {
                std::slice::from_ref(&self.fleet)
            }
            ("/apis/apps/v1", "statefulsets", true) | ("/apis/apps/v1", "deployments", false) => {
                std::slice::from_ref(&self.workload)
            }
            ("/apis/apps/v1", "statefulsets" | "deployments", _) => &[],
            ("/apis/apps/v1", "replicasets", _) => &self.replica_sets,
            ("/api/v1", "pods", _) => &self.pods,
            ("/apis/metrics.k8s.io/v1beta1", "pods", _) => &self.metrics,
            ("/apis/policy/v1", "poddisruptionbudgets", _) => &self.budgets,
            _ => panic!("the API server has no {}", query.path),
        };
        let named = objects.iter().find(|object| object["metadata"]["name"] == name);
        match (self.faults.get(slot(query)), named) {
            (Some(fault), _) => fault.clone(),
            _ if name.is_empty() => json!({"found": objects}),
            (_, Some(object)) => json!({"found": object}),
            (_, None) => json!("missing"),
        }
    }

    /// An inventory, with metrics if asked, and the queries that it took.
    pub(crate) fn take_inventory(&self, with_metrics: bool) -> (Inventory, Vec<Query>) {
        let (mut objects, mut queries) = (Objects::default(), Vec::new());
        loop {
            let metrics = || self.subject.metrics_query(&objects).filter(|_| with_metrics);
            let Some(query) = self.subject.next_query(&objects).or_else(metrics) else {
                let fleet = self.subject.clone();
                return (Inventory::Kubernetes { fleet, objects: objects.into() }, queries);
            };
            assert!(!queries.contains(&query), "{query:?} is asked twice");
            self.answer(&query, &mut objects);
            queries.push(query);
        }
    }

    pub(crate) fn poll(&self) -> Evidence {
        self.poll_until(self)
    }

    /// A poll during whose reads the cluster changes.
    pub(crate) fn poll_while(&self, change: impl FnOnce(&mut Self) -> &mut Value) -> Evidence {
        self.poll_until(&self.clone().with(change))
    }

    pub(crate) fn poll_until(&self, later: &Self) -> Evidence {
        let (opening, _) = self.take_inventory(false);
        let readings = read(&opening.targets(), &self.nodes);
        Evidence::new(opening, readings, later.take_inventory(true).0, at(0))
    }
}

pub(super) fn slot(query: &Query) -> String {
    json!(query.slot).as_str().unwrap().into()
}
