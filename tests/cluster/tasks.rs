//! The manual's tasks on Kubernetes, from its very text.

use std::process::Command;

use celld_state_tests::{
    cluster::{Layout, Namespace},
    manual::task,
    run::Ran,
    with_kubeconfig,
};

use crate::manual::reader;

/// No Pod runs here, so a local process gets the Job's arguments and the documented Role.
#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_hooks_job_is_accepted_and_its_arguments_wait_for_the_version() {
    let namespace = Namespace::new().await;
    let (user, fleet) =
        (reader(&namespace).await, namespace.fleet("celld", Layout::StatefulSet, 2).await);
    namespace.apply(task("Hold a Helm release or an Argo CD sync")).await.exits(0);
    let mut job = namespace.api.get(&namespace.path("batch/v1", "jobs/celld-converged")).await;
    let args = job["spec"]["template"]["spec"]["containers"][0]["args"].take();
    let line = serde_json::from_value::<Vec<String>>(args).unwrap().join(" ") + " --via direct";

    user.run(&line).await.exits(0).says("2 members run the expected");
    fleet.deploy("v2");
    user.run(&format!("{line} --timeout 0s")).await.exits(1);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_line_for_alerts_installs_the_dashboard_alone() {
    let home = Namespace::new().await;
    let line = (task("Get alerts for every fleet").replacen("celld-state", &home.name, 1))
        .replace("-n celld-state", &format!("-n {}", home.name))
        .replace("{shop}", &format!("{{{}}}", home.name));
    let mut shell = with_kubeconfig(Command::new("sh"), &home.plane.admin);
    shell.args(["-c", &line]).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    Ran::of(shell).await.exits(0);
    for kind in ["deployments", "networkpolicies"] {
        let names = home.kubectl(&format!("get {kind} -o name")).await.exits(0).stdout.clone();
        assert!(names.lines().count() == 1 && names.contains("dashboard"), "{names}");
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_line_for_a_stuck_drain_names_the_member_in_the_way() {
    let namespace = Namespace::new().await;
    let (user, fleet) =
        (reader(&namespace).await, namespace.fleet("chat", Layout::Persistent, 3).await);
    let line = task("Free a stuck drain")
        .trim_start_matches("celld-state ")
        .replace("shop", &namespace.name);
    fleet[0].node.update(|node| node.load.restoring = 20);
    user.run(&line).await.exits(1).says("chat-0: 20 cells restoring");
}
