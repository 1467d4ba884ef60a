//! An app of several Workers.

use std::fs;

use celld_state_sim::FIRST_VERSION;
use celld_state_tests::run::{Ran, spawn, until};

use crate::Machines;

#[tokio::test]
async fn every_node_ends_up_on_the_new_api() {
    // It builds until the test lets it finish.
    let machines =
        Machines::with("celld", "until [ -e version ]; do sleep 0.05; done; cat version");
    let Machines { fleet, folder } = &machines;
    fleet.update(|node| *node = node.clone().with_co_hosted("api", "a1"));
    for worker in ["api", "front"] {
        fs::create_dir(folder.path().join(worker)).unwrap();
    }
    let pipeline = spawn(machines.shell("Deploy an app of several Workers"));
    until("the baseline is taken", async || fleet[0].traffic().requests >= 2).await;

    fleet.update(|node| node.deploy_co_hosted("api", "a2"));
    for (worker, version) in [("front", FIRST_VERSION), ("api", "a2")] {
        let line = format!("Current Version ID: {version}\n");
        fs::write(folder.path().join("next"), line).unwrap();
        fs::rename(folder.path().join("next"), folder.path().join(worker).join("version")).unwrap();
    }
    Ran::finish(pipeline).await.exits(0).says("since the baseline, including the co-hosted `api`");
    assert!(fleet.iter().all(|node| node.model().co_hosted_version("api") == Some("a2")));
}
