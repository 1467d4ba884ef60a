//! The webhook when many reviews, or very large fleets, come at once.

use std::time::Duration;

use celld_state_sim::Fault;
use celld_state_tests::{
    cluster::{ControlPlane, Guard, Layout, Namespace},
    review,
    run::until,
    soak::peak_mib,
};
use futures_util::future::join_all;

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn ten_fleets_of_a_hundred_large_slow_bodies_fit_in_half_the_charts_memory() {
    // On a control plane of its own, its controller's backlog delays no other test.
    let plane = ControlPlane::start().await;
    let namespace = Namespace::on(plane).await;
    // A thousand simulated nodes share one thread, and may be slow to begin.
    let guard = Guard::install(&namespace, &["readTimeout=15s"]).await;
    let fleets = join_all((0..10).map(async |index| {
        namespace.fleet(&format!("chat{index}"), Layout::StatefulSet, 100).await
    }))
    .await;
    for member in fleets.iter().flat_map(|fleet| &fleet.members) {
        member.node.set_fault(Fault::PadToAndLinger(1 << 20, Duration::from_millis(300)));
    }

    let evictions = join_all(fleets.iter().map(async |fleet| {
        let review = review::eviction(&namespace.name, &fleet[0].name);
        guard.webhook.connect().await.unwrap().review_within("30s", &review).await.unwrap()
    }));
    let (responses, ()) = tokio::join!(evictions, async {
        until("the polls begin", async || fleets[0].reads() > 0).await;
        assert!(namespace.calls(&guard.webhook).await);
    });
    let peak = peak_mib(guard.webhook.pid());
    println!("peak: {peak} MiB");
    assert!(peak < 256);
    for response in responses {
        assert_eq!(response["allowed"], true, "{response}");
    }
}
