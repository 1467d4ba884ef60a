//! Files as people really save them, through each command that reads one.

use std::{io, path::Path};

use celld_state_sim::{Fault, Fleet, Model};
use serde_json::{Value, json};

use crate::{
    replay::record,
    support::{BINARY, Call, Outcome, Scratch, call, deploy_json, on},
};

/// Not ASCII, and not all in the basic plane, so that a wrong decoding changes the result.
const VERSION: &str = "größe-🦀";

/// A command that lacks only its file, and a file that it succeeds on.
struct Reader {
    arguments: String,
    sample: String,
}

impl Reader {
    fn read(&self, file: impl AsRef<Path>) -> Outcome {
        call(&self.arguments).arg(file.as_ref()).run()
    }

    fn reads_a_log(&self) -> bool {
        self.arguments.ends_with("--deploy-json")
    }

    /// `inspect` judges content, where the others take it as part of the call.
    #[track_caller]
    fn rejects(&self, outcome: Outcome, cause: &str) {
        if self.arguments.starts_with("inspect") {
            outcome.exits(1).prints(cause);
        } else {
            outcome.refuses(cause);
        }
    }
}

fn readers(scratch: &Scratch) -> (Fleet, [Reader; 4]) {
    let fleet = Fleet::start(2, 3).unwrap();
    fleet.deploy(VERSION);
    fleet.settle();
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": VERSION, "operation": "CREATE", "name": "settings", "namespace": "default",
        "kind": {"group": "", "version": "v1", "kind": "ConfigMap"},
        "resource": {"group": "", "version": "v1", "resource": "configmaps"}}});
    // This review needs no look-up, so any server will do.
    let kubeconfig = json!({"current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": format!("http://{}", fleet[0].address())}}]});
    let kubeconfig = scratch.file("kubeconfig", kubeconfig.to_string());
    let admit = format!("admit -o json --engine native --kubeconfig {}", kubeconfig.display());
    let status = format!("status -o json --node {} --deploy-json", fleet.address_list());
    let readers = [
        ("inspect -o json".into(), String::from_utf8(fleet[0].model().body(0)).unwrap()),
        ("replay -o json".into(), record(&fleet, VERSION)),
        (admit, review.to_string()),
        (status, deploy_json("chat", VERSION, false)),
    ];
    (fleet, readers.map(|(arguments, sample)| Reader { arguments, sample }))
}

fn saved_forms(json: &str) -> [(&'static str, Vec<u8>); 5] {
    let pretty = format!("{:#}\n", serde_json::from_str::<Value>(json).unwrap());
    let windows = format!("\u{feff}{}", pretty.replace('\n', "\r\n"));
    [
        ("pretty-printed", pretty.clone().into()),
        ("CRLF", pretty.replace('\n', "\r\n").into()),
        ("a byte-order mark", format!("\u{feff}{json}").into()),
        ("PowerShell's UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

#[test]
fn every_way_of_saving_gives_the_same_result_from_a_file_or_a_pipe() {
    let result = |outcome: Outcome| {
        let mut result = outcome.exits(0).prints(VERSION).json();
        result.pointer_mut("/application/observedAt").map(Value::take);
        result
    };
    let scratch = Scratch::new();
    let (_fleet, readers) = readers(&scratch);
    for reader in readers {
        let expected = result(reader.read(scratch.file("saved", &reader.sample)));
        for (form, bytes) in saved_forms(&reader.sample) {
            let what = format!("{}: {form}", reader.arguments);
            assert_eq!(result(reader.read(scratch.file("saved", &bytes))), expected, "{what}");
            assert_eq!(
                result(call(&reader.arguments).arg("-").input(bytes).run()),
                expected,
                "{what}"
            );
        }
    }
}

#[test]
fn the_wire_stays_strict() {
    let fleet = Fleet::start(1, 0).unwrap();
    for (form, bytes) in saved_forms(&String::from_utf8(Model::new(1).body(0)).unwrap()) {
        let is_json = bytes.starts_with(b"{");
        fleet[0].set_fault(Fault::Body(bytes));
        assert_eq!(on(&fleet, "status").run().code, Some(if is_json { 0 } else { 3 }), "{form}");
    }
}

#[test]
fn what_is_not_json_gets_a_message_that_names_the_cause() {
    let scratch = Scratch::new();
    let (_fleet, readers) = readers(&scratch);
    for reader in readers {
        let with_headers =
            format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n{}", reader.sample);
        let page = "<!DOCTYPE html>\n<html><body><h1>502 Bad Gateway</h1></body></html>\n";
        let fenced = format!("```json\n{}\n```\n", reader.sample);
        for (content, cause) in [
            (&*with_headers, "HTTP headers"),
            (page, "HTML"),
            (&fenced, "Markdown"),
            ("", "empty"),
            ("\r\n", "empty"),
        ] {
            let outcome = reader.read(scratch.file("saved", content));
            // A deploy's row may lie among any other lines.
            match (reader.reads_a_log(), cause) {
                (true, "HTTP headers" | "Markdown") => _ = outcome.exits(0),
                (true, "HTML") => outcome.refuses("no deploy"),
                _ => reader.rejects(outcome, cause),
            }
        }
        reader.read(scratch.path("")).refuses("directory");
        reader.read(scratch.path("missing.json")).refuses("missing.json");
    }
}

#[test]
fn a_legacy_encoding_refuses_and_not_guessed() {
    let scratch = Scratch::new();
    let (_fleet, readers) = readers(&scratch);
    for reader in readers {
        let latin1: Vec<u8> =
            reader.sample.chars().map(|letter| letter.try_into().unwrap_or(b'?')).collect();
        reader.rejects(reader.read(scratch.file("saved", latin1)), "UTF-8");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn gigabytes_and_endless_pipes_are_refused_within_256_mib() {
    let scratch = Scratch::new();
    let (_fleet, readers) = readers(&scratch);
    std::fs::File::create(scratch.path("huge")).unwrap().set_len(8 << 30).unwrap();
    for reader in readers {
        let capped = || {
            Call::of("sh")
                .args(["-c", r#"ulimit -d 262144 && exec "$@""#, "sh", BINARY])
                .args(reader.arguments.split(' '))
        };
        reader.rejects(capped().arg(scratch.path("huge")).run(), "large");
        if !reader.reads_a_log() {
            reader.rejects(capped().arg("-").input_from(io::repeat(b' ')).run(), "large");
        }
    }
}

#[test]
fn a_closed_output_pipe_ends_the_command_quietly() {
    let scratch = Scratch::new();
    let (fleet, readers) = readers(&scratch);
    let mut calls = vec![
        on(&fleet, "status"),
        on(&fleet, "capacity"),
        call("completions bash"),
        call("--help"),
    ];
    for (index, reader) in readers.iter().enumerate() {
        calls.push(call(&reader.arguments).arg(scratch.file(&index.to_string(), &reader.sample)));
    }
    for call in calls {
        assert_eq!(call.run_unheard().stderr, "");
    }
}

#[test]
fn a_closed_output_pipe_does_not_turn_a_failure_into_success() {
    let fleet = Fleet::start(1, 0).unwrap();
    on(&fleet, "status --expect-version other").run_unheard().exits(141);
    let scratch = Scratch::new();
    let files = [scratch.file("good", Model::new(1).body(0)), scratch.file("bad", "{")];
    call("inspect").args(files).run_unheard().exits(141);
}
