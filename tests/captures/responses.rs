//! Real responses of `GET /state`.

use std::time::SystemTime;

use celld_state_sim::{Fault, Fleet};
use celld_state_tests::run::Ran;
use serde_json::Value;

use crate::{ENGINES, command, read};

/// Two nodes that answer with `file`, with only its time stamp brought up to date.
fn serving(file: &str, edit: (&str, &str)) -> Fleet {
    let (fleet, body) = (Fleet::start(2, 0).unwrap(), read(file).replace(edit.0, edit.1));
    let stamp =
        body.parse::<Value>().unwrap()["node_load"]["sampled_ms"].as_u64().unwrap_or(u64::MAX);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let body = body.replace(&stamp.to_string(), &now.to_string());
    fleet.iter().for_each(|node| node.set_fault(Fault::Body(body.clone().into())));
    fleet
}

const UNEDITED: (&str, &str) = ("{", "{");

#[tokio::test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
async fn they_decode_as_the_operator_decodes_them_and_get_their_verdicts() {
    let expected: Value = read("expected.json").parse().unwrap();
    for (file, reason) in [
        ("fork-initial.json", "Converged"),
        ("fork-transition.json", "Converging"),
        ("fork-adopted.json", "Converged"),
        ("fork-rollback.json", "Converged"),
        ("stock-0.4.1.json", "Converged"),
    ] {
        for engine in ENGINES {
            let inspect = command(&format!("inspect - -o json --engine {engine}"));
            let mut state = Ran::with_input(inspect, &read(file)).await.exits(0).json();
            state
                .pointer_mut("/capacity/error")
                .map(|error| error.as_object_mut().unwrap().remove("message"));
            for part in ["application", "capacity"] {
                assert_eq!(state[part], expected[file][part], "{file}, {engine}");
            }
            assert_eq!(state.get("coHosted"), None);

            let fleet = serving(file, UNEDITED);
            let status =
                command(&format!("status -o json --engine {engine} --node {}", fleet[0].address()));
            let report = Ran::of(status).await.json();
            assert_eq!(report["condition"]["reason"], reason, "{file}, {engine}");
            let version = &report["application"]["observedVersion"]["version"];
            assert_eq!(*version, expected[file]["application"]["version"]);
        }
    }
}

#[tokio::test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
async fn stock_nodes_report_their_load() {
    let pressured = (r#""pressured":false"#, r#""pressured":true"#);
    for (file, rss) in [
        ("stock-0.4.1.json", 51_093_504),
        ("load/stock-0.5.0-owner.json", 48_193_536),
        ("load/stock-0.5.0-before-stop.json", 54_042_624),
    ] {
        Ran::with_input(command("inspect -"), &read(file)).await.exits(0).says("has room");
        for (engine, (edit, code)) in
            ENGINES.into_iter().flat_map(|it| [(it, (UNEDITED, 0)), (it, (pressured, 1))])
        {
            let fleet = serving(file, edit);
            let capacity = command(&format!(
                "capacity -o json --engine {engine} --node {}",
                fleet.address_list()
            ));
            let report = Ran::of(capacity).await.exits(code).json();
            assert_eq!(report["nodes"][0]["sample"]["rssBytes"], rss, "{file}, {engine}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
async fn celld_0_3_has_no_load_and_may_restart_by_its_cold_starts() {
    let queued = (r#""activation_waiting":0"#, r#""activation_waiting":2"#);
    for engine in ENGINES {
        for (edit, code, words) in
            [(UNEDITED, 0, "version went unchecked"), (queued, 1, "2 cold starts queued")]
        {
            let fleet = serving("load/stock-0.3.0.json", edit);
            let flags = format!("--engine {engine} --node {}", fleet.address_list());
            Ran::of(command(&format!("capacity {flags}")))
                .await
                .exits(3)
                .says("`node_load` is absent");
            Ran::of(command(&format!("can-remove {} {flags}", fleet[0].address())))
                .await
                .exits(code)
                .says(words);
        }
    }
}
