//! `capacity` with a stand-in for Metrics Server.

use std::time::Duration;

use celld_state_tests::cluster::{Layout, Member, Namespace};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    manual::{assert_reason, reader},
    races::during_the_reads,
};

/// Publishes 250 millicores and 64 MiB for a member, after `edit`.
async fn publish(namespace: &Namespace, member: &Member, edit: impl FnOnce(&mut Value)) {
    let labels = namespace.api.get(&member.path).await["metadata"]["labels"].take();
    let mut metrics = json!({
        "apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics",
        "metadata": {"name": member.name, "labels": labels},
        "timestamp": Timestamp::now(), "window": "15.021s",
        "containers": [
            {"name": "agent", "usage": {"cpu": "9", "memory": "9Gi"}},
            {"name": "celld", "usage": {"cpu": "250000000n", "memory": "65536Ki"}},
        ],
    });
    edit(&mut metrics);
    namespace.api.create(&namespace.path("metrics.k8s.io/v1beta1", "pods"), metrics).await;
}

/// Asserts that a row has its node's sample, and a reason in place of CPU and memory.
#[track_caller]
pub(crate) fn assert_no_usage(row: &Value) {
    assert_eq!(row["sample"]["residentCells"], 5, "{row}");
    assert_eq!(row["sample"]["metrics"], Value::Null, "{row}");
    assert!(row["sample"]["metricsMissing"].is_string(), "{row}");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn both_profiles_give_a_full_sample_from_one_request_for_metrics() {
    let namespace = Namespace::new().await;
    for (name, layout) in [("persistent", Layout::Persistent), ("bucket", Layout::Bucket)] {
        let user = reader(&namespace).await;
        let fleet = namespace.fleet(name, layout, 3).await;
        for member in &fleet.members {
            publish(&namespace, member, |_| {}).await;
        }
        let line = format!("capacity --fleet {name} -o json");
        let report = user.run(&line).await.exits(0).json();
        assert_eq!(report["condition"]["type"], "CanLoseMember");
        for (index, member) in fleet.members.iter().enumerate() {
            let row = &report["nodes"][index];
            assert_eq!(row["name"], member.name);
            assert_eq!(
                row["sample"]["runtimeGeneration"],
                member.node.model().runtime_generation()
            );
            let metrics = &row["sample"]["metrics"];
            assert_eq!([&metrics["cpuMillicores"], &metrics["memoryBytes"]], [250, 64 << 20]);
        }
        let calls = user.calls();
        assert_eq!(
            calls.iter().filter(|call| call.contains("metrics.k8s.io")).count(),
            1,
            "{calls:#?}"
        );

        fleet[2].node.update(|node| node.load.pressured = true);
        user.run(&line).await.exits(1).says(&fleet[2].name);
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn metrics_that_cannot_be_trusted_are_missing_and_not_zero() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 7).await;
    let stale = json!(Timestamp::now() - Duration::from_secs(300));
    publish(&namespace, &fleet[0], |metrics| metrics["timestamp"] = stale).await;
    // Its window began before the container started.
    fleet[1].restart().await;
    publish(&namespace, &fleet[1], |_| {}).await;
    publish(&namespace, &fleet[2], |metrics| metrics["metadata"]["name"] = "other".into()).await;
    publish(&namespace, &fleet[3], |metrics| metrics["containers"][0]["name"] = "celld".into())
        .await;
    // One unreadable entry must not void the list.
    publish(&namespace, &fleet[4], |metrics| {
        metrics["containers"][1]["usage"]["cpu"] = "lots".into()
    })
    .await;
    // The sixth has none at all.
    // As old as AKS's often are.
    let late = json!(Timestamp::now() - Duration::from_secs(100));
    publish(&namespace, &fleet[6], |metrics| metrics["timestamp"] = late).await;

    let report = user.run("capacity --fleet chat -o json").await.exits(0).json();
    report["nodes"].as_array().unwrap()[..6].iter().for_each(assert_no_usage);
    assert_eq!(report["nodes"][6]["sample"]["metrics"]["cpuMillicores"], 250);
    assert!(report["nodes"][6]["sample"]["metrics"]["ageSeconds"].as_u64().unwrap() >= 100);
    user.run("capacity --fleet chat").await.exits(0).says("250m").says(" s old");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_pod_that_restarts_during_the_reads_has_no_sample() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let mut fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    let line = "capacity --fleet chat --via direct -o json";
    let ran =
        during_the_reads(&user, line, &mut fleet, async |fleet| fleet[1].restart().await).await;
    let nodes = &ran.exits(3).json()["nodes"];
    assert_eq!(nodes[1]["sample"], Value::Null);
    assert_eq!(nodes[2]["sample"]["residentCells"], 5);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn an_unknown_shutdown_schema_gives_no_sample_and_leaves_convergence_working() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Bucket, 2).await;
    fleet[0].node.update(|node| node.shutdown_schema = 2);
    let ran = user.run("capacity --fleet chat -o json").await;
    assert_eq!(ran.exits(3).says("schema").json()["nodes"][0]["sample"], Value::Null);
    assert_reason(&user.run("status --fleet chat -o json").await, "Converged");
}
