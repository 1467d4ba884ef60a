//! The two verdict tables: a member's reason, then the fleet's condition.

use celld_state::{
    Evidence, Expect, Failure, Inventory, MemberReason as Member, Reason, Reason::*, Report, Status,
};

use crate::support::*;

fn pending(mut node: Value) -> Value {
    node.set("deployment.cells.Room:a", 1).take()
}

fn reasons(report: &Report) -> Vec<Member> {
    report.application.nodes.iter().map(|row| row.reason).collect()
}

fn hold_ups(report: &Report) -> Vec<&str> {
    report.application.nodes.iter().map(|row| row.hold_up.as_deref().unwrap_or("")).collect()
}

#[track_caller]
fn judged(evidence: Evidence, status: Status, reason: Reason) -> Report {
    let report = evidence.convergence();
    let condition = &report.condition;
    assert_eq!((condition.status, condition.reason), (status, reason), "{}", condition.message);
    assert_eq!(report.is_converged(), status == Status::True);
    report
}

#[test]
fn a_members_reason_follows_from_its_body() {
    for (body, reason) in [
        (&mut Value::Null, Member::Unavailable),
        (&mut json!([]), Member::Unavailable),
        (&mut json!({"error": "actor_stopped"}), Member::Unavailable),
        (node(0).set("deployment.cells.Room:a", 3), Member::Unavailable),
        (node(0).set("shutdown.runtime_generation", "x".repeat(129)), Member::Unavailable),
        (node(0).unset("deployment"), Member::Unsupported),
        (node(0).set("deployment.cells.Room:a", 0), Member::CellsTransitioning),
        (node(0).set("deployment.swapping", 1), Member::CellsTransitioning),
        (node(0).set("deployment.draining", [json!({"generation": 1})]), Member::Converged),
        (node(0).set("deployment.cells", json!({})), Member::Converged),
        (node(0).set("restoring", 5), Member::Converged),
        (node(0).set("node_load", Value::Null), Member::Converged),
        (node(0).set("node_load.sampled_ms", 1), Member::Converged),
        (node(0).set("shutdown.schema_version", 2), Member::Converged),
        (node(0).unset("shutdown"), Member::Converged),
    ] {
        let report = poll(&[body.clone(), node(1)]).convergence();
        assert_eq!(reasons(&report), [reason, Member::Converged], "{body}");
        assert_eq!(report.is_converged(), reason == Member::Converged, "{body}");

        let row = &report.application.nodes[0];
        let observed = matches!(reason, Member::Converged | Member::CellsTransitioning);
        assert_eq!([row.version.is_some(), row.message.is_none()], [observed; 2], "{body}");
    }
}

#[test]
fn only_http_501_is_unsupported() {
    for (code, reason, meaning) in [
        (302, Member::Unavailable, "HTTP 302: a redirect"),
        (404, Member::Unavailable, "internal listener"),
        (500, Member::Unavailable, "only 200 counts"),
        (501, Member::Unsupported, "doesn't serve its state"),
        (503, Member::Unavailable, "recovers"),
    ] {
        let mut evidence = poll(&nodes(1));
        evidence.readings[0].state = Err(Failure::status(code));
        let report = judged(evidence, Status::Unknown, IncompleteCoverage);
        assert_eq!(reasons(&report), [reason]);
        assert_says(&report.condition.message, meaning);
    }
}

#[test]
fn an_answer_is_fresh_for_90_seconds_and_never_from_the_future() {
    for (received, reason) in [
        (-90_001, Member::StaleOrIncomplete),
        (-90_000, Member::Converged),
        (0, Member::Converged),
        (1, Member::StaleOrIncomplete),
    ] {
        let mut evidence = poll(&nodes(1));
        evidence.readings[0].received_at = at(received);
        assert_eq!(reasons(&evidence.convergence()), [reason], "{received}");
    }
}

#[test]
fn an_answer_may_precede_its_container_by_five_seconds_of_skew() {
    for (started, reason) in [(5000, Member::Converged), (5001, Member::StaleOrIncomplete)] {
        let cluster = Cluster::new(Persistent, 1)
            .with(|it| it.container(0).set("state.running.startedAt", at(started)));
        assert_eq!(reasons(&cluster.poll().convergence()), [reason], "{started}");
    }
}

#[test]
fn an_answer_that_goes_stale_during_the_poll_leaves_the_totals() {
    let mut evidence = poll(&[pending(node(0)), pending(node(1))]);
    evidence.readings[1].received_at = at(91_000);
    evidence.judged_at = at(91_000);

    let report = judged(evidence, Status::Unknown, IncompleteCoverage);
    assert_eq!(reasons(&report), [Member::StaleOrIncomplete, Member::CellsTransitioning]);
    let totals = report.application;
    assert_eq!((totals.observed_nodes, totals.unavailable_nodes, totals.pending_cells), (1, 1, 1));
}

