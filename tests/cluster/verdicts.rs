//! `status` and `wait` on fleets of Pods.

use std::{fs, net::Ipv6Addr, os::unix::fs::PermissionsExt, process::Command};

use celld_state_sim::{FIRST_VERSION, Fault, Model, Node};
use celld_state_tests::{
    binary,
    cluster::{Fleet, Layout, Namespace},
    run::{Ran, spawn, until},
    with_kubeconfig,
};
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::manual::{assert_reason, block, reader};

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn every_layout_reaches_every_verdict_by_both_routes() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    for (index, layout) in Layout::ALL.into_iter().enumerate() {
        let fleet = namespace.fleet(&format!("chat{index}"), layout, 3).await;
        let expect = async |reason| {
            for via in ["direct", "port-forward"] {
                let line =
                    format!("status {} --via {via} --expect-version v2 -o json", fleet.flag());
                assert_reason(&user.run(&line).await, reason);
            }
        };
        expect("UnexpectedVersion").await;
        fleet[1].node.update(|node| node.deploy("v2"));
        expect("MixedVersions").await;
        fleet.deploy("v2");
        expect("Converging").await;
        fleet.converge();
        expect("Converged").await;

        for member in &fleet.members {
            assert_eq!(member.node.traffic().request_lines, [("GET /state".into(), 8)].into());
        }
    }
    let calls = user.calls();
    assert_eq!(calls.iter().filter(|call| call.contains("/portforward")).count(), 5 * 4 * 3);
    assert!(
        calls.iter().all(|call| call.starts_with("get ") || call.starts_with("list ")),
        "{calls:#?}"
    );
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn port_forwarding_has_the_limits_of_a_direct_read() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 7).await;
    let faults = [
        (Fault::Hang, "timed out"),
        (Fault::Endless, "over the limit"),
        (Fault::PadTo((1 << 20) + 1), "over the limit"),
        (Fault::Recovering, "503"),
        (Fault::Redirect("/shutdown".into()), "307"),
        (Fault::Refuse, "refused"),
    ];
    for (member, (fault, _)) in fleet.members.iter().zip(&faults) {
        member.node.set_fault(fault.clone());
    }
    let ran = user.run("status --fleet chat --via port-forward -o json").await;
    assert_reason(&ran, "IncompleteCoverage");
    let nodes = &ran.json()["application"]["nodes"];
    for (index, (_, cause)) in faults.iter().enumerate() {
        assert!(nodes[index]["message"].as_str().unwrap().contains(cause), "{}", nodes[index]);
    }
    assert_eq!(nodes[6]["reason"], "Converged");
    assert_eq!(fleet[4].node.traffic().requests, 1);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_terminating_fourth_member_on_the_old_version_holds_up_three_good_ones() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let mut fleet = namespace.fleet("chat", Layout::Persistent, 4).await;
    fleet[3].node.update(|node| node.fails_to_adopt = true);
    fleet.deploy("v2");
    fleet.converge();
    fleet[3].terminate().await;
    fleet.resize(3).await;

    let line = "status --fleet chat --expect-version v2 -o json";
    let ran = user.run(line).await;
    assert_reason(&ran, "IncompleteCoverage");
    assert_eq!(ran.json()["application"]["nodes"][3]["reason"], "Unavailable");
    assert_eq!(fleet[3].node.traffic().requests, 0);

    fleet.settle().await;
    assert_reason(&user.run(line).await, "Converged");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn unready_and_missing_members_leave_the_coverage_incomplete() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let unready = namespace.fleet("unready", Layout::Bucket, 2).await;
    unready[0].lose_readiness().await;
    assert_reason(&user.run("status --fleet unready -o json").await, "IncompleteCoverage");
    assert_eq!(unready[0].node.traffic().requests, 0);

    let growing = namespace.fleet("growing", Layout::Ordered, 2).await;
    let status = json!({"status": {"desiredReplicas": 3}});
    namespace.api.patch(&format!("{}/status", growing.path()), status).await;
    let ran = user.run("status --fleet growing -o json").await;
    assert_reason(&ran, "IncompleteCoverage");
    assert_eq!(ran.json()["application"]["expectedNodes"], 3);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_stray_pod_with_the_fleets_label_makes_the_membership_unavailable() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    for (name, layout) in [("ordered", Layout::Ordered), ("bucket", Layout::Bucket)] {
        let fleet = namespace.fleet(name, layout, 2).await;
        let label = "celld.eric.dev/fleet-uid";
        let stray = json!({
            "metadata": {"name": format!("debug-{name}"), "labels": {label: fleet.labels[label]}},
            "spec": {"containers": [{"name": "celld", "image": "celld:1"}]},
        });
        namespace.api.create(&namespace.path("v1", "pods"), stray).await;
        let ran = user.run(&format!("status --fleet {name} -o json")).await;
        assert_reason(ran.says(&format!("debug-{name}")), "MembershipUnavailable");
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_fleet_without_its_workload_or_being_deleted_is_unknown() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 1).await;
    let line = "status --fleet chat -o json";

    let unlabelled = json!({"metadata": {"labels": {"celld.eric.dev/fleet-uid": null}}});
    namespace.api.patch(&fleet.workload_path(), unlabelled).await;
    assert_reason(&user.run(line).await, "WorkloadUnavailable");
    namespace.api.delete(&fleet.workload_path()).await;
    assert_reason(&user.run(line).await, "WorkloadUnavailable");

    namespace
        .api
        .patch(&fleet.path(), json!({"metadata": {"finalizers": ["test.invalid/hold"]}}))
        .await;
    namespace.api.delete(&fleet.path()).await;
    assert_reason(&user.run(line).await, "FleetDeleting");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_failed_pod_that_shares_a_live_pods_ip_is_ignored() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let mut fleet = namespace.fleet("chat", Layout::Bucket, 3).await;
    fleet[0].set_ip(fleet[1].node.address().ip()).await;
    fleet[0].edit_status(|status| status["phase"] = "Failed".into()).await;
    fleet.settle().await;
    assert_eq!(fleet.pods().await.len(), 4);

    let ran = user.run("status --fleet chat --via direct -o json").await;
    assert_reason(&ran, "Converged");
    assert_eq!(ran.json()["application"]["nodes"].as_array().unwrap().len(), 3);
    assert_eq!(fleet.reads(), 3);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_pod_may_have_an_ipv6_address() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::StatefulSet, 1).await;
    let node = Node::bind((Ipv6Addr::LOCALHOST, 0), Model::new(1).with_version("v6")).unwrap();
    fleet[0].set_ip(node.address().ip()).await;
    let flags = format!("--via direct --port {} --expect-version v6", node.address().port());
    assert_reason(
        &user.run(&format!("status {} {flags} -o json", fleet.flag())).await,
        "Converged",
    );
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn annotations_stand_in_for_flags() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = Fleet::start(&namespace, "chat", Layout::Persistent, 2, |workload| {
        workload["spec"]["template"]["spec"]["containers"] =
            json!([{"name": "runtime", "image": "celld:1", "ports": [{"containerPort": 9091}]}]);
    })
    .await;
    let status = async |flags| user.run(&format!("status --fleet chat -o json {flags}")).await;
    assert_reason(status("").await.says("celld"), "IncompleteCoverage");
    assert_reason(&status("--container runtime --port 9091").await, "Converged");

    let settings =
        "celld-state/container=runtime celld-state/port=9091 celld-state/expect-version=v2";
    // They are read at each poll, and `wait` takes no version from them.
    let mut wait = spawn(user.command("wait --fleet chat --any-version --interval 200ms"));
    wait.stderr.as_mut().unwrap().read_u8().await.unwrap();
    namespace.kubectl(&format!("annotate statefulset/chat {settings}")).await.exits(0);
    Ran::finish(wait).await.exits(0);
    assert_reason(&status("").await, "UnexpectedVersion");
    assert_reason(&status("--any-version").await, "Converged");
    assert_reason(&status("--any-version --container other").await, "IncompleteCoverage");
    user.run("wait --fleet chat").await.exits(2);

    let on_the_fleet = json!({"celld-state/expect-version": FIRST_VERSION});
    namespace.api.patch(&fleet.path(), json!({"metadata": {"annotations": on_the_fleet}})).await;
    assert_reason(&status("").await, "Converged");
    assert_reason(&status("--expect-version v3").await, "UnexpectedVersion");

    namespace.kubectl("annotate celldfleet/chat celld-state/port=http").await.exits(0);
    status("").await.exits(3).says("celld-state/port");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_api_server_takes_a_reports_application_as_the_fleets_status() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    let store = async |reason| {
        let ran = user.run("status --fleet chat -o json").await;
        assert_reason(&ran, reason);
        let mut application = ran.json()["application"].take();
        let status = json!({"status": {"application": application}});
        let stored = namespace.api.patch(&format!("{}/status", fleet.path()), status).await;
        // The CRD prunes what a report adds to the operator's rows.
        for row in application["nodes"].as_array_mut().unwrap() {
            let known = ["name", "uid", "runtimeGeneration", "version", "reason"];
            row.as_object_mut().unwrap().retain(|key, _| known.contains(&key.as_str()));
        }
        assert_eq!(stored["status"]["application"], application);
    };
    fleet[0].crash().await;
    store("IncompleteCoverage").await;
    fleet[0].node.clear_fault();
    fleet[0].restart().await;
    fleet[0].node.update(|node| node.deploy("v2"));
    store("MixedVersions").await;
    fleet.deploy("v2");
    fleet.converge();
    store("Converged").await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn recorded_evidence_replays_on_both_engines_and_holds_no_environment() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = Fleet::start(&namespace, "chat", Layout::Bucket, 2, |workload| {
        let env = json!([{"name": "BUCKET_KEY", "value": "hunter2"}]);
        workload["spec"]["template"]["spec"]["containers"][0]["env"] = env;
        workload["metadata"]["annotations"] = json!({"last-applied": "hunter2"});
    })
    .await;
    fleet.deploy("v2");
    let file = namespace.plane.file("");
    let line = format!("status --fleet chat --engine wasm -o json --record {}", file.display());
    let live = user.run(&line).await;
    assert_reason(&live, "Converging");
    assert!(!fs::read_to_string(&file).unwrap().contains("hunter2"));
    for engine in ["native", "wasm"] {
        let replayed =
            user.run(&format!("replay {} --engine {engine} -o json", file.display())).await;
        assert_eq!(replayed.exits(1).json(), live.json());
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_documented_pipeline_waits_for_the_deployed_version() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;

    let tools = tempfile::tempdir().unwrap();
    let printed =
        json!({"worker": "chat", "version": "v2", "location": "s3://cells", "dry_run": false});
    fs::write(tools.path().join("celld"), format!("#!/bin/sh\necho '{printed}'\n")).unwrap();
    fs::set_permissions(tools.path().join("celld"), PermissionsExt::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(binary(), tools.path().join("celld-state")).unwrap();
    let mut shell = with_kubeconfig(Command::new("/bin/sh"), &user.kubeconfig);
    shell.env("PATH", tools.path()).args(["-c", block("In a deploy pipeline")]);
    let mut step = spawn(shell);

    // A second round of reads shows that the first, which saw agreement on the old version, did not end it.
    until("a second poll", async || fleet.reads() > 3).await;
    fleet.deploy("v2");
    let reads = fleet.reads();
    until("two polls of moving cells", async || fleet.reads() > reads + 6).await;
    assert!(step.try_wait().unwrap().is_none());
    fleet.update(Model::settle);
    Ran::finish(step).await.exits(0).says("v2");
}
