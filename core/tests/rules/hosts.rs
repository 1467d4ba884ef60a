//! A name is one machine, and one listener is one member.

use celld_state::{
    Change, Endpoint, Evidence, Finding, Host, Inventory, Location, Proof, Reading, Reason, Report,
};

use crate::support::*;

fn at_addresses(addresses: &str) -> Vec<celld_state::Address> {
    addresses.split_whitespace().map(|address| address.parse().unwrap()).collect()
}

fn direct(addresses: &str) -> Location {
    Location::Direct(at_addresses(addresses))
}

fn ssh(servers: &str) -> Location {
    Location::Ssh(at_addresses(servers))
}

fn hosts<const N: usize>(hosts: [(&str, Location); N]) -> Inventory {
    Inventory::Hosts(
        hosts.map(|(name, location)| Host { name: name.parse().unwrap(), location }).into(),
    )
}

/// Every target answers as a settled stock node, which gives no identity of its own.
pub(crate) fn stock_poll(opening: Inventory, closing: Inventory) -> Evidence {
    let stock = poll(&[node(0).unset("shutdown").clone()]).readings.remove(0);
    let read = |target: celld_state::Target| Reading { member: target.uid, ..stock.clone() };
    let readings = opening.targets().into_iter().map(read).collect();
    Evidence::new(opening, readings, closing, at(0))
}

fn judge(inventory: Inventory) -> Report {
    stock_poll(inventory.clone(), inventory).convergence()
}

pub(crate) fn findings(report: &Report) -> Vec<Finding> {
    report.all_findings().into_iter().map(|it| it.finding).collect()
}

#[test]
fn an_endpoint_keeps_a_name_as_it_was_written() {
    for (text, shown, canonical) in [
        ("Web_1.internal.", "Web_1.internal.", "web_1.internal:8081"),
        ("1a:9", "1a:9", "1a:9"),
        ("10.0.0.1", "10.0.0.1:8081", "10.0.0.1:8081"),
        ("fd00::a", "[fd00::a]:8081", "[fd00::a]:8081"),
        ("[fd00::a]:9", "[fd00::a]:9", "[fd00::a]:9"),
    ] {
        let endpoint: Endpoint = text.parse().unwrap();
        assert_eq!([endpoint.to_string(), endpoint.canonical()], [shown, canonical]);
    }
    let long = "a".repeat(255);
    for text in
        ["", "-a", "a b", "a;b", "a@b", "a:", "a:0", "a:1:2", "a/b", "é", "1", "0x1.2", &long]
    {
        assert!(text.parse::<Endpoint>().is_err(), "{text}");
    }
}

#[test]
fn a_name_may_have_one_address_of_each_family() {
    let dialled = |addresses| {
        let targets = hosts([("a", direct(addresses))]).targets();
        targets.first().map(|target| target.address.to_string())
    };
    assert_eq!(dialled("::2 10.0.0.1 10.0.0.1").unwrap(), "10.0.0.1:8081");
    assert_eq!(dialled("::2").unwrap(), "[::2]:8081");
    for location in
        [direct("10.0.0.1 10.0.0.2"), direct("10.0.0.1 ::2 ::3"), ssh("10.0.0.1 10.0.0.2")]
    {
        assert_eq!(findings(&judge(hosts([("a", location)]))), [Finding::SeveralMachines]);
    }
    assert_eq!(judge(hosts([("a", direct(""))])).condition.reason, Reason::IncompleteCoverage);
}

#[test]
fn two_names_for_one_listener_are_not_two_members() {
    let proxied = || Location::SshByProxy("inner:22 through bastion".into());
    for pair in [
        [("a", direct("10.0.0.1")), ("10.0.0.1", direct("10.0.0.1"))],
        [("a", direct("10.0.0.1 ::2")), ("b", direct("::2"))],
        [("a", ssh("10.0.0.1:22")), ("b", ssh("10.0.0.1:22"))],
        [("a", proxied()), ("b", proxied())],
        [("a", Location::JumpHost), ("A.:8081", Location::JumpHost)],
        [("localhost", Location::JumpHost), ("::1", Location::JumpHost)],
    ] {
        assert_eq!(findings(&judge(hosts(pair))), [Finding::SharedAddress, Finding::SharedAddress]);
    }
    for pair in [
        [("a", direct("10.0.0.1")), ("a:9", direct("10.0.0.1:9"))],
        [("a", ssh("10.0.0.1:22")), ("a:9", ssh("10.0.0.1:22"))],
        [("a", ssh("127.0.0.1:2222")), ("b", ssh("127.0.0.1:2200"))],
    ] {
        assert!(judge(hosts(pair)).is_converged());
    }
}

#[test]
fn a_name_must_lead_to_the_same_machine_after_the_reads() {
    for (before, after) in [
        (direct("10.0.0.1"), direct("10.0.0.2")),
        (direct("10.0.0.1"), direct("10.0.0.1 10.0.0.2")),
        (direct("10.0.0.1"), Location::Unresolved("timed out".into())),
        (ssh("10.0.0.1:22"), ssh("10.0.0.2:22")),
    ] {
        let report = stock_poll(hosts([("a", before)]), hosts([("a", after)])).convergence();
        assert_eq!(report.condition.reason, Reason::MembershipChanged);
        assert_eq!(findings(&report), [Finding::Changed { change: Change::Address }]);
    }
}

#[test]
fn a_name_that_has_moved_to_another_machine_proves_no_adoption() {
    let fleet = |second| hosts([("a", direct("10.0.0.1")), ("b", direct(second))]);
    let mut evidence = stock_poll(fleet("10.0.0.3"), fleet("10.0.0.3"));
    evidence.proof = Some(Proof::since(&stock_poll(fleet("10.0.0.2"), fleet("10.0.0.2"))));
    assert_eq!(
        findings(&evidence.convergence()),
        [Finding::AdoptionUnseen, Finding::AdoptionUnseen]
    );
}

#[test]
fn only_a_name_with_several_machines_is_ambiguous() {
    for (addresses, is_ambiguous) in [("10.0.0.1 10.0.0.2", true), ("10.0.0.1", false), ("", false)]
    {
        let host = Host { name: "a".parse().unwrap(), location: direct(addresses) };
        assert_eq!(host.is_ambiguous(), is_ambiguous, "{addresses}");
    }
}
