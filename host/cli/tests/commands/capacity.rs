//! `capacity`: whether the fleet can lose a member.

use celld_state_sim::{Fault, Fleet, Model, Runtime};
use serde_json::Value;

use crate::support::{ENGINES, on, row};

fn answer(fleet: &Fleet, engine: &str) -> (Option<i32>, Value) {
    let outcome = on(fleet, "capacity -o json --engine").arg(engine).run();
    let condition = &outcome.json()["condition"];
    assert_eq!(condition["type"], "CanLoseMember");
    (outcome.code, condition["status"].clone())
}

#[test]
fn the_answer_and_the_exit_code_follow_one_members_state() {
    type Change = fn(&mut Model);
    let cases: [(Change, i32, &str); 12] = [
        (|_| {}, 0, "True"),
        (|node| node.load.rebalance_paused = true, 0, "True"),
        (|node| node.load.restoring = 3, 0, "True"),
        (|node| node.load.pressured = true, 1, "False"),
        (|node| node.load.low_memory = true, 1, "False"),
        (|node| node.load.draining = true, 1, "False"),
        (|node| node.load.activation_waiting = 1, 1, "False"),
        (|node| node.runtime = Runtime::Stock, 0, "True"),
        (|node| (node.runtime, node.load.pressured) = (Runtime::Stock, true), 1, "False"),
        (|node| node.runtime = Runtime::Legacy, 3, "Unknown"),
        (|node| node.shutdown_schema = 2, 3, "Unknown"),
        (|node| node.clock_skew_ms = -60_000, 3, "Unknown"),
    ];
    for (change, code, status) in cases {
        let fleet = Fleet::start(3, 10).unwrap();
        fleet[1].update(change);
        // Compiling the module is slow, so it gets only the cases about stock nodes.
        for engine in &ENGINES[..if fleet[1].model().runtime == Runtime::Stock { 2 } else { 1 }] {
            assert_eq!(
                answer(&fleet, engine),
                (Some(code), status.into()),
                "{:?}",
                fleet[1].model()
            );
        }
    }
}

#[test]
fn a_fleet_needs_two_members_to_lose_one_on_either_engine() {
    for engine in ENGINES {
        assert_eq!(answer(&Fleet::start(1, 10).unwrap(), engine), (Some(1), "False".into()));
        assert_eq!(answer(&Fleet::start(2, 10).unwrap(), engine), (Some(0), "True".into()));
    }
}

#[test]
fn a_member_has_a_sample_or_the_reason_for_having_none() {
    let fleet = Fleet::start(2, 10).unwrap();
    fleet[0].set_fault(Fault::Recovering);
    let nodes = &on(&fleet, "capacity -o json").run().exits(3).json()["nodes"];
    assert_eq!(row(nodes, &fleet[0]).get("sample"), None);
    assert!(row(nodes, &fleet[0])["message"].as_str().unwrap().contains("503"), "{nodes:#}");
    assert_eq!(row(nodes, &fleet[1])["sample"]["residentCells"], 10);
}
