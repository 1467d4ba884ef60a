//! `inspect`: saved responses.

use celld_state_sim::{Model, Runtime};
use serde_json::Value;

use crate::support::{ENGINES, OLD, Scratch, call};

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
