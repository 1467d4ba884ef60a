//! `can-remove`: whether one member may go.

use celld_state_sim::{Fault, Fleet, Model, Runtime};

use crate::support::{Call, ENGINES, NEW, OLD, Scratch, call, on, row};

fn stock(members: usize) -> Fleet {
    let fleet = Fleet::start(members, 5).unwrap();
    fleet.update(|node| node.runtime = Runtime::Stock);
    fleet
}

/// Asks about the fleet's first member.
fn ask(fleet: &Fleet, flags: &str) -> Call {
    on(fleet, &format!("can-remove {} {flags}", fleet[0].address()))
}

#[test]
fn the_exit_status_the_cause_and_the_setting_follow_one_survivor() {
    type Change = fn(&mut Model);
    let cases: [(Change, &str, i32, &str); 9] = [
        (|node| node.load.restoring = 8, "", 0, "may go"),
        (|node| node.load.restoring = 9, "", 1, "hint: --max-restoring"),
        (|node| node.load.restoring = 9, "--max-restoring 9", 0, "may go"),
        (|node| node.load.activation_waiting = 1, "", 1, "1 cold start queued"),
        (|node| node.load.draining = true, "", 1, "leaving too"),
        (|node| node.load.pressured = true, "", 0, "no room (pressured)"),
        (|node| node.load.pressured = true, "--for-good", 1, "hint: --for-good"),
        (|node| node.clock_skew_ms = -60_000, "--for-good", 3, "over 45 s old"),
        (|node| node.deploy(NEW), "", 1, "5 cells pending"),
    ];
    for (change, flags, code, words) in cases {
        let fleet = stock(3);
        fleet[1].update(change);
        ask(&fleet, flags).run().exits(code).prints(words);
    }
}

#[test]
fn a_survivor_that_cant_be_read_is_unknown_and_the_leaver_neednt_be() {
    let fleet = stock(3);
    fleet[0].set_fault(Fault::Refuse);
    ask(&fleet, "").run().exits(0);
    fleet[1].set_fault(Fault::Recovering);
    ask(&fleet, "").run().exits(3).prints("HTTP 503");
}

#[test]
fn a_stranger_is_a_wrong_call_on_either_engine_even_with_a_timeout() {
    let fleet = stock(2);
    for engine in ENGINES {
        let outcome = on(&fleet, "can-remove 127.0.0.1:1 --timeout 1h --engine").arg(engine).run();
        outcome.says("not a member").refuses(&fleet[0].address().to_string());
    }
}

#[test]
fn an_expected_version_breaks_a_tie() {
    let fleet = stock(4);
    fleet[2..].iter().for_each(|node| node.update(|node| node.deploy(NEW)));
    fleet.settle();
    ask(&fleet, "").run().exits(1).prints("hint: name the right version with --expect-version");
    ask(&fleet, "--expect-version").arg(NEW).run().exits(0);
    ask(&fleet, "--expect-version").arg(OLD).run().exits(1);
}

#[test]
fn a_timeout_makes_it_wait_with_progress() {
    let fleet = stock(2);
    fleet[1].set_fault(Fault::Recovering);
    ask(&fleet, "--timeout 100ms").run().exits(3).says("timed out after 100ms");

    let mut waiting = ask(&fleet, "--timeout 10m --interval 20ms").start();
    waiting.until_it_says("IncompleteCoverage");
    fleet[1].update(|node| node.load.restoring = 40);
    fleet[1].clear_fault();
    waiting.until_it_says("40 cells restoring");
    fleet[1].update(|node| node.load.restoring = 3);
    waiting.finish().exits(0);
}

#[test]
fn a_replay_gives_the_recorded_answer_under_the_recorded_settings() {
    let (fleet, scratch) = (stock(3), Scratch::new());
    fleet[1].update(|node| node.load.restoring = 3);
    let live = ask(&fleet, "-o json --for-good --max-restoring 2 --record")
        .arg(scratch.path("saved"))
        .run()
        .exits(1);
    let report = live.reports("SurvivorsUnsettled");
    assert_eq!(row(&report["nodes"], &fleet[1])["findings"][0]["limit"], 2);
    drop(fleet);
    for engine in ENGINES {
        assert_eq!(
            call("replay -o json --engine").arg(engine).arg(scratch.path("saved")).run(),
            live
        );
    }
}

#[test]
fn status_has_a_restoring_column_only_while_a_member_restores() {
    let fleet = stock(2);
    assert!(!on(&fleet, "status").run().exits(0).stdout.contains("RESTORING"));
    fleet[1].update(|node| node.load.restoring = 12);
    on(&fleet, "status").run().exits(0).prints("RESTORING").prints(" 12");
}
