//! Each row of the policy table, through kubectl.

use celld_state_sim::{Fault, Runtime};
use celld_state_tests::{cluster::Layout, run::eventually};
use serde_json::json;

use crate::scene::{
    Answer::{Allow, Deny, Warn},
    Request::{Apply, Drain, Patch, Scale},
    Scene, override_for, roll,
};

async fn every_row(layout: Layout, mode: &str) {
    let scene = Scene::new(&[mode]).await;
    rows_that_allow_at_once(&scene, layout).await;
    rows_that_deny(&scene, layout).await;
    removals_that_pass(&scene, layout).await;
}

async fn rows_that_allow_at_once(scene: &Scene, layout: Layout) {
    let api = &scene.namespace.api;

    let fleet = scene.rolling_fleet(layout, 3).await;
    scene.expect(&fleet, Scale(4), 1, Allow).await;
    scene.expect(&fleet, Apply(5), 1, Allow).await;
    scene.expect(&fleet, Patch(json!({"metadata": {"labels": {"team": "a"}}})), 1, Allow).await;
    api.patch(&fleet.path(), json!({"metadata": {"finalizers": ["test.invalid/hold"]}})).await;
    api.delete(&fleet.path()).await;
    scene.expect(&fleet, Scale(1), 1, Allow).await;
    scene.expect(&fleet, Drain(0), 1, Allow).await;
    assert_eq!(fleet.reads(), 0);

    let fleet = scene.rolling_fleet(layout, 4).await;
    api.patch(&fleet.path(), override_for(3600)).await;
    scene.expect(&fleet, Drain(0), 2, Warn).await;
    scene.expect(&fleet, Scale(3), 2, Warn).await;
    scene.expect(&fleet, Apply(2), 2, Warn).await;

    let fleet = scene.fleet(layout, 2).await;
    scene.expect(&fleet, Patch(roll(&fleet)), 3, Allow).await;
    let fleet = scene.rolling_fleet(layout, 2).await;
    scene.expect(&fleet, Patch(roll(&fleet)), 3, Warn).await;

    let fleet = scene.rolling_fleet(layout, 3).await;
    fleet[1].crash().await;
    scene.expect(&fleet, Drain(1), 4, Allow).await;
    assert_eq!(fleet.reads(), 0);

    let fleet = scene.rolling_fleet(layout, 1).await;
    scene.expect(&fleet, Drain(0), 5, Warn).await;
}

/// Each request has a fleet of its own, because in warn mode it takes effect.
async fn rows_that_deny(scene: &Scene, layout: Layout) {
    let fleet = scene.fleet(layout, 4).await;
    if layout.has_operator() {
        // The CRD allows no scale-in to zero, but nothing applies this one.
        scene.expect(&fleet, Scale(3), 9, Allow).await;
        scene.expect(&fleet, Drain(0), 6, Deny).await;
    } else {
        scene.expect(&fleet, Scale(0), 6, Deny).await;
    }

    for request in [Scale(2), Apply(2), Patch(json!({"spec": {"replicas": 2}})), Drain(2)] {
        let fleet = scene.fleet(layout, 3).await;
        fleet[1].node.update(|node| node.swapping = 2);
        let said = scene.expect(&fleet, request, 7, Deny).await;
        assert!(said.contains(&fleet[1].name), "{said}");
    }
    let fleet = scene.fleet(layout, 3).await;
    fleet[0].node.set_fault(Fault::Recovering);
    scene.expect(&fleet, Scale(2), 7, Deny).await;

    let fleet = scene.fleet(layout, 3).await;
    fleet[0].node.update(|node| node.load.pressured = true);
    let said = scene.expect(&fleet, Scale(2), 8, Deny).await;
    assert!(said.contains(&fleet[0].name), "{said}");
    let fleet = scene.fleet(layout, 3).await;
    fleet[0].node.update(|node| node.clock_skew_ms = -60_000);
    scene.expect(&fleet, Apply(2), 8, Deny).await;
}

