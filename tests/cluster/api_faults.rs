//! Faults between us and the API server. Under `failurePolicy: Ignore`, each call that the webhook
//! fails is an eviction let through.

use std::time::{Duration, Instant};

use celld_state_tests::{
    cluster::{
        ApiFault::{Delay, Hang, HangHalfway, Reset, Status, Throttle},
        FaultyApi, Guard, Layout, Namespace, User,
    },
    review,
    run::Ran,
};
use futures_util::future::join_all;

use crate::{manual::reader, scene::refusal};

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn no_passing_fault_lets_an_eviction_through() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 4).await;
    fleet.members[2..].iter().for_each(|member| member.node.update(|node| node.deploy("v2")));
    let is_denied_on_the_evidence = async |index: usize| {
        assert_eq!(refusal(fleet[index].evict().await), 429);
        let cause = guard.webhook.log().pop().unwrap()["cause"].to_string();
        assert!(cause.contains("v2"), "{cause}");
    };

    // Fill the pool, so that trying another of its connections is no way out.
    api.plan(|_| Some(Delay(Duration::from_millis(300))));
    join_all((0..20).map(async |index| {
        let review = review::eviction(&namespace.name, &format!("other-{index}"));
        guard.webhook.connect().await.unwrap().review(&review).await.unwrap()
    }))
    .await;
    api.fail_next(&[]);
    api.silence();
    for index in 0..4 {
        is_denied_on_the_evidence(index).await;
    }

    let lasting = [Status(503); 7];
    for faults in
        [&[Throttle][..], &[Status(500), Reset, Status(502)], &[Hang], &[HangHalfway], &lasting]
    {
        api.fail_next(faults);
        is_denied_on_the_evidence(0).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_commands_retry_too_and_name_a_fault_that_lasts() {
    let namespace = Namespace::new().await;
    let api = FaultyApi::start(&namespace.plane, &reader(&namespace).await).await;
    let _fleet = namespace.fleet("chat", Layout::Persistent, 2).await;
    let line = format!("status --fleet chat -n {} --via direct", namespace.name);
    let status = || Ran::of(User::command_with(&api.kubeconfig, &line));

    api.fail_next(&[Throttle, Status(503), Reset, Hang]);
    let began = Instant::now();
    status().await.exits(0);
    assert!(began.elapsed() > Duration::from_secs(2), "it waits as `Retry-After` asks");

    for (status_code, calls, cause) in [(503, 5, "HTTP 503"), (403, 1, "RBAC")] {
        api.plan(move |_| Some(Status(status_code)));
        status().await.exits(3).says(cause);
        assert_eq!(api.calls().len(), calls);
    }
}
