//! Finding every fleet, and sharing lists between them.

use celld_state::{
    Expect, Inventory, Reason, Report, Status,
    kubernetes::{FleetRef, Kind, List, Query, Search, SharedInventory, Slot},
};
use serde_json::from_value;

use crate::support::{Cluster, Edit, Layout, Value, json, node, on, poll};

fn list(query: &Query, answer: Value) -> List {
    match query.slot {
        Slot::Fleet => List::Fleets(from_value(answer).unwrap()),
        Slot::Pods => List::Pods(from_value(answer).unwrap()),
        _ => List::Workloads(from_value(answer).unwrap()),
    }
}

/// The cluster's fleet under another name, with labels and UIDs of its own.
fn renamed(cluster: &Cluster, name: &str) -> Cluster {
    let rename = |object: &mut Value| {
        let json = object.to_string().replace("chat", name).replace("-uid\":", "-UID\":");
        *object =
            json.replace("-uid\"", &format!("-{name}\"")).replace("-UID", "-uid").parse().unwrap();
    };
    let mut other = cluster.clone();
    other.subject.name = name.into();
    [&mut other.fleet, &mut other.workload].into_iter().for_each(rename);
    other.pods.iter_mut().chain(&mut other.replica_sets).for_each(rename);
    other
}

/// The inventories of fleets that share a namespace, and the queries that they took.
fn share(clusters: &[Cluster], forbidden: &str) -> (Vec<Inventory>, Vec<Query>) {
    let fleets: Vec<_> = clusters.iter().map(|it| it.subject.clone()).collect();
    let (mut shared, mut queries) = (SharedInventory::new("prod", &fleets), Vec::new());
    while let Some(query) = shared.next_query() {
        let objects =
            clusters.iter().flat_map(|it| match (&*query.resource, it.layout.is_ordered()) {
                ("celldfleets.celld.eric.dev", _) => std::slice::from_ref(&it.fleet),
                ("statefulsets.apps", true) | ("deployments.apps", false) => {
                    std::slice::from_ref(&it.workload)
                }
                ("replicasets.apps", _) => &it.replica_sets,
                ("pods", _) => &it.pods,
                _ => &[],
            });
        let answer = match query.resource == forbidden {
            true => json!({"failed": format!("forbidden to get {forbidden}")}),
            false => json!({"found": Vec::from_iter(objects.filter(|it| !it.is_null()))}),
        };
        shared.answer(&query, &list(&query, answer));
        queries.push(query);
    }
    let inventory =
        |(fleet, objects): (_, _)| Inventory::Kubernetes { fleet, objects: Box::new(objects) };
    (shared.into_fleets().map(inventory).collect(), queries)
}

fn every_layout() -> Vec<Cluster> {
    let named = |(index, layout)| renamed(&Cluster::new(layout, 2), &format!("f{index}"));
    Layout::ALL.into_iter().chain(Layout::ALL).enumerate().map(named).collect()
}

#[test]
fn each_fleet_gets_the_objects_that_it_would_get_alone_from_five_lists() {
    let mut clusters = every_layout();
    clusters[0].pods[1].set("metadata.ownerReferences", json!([]));
    clusters[1].workload = Value::Null;
    clusters[2].fleet.set("metadata.deletionTimestamp", "2027-01-01T00:00:00Z");
    let selector =
        json!({"matchExpressions": [{"key": "app", "operator": "In", "values": ["f3"]}]});
    clusters[3].workload.set("spec.selector", selector);

    let (inventories, queries) = share(&clusters, "");
    assert_eq!(Vec::from_iter(clusters.iter().map(|it| it.take_inventory(false).0)), inventories);
    assert_eq!(inventories[9].targets().len(), 2);
    let resources = queries.iter().map(|query| query.resource.split('.').next().unwrap());
    assert!(resources.eq(["celldfleets", "statefulsets", "deployments", "pods", "replicasets"]));
}

#[test]
fn a_list_that_fails_leaves_every_fleet_that_needs_it_without_members() {
    let clusters = every_layout();
    for (cluster, inventory) in clusters.iter().zip(share(&clusters, "replicasets.apps").0) {
        assert_eq!(inventory.targets().len(), if cluster.layout.is_ordered() { 2 } else { 0 });
    }
}

