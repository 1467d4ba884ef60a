//! `--node` with host names.

use celld_state_sim::{Model, Node};
use celld_state_tests::{hosts::Hosts, net::fresh_loopback, run::Ran};

use crate::support::{column, command, named, report, run, stock_fleet};

async fn with(hosts: &Hosts, line: &str) -> Ran {
    Ran::of(hosts.around(&command(line))).await
}

#[tokio::test]
async fn a_row_shows_the_name_as_typed_and_two_names_for_one_address_are_not_two_members() {
    let fleet = stock_fleet(2);
    let (first, second) = (named("LocalHost", &fleet[0]), fleet[1].address().to_string());
    let ran = run(&format!("status -o json --node {first},{second}")).await;
    assert_eq!(column(&report(&ran, 0, "Converged"), "name"), [&second, &first]);

    let ran = run(&format!("status -o json --node {first},{}", fleet[0].address())).await;
    assert_eq!(report(&ran, 3, "IncompleteCoverage")["application"]["observedNodes"], 0);
    ran.says("shares its address");
    let twice = format!("status --node {first},{}", first.to_lowercase());
    run(&twice).await.exits(2).says("twice");
}

#[tokio::test]
async fn what_is_no_host_is_refused() {
    for (node, cause) in [
        ("-oProxyCommand=id", "neither a host name"),
        ("a..b", "neither a host name"),
        ("me@host", "neither a host name"),
        ("host:0", "port"),
        ("host:http", "port"),
        ("host/state", "path"),
        ("127.1", "not IP"),
        ("0x7f000001", "neither a host name"),
    ] {
        run(&format!("status --node={node}")).await.exits(2).says(cause);
    }
}

#[tokio::test]
#[ignore = "needs a mount namespace: run tests/run"]
async fn a_name_must_be_one_machine() {
    let fleet = stock_fleet(1);
    let status = format!("status -o json --node {}", named("a.test", &fleet[0]));
    let hosts = Hosts::new("127.0.0.1 a.test\n::1 a.test");
    report(&with(&hosts, &status).await, 0, "Converged");

    hosts.set(&format!("127.0.0.1 a.test\n{} a.test", fresh_loopback()));
    with(&hosts, &status).await.exits(2).says("a.test").says("--resolve");
    hosts.set("");
    report(with(&hosts, &status).await.says("can't resolve `a.test`"), 3, "IncompleteCoverage");
    assert_eq!(fleet[0].traffic().requests, 1);
}

#[tokio::test]
#[ignore = "needs a mount namespace: run tests/run"]
async fn a_name_that_moves_during_the_reads_gives_no_verdict() {
    let node = Node::bind((fresh_loopback(), 0), Model::new(1)).unwrap();
    let (here, elsewhere) = (node.address().ip(), fresh_loopback());
    let status = format!("status -o json --read-timeout 1m --node {}", named("a.test", &node));
    for later in [format!("{elsewhere} a.test"), format!("{here} a.test\n{elsewhere} a.test")] {
        let (hosts, gate) = (Hosts::new(&format!("{here} a.test")), node.hold());
        let (ran, ()) = tokio::join!(with(&hosts, &status), async {
            gate.reached().await;
            hosts.set(&later);
            gate.release();
        });
        report(&ran, 3, "MembershipChanged");
    }
}
