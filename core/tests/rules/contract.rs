//! The JSON that other programs read and write, and evidence that is saved.

use celld_state::{
    DEFAULT_MAX_BYTES, Evidence, Expect, Timestamp,
    json::{self, CallErrorKind},
};

use crate::support::*;

fn pretty(json: &str) -> String {
    let mut value: Value = serde_json::from_str(json).unwrap();
    // Another crate of the build may have turned on serde_json's `preserve_order`.
    value.sort_all_objects();
    format!("{value:#}")
}

/// A fleet with one member of each kind: settled, mid-swap on stock celld, and hung.
fn troubled() -> Vec<u8> {
    let mut cluster = Cluster::new(Bucket, 3).with(|it| it.hang(2));
    cluster.nodes[1]
        .unset("shutdown")
        .set("deployment.cells.Room:a", 1)
        .set("deployment.swapping", 1);
    let mut evidence = cluster.poll().expecting(Expect::deploy("chat", "v1"));
    evidence.judged_at = at(750);
    serde_json::to_vec(&evidence).unwrap()
}

#[test]
fn decoded_states() {
    let bodies = [node(0), json!({"deployment": null}), json!({"error": "actor_stopped"})];
    let answers =
        bodies.map(|it| pretty(&json::decode(it.to_string().as_bytes(), DEFAULT_MAX_BYTES)));
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn convergence_report() {
    insta::assert_snapshot!(pretty(&json::evaluate(&troubled())));
}

#[test]
fn capacity_report() {
    insta::assert_snapshot!(pretty(&json::capacity(&troubled())));
}

#[test]
fn saved_evidence() {
    insta::assert_snapshot!(pretty(&json!(Cluster::new(Persistent, 1).poll()).to_string()));
}

#[test]
fn admission_steps() {
    let (cluster, review) = (Cluster::new(PlainStatefulSet, 2), eviction("chat-1"));
    let settled = json!(cluster.admit(&review).facts);
    let unsettled = cluster.with(|it| it.nodes[0].set("restoring", 9)).admit(&review).facts;
    let facts = [
        json!({"now": at(0)}),
        settled.clone().unset("readings").take(),
        settled,
        json!(unsettled),
    ];
    let steps = facts
        .map(|it| pretty(&json::admit(review.to_string().as_bytes(), it.to_string().as_bytes())));
    insta::assert_snapshot!(steps.join("\n"));
}

#[test]
fn empty_lists_are_left_out_of_a_report() {
    let application = json!(poll(&[]).convergence().application);
    assert_eq!([application.get("versions"), application.get("nodes")], [None; 2]);
}

#[test]
fn evidence_keeps_no_secret_no_cell_id_and_no_unread_field() {
    for layout in Layout::ALL {
        let mut cluster = Cluster::new(layout, 2);
        for object in [&mut cluster.workload].into_iter().chain(&mut cluster.replica_sets) {
            object.set("status.observedGeneration", 1);
        }
        let clean = serde_json::to_string(&cluster.poll()).unwrap();
        assert!(!clean.contains("Room:") && !clean.contains("celld:1"), "{clean}");

        cluster.container(0).set("lastState.terminated.message", "SECRET");
        cluster.pods[0].set("status.conditions.0.message", "SECRET");
        let Cluster { fleet, workload, pods, replica_sets, metrics, .. } = &mut cluster;
        let objects = [fleet, workload].into_iter().chain(pods).chain(replica_sets).chain(metrics);
        for object in objects.filter(|object| !object.is_null()) {
            object.set("spec.env", [json!({"name": "TOKEN", "value": "SECRET"})]);
            object.set("metadata.annotations.last-applied-configuration", "SECRET");
            object.set("metadata.managedFields", ["SECRET"]).set("status.message", "SECRET");
        }
        assert_eq!(serde_json::to_string(&cluster.poll()).unwrap(), clean);
    }
}

#[test]
fn saved_evidence_reads_back_the_same() {
    let mut extreme = node(0);
    extreme.set("deployment.generation", u64::MAX).set("node_load", Value::Null);
    let clusters =
        Layout::ALL.map(|layout| Cluster::new(layout, 2).poll_while(|it| it.pods[0].terminate()));
    for evidence in clusters.into_iter().chain([poll(&[extreme, json!([]), Value::Null])]) {
        assert_eq!(Evidence::from_json(&serde_json::to_vec(&evidence).unwrap()), Ok(evidence));
    }
}

#[test]
fn evidence_that_could_be_misread_is_refused() {
    let good = || json!(poll(&nodes(1)));
    for (evidence, cause) in [
        (good().set("format", 2), "it has format 2, and this release reads format 1"),
        (good().unset("format"), "`format`"),
        (good().unset("closing"), "`closing`"),
        (good().set("expected", "v2"), "unknown field `expected`"),
        (good().set("expect", json!({"release": {"version": "v1", "prefx": "p"}})), "`prefx`"),
        (good().set("judgedAt", "noon"), "`noon` is not an RFC 3339 time"),
        (good().unset("readings.0.state.application.pendingCells"), "`pendingCells`"),
        (
            good().set("readings.0.state.capacity.pressured", Value::Null),
            "null, expected a boolean",
        ),
        (good().set("opening.addresses.members.0", "localhost"), "is a host name"),
        (good().set(&"x".repeat(10_000), 1), "xxx..."),
        (&mut json!([1, "2027-01-02T10:00:00Z"]), "expected an object"),
    ] {
        let error = Evidence::from_json(evidence.to_string().as_bytes()).unwrap_err();
        assert_eq!(error.kind, CallErrorKind::InvalidEvidence);
        assert_says(&error.message, cause);
    }
    assert_says(&json::evaluate(b"\xff"), r#"{"error":{"kind":"invalid-evidence""#);
}

#[test]
fn a_value_of_the_wrong_type_is_located() {
    let saved = format!("{:#}", json!(poll(&nodes(1))));
    let line = |text: &str| saved.lines().position(|line| line.contains(text)).unwrap() + 1;
    let error = |from: &str, to: &str| {
        Evidence::from_json(saved.replace(from, to).as_bytes()).unwrap_err().message
    };
    let format = error(r#""format": 1"#, r#""format": "1""#);
    assert_says(&format, &format!("expected u64 at line {} ", line("format")));
    let flag = error(r#""pressured": false"#, r#""pressured": "no""#);
    assert_says(&flag, "expected a boolean");
    assert_says(&flag, "of the value that ends at line");
}

#[test]
fn an_address_means_the_same_member_however_it_is_spelled() {
    for spelling in ["127.0.0.1", "127.0.0.1:8081", "[::ffff:127.0.0.1]:8081"] {
        let mut evidence = json!(poll(&nodes(1)));
        evidence.set("opening.addresses.members.0", "127.0.0.1").set("readings.0.member", spelling);
        let evidence = Evidence::from_json(evidence.to_string().as_bytes()).unwrap();
        assert!(evidence.convergence().is_converged(), "{spelling}");
    }
}

#[test]
fn layout_and_escapes_dont_change_evidence() {
    let evidence = Cluster::new(Bucket, 2).poll();
    let respelled =
        format!(" {:#}\r\n", json!(evidence)).replace("ea", r"\u0065a").replace('/', r"\/");
    assert_eq!(Evidence::from_json(respelled.as_bytes()), Ok(evidence));
}

#[test]
fn a_refusal_can_go_into_a_reading_as_it_is() {
    let bodies = ["[]", r#"{"a":1,"a":1}"#, r#"{"error":""}"#, &"[".repeat(70), &" ".repeat(101)];
    for body in bodies {
        let refusal = celld_state::decode(body.as_bytes(), 100).unwrap_err();
        assert_eq!(json!(refusal), json!(celld_state::Failure::from(refusal.clone())));
    }
}

#[test]
fn times_are_rfc_3339_to_the_millisecond() {
    for (text, written) in [
        ("2027-01-02T11:30:00+01:30", "2027-01-02T10:00:00Z"),
        ("2027-01-02T10:00:00.0129Z", "2027-01-02T10:00:00.012Z"),
        ("1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500Z"),
        ("0000-01-01T00:00:00+23:00", "0000-01-01T00:00:00Z"),
        ("9999-12-31T23:59:59-23:00", "9999-12-31T23:59:59.999Z"),
    ] {
        assert_eq!(text.parse::<Timestamp>().unwrap().to_string(), written);
    }
    assert_eq!(at(1).as_millis(), NOW + 1);
}

#[test]
fn a_saved_state_may_have_one_mebibyte() {
    let read = |len: usize| {
        let mut state = json!({"error": {"kind": "timeout", "message": ""}});
        state["error"]["message"] = "x".repeat(len - state.to_string().len()).into();
        let evidence = json!(poll(&nodes(1))).set("readings.0.state", state).to_string();
        Evidence::from_json(evidence.as_bytes()).map(drop)
    };
    assert_eq!(read(1 << 20), Ok(()));
    assert_says(&read((1 << 20) + 1).unwrap_err().message, "a state is over 1 MiB");
}

#[test]
fn a_status_is_a_readings_error() {
    for (code, kind, meaning) in [
        (302, "status", "redirect"),
        (401, "status", "credentials"),
        (404, "status", "internal listener"),
        (501, "not-implemented", "doesn't serve"),
        (503, "status", "recovers"),
        (204, "status", "only 200"),
    ] {
        let answer: Value = json::status(code).parse().unwrap();
        assert_eq!(answer["error"]["kind"], kind);
        assert_says(answer["error"]["message"].as_str().unwrap(), meaning);
    }
}