#[test]
fn one_process_at_two_addresses_is_neither_member() {
    let report = judged(poll(&[node(0), node(1), node(0)]), Status::Unknown, IncompleteCoverage);
    assert_eq!(reasons(&report), [Member::Unavailable, Member::Converged, Member::Unavailable]);
}

#[test]
fn one_address_given_twice_is_not_two_members() {
    let mut evidence = poll(&[node(0).unset("shutdown").take()]);
    evidence.opening = Inventory::of([evidence.opening.targets()[0].address.address().unwrap(); 2]);
    evidence.closing = evidence.opening.clone();
    judged(evidence, Status::Unknown, IncompleteCoverage);
}

#[test]
fn a_member_needs_exactly_one_reading_and_others_are_ignored() {
    let whole = poll(&nodes(2));
    let [first, second, stranger] =
        poll(&[node(0), node(1), on("v9", node(2))]).readings.try_into().unwrap();
    for (readings, reason) in [
        (vec![first.clone()], IncompleteCoverage),
        (vec![first.clone(), stranger.clone()], IncompleteCoverage),
        (vec![first.clone(), first.clone(), second.clone()], IncompleteCoverage),
        (vec![stranger, second, first], Converged),
    ] {
        let mut evidence = whole.clone();
        evidence.readings = readings;
        assert_eq!(evidence.convergence().condition.reason, reason);
    }
}

#[test]
fn the_first_matching_row_gives_the_condition() {
    // Every row matches at first. Each step repairs the one that decided.
    let mut fleet = [pending(on("v2", node(0))), node(1), Value::Null];
    let expecting = |fleet: &[Value], version| poll(fleet).expecting(Expect::version(version));

    let mut evidence = expecting(&fleet, "v3");
    evidence.closing = Inventory::Unavailable("no such name".into());
    judged(evidence.clone(), Status::Unknown, MembershipUnavailable);

    evidence.closing = poll(&nodes(2)).closing;
    judged(evidence, Status::Unknown, MembershipChanged);

    judged(expecting(&fleet, "v3"), Status::Unknown, IncompleteCoverage);

    fleet[2] = on("v2", node(2));
    judged(expecting(&fleet, "v3"), Status::False, MixedVersions);

    fleet[1] = on("v2", node(1));
    judged(expecting(&fleet, "v3"), Status::False, UnexpectedVersion);

    judged(expecting(&fleet, "v2"), Status::False, Converging);

    fleet[0] = on("v2", node(0));
    judged(expecting(&fleet, "v2"), Status::True, Converged);
}

#[test]
fn coverage_needs_exactly_the_expected_number_and_at_least_one() {
    for (found, expected, unavailable) in [(0, 0, 0), (0, 3, 3), (2, 3, 1), (3, 2, 0)] {
        let mut evidence = poll(&nodes(found));
        let members =
            evidence.opening.targets().iter().flat_map(|target| target.address.address()).collect();
        evidence.opening = Inventory::Addresses { members, expected, resolved: true };
        evidence.closing = evidence.opening.clone();

        let report = judged(evidence, Status::Unknown, IncompleteCoverage);
        let count = format!("{found} members and expects {expected}");
        assert_says(&report.condition.message, if expected == 0 { "no members" } else { &count });
        assert_eq!(report.application.unavailable_nodes, unavailable);
        assert_eq!(report.application.observed_version, None);
    }
}

#[test]
fn an_unknown_verdict_still_names_members_on_the_wrong_version() {
    let evidence = poll(&[on("v2", node(0)), node(1), Value::Null]);
    let message =
        |evidence| judged(evidence, Status::Unknown, IncompleteCoverage).condition.message;
    assert_eq!(
        message(evidence.clone()),
        "2 of 3 members observed; 127.0.0.3:8081: no answer; \
         127.0.0.1:8081: on `v2`, unlike other members; \
         127.0.0.2:8081: on `v1`, unlike other members"
    );
    assert_says(
        &message(evidence.expecting(Expect::version("v2"))),
        "127.0.0.2:8081: on `v1`, not the expected `v2`",
    );
}

#[test]
fn the_message_tells_agreement_from_an_expectation_met() {
    for (members, expect, message) in [
        (1, Expect::Any, "1 member agrees on `v1`, but no version was named as the expected one"),
        (
            2,
            Expect::Annotated,
            "2 members agree on `v1`, but no version was named as the expected one",
        ),
        (1, Expect::version("v1"), "1 member runs the expected `v1`"),
        (2, Expect::deploy("chat", "v1"), "2 members run the expected `v1`"),
    ] {
        assert_eq!(
            poll(&nodes(members)).expecting(expect).convergence().condition.message,
            message
        );
    }
}

