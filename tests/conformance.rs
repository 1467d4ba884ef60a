//! Known bytes give known answers, natively and under wasmtime. `tests/web` does the same under Node.

use std::{
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use celld_state::{DEFAULT_MAX_BYTES, Evidence, Reason, json::Answer};
use celld_state_host::Engine;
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
