//! Leases and the deployment pointer.

use celld_state::{
    Change, Departure, Evidence, Expect, Finding, Inventory, Location, Proof, Reason, Report,
    bucket::{Entry, Lease, Leases, Listing, Pointer, Pointers},
};

use crate::{
    hosts::{findings, stock_poll},
    support::*,
};

/// The lease of `process` at `address`, which expires `millis` after the listing.
fn lease(address: &str, process: &str, millis: i64) -> Lease {
    let (address, process) = (address.into(), process.into());
    Lease { address, process, expires_at: at(millis), location: Location::JumpHost }
}

fn listed(leases: &[Lease]) -> Leases {
    Leases { listed_at: at(0), leases: leases.into(), expected: None, most_seen: 0 }
}

fn steady(leases: Leases) -> Evidence {
    stock_poll(Inventory::Bucket(leases.clone()), Inventory::Bucket(leases))
}

fn pointer(version: &str) -> Pointer {
    Pointer::from_json(celld_state_sim::Object::pointer("chat", version).content.as_bytes())
}

#[test]
fn a_lease_counts_until_five_seconds_after_it_expires() {
    let report = steady(listed(&[lease("a", "1", -5000), lease("b", "2", -5001)])).convergence();
    let rows: Vec<_> = report.application.nodes.iter().map(|it| (&*it.name, &*it.uid)).collect();
    assert_eq!((report.condition.reason, rows), (Reason::Converged, vec![("a", "1")]));
    assert_eq!(steady(listed(&[])).convergence().condition.reason, Reason::IncompleteCoverage);
}

#[test]
fn two_leases_at_one_address_are_one_member_that_is_not_read() {
    let direct = |address, process| Lease {
        location: Location::Direct(vec!["10.0.0.1".parse().unwrap()]),
        ..lease(address, process, 9000)
    };
    for [old, new] in [
        [lease("a:8081", "1", -1000), lease("A:8081", "2", 9000)],
        [direct("a", "1"), direct("10.0.0.1", "2")],
    ] {
        let opening = Inventory::Bucket(listed(&[old.clone(), new.clone()]));
        assert_eq!(opening.targets(), []);
        let report = stock_poll(opening, Inventory::Bucket(listed(&[new, old]))).convergence();
        assert_eq!(
            (report.application.expected_nodes, findings(&report)),
            (1, vec![Finding::TwoLeases])
        );
    }
}

#[test]
fn another_process_at_the_address_is_a_restart() {
    let before = Inventory::Bucket(listed(&[lease("a", "1", 9000)]));
    let renewed = Inventory::Bucket(listed(&[lease("a", "1", 12_000)]));
    assert!(stock_poll(before.clone(), renewed).convergence().is_converged());
    for process in ["0", "2"] {
        for after in
            [&[lease("a", process, 9000)][..], &[lease("a", "1", 9000), lease("a", process, 9000)]]
        {
            let report = stock_poll(before.clone(), Inventory::Bucket(listed(after))).convergence();
            assert_eq!(report.condition.reason, Reason::MembershipChanged);
            assert_eq!(findings(&report), [Finding::Changed { change: Change::Restarted }]);
        }
    }
}

#[test]
fn the_count_is_the_one_given_or_else_the_most_seen() {
    let two = listed(&[lease("a", "1", 9000), lease("b", "2", 9000)]);
    for (expected, most_seen, converges) in [
        (None, 1, true),
        (None, 3, false),
        (Some(2), 3, true),
        (Some(3), 0, false),
        (Some(1), 0, false),
    ] {
        let report = steady(Leases { expected, most_seen, ..two.clone() }).convergence();
        assert_eq!(report.is_converged(), converges, "{expected:?} {most_seen}");
    }
}

#[test]
fn a_listing_hands_on_the_most_members_seen() {
    let two = listed(&[lease("a", "1", 9000), lease("b", "2", 9000)]);
    for (before, after) in [(1, 2), (3, 3)] {
        let inventory = Inventory::Bucket(Leases { most_seen: before, ..two.clone() });
        assert_eq!(inventory.most_seen(), after);
    }
}

