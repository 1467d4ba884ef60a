//! Files that people save in place of a response, and whether several responses agree.

use celld_state::{DEFAULT_MAX_BYTES, decode, json, saved::Mishap};

use crate::support::*;

#[test]
fn each_mishap_is_told_from_a_response() {
    let evidence = poll(&nodes(1));
    let (report, evidence) =
        (json!(evidence.convergence()).to_string(), json!(evidence).to_string());
    let table: [(&[u8], _); 14] = [
        (b" \n", Some(Mishap::Empty)),
        (b"<html>", Some(Mishap::Html)),
        (b"```json", Some(Mishap::MarkdownFence)),
        (b"HTTP/1.1 200 OK", Some(Mishap::HttpHeaders)),
        (b"{\"\xff\": 1}", Some(Mishap::Encoding)),
        (b"{\"\xc3", Some(Mishap::CutOff)),
        (b"{\"restoring\": 1", Some(Mishap::CutOff)),
        (report.as_bytes(), Some(Mishap::Report)),
        (evidence.as_bytes(), Some(Mishap::Evidence)),
        (b"[1]", Some(Mishap::Unrelated)),
        (br#"{"name": 1}"#, Some(Mishap::Unrelated)),
        (br#"{"name": 1, "restoring": 1}"#, None),
        (b"{}", None),
        (b"{,}", None),
    ];
    for (text, mishap) in table {
        assert_eq!(Mishap::of(text), mishap, "{}", text.escape_ascii());
    }
}

#[test]
fn in_json_a_mishap_has_one_of_three_kinds() {
    let table: [(Option<&[u8]>, _); 4] = [
        (None, json!("malformed")),
        (Some(br#"{"readings": []}"#), json!("evidence")),
        (Some(b"[]"), json!("not-a-response")),
        (Some(b"{}"), Value::Null),
    ];
    for (text, kind) in table {
        assert_eq!(json::mishap(text).parse::<Value>().unwrap()["kind"], kind);
    }
}

#[test]
fn responses_agree_only_if_each_shows_the_one_version() {
    for (bodies, agree, words) in [
        (vec![node(0), node(1)], json!(true), "the 2 files agree on `v1`"),
        (vec![node(0), on("v2", node(1)), legacy()], json!(false), "disagree, with 2 versions"),
        (vec![node(0), legacy()], Value::Null, "can't tell whether the 2 files agree"),
    ] {
        let response = |body: &Value| {
            let state = decode(body.to_string().as_bytes(), DEFAULT_MAX_BYTES).unwrap();
            json!({"name": "a.json", "application": state.application.ok()})
        };
        let responses = Value::from_iter(bodies.iter().map(response)).to_string();
        let answer: Value = json::agreement(responses.as_bytes()).parse().unwrap();
        assert_eq!(answer["agree"], agree);
        assert_says(answer["message"].as_str().unwrap(), words);
    }
}
