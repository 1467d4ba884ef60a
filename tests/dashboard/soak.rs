//! The server under a steady load, with nodes and viewers that misbehave:
//!
//! `CELLD_STATE_SOAK_SECONDS=600 cargo test --workspace --test dashboard -- --ignored --nocapture`

use std::{
    cell::Cell,
    collections::BTreeMap,
    time::{Duration, Instant},
};

use celld_state_sim::Fleet;
use celld_state_tests::{
    dashboard::{Dashboard, get},
    soak::{self, Footprint},
};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

const PATHS: [&str; 4] = ["/api/poll", "/api/report", "/metrics", "/"];
const VIEWERS: usize = 8;
const PAUSE: Duration = Duration::from_millis(250);

#[tokio::test]
#[ignore = "opt in with CELLD_STATE_SOAK_SECONDS"]
async fn memory_and_descriptors_stay_flat_and_no_request_fails() {
    let fleet = Fleet::start(6, 1000).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--interval=250ms"]).await;
    let (end, answered) = (soak::end(), Cell::new(0));

    let viewer = async |_| {
        while Instant::now() < end {
            let response = dashboard.send(get(fastrand::choice(PATHS).unwrap())).await;
            assert!(response.status().is_success());
            answered.set(answered.get() + 1);
            sleep(PAUSE).await;
        }
    };
    let quitter = async {
        while Instant::now() < end {
            timeout(Duration::from_millis(fastrand::u64(..5)), dashboard.send(get(PATHS[0])))
                .await
                .ok();
            sleep(PAUSE).await;
        }
    };
    let (mut footprint, mut reasons) = (Footprint::default(), BTreeMap::<String, u32>::new());
    let disturb = async {
        while Instant::now() < end {
            fleet.iter().for_each(soak::disturb);
            // A version never seen before, which must leave nothing behind.
            fleet.deploy(&fastrand::u64(..).to_string());
            sleep(PAUSE * 2).await;
            footprint.sample(dashboard.process.id().unwrap());
            let reason = dashboard.report().await["condition"]["reason"].to_string();
            *reasons.entry(reason.replace('"', "")).or_default() += 1;
        }
    };
    tokio::join!(join_all((0..VIEWERS).map(viewer)), quitter, disturb);

    let polls = fleet.iter().map(|node| node.traffic().requests).max().unwrap();
    println!("{} requests answered, about {polls} polls, verdicts {reasons:?}", answered.get());
    assert!(reasons.contains_key("IncompleteCoverage") && reasons.contains_key("Converging"));
    footprint.assert_flat();
}
