//! Samples, room, and whether a fleet can lose a member.

use celld_state::{Evidence, Failure, Inventory, NoSample, Reason, Reason::*, Status};

use crate::support::*;

fn verdict(evidence: &Evidence) -> (Status, Reason) {
    let condition = evidence.capacity().condition;
    (condition.status, condition.reason)
}

/// Why the first member has no sample, unless it has one.
fn gap(evidence: &Evidence) -> Option<NoSample> {
    let row = evidence.capacity().nodes.remove(0);
    assert_eq!(row.sample.is_none(), row.reason.is_some());
    row.reason
}

#[test]
fn a_fleet_can_lose_a_member_when_it_has_two_and_all_have_room() {
    assert_eq!(verdict(&poll(&nodes(0))), (Status::Unknown, IncompleteCoverage));
    assert_eq!(verdict(&poll(&nodes(1))), (Status::False, SingleMember));
    assert_eq!(verdict(&poll(&nodes(2))), (Status::True, SufficientRoom));
}

#[test]
fn each_sign_of_a_shortage_takes_a_members_room() {
    for (field, value, sign) in [
        ("node_load.memory_headroom", json!(false), "no memory headroom"),
        ("node_load.pressured", json!(true), "pressured"),
        ("node_load.draining", json!(true), "draining"),
        ("capacity_waiting", json!(1), "work waits for capacity"),
        ("activation_waiting", json!(1), "work waits for activation"),
    ] {
        let evidence = poll(&[node(0), node(1).set(field, value).take()]);
        assert_eq!(verdict(&evidence), (Status::False, InsufficientRoom), "{field}");

        let report = evidence.capacity();
        assert_eq!(report.condition.message, format!("127.0.0.2:8081: no room ({sign})"));
        assert!(report.nodes.into_iter().map(|row| row.sample.unwrap().has_room).eq([true, false]));
    }
}

#[test]
fn nothing_else_takes_a_members_room() {
    for (field, value) in [
        ("node_load.rebalance_paused", json!(true)),
        ("restoring", json!(9)),
        ("deployment.swapping", json!(9)),
        ("deployment", Value::Null),
    ] {
        let evidence = poll(&[node(0), node(1).set(field, value).take()]);
        assert_eq!(verdict(&evidence), (Status::True, SufficientRoom), "{field}");
    }
}

#[test]
fn missing_data_is_no_sample_and_comes_before_a_shortage() {
    let short = node(1).set("node_load.pressured", true).take();
    for (body, reason) in [
        (&mut Value::Null, NoSample::Unavailable),
        (&mut node(2), NoSample::Unavailable),
        (node(0).set("node_load", Value::Null), NoSample::Unavailable),
        (node(0).unset("shutdown.runtime_generation"), NoSample::Unavailable),
        (&mut legacy(), NoSample::Unsupported),
        (stock().set("node_load", Value::Null), NoSample::Unavailable),
        (stock().set("node_load.rss_bytes", Value::Null), NoSample::Unavailable),
        (node(0).set("shutdown.schema_version", 2), NoSample::Unsupported),
    ] {
        let evidence = poll(&[body.clone(), short.clone(), node(2)]);
        assert_eq!(gap(&evidence), Some(reason), "{body}");
        assert_eq!(verdict(&evidence), (Status::Unknown, IncompleteCoverage), "{body}");
    }

    let mut evidence = poll(&nodes(2));
    evidence.readings[0].state = Err(Failure::status(501));
    assert_eq!(gap(&evidence), Some(NoSample::Unsupported));
}

#[test]
fn a_stamp_is_at_most_45_seconds_old_and_5_ahead() {
    let stale = Some(NoSample::Stale);
    for (offset, expected) in [(-45_001, stale), (-45_000, None), (5000, None), (5001, stale)] {
        let body = node(0).set("node_load.sampled_ms", NOW + offset).take();
        assert_eq!(gap(&poll(&[body])), expected, "{offset}");
    }
}

#[test]
fn a_sample_can_go_stale_during_the_poll() {
    let mut evidence = poll(&nodes(2));
    evidence.judged_at = at(46_000);
    assert_eq!(verdict(&evidence), (Status::Unknown, IncompleteCoverage));
    assert!(evidence.convergence().is_converged());
}

#[test]
fn a_stamp_may_precede_its_container_by_five_seconds_of_skew() {
    for (offset, expected) in [(-15_000, None), (-15_001, Some(NoSample::Stale))] {
        let mut cluster = Cluster::new(Persistent, 1);
        cluster.container(0).set("state.running.startedAt", at(-10_000));
        cluster.nodes[0].set("node_load.sampled_ms", NOW + offset);
        assert_eq!(gap(&cluster.poll()), expected, "{offset}");
    }
}

#[test]
fn only_the_pod_that_restarts_during_the_reads_loses_its_sample() {
    let evidence = Cluster::new(Bucket, 2).poll_while(|it| it.container(0).set("restartCount", 1));
    assert_eq!(verdict(&evidence), (Status::Unknown, MembershipChanged));
    assert_eq!(gap(&evidence), Some(NoSample::Changed));
    assert!(evidence.capacity().nodes[1].sample.is_some());
}

#[test]
fn without_a_closing_inventory_no_sample_is_confirmed() {
    let mut evidence = poll(&nodes(2));
    evidence.closing = Inventory::Unavailable("no such name".into());
    assert_eq!(verdict(&evidence), (Status::Unknown, MembershipUnavailable));
    assert_eq!(gap(&evidence), Some(NoSample::Changed));
}

#[test]
fn every_expected_member_needs_a_sample() {
    let cluster = Cluster::new(Persistent, 2).with(|it| it.resize(3));
    assert_eq!(verdict(&cluster.poll()), (Status::Unknown, IncompleteCoverage));
}
