//! What a large fleet costs a viewer's link and the server's memory.

use std::io::Read;

use celld_state_sim::{Fault, Fleet, Model, Node};
use celld_state_tests::{
    dashboard::{Dashboard, get},
    run::until,
    soak::peak_mib,
};
use flate2::read::GzDecoder;
use serde_json::Value;

/// No two members have the same figures, which would flatter the compression.
fn fleet(members: usize, cells: usize) -> Fleet {
    let model = || Model::new(fastrand::u64(..)).with_cells(cells + fastrand::usize(..cells / 10));
    (0..members).map(|_| Node::start(model()).unwrap()).collect()
}

#[tokio::test]
async fn a_poll_of_a_hundred_members_is_under_50_kb() {
    let fleet = fleet(100, 100);
    let dashboard = Dashboard::start(&fleet, &["--interval=30s"]).await;
    dashboard.report().await;
    let response = dashboard.send(get("/api/poll").header("accept-encoding", "br, gzip")).await;
    assert!(response.body().len() < 50_000);

    let mut json = String::new();
    GzDecoder::new(&response.body()[..]).read_to_string(&mut json).unwrap();
    let poll: Value = json.parse().unwrap();
    assert_eq!(poll["evidence"]["readings"].as_array().unwrap().len(), 100);

    let refusing = dashboard.send(get("/api/poll").header("accept-encoding", "gzip;q=0")).await;
    assert_eq!(refusing.body(), &json);
}

#[tokio::test]
async fn viewers_who_stop_reading_cannot_pin_a_poll_each() {
    const POLLS: usize = 60;
    // Its response is far more than a socket's buffers take.
    let fleet = fleet(1, 10);
    fleet[0].set_fault(Fault::Body(vec![b'x'; 8 << 20]));
    let dashboard = Dashboard::start(&fleet, &["--interval=1ms", "--max-bytes=9000000"]).await;
    let member = format!("member={}", fleet[0].address());
    let path = format!("/api/response?{member}");
    let mut stalled = Vec::new();
    for _ in 0..POLLS {
        dashboard.poll(&member).await;
        stalled.push(dashboard.stall(&path).await);
    }
    until("a viewer who reads still gets all of it", async || {
        dashboard.poll(&member).await;
        dashboard.send(get(&path)).await.body().len() == 8 << 20
    })
    .await;
    let peak = peak_mib(dashboard.process.id().unwrap());
    assert!(peak < POLLS * 8 / 3, "{peak} MiB");
}
