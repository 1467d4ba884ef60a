//! Known bytes give known answers, natively and under wasmtime. `tests/web` does the same under Node.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use celld_state::{DEFAULT_MAX_BYTES, Evidence, Reason, json::Answer};
use celld_state_host::{Client, Engine, Fleet};
use celld_state_sim::{Fault, Model, Node};
use serde_json::Value;
use tokio::sync::OnceCell;

async fn engines() -> [(&'static str, Engine); 2] {
    static WASM: OnceCell<Engine> = OnceCell::const_new();
    let wasm = WASM.get_or_init(async || Engine::wasm().await.unwrap()).await;
    [("native", Engine::native()), ("wasm", wasm.clone())]
}

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Checks the answer, whose messages the cases leave open, and that the engines word them alike.
async fn assert_decodes(name: &str, body: &[u8], expected: &Value) {
    for (engine_name, engine) in engines().await {
        let result = engine.decode(body, DEFAULT_MAX_BYTES).await.unwrap();
        assert_eq!(result, celld_state::decode(body, DEFAULT_MAX_BYTES), "{name}, {engine_name}");
        let mut answer = serde_json::to_value(Answer::from(&result)).unwrap();
        // The cases hold only the parts that the operator's decoder gives too.
        let parts = ["error", "application", "capacity"];
        answer.as_object_mut().unwrap().retain(|name, _| parts.contains(&name.as_str()));
        for path in ["/error", "/application/error", "/capacity/error"] {
            if let Some(Value::Object(error)) = answer.pointer_mut(path) {
                assert_ne!(error.remove("message").unwrap(), "", "{name}, {engine_name}");
            }
        }
        assert_eq!(answer, *expected, "{name}, {engine_name}");
    }
}

#[tokio::test]
async fn every_decoder_case_passes() {
    let cases = include_str!("cases/decode.jsonl").lines();
    assert!(cases.clone().count() >= 92);
    for case in cases.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let body = match case["body"].as_str() {
            Some(text) => text.into(),
            None => BASE64_STANDARD.decode(case["bodyBase64"].as_str().unwrap()).unwrap(),
        };
        assert_decodes(case["name"].as_str().unwrap(), &body, &case["expect"]).await;
    }
}

/// The responses of real nodes belong to others, so they are read from beside the checkout.
#[tokio::test]
async fn responses_of_real_nodes_decode_and_get_their_verdicts_over_http() {
    let captures = here("../../shared/captures");
    if !captures.is_dir() {
        // `eprintln!` would be captured, and the skip would pass for a success.
        return writeln!(io::stderr(), "SKIPPED: no real responses in {}", captures.display())
            .unwrap();
    }
    let expected = read_json(&captures.join("expected.json"));
    let verdicts = [
        ("fork-initial.json", Reason::Converged),
        ("fork-transition.json", Reason::Converging),
        ("fork-adopted.json", Reason::Converged),
        ("fork-rollback.json", Reason::Converged),
        ("stock-0.4.1.json", Reason::Converged),
    ];
    let node = Node::start(Model::new(0)).unwrap();
    for (file, reason) in verdicts {
        let body = fs::read(captures.join(file)).unwrap();
        assert_decodes(file, &body, &expected[file]).await;

        node.set_fault(Fault::Body(body));
        for (engine_name, engine) in engines().await {
            let fleet = Fleet::nodes([node.address().try_into().unwrap()]);
            let report =
                fleet.with_client(Client::new().with_engine(engine)).convergence().await.unwrap();
            assert_eq!(report.condition.reason, reason, "{file}, {engine_name}");
            let version = report.application.observed_version.unwrap().version;
            assert_eq!(version, expected[file]["application"]["version"], "{file}, {engine_name}");
        }
    }
}

/// Users keep evidence, so these files must replay in every later release: add more, and edit none.
#[tokio::test]
async fn evidence_of_format_1_still_replays() {
    // The verdict, the members observed, the cells pending, and whether it can lose a member.
    let samples = [
        ("converged", (Reason::Converged, 3, 0, Reason::SufficientRoom)),
        ("converging", (Reason::Converging, 3, 120, Reason::InsufficientRoom)),
        ("faults", (Reason::IncompleteCoverage, 3, 80, Reason::IncompleteCoverage)),
    ];
    for (name, expected) in samples {
        let evidence = fs::read(here(&format!("evidence/format-1-{name}.json"))).unwrap();
        let evidence = Evidence::from_json(&evidence).unwrap();
        for (engine_name, engine) in engines().await {
            let report = engine.convergence(&evidence).await.unwrap();
            let (observed, pending) =
                (report.application.observed_nodes, report.application.pending_cells);
            let room = engine.capacity(&evidence).await.unwrap().condition.reason;
            assert_eq!(
                (report.condition.reason, observed, pending, room),
                expected,
                "{name}, {engine_name}"
            );
        }
    }
}
