//! How the webhook gathers evidence: what it shares, what it reads afresh, and when it gives up.

use std::time::Duration;

use celld_state_sim::Fault;
use celld_state_tests::{cluster::Layout, relay::Relay, review, run::until};
use futures_util::future::join_all;
use serde_json::json;

use crate::scene::{
    Answer::{Allow, Deny, Warn},
    Request::{Drain, Patch, Scale},
    Scene, refusal, roll,
};

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn concurrent_reviews_share_a_poll_that_lasts_a_second() {
    let scene = Scene::new(&["readTimeout=15s"]).await;
    let fleet = scene.fleet(Layout::Persistent, 3).await;
    let review = review::dry_run(review::eviction(&scene.namespace.name, &fleet[0].name));
    fleet[1].node.set_fault(Fault::Delay(Duration::from_secs(1)));

    let mut connections = join_all((0..20).map(|_| scene.guard.webhook.connect())).await;
    let reviews = connections
        .iter_mut()
        .map(|connection| connection.as_mut().unwrap().review_within("30s", &review));
    for response in join_all(reviews).await {
        assert_eq!(response.unwrap()["allowed"], true);
    }
    assert_eq!(fleet[1].node.traffic().requests, 1);

    fleet.deploy("v2");
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(refusal(fleet[0].evict().await), 429);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_poll_that_is_still_running_after_a_second_is_not_joined() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::Persistent, 3).await;
    let review = review::dry_run(review::eviction(&scene.namespace.name, &fleet[0].name));
    fleet[0].node.set_fault(Fault::Hang);
    let ask = async || scene.guard.webhook.connect().await.unwrap().review(&review).await.unwrap();
    let (first, second) = tokio::join!(ask(), async {
        until("the first poll has read the fleet", async || fleet.reads() == 3).await;
        tokio::time::sleep(Duration::from_secs(1)).await;
        fleet.deploy("v2");
        ask().await
    });
    assert_eq!([&first["allowed"], &second["allowed"]], [true, false]);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_hung_member_can_be_evicted_within_a_short_timeout() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::Persistent, 3).await;
    let review = review::eviction(&scene.namespace.name, &fleet[0].name);
    fleet[0].node.set_fault(Fault::Hang);
    let mut connection = scene.guard.webhook.connect().await.unwrap();
    // Little time is left for the API server, so a busy machine may need another try, as drain does.
    until("the eviction is allowed", async || {
        connection.review_within("3s", &review).await.is_ok_and(|it| it["allowed"] == true)
    })
    .await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn evidence_is_not_reused_after_an_allowed_removal() {
    let scene = Scene::new(&[]).await;
    let fleet = scene.fleet(Layout::Persistent, 3).await;
    let object = scene.namespace.api.get(&fleet.path()).await;
    let mut connection = scene.guard.webhook.connect().await.unwrap();
    let removal = review::eviction(&scene.namespace.name, &fleet[0].name);
    assert_eq!(connection.review(&removal).await.unwrap()["allowed"], true);

    fleet.deploy("v2");
    let response = connection.review(&review::update(&object, roll(&fleet)["spec"].take())).await;
    assert!(response.unwrap()["warnings"][0].is_string());
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn hanging_nodes_get_an_answer_within_the_shortest_timeout() {
    // A late answer would be a failed call, which the scene tells from a denial.
    let scene = Scene::new(&["timeoutSeconds=5"]).await;
    let fleet = scene.fleet(Layout::Deployment, 3).await;
    fleet.members.iter().for_each(|member| member.node.set_fault(Fault::Hang));
    scene.expect(&fleet, Drain(0), 7, Deny).await;
    scene.expect(&fleet, Patch(roll(&fleet)), 3, Warn).await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_hanging_api_server_gets_an_answer_within_the_timeout() {
    let scene = Scene::new(&["timeoutSeconds=5"]).await;
    let (namespace, guard, plane) = (&scene.namespace, &scene.guard, &scene.namespace.plane);
    let relay = Relay::start(vec![plane.address]).await;
    let cut_off =
        guard.replica(&plane.kubeconfig(relay.address(), &guard.account.token, "default")).await;
    guard.route(cut_off.address, &[&cut_off]).await;
    let plain = scene.fleet(Layout::StatefulSet, 3).await;
    let managed = scene.fleet(Layout::Persistent, 3).await;

    relay.stall();
    let patch = async |resource, patch| {
        namespace.kubectl(&format!("patch {resource} --type=merge -p {patch}")).await
    };
    let (eviction, scale_in, plain_roll, managed_roll) = tokio::join!(
        plain[0].evict(),
        patch(plain.resource(), json!({"spec": {"replicas": 2}})),
        patch(plain.resource(), roll(&plain)),
        patch(managed.resource(), roll(&managed)),
    );
    // It can't tell whose Pod this is, so it fails the call itself, before the API server gives up.
    let error = eviction.unwrap_err().to_string();
    assert!(
        error.contains("failed calling webhook") && !error.contains("deadline exceeded"),
        "{error}"
    );
    let failed = cut_off.metric("celld_state_admission_decisions_total", &[r#"outcome="failed""#]);
    assert_eq!(failed.await, 1.0);
    scale_in.exits(1).says("denied the request");
    plain_roll.exits(0).says("Warning: ");
    managed_roll.exits(0).says("Warning: ");

    relay.resume();
    let fleet = scene.fleet(Layout::Deployment, 2).await;
    fleet[0].evict().await.unwrap();
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_charts_settings_reach_the_poll() {
    let defaults = Scene::new(&[]).await;
    let generous = Scene::new(&["maxRestoring=9,maxBytes=2097152,via=port-forward"]).await;
    for (scene, row, answer, forwards) in [(&defaults, 7, Deny, false), (&generous, 9, Allow, true)]
    {
        let restoring = scene.fleet(Layout::Persistent, 3).await;
        restoring[0].node.update(|node| node.load.restoring = 9);
        scene.expect(&restoring, Scale(2), row, answer).await;

        let large = scene.fleet(Layout::Persistent, 3).await;
        large[0].node.set_fault(Fault::PadTo((1 << 20) + 1));
        scene.expect(&large, Scale(2), row, answer).await;

        let calls = scene.guard.account.calls();
        assert_eq!(calls.iter().any(|call| call.contains("/portforward")), forwards);
        assert!(calls.iter().all(|call| call.starts_with("get ") || call.starts_with("list ")));
    }
}
