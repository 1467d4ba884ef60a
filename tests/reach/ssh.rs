//! `--via ssh`, against a real server.

use std::{fs, process::Command, time::Duration};

use celld_state_sim::{Fault, Model, Node};
use celld_state_tests::{
    binary,
    net::fresh_loopback,
    run::{Ran, signal, until},
    sshd::{Sshd, USER},
};
use tokio::io::AsyncWriteExt;

use crate::support::{NEW, Running, column, command, named, report, run, stock_fleet};

fn through(sshd: &Sshd, line: &str) -> Command {
    let mut command = command(line);
    sshd.configure(&mut command);
    command
}

async fn status(sshd: &Sshd, flags: &str) -> Ran {
    Ran::of(through(sshd, &format!("status -o json --read-timeout 1m {flags}"))).await
}

/// Nothing of the client is left: no process and no file.
fn is_gone(sshd: &Sshd) -> bool {
    let files = fs::read_dir(sshd.client().join("tmp")).unwrap().count();
    sshd.client_processes().is_empty() && files == 0
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn a_member_is_read_on_its_hosts_loopback_or_else_at_its_own_address() {
    let (sshd, fleet) = (Sshd::start("restrict,port-forwarding").await, stock_fleet(3));
    // The second listens on an address of its own, and the third nowhere.
    fleet[1..].iter().for_each(|node| node.set_fault(Fault::Refuse));
    let own = Node::bind((fresh_loopback(), fleet[1].address().port()), Model::new(9)).unwrap();
    sshd.hosts.set(&format!("{} b\n127.0.0.1 c", own.address().ip()));

    let nodes = [named("a", &fleet[0]), named("b", &own), named("c", &fleet[2])];
    let ran = status(&sshd, &format!("--via ssh --node {}", nodes.join(","))).await;
    let report = report(&ran, 3, "IncompleteCoverage");
    assert_eq!(column(&report, "name"), nodes);
    assert_eq!(column(&report, "reason"), ["Converged", "Converged", "Unavailable"]);
    let refusal = column(&report, "message")[2];
    assert!(
        refusal.contains("Connection refused") && refusal.contains("--via direct"),
        "{refusal}"
    );

    for node in [&fleet[0], &own] {
        assert_eq!(node.traffic().request_lines, [("GET /state".into(), 1)].into());
    }
    assert_eq!(sshd.logins(), 3);
    assert!(!sshd.log().contains("Starting session"), "{}", sshd.log());
    assert!(is_gone(&sshd), "{:?}", sshd.client_processes());
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn one_jump_host_resolves_and_dials_every_member() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(3));
    sshd.hosts.set("127.0.0.1 inner");
    sshd.set_client_config("User nobody\nPort 1");
    let via = format!("--via ssh://{USER}@{}", sshd.address);
    let nodes = format!("{},{}", named("inner", &fleet[0]), fleet[1].address());
    report(&status(&sshd, &format!("{via} --node {nodes}")).await, 0, "Converged");
    assert_eq!(sshd.logins(), 1);

    let unknown = named("unknown", &fleet[2]);
    let ran = status(&sshd, &format!("{via} --node {nodes},{unknown}")).await;
    let report = report(&ran, 3, "IncompleteCoverage");
    assert_eq!(column(&report, "reason"), ["Converged", "Converged", "Unavailable"]);
    assert!(column(&report, "message")[2].starts_with("ssh: connect failed"), "{report:#}");
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn two_names_for_one_host_are_not_two_members() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(1));
    let nodes = format!("{},{}", named("a", &fleet[0]), named("b", &fleet[0]));
    let ran = status(&sshd, &format!("--via ssh --node {nodes}")).await;
    report(ran.says("shares its address"), 3, "IncompleteCoverage");
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn a_wait_logs_in_once_and_again_only_when_the_login_is_lost() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(1));
    let node = named("a", &fleet[0]);
    let line = format!("wait --expect-version {NEW} --interval 20ms --via ssh --node {node}");
    let wait = Running::start(through(&sshd, &line));
    until("ten polls", async || fleet[0].traffic().requests >= 10).await;
    assert_eq!(sshd.logins(), 1);

    let processes = sshd.client_processes();
    let (id, _) = processes.iter().find(|(_, line)| line.contains("/ssh -F")).unwrap();
    signal("KILL", id.parse().unwrap());
    until("a second login", async || sshd.logins() == 2).await;
    fleet.deploy(NEW);
    fleet.settle();
    wait.finish().await.exits(0);
    assert!(is_gone(&sshd), "{:?}", sshd.client_processes());
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn no_process_is_left_however_we_end_and_whatever_the_config_says() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(1));
    let marker = sshd.client().join("tmp/marker");
    sshd.set_client_config(&format!(
        "ControlMaster auto\nControlPersist yes\nForkAfterAuthentication yes\nLogLevel QUIET
        RemoteCommand touch {0}\nPermitLocalCommand yes\nLocalCommand touch {0}",
        marker.display()
    ));
    for name in ["INT", "TERM", "KILL"] {
        let gate = fleet[0].hold();
        let line = format!("status --read-timeout 1m --via ssh --node {}", named("a", &fleet[0]));
        let status = Running::start(through(&sshd, &line));
        gate.reached().await;
        assert!(!is_gone(&sshd));
        signal(name, status.child.id().unwrap());
        status.finish().await;
        until("all is gone", async || is_gone(&sshd)).await;
    }
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn what_ssh_says_reaches_the_row_and_nobody_is_asked_without_a_terminal() {
    let (sshd, fleet) = (Sshd::start("restrict").await, stock_fleet(1));
    let flags = format!("--via ssh --node {}", named("a", &fleet[0]));
    let closed = format!("HostName {}", fresh_loopback());
    let jump = "Host a\nProxyJump b\nHost b\nHostKeyAlias other";
    for (config, cause) in [
        ("", "administratively prohibited"),
        ("User nobody", "Permission denied"),
        ("HostKeyAlias other", "Host key verification failed"),
        (jump, "Host key verification failed"),
        (&closed, "Connection refused"),
        ("NoSuchOption yes", "bad configuration options"),
    ] {
        sshd.set_client_config(config);
        let mut status = through(&sshd, &format!("status -o json {flags}"));
        // It would answer any question with "yes".
        let askpass = sshd.client().join("askpass");
        fs::copy(sshd.client().join("ssh"), &askpass).unwrap();
        fs::write(&askpass, "#!/bin/sh\necho yes\n").unwrap();
        status.env("SSH_ASKPASS", askpass).env("SSH_ASKPASS_REQUIRE", "force");
        let report = report(&Ran::of(status).await, 3, "IncompleteCoverage");
        assert!(column(&report, "message")[0].contains(cause), "{config}: {report:#}");
    }
    assert_eq!(fleet[0].traffic().connections, 0);
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn a_wait_does_not_keep_trying_a_key_that_was_refused() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(1));
    sshd.set_client_config("User nobody");
    let line = format!(
        "wait --any-version --timeout 2s --interval 20ms --via ssh --node {}",
        named("a", &fleet[0])
    );
    Ran::of(through(&sshd, &line)).await.exits(3).says("Permission denied");
    assert_eq!(sshd.log().matches("Invalid user nobody").count(), 1, "{}", sshd.log());
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn on_a_terminal_ssh_may_ask() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(1));
    sshd.set_client_config("HostKeyAlias other");
    let line = format!("{} status --via ssh --node {}", binary().display(), named("a", &fleet[0]));
    let mut terminal = Command::new("sh");
    terminal.args(["-c", r#"exec script -qec "$0" /dev/null >&2"#, &line]);
    sshd.configure(terminal.env_remove("SSH_ASKPASS_REQUIRE"));
    let mut status = Running::start(terminal);
    status.until_it_says("The authenticity of host").await;
    let mut keyboard = status.child.stdin.take().unwrap();
    keyboard.write_all(b"yes\n").await.unwrap();
    status.finish().await.exits(0).says("Converged");
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn a_slow_login_is_not_part_of_the_calls_time_and_a_hung_node_is() {
    let (sshd, fleet) = (Sshd::start("").await, stock_fleet(2));
    fleet[1].set_fault(Fault::Delay(Duration::from_secs(3600)));
    sshd.set_client_config(r#"KnownHostsCommand /bin/sleep 1.2"#);
    let nodes = format!("{},{}", named("a", &fleet[0]), named("b", &fleet[1]));
    let ran = Ran::of(through(&sshd, &format!("status -o json --via ssh --node {nodes}"))).await;
    let report = report(&ran, 3, "IncompleteCoverage");
    assert_eq!(column(&report, "message"), ["", "timed out: no whole answer within 2.0 s"]);
}

#[tokio::test]
async fn a_via_that_does_not_fit_is_refused() {
    for (flags, cause) in [
        ("--via ssh://-oProxyCommand=id", "ssh://[USER@]HOST[:PORT]"),
        ("--via ssh://-l@host", "ssh://[USER@]HOST[:PORT]"),
        ("--via ssh://host:0", "ssh://[USER@]HOST[:PORT]"),
        ("--via telnet", "ssh://[USER@]HOST[:PORT]"),
        ("--via port-forward", "Pods"),
    ] {
        let fleet = stock_fleet(1);
        run(&format!("status --node {} {flags}", fleet.address_list())).await.exits(2).says(cause);
    }
    run("status -A --via ssh://host").await.exits(2).says("one fleet");
    run("status --fleet chat --via ssh").await.exits(2).says("ssh://");
}
