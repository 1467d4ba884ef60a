//! States that a fleet can stay in for good. Through kubectl, a removal passes in each of them.

use std::time::{Duration, Instant};

use celld_state_sim::{Model, Runtime};
use celld_state_tests::{
    cluster::{ApiFault, Fleet, Guard, Layout, Member, Namespace},
    run::{Ran, spawn, until},
};
use serde_json::json;

use crate::{
    manual::reader,
    scene::{
        Answer::{Allow, Deny, Warn},
        Request::{Drain, Patch, Scale},
        Scene, roll,
    },
};

const SIX_MINUTES: Duration = Duration::from_secs(360);

fn drain(scene: &Scene, fleet: &Fleet, index: usize) -> tokio::process::Child {
    let (node, pod) = (&fleet.node_name, &fleet[index].name);
    spawn(
        scene
            .namespace
            .kubectl_command(&format!("drain {node} --grace-period=0 --pod-selector pod={pod}")),
    )
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn two_wedged_members_go_one_at_a_time_while_a_majority_is_settled() {
    let scene = Scene::new(&[]).await;
    let user = reader(&scene.namespace).await;
    for layout in [Layout::Persistent, Layout::Deployment] {
        let mut fleet = scene.fleet(layout, 5).await;
        let can_remove = format!("can-remove {} {}", fleet[3].name, fleet.flag());
        fleet[3].unready_for(SIX_MINUTES).await;
        fleet[4].unready_for(Duration::from_secs(240)).await;
        scene.expect(&fleet, Drain(3), 7, Deny).await;
        user.run(&can_remove).await.exits(3).says("not Ready");

        fleet[4].unready_for(SIX_MINUTES).await;
        fleet[0].node.update(|node| node.load.restoring = 50);
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert!(scene.expect(&fleet, Drain(3), 7, Deny).await.contains("only 2 of 5"));

        fleet[0].node.update(|node| node.load.restoring = 0);
        tokio::time::sleep(Duration::from_secs(1)).await;
        user.run(&can_remove).await.exits(0).says("wedged");
        let second = fleet[4].uid.clone();
        assert!(scene.expect(&fleet, Drain(3), 9, Warn).await.contains("wedged"));
        scene.expect(&fleet, Drain(4), 7, Deny).await;
        fleet.settle().await;
        let second = fleet.members.iter().position(|member| member.uid == second).unwrap();
        scene.expect(&fleet, Drain(second), 9, Warn).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_budget_that_keeps_a_wedged_pod_is_got_past_by_the_command_that_the_warning_names() {
    let scene = Scene::new(&[]).await;
    let (namespace, fleet) = (&scene.namespace, scene.fleet(Layout::Persistent, 5).await);
    fleet.add_budget().await;
    fleet[3].unready_for(SIX_MINUTES).await;
    fleet[4].unready_for(SIX_MINUTES).await;
    let budget = namespace.path("policy/v1", &format!("poddisruptionbudgets/{}", fleet.name));
    until("the budget has noticed", async || {
        namespace.api.get(&budget).await["status"]["currentHealthy"] == 3
    })
    .await;

    let command = format!("delete pod -n {} {}", namespace.name, fleet[3].name);
    let can_remove = format!("can-remove {} {}", fleet[3].name, fleet.flag());
    reader(namespace).await.run(&can_remove).await.exits(0).says(&command);
    let line =
        format!("drain {} --pod-selector pod={} --timeout 2s", fleet.node_name, fleet[3].name);
    namespace
        .kubectl(&line)
        .await
        .exits(1)
        .says("disruption budget")
        .says(&format!("kubectl {command}"));
    namespace.kubectl(&format!("{command} --wait=false")).await.exits(0);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn two_members_that_are_stuck_on_the_old_version_can_be_drained() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::Persistent, 5).await;
    fleet.add_budget().await;
    fleet.members[..3].iter().for_each(|member| member.node.update(|node| node.deploy("v2")));
    fleet.converge();
    scene.expect(&fleet, Drain(0), 7, Deny).await;
    scene.expect(&fleet, Drain(4), 9, Allow).await;

    let fleet = scene.fleet(Layout::StatefulSet, 3).await;
    let expecting = json!({"metadata": {"annotations": {"celld-state/expect-version": "v2"}}});
    scene.namespace.api.patch(&fleet.path(), expecting).await;
    fleet[2].node.update(|node| node.deploy("v2"));
    assert!(
        scene
            .expect(&fleet, Drain(2), 9, Warn)
            .await
            .contains("only members on the expected version")
    );
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_busy_fleet_can_be_drained_and_a_denial_names_the_setting() {
    let scene = Scene::new(&[]).await;
    let busy = async |change: fn(&mut Model)| {
        let fleet = scene.fleet(Layout::Persistent, 3).await;
        fleet.add_budget().await;
        fleet.update(change);
        fleet
    };
    scene.expect(&busy(|node| node.load.restoring = 8).await, Drain(0), 9, Allow).await;
    scene.expect(&busy(|node| node.load.activation_waiting = 1).await, Drain(0), 7, Deny).await;
    scene.expect(&busy(|node| node.load.draining = true).await, Drain(0), 7, Deny).await;
    let pressured = busy(|node| node.load.pressured = true).await;
    assert!(scene.expect(&pressured, Drain(0), 9, Warn).await.contains("no room"));

    let fleet = busy(|node| node.load.restoring = 9).await;
    assert!(scene.expect(&fleet, Drain(0), 7, Deny).await.contains("celld-state/max-restoring"));
    scene
        .namespace
        .kubectl(&format!("annotate {} celld-state/max-restoring=9", fleet.resource()))
        .await
        .exits(0);
    scene.expect(&fleet, Drain(0), 9, Allow).await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_scale_in_that_the_operator_holds_can_be_lowered_and_doesnt_stop_a_drain() {
    let scene = Scene::new(&[]).await;
    let (api, fleet) = (&scene.namespace.api, scene.fleet(Layout::Persistent, 5).await);
    fleet.add_budget().await;
    let hold = async || {
        let seen = api.get(&fleet.path()).await;
        let status = json!({"desiredReplicas": seen["spec"]["replicas"], "observedGeneration": seen["metadata"]["generation"]});
        api.patch(&format!("{}/status", fleet.path()), json!({"status": status})).await;
    };
    scene.expect(&fleet, Scale(4), 9, Allow).await;
    scene.expect(&fleet, Drain(0), 6, Deny).await;
    hold().await;
    scene.expect(&fleet, Scale(1), 9, Warn).await;
    hold().await;
    scene.expect(&fleet, Drain(0), 6, Deny).await;
    scene.expect(&fleet, Drain(1), 9, Allow).await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_paused_deployment_with_a_surge_pod_is_judged_on_its_members() {
    let scene = Scene::new(&[]).await;
    let namespace = &scene.namespace;
    for request in [Drain(0), Scale(2)] {
        let mut fleet = scene.fleet(Layout::Deployment, 3).await;
        scene.expect(&fleet, Patch(roll(&fleet)), 3, Allow).await;
        fleet.await_pods(4).await;
        namespace.kubectl(&format!("rollout pause {}", fleet.resource())).await.exits(0);
        until("the controller has seen the pause", async || {
            let deployment = namespace.api.get(&fleet.path()).await;
            deployment["status"]["observedGeneration"] == deployment["metadata"]["generation"]
        })
        .await;
        let pods = fleet.pods().await;
        let surge = pods.iter().find(|pod| pod["status"]["phase"] == "Pending").unwrap();
        fleet.members.push(Member::start(namespace, surge, Model::new(4)).await);

        let answer = if matches!(request, Drain(_)) { Warn } else { Allow };
        scene.expect(&fleet, request, 9, answer).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_drain_that_a_budget_keeps_refusing_lets_a_rival_through_within_twenty_seconds() {
    let scene = Scene::new(&[]).await;
    let (namespace, fleet) = (&scene.namespace, scene.fleet(Layout::StatefulSet, 3).await);
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"pod": fleet[0].name}}});
    let budgets = namespace.path("policy/v1", "poddisruptionbudgets");
    namespace.api.create(&budgets, json!({"metadata": {"name": "keep"}, "spec": spec})).await;
    until("the budget is in force", async || {
        namespace.api.get(&format!("{budgets}/keep")).await["status"]["currentHealthy"] == 1
    })
    .await;

    let mut refused = drain(&scene, &fleet, 0);
    until("the first is allowed", async || {
        scene.guard.webhook.log().iter().any(|line| line["rule"] == 9)
    })
    .await;
    let start = Instant::now();
    Ran::finish(drain(&scene, &fleet, 1)).await.exits(0).says("was just allowed").says("evicted");
    assert!(start.elapsed() < Duration::from_secs(20), "{:?}", start.elapsed());
    assert_eq!(refused.try_wait().unwrap(), None);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn celld_0_3_is_judged_by_its_cold_starts() {
    let scene = Scene::new(&[]).await;
    for (restoring, row, answer) in [(9, 7, Deny), (0, 9, Warn)] {
        let fleet = scene.fleet(Layout::StatefulSet, 3).await;
        fleet.update(|node| (node.runtime, node.load.restoring) = (Runtime::Legacy, restoring));
        let said = scene.expect(&fleet, Drain(0), row, answer).await;
        assert_eq!(said.contains("the version went unchecked"), answer == Warn, "{said}");
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_leavers_readiness_may_flap_during_the_poll() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::StatefulSet, 3).await;
    let (reads, gate) = (fleet[1].node.traffic().requests, fleet[1].node.hold());
    let flap = async {
        until("the poll has begun", async || fleet[1].node.traffic().requests > reads).await;
        fleet[0].lose_readiness().await;
        drop(gate);
    };
    tokio::join!(scene.expect(&fleet, Drain(0), 9, Warn), flap);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_scale_in_that_may_drop_an_unready_pod_in_place_of_a_crashed_one_is_judged() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::Deployment, 3).await;
    fleet[0].crash().await;
    fleet[1].lose_readiness().await;
    scene.expect(&fleet, Scale(2), 7, Deny).await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_proxys_bare_404_is_warned_about_or_fails_the_call() {
    let namespace = Namespace::new().await;
    let (_guard, api) = Guard::behind_faults(&namespace, &["failurePolicy=Fail"]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    let drain = format!(
        "drain {} --pod-selector pod=chat-0 --dry-run=server --timeout 2s",
        fleet.node_name
    );

    api.plan(|url| url.contains("/celldfleets/").then_some(ApiFault::Status(404)));
    namespace.kubectl(&drain).await.exits(0).says("serves no CelldFleets");
    api.plan(|url| url.contains("/pods/").then_some(ApiFault::Status(404)));
    namespace.kubectl(&drain).await.exits(1).says("failed calling webhook");
}