async fn removals_that_pass(scene: &Scene, layout: Layout) {
    let fleet = scene.fleet(layout, 3).await;
    scene.expect(&fleet, Apply(2), 9, Allow).await;
    assert_eq!(scene.namespace.api.get(&fleet.path()).await["spec"]["replicas"], 2);

    // An evicted member comes back, so the others' room plays no part.
    let fleet = scene.fleet(layout, 3).await;
    fleet.add_budget().await;
    fleet[0].node.update(|node| node.load.pressured = true);
    assert!(scene.expect(&fleet, Drain(1), 9, Warn).await.contains("no room"));

    let said = scene.expect(&scene.fleet(layout, 3).await, Drain(1), 9, Warn).await;
    assert!(said.contains("PodDisruptionBudget"), "{said}");
    scene.expect(&scene.fleet(layout, 4).await, Scale(2), 9, Warn).await;
    let fleet = scene.fleet(layout, 3).await;
    fleet.update(|node| node.runtime = Runtime::Stock);
    scene.expect(&fleet, Scale(2), 9, if layout.has_operator() { Warn } else { Allow }).await;
    let fleet = scene.fleet(layout, 3).await;
    fleet.update(|node| (node.runtime, node.load.pressured) = (Runtime::Stock, true));
    scene.expect(&fleet, Scale(2), 8, Deny).await;
}

macro_rules! every_row {
    ($($name:ident: $layout:ident, $mode:literal;)*) => {$(
        #[tokio::test]
        #[ignore = "needs a control plane: run tests/run"]
        async fn $name() {
            every_row(Layout::$layout, $mode).await;
        }
    )*};
}

every_row! {
    persistent_fleet_in_deny_mode: Persistent, "mode=deny";
    persistent_fleet_in_warn_mode: Persistent, "mode=warn";
    bucket_fleet_in_deny_mode: Bucket, "mode=deny";
    bucket_fleet_in_warn_mode: Bucket, "mode=warn";
    stateful_set_in_deny_mode: StatefulSet, "mode=deny";
    stateful_set_in_warn_mode: StatefulSet, "mode=warn";
    deployment_in_deny_mode: Deployment, "mode=deny";
    deployment_in_warn_mode: Deployment, "mode=warn";
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn what_is_not_a_guarded_fleet_passes() {
    let scene = Scene::new(&[]).await;
    let namespace = &scene.namespace;
    for layout in [Layout::StatefulSet, Layout::Deployment] {
        let fleet = scene.rolling_fleet(layout, 3).await;
        namespace.kubectl(&format!("label {} celld-state/guard-", fleet.resource())).await.exits(0);
        scene.expect(&fleet, Drain(0), 1, Allow).await;
        scene.expect(&fleet, Scale(0), 1, Allow).await;
        assert_eq!(fleet.reads(), 0);
    }

    // The operator applies what was judged at the CelldFleet, even if its workload has the guard label.
    let fleet = scene.rolling_fleet(Layout::Persistent, 3).await;
    let workload = format!("statefulset/{}", fleet.name);
    namespace.kubectl(&format!("label {workload} celld-state/guard=true")).await.exits(0);
    namespace.kubectl(&format!("scale {workload} --replicas=2")).await.exits(0);
    fleet.resize(1).await;
    namespace.kubectl(&format!("delete pod {} --wait=false", fleet[0].name)).await.exits(0);
    assert_eq!(fleet.reads(), 0);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_decision_is_logged_counted_and_audited() {
    let scene = Scene::new(&[]).await;
    let (namespace, webhook) = (&scene.namespace, &scene.guard.webhook);
    let fleet = scene.rolling_fleet(Layout::StatefulSet, 3).await;
    let lines = webhook.log().len();
    let said = scene.expect(&fleet, Scale(2), 7, Deny).await;
    assert!(said.contains("Forbidden"), "{said}");
    assert_eq!(webhook.log().len(), lines + 1);

    let decisions = "celld_state_admission_decisions_total";
    assert_eq!(webhook.metric(decisions, &[r#"outcome="denied""#]).await, 1.0);
    assert_eq!(webhook.metric("celld_state_node_reads_total", &[]).await, fleet.reads() as f64);
    let timed = webhook.metric("celld_state_admission_duration_seconds_count", &[]).await;
    assert_eq!(timed, webhook.metric(decisions, &[]).await);

    let url = format!("{}/scale", fleet.path());
    let event = eventually(async || {
        namespace
            .plane
            .audit(&url)
            .into_iter()
            .find(|event| event["verb"] == "patch")
            .ok_or("no event")
    })
    .await;
    let annotation =
        |key| event["annotations"][format!("fleets.admission.celld-state/{key}")].as_str().unwrap();
    assert_eq!([annotation("decision"), annotation("rule")], ["denied", "7"]);
    assert!(annotation("message").contains(&fleet[0].name));
}