#[test]
fn a_loopback_lease_names_no_host_to_log_in_to() {
    for address in ["127.0.0.1:8081", "[::1]:8081", "LOCALHOST:8081", "a.localhost.:1"] {
        let by_jump_host = lease(address, "1", 9000);
        let location = Location::Ssh(vec!["127.0.0.1:22".parse().unwrap()]);
        let by_login = Lease { location, ..by_jump_host.clone() };
        assert!(steady(listed(&[by_jump_host])).convergence().is_converged());
        assert_eq!(findings(&steady(listed(&[by_login])).convergence()), [Finding::NoHost]);
    }
}

#[test]
fn a_new_process_or_a_new_listener_has_loaded_its_code_since_a_baseline() {
    let (a, b) = (|process| lease("a", process, 9000), |process| lease("b", process, 9000));
    for (before, after, is_proven) in [
        (vec![a("1")], vec![a("1")], false),
        (vec![a("1")], vec![a("2")], true),
        (vec![a("1")], vec![a("2"), b("3")], true),
        // The same process is known by another name.
        (vec![a("1"), lease("c", "3", 9000)], vec![a("2"), b("3")], false),
        // It had restarted already.
        (vec![a("1"), a("2")], vec![a("2")], false),
        (vec![a("1"), a("2")], vec![a("1")], false),
    ] {
        let mut evidence = steady(listed(&after));
        evidence.proof = Some(Proof::since(&steady(listed(&before))));
        assert_eq!(evidence.convergence().is_converged(), is_proven, "{before:?} {after:?}");
    }
}

#[test]
fn a_member_may_go_only_if_the_count_is_known() {
    let two = listed(&[lease("a:8081", "1", 9000), lease("b:8081", "2", 9000)]);
    for (expected, reason) in [
        (Some(2), Reason::Removable),
        (Some(3), Reason::IncompleteCoverage),
        (None, Reason::MembershipUnavailable),
    ] {
        let evidence = steady(Leases { expected, ..two.clone() });
        assert_eq!(evidence.removal(&Departure::restart("A")).unwrap().condition.reason, reason);
    }
}

fn judge(opening: Pointer, closing: Pointer, expect: Expect) -> Report {
    let mut evidence = poll(&nodes(2)).expecting(expect);
    evidence.pointer = Some(Pointers { opening, closing });
    Evidence::from_json(&serde_json::to_vec(&evidence).unwrap()).unwrap().convergence()
}

#[test]
fn the_pointer_is_the_expected_version_unless_one_is_given() {
    let broken = || Pointer::Unreadable("HTTP 403".into());
    for (opening, closing, expect, reason) in [
        (pointer("v1"), pointer("v1"), Expect::Annotated, Reason::Converged),
        (pointer("v2"), pointer("v2"), Expect::Annotated, Reason::UnexpectedVersion),
        (pointer("v1"), pointer("v2"), Expect::Annotated, Reason::PointerChanged),
        (pointer("v2"), pointer("v1"), Expect::version("v1"), Reason::PointerChanged),
        (Pointer::Missing, pointer("v1"), Expect::Annotated, Reason::PointerMissing),
        (pointer("v1"), Pointer::Missing, Expect::version("v1"), Reason::PointerMissing),
        (pointer("v1"), broken(), Expect::Annotated, Reason::PointerUnreadable),
        (broken(), pointer("v1"), Expect::Annotated, Reason::PointerUnreadable),
        (pointer("v1"), pointer("v1"), Expect::deploy("chat", "v1"), Reason::Converged),
        (pointer("v2"), pointer("v2"), Expect::version("v1"), Reason::Overtaken),
        (pointer("v1"), pointer("v1"), Expect::deploy("other", "v1"), Reason::Overtaken),
        (Pointer::Missing, pointer("v2"), Expect::Any, Reason::Converged),
    ] {
        let case = format!("{opening:?} {closing:?} {expect:?}");
        assert_eq!(judge(opening, closing, expect).condition.reason, reason, "{case}");
    }
}

#[test]
fn what_overtook_a_deploy_is_named_by_its_prefix_if_only_that_differs() {
    for (expect, by) in
        [(Expect::version("v0"), "v1"), (Expect::deploy("blog", "v1"), "deploy/chat/v1")]
    {
        let report = judge(pointer("v1"), pointer("v1"), expect);
        assert_eq!(report.findings[0].finding, Finding::Overtaken { by: by.into() });
    }
}

