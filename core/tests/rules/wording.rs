//! What a message leads with, and what a warning keeps.

use celld_state::{Evidence, Expect, json};

use crate::support::*;

const OLD: &str = "5d41402abc4b2a76";
const NEW: &str = "b7e23ec29af22b0b";

#[test]
fn a_message_gives_the_wrong_version_then_a_total_then_the_slowest_members() {
    let moving = |index: usize| {
        let cells: Value = (0..=index).map(|cell| (format!("Room:{cell}"), 1)).collect();
        on("v2", node(index)).set("deployment.cells", cells).take()
    };
    let fleet: Vec<_> = (0..8).map(moving).chain([node(8)]).collect();
    assert_eq!(
        poll(&fleet).expecting(Expect::version("v2")).convergence().condition.message,
        "the fleet runs 2 versions; 127.0.0.9:8081: on `v1`, not the expected `v2`; \
         36 cells pending on 8 members; 127.0.0.8:8081: 8 cells pending; \
         127.0.0.7:8081: 7 cells pending; 127.0.0.6:8081: 6 cells pending; \
         127.0.0.5:8081: 5 cells pending; 127.0.0.4:8081: 4 cells pending; and 3 more"
    );
}

#[test]
fn a_warning_keeps_its_cause_whole() {
    let table: [(Change, &str); 3] = [
        (|it| it.nodes[7].set("deployment.swapping", 2), "chat-7: 2 cells swapping"),
        (|it| it.hang(7), "chat-7: no answer"),
        (
            |it| it.fleet.annotate("expect-version", NEW),
            "30 members: on `5d41402abc4b2a76`, not the expected `b7e23ec29af22b0b`",
        ),
    ];
    let mut cluster = Cluster::new(Persistent, 30);
    cluster.run(OLD, &Vec::from_iter(0..30));
    for (change, cause) in table {
        let cluster = cluster.clone().with(change);
        let roll = cluster.update(|it| it.set(cluster.image(), "celld:2"));
        let warning = &cluster.admit(&roll).decision.review.response.warnings[0];
        assert!(warning.len() <= 120 && warning.ends_with(cause), "{warning}");
    }
}

#[test]
fn the_core_names_no_flag() {
    let mut silent = Cluster::new(Persistent, 1).with(|it| it.hang(0)).poll();
    silent.expect = Expect::Any;
    let messages = [
        silent.convergence().condition.message,
        json::decode(b"{}", 1),
        "localhost".parse::<celld_state::Address>().unwrap_err().to_string(),
    ];
    for message in messages {
        assert!(!message.contains("--"), "{message}");
    }
}

#[test]
fn a_message_counts_the_observed_members_only_if_some_of_the_right_number_are_silent() {
    let message = |nodes: &[Value], expected| {
        let mut evidence = json!(poll(nodes));
        evidence
            .set("opening.addresses.expected", expected)
            .set("closing.addresses.expected", expected);
        let evidence = Evidence::from_json(evidence.to_string().as_bytes()).unwrap();
        evidence.convergence().condition.message
    };
    assert_says(&message(&[node(0), Value::Null], 2), "1 of 2 members observed; ");
    assert!(message(&[node(0), Value::Null], 3).starts_with("the fleet has 2 members"));
    assert_eq!(message(&[], 0), "the fleet has no members");
}

#[test]
fn a_capacity_verdict_without_findings_still_says_why() {
    assert_says(&poll(&nodes(1)).capacity().condition.message, "nowhere to go");
    assert_eq!(poll(&nodes(2)).capacity().condition.message, "all 2 members have room");
}

#[test]
fn the_total_of_pending_cells_leaves_out_members_that_only_swap() {
    let mut fleet = nodes(2);
    fleet[0].set("deployment.cells.Room:a", 1);
    fleet[1].set("deployment.swapping", 1);
    assert!(!poll(&fleet).convergence().condition.message.contains("on 2 members"));
}

#[test]
fn a_decision_begins_with_its_gist() {
    let table: [(Change, &str); 5] = [
        (|it| it.hang(0), "the members that would stay can't all be read"),
        (|it| it.nodes[0].set("restoring", 9), "the members that would stay aren't settled"),
        (Cluster::add_pod, "another removal is still under way"),
        (|it| it.wedge(2), "enough members are settled"),
        (|it| it.hang(2), "the members that stay are settled"),
    ];
    let cluster = Cluster::new(Persistent, 3);
    for (change, gist) in table {
        cluster.clone().with(change).admit(&eviction("chat-2")).saying(gist);
    }
    cluster.admit(&cluster.scale(0)).saying("the fleet would be empty");
    let roll = cluster.update(|it| it.set(cluster.image(), "celld:2"));
    cluster.with(|it| it.hang(0)).admit(&roll).saying("a roll is always allowed");
}