#[test]
fn the_pods_are_narrowed_by_the_labels_that_every_fleet_asks_for() {
    let pods = |layouts: &[Layout]| {
        let named =
            |(index, layout): (_, &_)| renamed(&Cluster::new(*layout, 1), &format!("f{index}"));
        let queries = share(&Vec::from_iter(layouts.iter().enumerate().map(named)), "").1;
        queries.into_iter().find(|it| it.slot == Slot::Pods).unwrap().label_selector.unwrap()
    };
    assert_eq!(pods(&Layout::PLAIN), "app in (f0,f1)");
    assert_eq!(pods(&[Layout::Persistent; 32]).split(',').count(), 32);
    assert_eq!(pods(&[Layout::Persistent; 33]), "celld.eric.dev/fleet-uid");
    assert_eq!(pods(&Layout::ALL), "");
}

/// What a search finds, as `kubectl get` names it, when each path has this answer.
fn search(known: &[FleetRef], answers: Value) -> (Vec<String>, Vec<String>) {
    let mut search = Search::new(None);
    while let Some(query) = search.next_queries().first() {
        let answer = answers.get(query.path.rsplit('/').next().unwrap());
        search.answer(query, list(query, answer.cloned().unwrap_or(json!({"found": []}))));
    }
    let found = search.found(known);
    (found.fleets.iter().map(ToString::to_string).collect(), found.failures)
}

#[test]
fn the_workload_of_a_celldfleet_is_no_second_fleet() {
    let Cluster { fleet, workload, .. } = Cluster::new(Layout::Persistent, 1);
    let sets = json!({"found": [workload]});
    let both = json!({"celldfleets": {"found": [fleet]}, "statefulsets": sets});
    assert_eq!(search(&[], both).0, ["celldfleet/chat"]);

    let known = [FleetRef::new(Kind::CelldFleet, "prod", "chat")];
    assert_eq!(search(&known, json!({"statefulsets": sets})).0, ["statefulset/chat"]);
    let outage = json!({"celldfleets": {"failed": "down"}, "statefulsets": sets});
    assert_eq!(search(&known, outage).0, ["celldfleet/chat"]);
}

#[test]
fn a_missing_crd_is_no_failure_but_any_other_missing_list_is() {
    let refused = json!({"failed": "forbidden"});
    let failures = |answers| search(&[], answers).1.len();
    assert_eq!(failures(json!({"celldfleets": "notServed"})), 0);
    assert_eq!(failures(json!({"celldfleets": refused, "v1alpha1": "notServed"})), 0);
    assert_eq!(search(&[], json!({"celldfleets": refused})).1, ["forbidden"]);
    assert_eq!(failures(json!({"celldfleets": refused, "v1alpha1": refused})), 1);
    assert_eq!(failures(json!({"deployments": "notServed"})), 1);
}

#[test]
fn known_fleets_stay_only_while_their_kind_cannot_be_listed() {
    let known =
        [Kind::Deployment, Kind::StatefulSet].map(|kind| FleetRef::new(kind, "prod", "chat"));
    assert_eq!(search(&known, json!({"deployments": {"failed": "down"}})).0, ["deployment/chat"]);
}

#[test]
fn a_namespace_that_cannot_exist_steers_no_request() {
    assert_eq!(Search::new(Some("../secrets".into())).next_queries(), []);
}

#[test]
fn many_fleets_have_converged_only_if_there_is_one_and_all_have() {
    use Status::*;
    assert_eq!(Status::overall([]), Unknown);
    assert_eq!(Status::overall([True, True]), True);
    assert_eq!(Status::overall([True, Unknown]), Unknown);
    assert_eq!(Status::overall([Unknown, False, True]), False);
}

#[test]
fn the_worst_fleet_comes_first() {
    use Reason::*;
    let swapping = node(0).set("deployment.swapping", 1).take();
    let fleets = [
        vec![node(0)],
        vec![Value::Null],
        vec![swapping],
        vec![node(0), on("v0", node(1))],
        vec![on("v0", node(0))],
    ];
    let mut reports =
        fleets.map(|nodes| poll(&nodes).expecting(Expect::version("v1")).convergence());
    reports.sort_by_key(Report::rank);
    assert_eq!(
        reports.map(|report| report.condition.reason),
        [UnexpectedVersion, MixedVersions, Converging, IncompleteCoverage, Converged]
    );
}
