//! Real transcripts of `celld deploy`.

use celld_state_sim::{Fleet, Model, Node, Runtime};
use celld_state_tests::{captures, run::Ran};

use crate::{ENGINES, command, read};

/// A stock node that runs the version of `front` that the transcripts deploy.
fn on_front() -> Fleet {
    let mut model = Model::new(1).with_runtime(Runtime::Stock);
    model.deploy_worker("front", "00aacae2c2f7008b");
    [Node::start(model).unwrap()].into_iter().collect()
}

async fn wait(fleet: &Fleet, flags: &str, transcript: &str) -> Ran {
    let line = format!("wait --timeout 0s --deploy-json - --node {} {flags}", fleet.address_list());
    Ran::with_input(command(&line), &read(&format!("deploy-output/0.3.0-{transcript}.txt"))).await
}

#[tokio::test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
async fn one_worker_passes_and_a_dry_run_is_refused() {
    let (front, chat) = (on_front(), Fleet::start(1, 0).unwrap());
    for engine in ENGINES.map(|engine| format!("--engine {engine}")) {
        wait(&front, &engine, "one-worker").await.exits(0).says("00aacae2c2f7008b");
        wait(&chat, &engine, "one-worker")
            .await
            .exits(1)
            .says("Worker `chat`, not the expected `front`");
        wait(&front, &engine, "dry-run").await.exits(2).says("dry run");
    }
}

#[tokio::test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
async fn two_workers_pass_only_after_a_reload() {
    for engine in ENGINES.map(|engine| format!("--engine {engine}")) {
        let (fleet, before) = (on_front(), tempfile::NamedTempFile::new().unwrap());
        let (nodes, before) = (fleet.address_list(), before.path().display().to_string());
        wait(&fleet, &engine, "two-workers").await.exits(3).says("AdoptionUnseen");

        let mut from_file = command(&format!("wait {engine} --node {nodes} --deploy-json"));
        from_file.arg(captures("deploy-output/0.3.0-two-workers.txt"));
        Ran::of(from_file).await.exits(2).says("{ deploy; reload; }");

        Ran::of(command(&format!("status --node {nodes} --record {before}"))).await.exits(0);
        fleet.update(Model::reload);
        wait(&fleet, &format!("{engine} --since {before}"), "two-workers").await.exits(0);
    }
}
