//! What the server makes of a poll, and what its clients cost the nodes.

use std::time::{Duration, UNIX_EPOCH};

use celld_state_sim::{Fault, Fleet, Runtime};
use celld_state_tests::{
    celld_state,
    dashboard::{Dashboard, get},
    run::{Ran, until},
};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

fn requests(fleet: &Fleet) -> Vec<u64> {
    fleet.iter().map(|node| node.traffic().requests).collect()
}

fn value(metrics: &str, series: &str) -> Option<u64> {
    let prefix = format!("celld_state_{series} ");
    metrics.lines().find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
}

#[tokio::test]
async fn any_number_of_viewers_and_scrapers_cost_one_poll() {
    let fleet = Fleet::start(3, 10).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--interval=30s"]).await;
    dashboard.report().await;
    let paths = ["/api/poll", "/api/report", "/metrics"].repeat(20);
    join_all(paths.iter().map(|path| dashboard.text(path))).await;
    assert_eq!(requests(&fleet), [1, 1, 1]);
}

#[tokio::test]
async fn the_interval_applies_only_while_someone_asks_and_a_stale_poll_is_not_served() {
    let fleet = Fleet::start(2, 10).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--interval=200ms"]).await;
    assert_eq!(dashboard.report().await["condition"]["reason"], "Converged");
    let before = requests(&fleet);

    fleet.deploy("v2");
    sleep(Duration::from_secs(1)).await;
    assert_eq!(requests(&fleet), before);
    assert_eq!(dashboard.report().await["condition"]["reason"], "Converging");
}

#[tokio::test]
async fn the_page_hears_from_the_server_while_it_has_no_new_poll() {
    let fleet = Fleet::start(1, 10).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--interval=30s"]).await;
    let after = format!("/api/poll?after={}", dashboard.poll("").await["id"].as_str().unwrap());
    assert_eq!(dashboard.send(get(&after)).await.status(), 204);
}

#[tokio::test]
async fn the_page_gets_evidence_and_only_the_raw_response_that_it_asks_for() {
    let (fleet, odd) = (Fleet::start(2, 10).unwrap(), "{ not\nJSON");
    fleet[0].set_fault(Fault::Body(odd.into()));
    let dashboard = Dashboard::start(&fleet, &["--interval=10ms"]).await;
    let member = |node: usize| format!("member={}", fleet[node].address());
    let raw = async |node| dashboard.send(get(&format!("/api/response?{}", member(node)))).await;

    let poll = dashboard.poll("").await;
    assert_eq!(poll["evidence"]["readings"].as_array().unwrap().len(), 2);
    assert!(!poll.to_string().contains("Room:"), "a cell id in {poll}");
    assert_eq!(raw(0).await.status(), 204);

    until("it is kept", async || {
        dashboard.poll(&member(0)).await;
        raw(0).await.body() == odd
    })
    .await;
    assert_eq!(raw(1).await.status(), 204);

    fleet[0].set_fault(Fault::Recovering);
    until("it goes with its poll", async || {
        dashboard.poll(&member(0)).await;
        raw(0).await.status() == 204
    })
    .await;
}

#[tokio::test]
async fn the_time_since_the_verdict_changed_is_exported() {
    let fleet = Fleet::start(2, 10).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--interval=1ms"]).await;
    let since = async || {
        let metrics = dashboard.text("/metrics").await;
        value(&metrics, "verdict_since_timestamp_seconds").unwrap()
    };
    let converged = since().await;
    sleep(Duration::from_millis(1100)).await;
    assert_eq!(since().await, converged);

    // No poll sees this rollout under way.
    fleet.deploy("v2");
    fleet.settle();
    until("the new version counts", async || since().await > converged).await;
    let rolled_out = since().await;

    sleep(Duration::from_millis(1100)).await;
    fleet[0].update(|node| node.deploy("v3"));
    until("it moves on", async || since().await > rolled_out).await;
    assert!(since().await <= UNIX_EPOCH.elapsed().unwrap().as_secs());
}

#[tokio::test]
async fn the_report_is_that_of_status_on_either_engine() {
    let fleet = Fleet::start(3, 10).unwrap();
    fleet[1].update(|node| node.deploy("v2"));
    let timeless = |mut report: Value| {
        report["application"]["observedAt"] = json!(null);
        report
    };
    let mut status = celld_state();
    status.args(["status", "-o=json", "--expect-version=v2", "--node", &fleet.address_list()]);
    let expected = timeless(Ran::of(status).await.exits(1).json());
    for engine in ["--engine=native", "--engine=wasm"] {
        let dashboard = Dashboard::start(&fleet, &["--expect-version=v2", engine]).await;
        assert_eq!(timeless(dashboard.report().await), expected);
    }
}

#[tokio::test]
async fn metrics_show_what_was_observed_and_forget_what_is_gone() {
    let fleet = Fleet::start(3, 10).unwrap();
    fleet[0].update(|node| node.deploy("a\"\n\\"));
    fleet[1].update(|node| node.runtime = Runtime::Stock);
    fleet[2].set_fault(Fault::Recovering);
    let dashboard = Dashboard::start(&fleet, &["--interval=1ms", "--expect-version=v2"]).await;
    let of = |name: &str, node: usize| format!("{name}{{member=\"{}\"}}", fleet[node].address());

    let text = dashboard.text("/metrics").await;
    let unknown =
        r#"condition{type="ApplicationConverged",status="Unknown",reason="IncompleteCoverage"}"#;
    let hostile = r#"version_members{version="a\"\n\\",prefix="deploy/chat/a\"\n\\"}"#;
    for (series, expected) in [
        ("converged", Some(0)),
        ("can_lose_member", Some(0)),
        (unknown, Some(1)),
        (hostile, Some(1)),
        (r#"expected_version{version="v2"}"#, Some(1)),
        ("expected_members", Some(3)),
        ("observed_members", Some(2)),
        ("pending_cells", Some(10)),
        (&of("member_pending_cells", 0), Some(10)),
        (&of("member_pending_cells", 1), Some(0)),
        (&of("member_pending_cells", 2), None),
        (&of("member_holding_up", 2), Some(1)),
        (&of("member_has_room", 0), Some(1)),
        (&of("member_has_room", 1), Some(1)),
        (&of("member_owned_cells", 1), Some(10)),
        (&of("member_has_room", 2), None),
        ("cells_left", Some(20)),
    ] {
        assert_eq!(value(&text, series), expected, "{series} in\n{text}");
    }

    fleet[2].clear_fault();
    fleet.deploy("v2");
    fleet.settle();
    until("it converges", async || {
        value(&dashboard.text("/metrics").await, "converged") == Some(1)
    })
    .await;
    let text = dashboard.text("/metrics").await;
    assert_eq!([unknown, hostile].map(|series| value(&text, series)), [None, None]);
}
