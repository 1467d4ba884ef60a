//! The manual's rolling restart, from its very text, on simulated nodes.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use celld_state_sim::{Fault, Fleet, Node, Runtime};
use celld_state_tests::{binary, net::fresh_loopback, run::PATIENCE};

/// Tells the test what it was asked to do, and returns when that has been done.
const SSH: &str = "#!/bin/sh\necho \"ssh $*\"\nread -r _\n";

/// Waits until `can-remove` has looked at the node twice more.
fn outlast_polls(node: &Node) {
    let (target, start) = (node.traffic().requests + 2, Instant::now());
    while node.traffic().requests < target {
        assert!(start.elapsed() < PATIENCE, "it stopped polling");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn each_node_restarts_only_when_the_one_before_has_recovered() {
    let (_, section) = include_str!("../docs/cli.md").split_once("## A rolling restart\n").unwrap();
    let script = section.split("```").nth(1).unwrap().strip_prefix("sh\n").unwrap();
    let fleet = Fleet::bind((0..3).map(|_| (fresh_loopback(), 8081)), 5).unwrap();
    fleet.update(|node| node.runtime = Runtime::Stock);
    let hosts: Vec<_> = fleet.iter().map(|node| node.address().ip().to_string()).collect();

    let programs = tempfile::tempdir().unwrap();
    fs::write(programs.path().join("ssh"), SSH).unwrap();
    fs::set_permissions(programs.path().join("ssh"), fs::Permissions::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(binary(), programs.path().join("celld-state")).unwrap();
    let path = format!("{}:{}", programs.path().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-c", script]).env("PATH", path).env("NODES", hosts.join(","));
    let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

    let lines = BufReader::new(shell.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut restarted = Vec::new();
    thread::scope(|scope| {
        for line in lines.filter(|line| line.starts_with("ssh ")) {
            assert!(fleet.iter().all(|node| node.model().load.restoring == 0), "too soon: {line}");
            let node = &fleet[restarted.len()];
            restarted.push(line);
            node.restart();
            node.update(|node| node.load.restoring = 50);
            node.set_fault(Fault::Recovering);
            writeln!(shell.stdin.as_ref().unwrap()).unwrap();
            if restarted.len() < fleet.len() {
                scope.spawn(|| {
                    outlast_polls(node);
                    node.clear_fault();
                    outlast_polls(node);
                    node.update(|node| node.load.restoring = 0);
                });
            }
        }
    });
    assert!(shell.wait().unwrap().success());
    assert!(
        restarted
            .into_iter()
            .eq(hosts.iter().map(|it| format!("ssh {it} systemctl restart celld")))
    );
}