#[test]
fn no_member_may_go_unless_the_pointer_names_the_version_that_it_should_restart_on() {
    for (closing, reason) in
        [(pointer("v2"), Reason::Overtaken), (Pointer::Missing, Reason::PointerMissing)]
    {
        let mut evidence = poll(&nodes(2)).expecting(Expect::version("v1"));
        evidence.pointer = Some(Pointers { opening: pointer("v2"), closing });
        let condition = evidence.removal(&Departure::restart("127.0.0.1")).unwrap().condition;
        assert_eq!(condition.reason, reason);
        assert_says(&condition.message, "might restart on an unexpected version");
    }
}

#[test]
fn a_pointer_that_does_not_name_one_version_for_all_is_unreadable() {
    for json in [
        "",
        r#"["v1", "deploy/chat/v1"]"#,
        r#"{"version": "v1"}"#,
        r#"{"version": "", "prefix": "p"}"#,
        r#"{"version": 1, "prefix": "secret"}"#,
        r#"{"version": "v1", "version": "v2", "prefix": "p"}"#,
        r#"{"version": "v1", "prefix": "p", "rollout": {"percent": 50}}"#,
        r#"{"version": "v1", "prefix": "p", "rollout": "secret"}"#,
        r#"{"version": "v1", "prefix": "p"} {}"#,
    ] {
        let pointer = Pointer::from_json(json.as_bytes());
        assert!(matches!(&pointer, Pointer::Unreadable(it) if !it.contains("secret")), "{json}");
    }
}

/// The nodes whose leases are fetched, from `(node, written, expires)` in seconds from now.
fn fetched(leases: &[(&'static str, i64, i64)]) -> Vec<&'static str> {
    let entry = |(node, written, _): &(&str, i64, i64)| Entry {
        name: format!("{node}.json"),
        written_at: at(written * 1000),
    };
    let (mut listing, mut nodes) =
        (Listing::new(at(0), leases.iter().map(entry).collect()), vec![]);
    while let wanted = listing.wanted()
        && !wanted.is_empty()
    {
        for lease @ (node, _, expires) in leases.iter().filter(|it| wanted.contains(&entry(it))) {
            let content =
                celld_state_sim::Model::new(1).lease_as(node, "a", (NOW + expires * 1000) as u64);
            listing.add(&entry(lease), content.content.as_bytes()).unwrap();
            nodes.push(*node);
        }
    }
    nodes
}

#[test]
fn old_leases_are_fetched_only_if_they_could_be_live() {
    assert_eq!(fetched(&[("a", -1, 9), ("b", -61, -51), ("c", -62, -52)]), ["a", "b"]);
    // Leases of ten minutes, and a bucket whose clock is an hour behind or ahead.
    assert_eq!(fetched(&[("a", -100, 500), ("b", -590, 10), ("c", -2000, 0)]), ["a", "b"]);
    assert_eq!(fetched(&[("a", -3601, 9), ("b", -3603, 7)]), ["a", "b"]);
    assert_eq!(fetched(&[("a", 3600, -99), ("b", -3, 7)]), ["a", "b"]);
    assert_eq!(fetched(&[("folder/a", 0, 9)]), [""; 0]);
}

#[test]
fn a_lease_that_may_be_a_members_must_be_readable() {
    let add = |json: Value| {
        let entry = Entry { name: "a.json".into(), written_at: at(0) };
        let mut listing = Listing::new(at(0), vec![]);
        listing.add(&entry, json.to_string().as_bytes()).map(|()| listing.into_live().len())
    };
    let live = json!({"node": "a", "expires_ms": NOW, "addr": "a:1", "probe_public_key": "1"});
    assert_eq!(add(live.clone()), Ok(1));
    assert_eq!(add(live.clone().set("addr", "b".repeat(300)).take()), Ok(1));
    assert_eq!(add(json!({"node": "a", "expires_ms": 0})), Ok(0));
    for field in ["node", "expires_ms", "addr", "probe_public_key"] {
        for json in [live.clone().unset(field), live.clone().set(field, "b".repeat(301))] {
            assert_says(&add(json.clone()).unwrap_err(), "`a.json`");
        }
    }
}

#[test]
fn an_object_may_have_64_kibibytes() {
    let json = r#"{"version": "v1", "prefix": "p"}"#;
    let padded = |len| Pointer::from_json((" ".repeat(len - json.len()) + json).as_bytes());
    assert!(matches!(padded(65_536), Pointer::At(_)));
    assert_eq!(padded(65_537), Pointer::Unreadable("it is over 64 KiB".into()));
}
