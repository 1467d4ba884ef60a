//! The three engines give the same answer to any input: native, wasmtime, and wasm-bindgen in Node.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use celld_state::{DEFAULT_MAX_BYTES, Departure, Evidence, admission::Facts, json};
use celld_state_host::Engine;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    strategy::ValueTree,
    test_runner::TestRunner,
};
use serde_json::{Value, json};

const CASES: usize = 500;

/// Values at the edges of the rules, and where a 32-bit module might part from a 64-bit host.
const ODDITIES: &str = r#"[null, true, false, {}, [], "", 0, 1, 3, -1, 0.5, 1e308, 2147483648,
    4294967295, 4294967296, 1125899906842625, 9007199254740993, 18446744073709551615, "v2", "False",
    "\u001b[2J é😀", "::1", "12345678901n", "2027-01-02T09:58:30Z", "9999-12-31T23:59:60+01:00"]"#;

#[derive(Debug)]
enum Call {
    Decode(Vec<u8>),
    Judge(Value),
    Admit(Value, Value),
}

/// One of the JSON values in `lines`, with up to two values anywhere in it replaced.
fn edited<'a>(lines: impl Iterator<Item = &'a str>) -> impl Strategy<Value = Value> {
    let originals: Vec<Value> = lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
    let oddities: Vec<Value> = serde_json::from_str(ODDITIES).unwrap();
    let edits = vec((any::<Index>(), select(oddities)), 0..3);
    (select(originals), edits).prop_map(|(mut value, edits)| {
        for (place, oddity) in edits {
            let mut leaves = leaves(&mut value);
            let place = place.index(leaves.len());
            *leaves[place] = oddity;
        }
        value
    })
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(_) | Value::Object(_) if *value == json!([]) || *value == json!({}) => {
            vec![value]
        }
        Value::Array(elements) => elements.iter_mut().flat_map(leaves).collect(),
        Value::Object(members) => members.values_mut().flat_map(leaves).collect(),
        scalar => vec![scalar],
    }
}

fn calls() -> Vec<Call> {
    let cases = include_str!("../cases/decode.jsonl").lines();
    let cases: Vec<Value> = cases.map(|line| serde_json::from_str(line).unwrap()).collect();
    let bodies = edited(cases.iter().filter_map(|case| case["body"].as_str()));
    let damage = vec(any::<(Index, u8)>(), 0..2);
    let call = prop_oneof![
        (bodies, damage).prop_map(|(body, damage)| {
            let mut body = body.to_string().into_bytes();
            damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut body) = byte);
            Call::Decode(body)
        }),
        edited(include_str!("../fuzz/seeds/evidence.jsonl").lines()).prop_map(Call::Judge),
        edited(include_str!("../fuzz/seeds/review.jsonl").lines())
            .prop_map(|mut pair| Call::Admit(pair[0].take(), pair[1].take())),
    ];
    vec(call, CASES).new_tree(&mut TestRunner::deterministic()).unwrap().current()
}

/// `None` for input that the host's types can't hold, which never reaches an engine.
async fn answer(engine: &Engine, call: &Call) -> Option<String> {
    Some(match call {
        Call::Decode(body) => format!("{:?}", engine.decode(body, DEFAULT_MAX_BYTES).await),
        Call::Judge(evidence) => {
            let evidence = Evidence::from_json(evidence.to_string().as_bytes()).ok()?;
            let departure = Departure::for_good(
                evidence.opening.targets().pop().map(|it| it.name).unwrap_or_default(),
            );
            let removal = engine.removal(&evidence, &departure).await;
            format!(
                "{:?}",
                (engine.convergence(&evidence).await, engine.capacity(&evidence).await, removal)
            )
        }
        Call::Admit(review, facts) => {
            let facts: Facts = serde_json::from_str(&facts.to_string()).ok()?;
            format!("{:?}", engine.admit(review.to_string().as_bytes(), &facts).await)
        }
    })
}

#[tokio::test]
async fn wasmtime_agrees_with_the_native_core() {
    let (native, wasm) = (Engine::native(), Engine::wasm().await.unwrap());
    let mut answers = String::new();
    for call in calls() {
        let expected = answer(&native, &call).await;
        assert_eq!(answer(&wasm, &call).await, expected, "{call:?}");
        answers.extend(expected);
    }
    // Seeds that no longer parse would leave little to compare.
    for answer in [
        "Malformed",
        "reason: Converged",
        "SufficientRoom",
        "Removable",
        "rule: Unsettled",
        "rule: Safe",
    ] {
        assert!(answers.contains(answer), "no call gave `{answer}`");
    }
}

#[test]
#[ignore = "needs Node: run tests/run"]
fn node_agrees_with_the_native_core() {
    let bytes = |value: &Value| value.to_string().into_bytes();
    let encode = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
    let (requests, expected): (Vec<_>, Vec<_>) = (calls().iter())
        .flat_map(|call| match call {
            Call::Decode(body) => {
                vec![(json!(["decode", encode(body)]), json::decode(body, DEFAULT_MAX_BYTES))]
            }
            Call::Judge(evidence) => {
                let evidence = &bytes(evidence);
                vec![
                    (json!(["evaluate", encode(evidence)]), json::evaluate(evidence)),
                    (json!(["capacity", encode(evidence)]), json::capacity(evidence)),
                ]
            }
            Call::Admit(review, facts) => {
                let (review, facts) = (&bytes(review), &bytes(facts));
                vec![(json!(["admit", encode(review), encode(facts)]), json::admit(review, facts))]
            }
        })
        .unzip();

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes(&json!(requests))).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/engines/answer.mjs");
    let output = Command::new("node").arg(script).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let answers: Vec<String> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), expected.len());
    for ((answer, expected), request) in answers.iter().zip(&expected).zip(&requests) {
        assert_eq!(answer, expected, "{request}");
    }
}
