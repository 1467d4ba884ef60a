//! What a `/state` body decodes to.

use base64::prelude::{BASE64_STANDARD, Engine};
use celld_state::{
    DEFAULT_MAX_BYTES, MAX_BYTES_CEILING, PartErrorKind::*, Refusal, RefusalKind::*, State, decode,
};

use crate::{slow_decoder, support::*};

const APPLICATION_FIELDS: [&str; 5] = [
    "deployment.version",
    "deployment.prefix",
    "deployment.generation",
    "deployment.swapping",
    "deployment.cells",
];
const FIGURES: [&str; 9] = [
    "capacity_waiting",
    "activation_waiting",
    "restoring",
    "occupied",
    "owned_cells",
    "node_load.sampled_ms",
    "node_load.resident_cells",
    "node_load.rss_bytes",
    "node_load.in_use_bytes",
];
const FLAGS: [&str; 4] = [
    "node_load.draining",
    "node_load.rebalance_paused",
    "node_load.pressured",
    "node_load.memory_headroom",
];

fn read(body: impl ToString) -> Result<State, Refusal> {
    decode(body.to_string().as_bytes(), DEFAULT_MAX_BYTES)
}

fn with(path: &str, value: impl serde::Serialize) -> State {
    read(node(0).set(path, value)).unwrap()
}

/// The field missing, null, and of each type that no field has, with what the message says then.
fn spoiled(field: &str) -> [(State, String); 5] {
    [
        (read(node(0).unset(field)).unwrap(), "is missing"),
        (with(field, Value::Null), "is null"),
        (with(field, [1]), "is not"),
        (with(field, -1), "is not"),
        (with(field, 1.5), "is not"),
    ]
    .map(|(state, problem)| (state, format!("`{field}` {problem}")))
}

#[test]
fn the_conformance_cases() {
    for line in include_str!("../../../tests/cases/decode.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let body = match case["body"].as_str() {
            Some(text) => text.into(),
            None => BASE64_STANDARD.decode(case["bodyBase64"].as_str().unwrap()).unwrap(),
        };
        let answer = celld_state::json::decode(&body, DEFAULT_MAX_BYTES);
        let answer = slow_decoder::without_messages(&answer);
        // The cases hold what the operator's decoder gives too. The slow decoder checks the rest.
        for member in ["error", "application", "capacity"] {
            assert_eq!(answer[member], case["expect"][member], "{}", case["name"]);
        }
        slow_decoder::assert_agrees(&body);
    }
}

#[test]
fn a_bad_application_field_is_named_and_spares_the_capacity() {
    for (state, message) in APPLICATION_FIELDS.into_iter().flat_map(spoiled) {
        let error = state.application.unwrap_err();
        assert_eq!((error.kind, state.capacity.is_ok()), (Invalid, true), "{message}");
        assert_says(&error.message, &message);
    }
}

#[test]
fn a_bad_capacity_field_is_named_and_spares_the_application() {
    for (state, message) in FIGURES.into_iter().chain(FLAGS).chain(["node_load"]).flat_map(spoiled)
    {
        let error = state.capacity.unwrap_err();
        assert_eq!((error.kind, state.application.is_ok()), (Invalid, true), "{message}");
        assert_says(&error.message, &message);
    }
}

#[test]
fn a_figure_may_reach_two_to_the_fiftieth() {
    for figure in FIGURES {
        assert!(with(figure, 1_u64 << 50).capacity.is_ok(), "{figure}");
        assert!(with(figure, (1_u64 << 50) + 1).capacity.is_err(), "{figure}");
    }
    let restoring = |cells| with("restoring", cells).application.unwrap().restoring_cells;
    assert_eq!([restoring(1_u64 << 50), restoring((1 << 50) + 1)], [Some(1 << 50), None]);
}

#[test]
fn an_identity_may_reach_128_bytes() {
    let identified = |identity: &str| with("shutdown.runtime_generation", identity);
    assert!(identified(&"é".repeat(64)).is_sound());

    let State { application, capacity, .. } = identified(&"é".repeat(65));
    assert_eq!([application.unwrap_err().kind, capacity.unwrap_err().kind], [Identity; 2]);
}

