//! `status --record` and `replay`.

use std::fs;

use celld_state_sim::{Fault, Fleet};
use serde_json::Value;

use crate::support::{ENGINES, NEW, OLD, Scratch, call, on};

/// The evidence that `status` saves.
pub(crate) fn record(fleet: &Fleet, version: &str) -> String {
    let scratch = Scratch::new();
    on(fleet, "status --expect-version")
        .arg(version)
        .arg("--record")
        .arg(scratch.path("evidence.json"))
        .run();
    fs::read_to_string(scratch.path("evidence.json")).unwrap()
}

#[test]
fn a_replay_gives_the_recorded_verdict_after_the_fleet_is_gone() {
    let scratch = Scratch::new();
    let evidence = scratch.path("evidence.json");
    for (version, fault, code) in [(OLD, None, 0), (NEW, None, 1), (OLD, Some(Fault::ShortBody), 3)]
    {
        let fleet = Fleet::start(3, 10).unwrap();
        fault.into_iter().for_each(|fault| fleet[2].set_fault(fault));
        let live = on(&fleet, &format!("status -o json --expect-version {version} --record"))
            .arg(&evidence)
            .run();
        let live = live.exits(code);
        drop(fleet);
        for engine in ENGINES {
            assert_eq!(call("replay -o json --engine").arg(engine).arg(&evidence).run(), live);
        }
    }
}

#[test]
fn evidence_has_a_format_and_no_cell_id_even_from_a_broken_body() {
    let fleet = Fleet::start(4, 10).unwrap();
    fleet[1].set_fault(Fault::Body(br#"{"deployment":{"cells":{"Room:a":1,"Room:a":1}}}"#.into()));
    fleet[2].set_fault(Fault::Body(br#"{"error":"Room:a crashed"}"#.into()));
    let newer = String::from_utf8(fleet[3].model().body(0))
        .unwrap()
        .replace(r#"":1,"Room"#, r#"":9,"Room"#);
    fleet[3].set_fault(Fault::Body(newer.into()));
    let evidence = record(&fleet, OLD);
    assert!(!evidence.contains("Room"), "{evidence}");
    assert_eq!(serde_json::from_str::<Value>(&evidence).unwrap()["format"], 1);
}

#[test]
fn evidence_of_a_later_format_refuses() {
    let mut evidence: Value =
        serde_json::from_str(&record(&Fleet::start(1, 0).unwrap(), OLD)).unwrap();
    evidence["format"] = 2.into();
    for engine in ENGINES {
        call("replay - --engine").arg(engine).input(evidence.to_string()).run().refuses("format");
    }
}

#[test]
fn a_response_is_not_evidence() {
    call("replay -").input(celld_state_sim::Model::new(1).body(0)).run().refuses("evidence");
}

#[test]
fn a_report_is_not_evidence_and_says_how_to_record() {
    let report = on(&Fleet::start(1, 0).unwrap(), "status -o json").run().stdout;
    call("replay -").input(report).run().refuses("status --record");
}

#[test]
fn a_record_that_cannot_be_written_is_a_wrong_call() {
    let (fleet, scratch) = (Fleet::start(1, 0).unwrap(), Scratch::new());
    on(&fleet, "status --record")
        .arg(scratch.path("missing/evidence.json"))
        .run()
        .exits(2)
        .says("evidence.json");
}
