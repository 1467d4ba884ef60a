//! A rolling restart.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use celld_state_sim::{Fault, Node};
use celld_state_tests::run::PATIENCE;

use crate::Machines;

/// Tells the test what it was asked to do, and returns when that has been done.
const SSH: &str = r#"echo "ssh $*"; read -r _"#;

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
    let machines = Machines::with("ssh", SSH);
    let (fleet, hosts) = (&machines.fleet, machines.hosts());
    let mut shell = machines.shell("Restart the nodes one by one");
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