#[test]
fn the_identity_comes_from_either_part_under_any_schema() {
    for state in [with("shutdown.schema_version", 2), with("deployment", Value::Null)] {
        assert_eq!(state.runtime_generation(), Some("process-0"));
    }
    assert_eq!(with("shutdown", Value::Null).runtime_generation(), None);
}

#[test]
fn only_schema_one_has_a_capacity() {
    for schema in [json!(0), json!(2), json!("1"), json!(true), json!(null), json!([1])] {
        let error = with("shutdown.schema_version", &schema).capacity.unwrap_err();
        assert_eq!(error.kind, Unsupported, "{schema}");
    }
}

#[test]
fn a_state_is_sound_when_a_part_decoded_and_none_is_wrong() {
    for (body, sound) in [
        (&mut node(0), true),
        (node(0).unset("shutdown"), true),
        (node(0).unset("deployment"), true),
        (node(0).unset("shutdown").unset("deployment"), true),
        (node(0).unset("shutdown").unset("deployment").unset("node_load"), false),
        (node(0).unset("occupied"), false),
        (node(0).unset("deployment.version"), false),
        (node(0).unset("shutdown.runtime_generation"), false),
    ] {
        assert_eq!(read(&body).unwrap().is_sound(), sound, "{body}");
    }
}

