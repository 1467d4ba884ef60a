//! `inspect`: saved responses.

use std::path::PathBuf;

use celld_state_sim::{Fleet, Model, Runtime};
use serde_json::Value;

use crate::{
    replay::record,
    support::{ENGINES, OLD, Scratch, call, on},
};

fn body(runtime: Runtime) -> Vec<u8> {
    Model::new(1).with_cells(3).with_runtime(runtime).body(1_790_000_000_000)
}

#[test]
fn it_succeeds_when_a_part_decoded_and_none_is_wrong() {
    let wrong_cell =
        String::from_utf8(body(Runtime::Fork)).unwrap().replace(r#"":1,"Room"#, r#"":9,"Room"#);
    let cases = [
        (body(Runtime::Fork), 0, "/application/version", OLD),
        (body(Runtime::Stock), 0, "/capacity/error/kind", "unsupported"),
        (body(Runtime::Legacy), 1, "/application/error/kind", "unsupported"),
        (wrong_cell.into(), 1, "/application/error/kind", "invalid"),
        (Model::new(1).actor_stopped_body(), 1, "/error/kind", "node-error"),
        (br#"{"a":1,"a":2}"#.into(), 1, "/error/kind", "duplicate-key"),
        (b"".into(), 1, "/error/kind", "malformed"),
    ];
    for (body, code, member, value) in cases {
        assert_eq!(
            call("inspect -o json -").input(body).run().exits(code).json().pointer(member).unwrap(),
            value
        );
    }
}

#[test]
fn each_file_gets_its_line_in_order_on_either_engine() {
    let scratch = Scratch::new();
    let files =
        [("fork", body(Runtime::Fork)), ("text", b"hello".into()), ("stock", body(Runtime::Stock))];
    let files = files.map(|(name, body)| scratch.file(name, body));
    let [native, wasm] = ENGINES
        .map(|engine| call("inspect -o json --engine").arg(engine).args(&files).run().exits(1));
    assert_eq!(native, wasm);

    let lines: Vec<Value> =
        native.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [fork, text, stock] = &lines[..] else { panic!("{native:#?}") };
    assert_eq!(fork["capacity"]["residentCells"], 3);
    assert_eq!(text["error"]["kind"], "malformed");
    assert_eq!(stock["capacity"]["error"]["kind"], "unsupported");
}

#[test]
fn the_limit_is_on_the_response_to_the_byte() {
    let body = body(Runtime::Fork);
    let inspect = |limit: usize| {
        call(&format!("inspect -o json - --max-bytes {limit}")).input(body.clone()).run()
    };
    inspect(body.len()).exits(0);
    inspect(body.len() - 1).exits(1).prints("too-large");
    call("inspect - --max-bytes 9").input(body.clone()).run().exits(1).prints("--max-bytes");
}

#[test]
fn several_responses_are_compared_but_not_judged() {
    let scratch = Scratch::new();
    let mut moved = Model::new(2).with_cells(3);
    moved.deploy("v2");
    let [a, b] = ["a", "b"].map(|name| scratch.file(name, body(Runtime::Stock)));
    let (newer, empty) = (scratch.file("newer", moved.body(0)), scratch.file("empty", ""));
    let together = |files: &[&PathBuf]| call("inspect").args(files).run();

    together(&[&a, &b]).exits(0).prints(&format!("the 2 files agree on `{OLD}`; files may be old"));
    together(&[&a, &b, &newer]).exits(0).prints("the 3 files disagree").prints("newer: on `v2`");
    together(&[&a, &empty]).exits(1).prints("can't tell whether the 2 files agree");
    assert!(!together(&[&a]).stdout.contains("agree"));
}

#[test]
fn other_json_is_not_taken_for_an_old_celld() {
    let fleet = Fleet::start(1, 1).unwrap();
    let report = on(&fleet, "status -o json").run().stdout;
    let body = body(Runtime::Fork);
    for (content, kind, cause) in [
        (report.clone().into(), "not-a-response", "status --record"),
        (report.repeat(2).into(), "not-a-response", "it is a report"),
        (record(&fleet, OLD).into(), "evidence", "celld-state replay"),
        (br#"{"name": "chat", "version": "1.0.0"}"#.into(), "not-a-response", "neither a response"),
        (b"[1, 2]".into(), "not-a-response", "neither a response"),
        (body[..body.len() / 2].to_vec(), "malformed", "cut off"),
        ("{\"a\": \"é".as_bytes()[..8].to_vec(), "malformed", "cut off"),
    ] {
        let answer = call("inspect -o json -").input(content).run().exits(1).prints(cause).json();
        assert_eq!(answer["error"]["kind"], kind, "{cause}");
    }
}