#[test]
fn a_rollback_is_a_version_like_any_other() {
    let rolled_back = |index, cell| {
        let cells = json!({"Room:a": cell});
        node(index).set("deployment.generation", 3).set("deployment.cells", cells).take()
    };
    let back = |fleet: &[Value]| poll(fleet).expecting(Expect::version("v1"));
    judged(back(&[rolled_back(0, 3), on("v2", node(1))]), Status::False, MixedVersions);
    // A cell that never left the first generation of `v1` is pending all the same.
    judged(back(&[rolled_back(0, 3), rolled_back(1, 1)]), Status::False, Converging);
    judged(back(&[rolled_back(0, 3), rolled_back(1, 3)]), Status::True, Converged);
}

#[test]
fn generations_are_never_compared_between_nodes() {
    let mut veteran = node(1);
    veteran.set("deployment.generation", 99).set("deployment.cells", json!({"Room:a": 99}));
    judged(poll(&[node(0), veteran, node(2)]), Status::True, Converged);
}

#[test]
fn one_version_under_two_prefixes_is_mixed() {
    let other = node(1).set("deployment.prefix", "deploy/blog/v1").take();
    let evidence = poll(&[node(0), other, node(2)]).expecting(Expect::version("v1"));
    let report = judged(evidence, Status::False, MixedVersions);
    assert_eq!(hold_ups(&report), ["", "on `deploy/blog/v1`, unlike other members", ""]);
    assert_eq!(report.application.observed_version, None);
    assert_eq!(
        json!(report.application.versions),
        json!([
            {"version": "v1", "prefix": "deploy/blog/v1", "nodes": 1},
            {"version": "v1", "prefix": "deploy/chat/v1", "nodes": 2},
        ])
    );
}

#[test]
fn a_deploy_expects_its_workers_prefix_too() {
    let evidence = poll(&nodes(1)).expecting(Expect::deploy("blog", "v1"));
    let report = judged(evidence, Status::False, UnexpectedVersion);
    assert_eq!(hold_ups(&report), ["on `deploy/chat/v1`, not the expected `deploy/blog/v1`"]);
    assert_eq!(report.application.observed_version.unwrap().prefix, "deploy/chat/v1");
}

#[test]
fn the_members_that_hold_things_up_are_marked() {
    let (old, odd) = ("on `v1`, not the expected `v2`", "on `v2`, unlike other members");
    let fleet = [node(0), pending(node(1)), on("v2", node(2))];
    let expecting = poll(&fleet).expecting(Expect::version("v2"));
    assert_eq!(hold_ups(&expecting.convergence()), [old, old, ""]);
    assert_eq!(hold_ups(&poll(&fleet).convergence()), ["", "1 cell pending", odd]);
    assert_eq!(hold_ups(&poll(&fleet[1..]).convergence()), ["on `v1`, unlike other members", odd]);
}

#[test]
fn pending_and_swapping_cells_are_never_added() {
    let mut fleet = [pending(node(0)), pending(node(1)), node(2)];
    fleet[1].set("deployment.cells.Room:b", 1).set("deployment.swapping", 2);
    fleet[2].set("deployment.swapping", 5);

    let report = judged(poll(&fleet), Status::False, Converging);
    assert_eq!((report.application.pending_cells, report.application.swapping_cells), (3, 7));
    assert_eq!(
        hold_ups(&report),
        ["1 cell pending", "2 cells pending, 2 swapping", "5 cells swapping"]
    );
}

#[test]
fn a_message_stays_short_in_a_large_fleet() {
    let message = |hung| poll(&vec![Value::Null; hung]).convergence().condition.message;
    assert!(message(8).ends_with("127.0.0.7:8081, 127.0.0.8:8081: no answer"), "{}", message(8));
    assert_says(&message(200), ", and 192 more: no answer");
}

#[test]
fn a_version_stays_text_in_messages() {
    let message = |version: &str| poll(&[on(version, node(0))]).convergence().condition.message;
    assert_says(&message("\x1b[2J\n\u{202e}\u{200b}é"), r"`\u{1b}[2J\n\u{202e}\u{200b}é`");
    assert_says(&message(&"é".repeat(48)), &format!("`{}`", "é".repeat(48)));
    assert_says(&message(&"é".repeat(49)), &format!("`{}...`", "é".repeat(46)));
}

#[test]
fn the_cells_left_are_the_pending_ones_and_all_on_a_wrong_version() {
    let fleet = [pending(node(0)), on("v0", node(1)), node(2), Value::Null];
    assert_eq!(poll(&fleet).expecting(Expect::version("v1")).convergence().cells_left(), Some(4));
    assert_eq!(poll(&[Value::Null]).convergence().cells_left(), None);
}

#[test]
fn a_report_names_its_fleet_without_the_way_to_read_it() {
    let mut cluster = Cluster::new(Persistent, 1);
    let plain = cluster.subject.clone();
    (cluster.subject.port, cluster.subject.container) =
        (9000.try_into().ok(), Some("celld".into()));
    assert_eq!(cluster.poll().convergence().fleet, Some(plain));
}