#[test]
fn an_error_is_the_nodes_only_as_a_string_with_no_deployment() {
    assert_eq!(read(r#"{"error":""}"#).unwrap_err().kind, NodeError);
    assert_says(&read(r#"{"error":"actor_stopped"}"#).unwrap_err().message, "actor_stopped");
    for body in [r#"{"error":1}"#, r#"{"error":null}"#, r#"{"error":"x","deployment":null}"#] {
        assert!(read(body).is_ok(), "{body}");
    }
    assert!(with("error", "actor_stopped").is_sound());
}

#[test]
fn the_size_limit_is_exact_and_has_a_ceiling() {
    let padded = |size: usize| [b"{}".to_vec(), vec![b' '; size - 2]].concat();
    assert!(decode(&padded(1 << 20), DEFAULT_MAX_BYTES).is_ok());
    assert!(decode(&padded((1 << 20) + 1), 2 << 20).is_ok());

    let refusal = decode(&padded((1 << 20) + 1), DEFAULT_MAX_BYTES).unwrap_err();
    assert_eq!(refusal.kind, TooLarge);
    assert_says(&refusal.message, "1048576 bytes");

    assert_eq!(MAX_BYTES_CEILING, 64 << 20);
    assert_eq!(decode(&padded((64 << 20) + 1), usize::MAX).unwrap_err().kind, TooLarge);
}

#[test]
fn depth_counts_the_containers_around_a_value_wherever_it_lies() {
    let places = [
        (r#"{"x":@}"#, 1),
        (r#"{"occupied":@}"#, 1),
        (r#"{"node_load":{"x":@}}"#, 2),
        (r#"{"deployment":{"cells":{"Room:a":@}}}"#, 3),
    ];
    for (body, outer) in places {
        for (open, close) in [("[", "]"), (r#"{"k":"#, "}")] {
            let nested = |depth: usize| {
                let [open, close] = [open, close].map(|it| it.repeat(depth - outer));
                read(body.replace('@', &format!("{open}0{close}")))
            };
            assert!(nested(64).is_ok(), "{body}");
            assert_eq!([65, 100_000].map(|it| nested(it).unwrap_err().kind), [TooDeep; 2]);
        }
    }
    assert!(read(format!(r#"{{"x":[{}0]}}"#, "[{}],".repeat(100))).is_ok());
}

#[test]
fn numbers_must_fit_an_f64_even_where_nobody_reads_them() {
    let number = |text: &str| read(format!(r#"{{"x":{text}}}"#)).map_err(|it| it.kind).map(drop);
    for fits in ["1e308", "-1.7976931348623157e308", "1e-999", "0e999", "-0", &"9".repeat(308)] {
        assert_eq!(number(fits), Ok(()), "{fits}");
    }
    for wrong in ["1e309", "-1.8e308", &"9".repeat(309), "NaN", "Infinity", "+1", ".5", "1.", "0x1"]
    {
        assert_eq!(number(wrong), Err(Malformed), "{wrong}");
    }
}

#[test]
fn the_wire_is_strict() {
    let bodies: [&[u8]; 9] = [
        b"\xef\xbb\xbf{}",
        b"{}\0",
        b"{\x0c}",
        b"{} // done",
        b"{'x':1}",
        b"{1:1}",
        br#"{"x":"\x41"}"#,
        br#"{"\udc00":1}"#,
        b"{\"x\":\"\xed\xa0\x80\"}",
    ];
    for body in bodies {
        let kind = decode(body, DEFAULT_MAX_BYTES).map_err(|refusal| refusal.kind);
        assert_eq!(kind, Err(Malformed), "{}", body.escape_ascii());
    }
}

#[test]
fn a_body_cut_off_anywhere_is_malformed() {
    let body = node(0).to_string();
    for end in 0..body.len() {
        assert_eq!(read(&body[..end]).unwrap_err().kind, Malformed, "{end}");
    }
}

#[test]
fn a_repeat_is_found_among_thousands_of_unsorted_keys() {
    let cells = |extra: &str| {
        let ids: String =
            (0..5000).map(|id| format!(r#""Room:{}":1,"#, id * 7919 % 5000)).collect();
        read(format!(r#"{{"deployment":{{"cells":{{{ids}"{extra}":1}}}}}}"#))
    };
    assert!(cells("Room:5000").is_ok());
    for repeat in ["Room:0", "Room:2500", r"Room\u003a4999"] {
        assert_eq!(cells(repeat).unwrap_err().kind, DuplicateKey, "{repeat}");
    }
}

#[test]
fn no_answer_quotes_a_body_or_a_cell_id() {
    let raw = [
        "SECRET",
        r#""SECRET""#,
        r#"{"SECRET"}"#,
        r#"{"x":1}"SECRET""#,
        r#"{"error":"SECRET"}"#,
        r#"{"deployment":{"cells":{"SECRET":1,"SECRET":1}}}"#,
        &r#"{"SECRET":"#.repeat(70),
    ];
    let cells = [json!(1), json!(3), json!("SECRET")].map(|it| ("deployment.cells.SECRET", it));
    let fields = FIGURES.into_iter().chain(FLAGS).chain(["deployment", "shutdown.schema_version"]);
    let edits = fields.map(|field| (field, json!("SECRET"))).chain(cells);
    let edited = edits.map(|(path, value)| node(0).set(path, value).to_string());

    for body in edited.chain(raw.map(String::from)) {
        let answer = celld_state::json::decode(body.as_bytes(), DEFAULT_MAX_BYTES);
        assert!(!answer.contains("SECRET"), "{answer}");
    }
}

/// Strings are read in two ways, chosen by a scan in pages and blocks. No place may escape both.
#[test]
fn a_bad_string_is_malformed_as_any_key_or_element_at_any_offset() {
    for padding in (0..200).chain(4000..4200) {
        let padding = "p".repeat(padding);
        for tail in ["", &"t".repeat(200)] {
            for (text, sound) in
                [("\x1f", false), ("\t", false), (r"\ud800", false), (r"\u001f é", true)]
            {
                for member in [format!(r#""{text}":1"#), format!(r#""x":["a","{text}"]"#)] {
                    let result = read(format!(r#"{{"p":"{padding}",{member},"t":"{tail}"}}"#));
                    let kind = result.err().map(|refusal| refusal.kind);
                    assert_eq!(kind, (!sound).then_some(Malformed), "{member:?}");
                }
            }
        }
    }
}

#[test]
fn what_follows_a_string_in_an_array_is_still_checked() {
    assert!(read(r#"{"x":["a",1,["b"],null]}"#).is_ok());
    assert_eq!(read(r#"{"x":["a",{"k":1,"k":2}]}"#).unwrap_err().kind, DuplicateKey);
}
