//! Faults between us and the API server. Under `failurePolicy: Ignore`, each call that the webhook
//! fails is an eviction let through.

use std::time::{Duration, Instant};

use celld_state_sim::Fault;
use celld_state_tests::{
    cluster::{
        ApiFault::{Delay, Foreign, Hang, HangHalfway, Reset, Status, Throttle},
        FaultyApi, Fleet, Guard, Layout, Namespace, User,
    },
    review,
    run::{Ran, until},
};
use futures_util::future::join_all;

use crate::{manual::reader, scene::refusal};

#[track_caller]
fn assert_last_cause(guard: &Guard, words: &str) {
    let cause = guard.webhook.log().pop().unwrap()["cause"].to_string();
    assert!(cause.contains(words), "{cause}");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn no_passing_fault_lets_an_eviction_through() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 4).await;
    fleet.members[2..].iter().for_each(|member| member.node.update(|node| node.deploy("v2")));
    let is_denied_on_the_evidence = async |index: usize| {
        assert_eq!(refusal(fleet[index].evict().await), 429);
        assert_last_cause(&guard, "v2");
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
async fn an_answer_that_is_no_list_of_pods_is_not_an_empty_one() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    api.plan(|url| url.contains("/pods?").then_some(Foreign));
    assert_eq!(refusal(fleet[0].evict().await), 429);
    assert_last_cause(&guard, "missing field `items`");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn budgets_that_cannot_be_listed_in_time_cost_only_a_warning() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    api.plan(|url| url.contains("/poddisruptionbudgets").then_some(Hang));
    fleet[0].evict().await.unwrap();
    assert_last_cause(&guard, "couldn't look for a PodDisruptionBudget");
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

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn an_eviction_takes_four_round_trips_or_five_for_a_deployment() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &["timeoutSeconds=30"]).await;
    for (index, layout) in Layout::ALL.into_iter().enumerate() {
        let fleet = namespace.fleet(&format!("chat{index}"), layout, 3).await;
        // Long enough for calls that were sent together to overlap on a busy machine.
        api.plan(|_| Some(Delay(Duration::from_millis(500))));
        fleet[0].evict().await.unwrap();
        assert_eq!(guard.webhook.log().pop().unwrap()["rule"], 9);
        let most = if layout.workload_kind() == "deployment" { 5 } else { 4 };
        assert!(api.round_trips() <= most, "{layout:?}: {:#?}", api.calls());
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_known_member_stays_when_its_fleet_cannot_be_read() {
    let namespace = Namespace::new().await;
    let (_guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let way_out = format!("kubectl label namespace {} celld-state/guard-", namespace.name);
    for (name, layout, unreadable) in [
        ("a", Layout::Persistent, "/celldfleets/"),
        ("b", Layout::Persistent, "/statefulsets/"),
        ("c", Layout::Bucket, "/celldfleets/"),
    ] {
        let fleet = namespace.fleet(name, layout, 3).await;
        api.plan(move |url| url.contains(unreadable).then_some(Status(403)));
        let denial = fleet[0].evict().await;
        let message = format!("{denial:?}");
        assert_eq!(refusal(denial), 429);
        assert!(message.contains(&way_out), "{message}");
        let scale_in = format!("scale {} --replicas=2", fleet.resource());
        namespace.kubectl(&scale_in).await.exits(1).says(&way_out);

        // A repair still passes.
        fleet[1].crash().await;
        fleet[1].evict().await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_pod_that_is_read_too_late_for_a_poll_stays() {
    let namespace = Namespace::new().await;
    let (_guard, api) = Guard::behind_faults(&namespace, &[]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    let end = Instant::now() + Duration::from_millis(6500);
    api.plan(move |_| (Instant::now() < end).then_some(Status(503)));
    fleet.deploy("v2");
    assert_eq!(refusal(fleet[0].evict().await), 429);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn three_hundred_evictions_at_once_share_their_lists() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &["readTimeout=15s"]).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 10).await;
    // A connection that has been served may stay idle while the others are made.
    let mut connections = Vec::new();
    for _ in 0..300 {
        let mut connection = guard.webhook.connect().await.unwrap();
        connection.review(&review::eviction(&namespace.name, "other")).await.unwrap();
        connections.push(connection);
    }
    api.fail_next(&[]);
    join_all(connections.into_iter().zip(fleet.members.iter().cycle()).map(
        async |(mut it, member)| {
            let review = review::dry_run(review::eviction(&namespace.name, &member.name));
            let response = it.review_within("30s", &review).await.unwrap();
            assert_eq!(response["allowed"], true, "{response}");
        },
    ))
    .await;
    let lists = api.calls().iter().filter(|url| url.contains("/pods?")).count();
    println!("{lists} lists of Pods, {} calls", api.calls().len());
    assert!(lists <= 50);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_review_that_is_short_of_time_takes_no_other_down_with_it() {
    let namespace = Namespace::new().await;
    let (guard, api) = Guard::behind_faults(&namespace, &["readTimeout=15s"]).await;
    let ask = async |timeout, fleet: &Fleet| {
        let review = review::dry_run(review::eviction(&namespace.name, &fleet[0].name));
        guard.webhook.connect().await.unwrap().review_within(timeout, &review).await
    };

    // It starts the poll, and the other joins.
    let slow = namespace.fleet("slow", Layout::Persistent, 3).await;
    slow.members.iter().for_each(|it| it.node.set_fault(Fault::Delay(Duration::from_secs(3))));
    let (hurried, patient) = tokio::join!(ask("4s", &slow), async {
        until("the poll begins", async || slow.reads() > 0).await;
        ask("30s", &slow).await
    });
    let hurried = hurried.unwrap().to_string();
    assert!(
        hurried.contains("review's timeout") && !hurried.contains("NetworkPolicy"),
        "{hurried}"
    );
    assert_eq!(patient.unwrap()["allowed"], true);

    // It sends a call that the other shares, and that fails until its own time is up.
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    let (mut first, mended) = (true, Instant::now() + Duration::from_secs(3));
    api.plan(move |url| match url.contains("/pods/") && std::mem::take(&mut first) {
        true => Some(Delay(Duration::from_millis(300))),
        false => (url.contains("/pods?") && Instant::now() < mended).then_some(Status(503)),
    });
    let other = review::dry_run(review::eviction(&namespace.name, &fleet[1].name));
    let mut connection = guard.webhook.connect().await.unwrap();
    let (patient, _) = tokio::join!(connection.review_within("30s", &other), async {
        until("the other has begun", async || !api.calls().is_empty()).await;
        ask("2s", &fleet).await
    });
    assert_eq!(patient.unwrap()["allowed"], true);
}
