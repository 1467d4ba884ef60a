//! The manual's one line, against MinIO and sshd, with stock nodes that listen on loopback.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use celld_state_sim::{Fleet, Object, WORKER};
use celld_state_tests::{
    binary, manual,
    minio::Bucket,
    run::{Ran, until},
    sshd::Sshd,
};

use crate::{
    bucket::LONG,
    support::{NEW, OLD, Running, column, command, named, report, stock_fleet},
};

const MANUAL: &str = include_str!("../../docs/fleets.md");
const HOSTS: [&str; 3] = ["web1", "web2", "web3"];

/// A CI job, and the fleet that it deploys to.
struct Job {
    bucket: Bucket,
    sshd: Sshd,
    fleet: Fleet,
}

impl Job {
    async fn new() -> Self {
        let key_options = MANUAL.split("`authorized_keys`, `").nth(1).unwrap().split('`').next();
        let (bucket, sshd) = tokio::join!(Bucket::new(), Sshd::start(key_options.unwrap()));
        let job = Self { bucket, sshd, fleet: stock_fleet(3) };
        for index in 0..3 {
            job.lease(index, LONG).await;
        }
        job.bucket.put(Object::pointer(WORKER, OLD)).await;

        // All that `celld deploy` does is to move the pointer.
        let [.., prefix] = job.bucket.direct_urls();
        let celld = job.sshd.client().join("celld");
        let script = format!(
            r#"#!/bin/sh
            curl -sSf --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 --user {} -X PUT \
                -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -H 'content-type: application/json' \
                --data-binary "$POINTER" {prefix}/deploy/current.json"#,
            job.bucket.administrator()
        );
        fs::write(&celld, script).unwrap();
        fs::set_permissions(celld, PermissionsExt::from_mode(0o755)).unwrap();
        std::os::unix::fs::symlink(binary(), job.sshd.client().join("celld-state")).unwrap();
        job
    }

    async fn lease(&self, index: usize, seconds: i64) {
        let node = &self.fleet[index];
        self.bucket.lease(node, &named(HOSTS[index], node), seconds).await;
    }

    fn configured(&self, mut command: Command) -> Command {
        self.bucket.configure(&mut command);
        self.sshd.configure(&mut command);
        command
    }

    /// Runs the line, with `flags` after it, to deploy `version`.
    fn deploy(&self, version: &str, flags: &str) -> Running {
        let line = manual::task("Gate a deploy from CI").trim_end();
        let mut shell = Command::new("bash");
        shell.args(["-c", &format!("{line} --interval 100ms {flags}")]);
        shell.current_dir(self.sshd.client());
        shell.env("POINTER", Object::pointer(WORKER, version).content);
        Running::start(self.configured(shell))
    }
}

#[tokio::test]
#[ignore = "needs MinIO and sshd: run tests/run"]
async fn it_follows_a_deploy_a_failed_adoption_a_restart_and_a_lost_pointer() {
    let job = Job::new().await;
    let Job { bucket, sshd, fleet } = &job;

    let mut wait = job.deploy(NEW, "");
    wait.until_it_says("UnexpectedVersion").await;
    fleet.deploy(NEW);
    wait.until_it_says("Converging").await;
    fleet.settle();
    wait.finish().await.exits(0).says(&format!("3 members run the expected `{NEW}`"));
    assert_eq!(sshd.logins(), 3);

    const NEWER: &str = "7c9e6679f4254b0a";
    fleet[2].update(|node| node.fails_to_adopt = true);
    fleet.deploy(NEWER);
    fleet.settle();
    let failed = job.deploy(NEWER, "--timeout 1s --read-timeout 1m -o json").finish().await;
    assert_eq!(column(&report(&failed, 1, "MixedVersions"), "version"), [NEWER, NEWER, NEW]);
    let mut replay = command("replay evidence.json -o json");
    replay.current_dir(sshd.client());
    assert_eq!(Ran::of(replay).await.exits(1).stdout, failed.stdout);

    // A restart mends the node, but its old lease still counts.
    let mut wait = job.deploy(NEWER, "");
    wait.until_it_says("MixedVersions").await;
    let old_process = fleet[2].model();
    let new_lease = {
        let mut restarted = old_process.clone();
        restarted.restart();
        restarted.lease(&named(HOSTS[2], &fleet[2]), u64::from(u32::MAX) * 1000)
    };
    bucket.put(new_lease).await;
    wait.until_it_says("two leases").await;
    fleet[2].update(|node| node.fails_to_adopt = false);
    fleet[2].restart();

    bucket.delete("deploy/current.json").await;
    wait.until_it_says("PointerMissing").await;
    let polls = fleet[2].traffic().requests;
    bucket.put(old_process.lease(&named(HOSTS[2], &fleet[2]), 0)).await;
    until("the node is read again", async || fleet[2].traffic().requests > polls + 1).await;
    assert_eq!(wait.child.try_wait().unwrap(), None);

    bucket.put(Object::pointer(WORKER, NEWER)).await;
    wait.finish().await.exits(0).says(&format!("3 members run the expected `{NEWER}`"));
    assert_eq!((sshd.logins(), sshd.client_processes()), (9, vec![]));
    assert!(!sshd.log().contains("Starting session"), "{}", sshd.log());
    assert!(fleet.iter().all(|node| node.traffic().request_lines.keys().eq(["GET /state"])));
}

#[tokio::test]
#[ignore = "needs MinIO and sshd: run tests/run"]
async fn a_lease_that_names_no_host_leads_to_no_login() {
    let job = Job::new().await;
    let marker = job.sshd.client().join("marker");
    let hostile = format!("-oProxyCommand=touch {}:22", marker.display());
    let [first, second] = [0, 1].map(|index| job.fleet[index].address().to_string());
    let second = second.replace("127.0.0.1", "localhost");
    for (node, address) in job.fleet.iter().zip([&first, &second, &hostile]) {
        job.bucket.lease(node, address, LONG).await;
    }
    let status = async |via: &str| {
        let line = format!("status -o json --read-timeout 1m --via {via}");
        report(&Ran::of(job.configured(command(&line))).await, 3, "IncompleteCoverage")
    };
    let report = status("ssh").await;
    let [refused, first, second] = column(&report, "message")[..] else { panic!("{report:#}") };
    assert!(refused.contains("HOST[:PORT]") || refused.contains("host name"), "{refused}");
    assert!([first, second].iter().all(|it| it.contains("names no host")), "{report:#}");
    assert_eq!(job.sshd.logins(), 0);
    Ran::of(job.configured(command("status --via ssh"))).await.says("--via ssh://");

    assert_eq!(status("ssh://web1").await["application"]["observedNodes"], 2);
    assert!(!marker.exists());
}
