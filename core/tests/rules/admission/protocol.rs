//! The steps that the policy asks for, and what Kubernetes demands of an answer.

use celld_state::{
    admission::{Facts, MAX_REVIEW_BYTES, Outcome, RequestKind, Stage, Step, admit},
    json::{self, CallError, CallErrorKind},
};

use super::down;
use crate::support::*;

#[test]
fn a_removal_reads_the_nodes_between_two_inventories() {
    let steps = |layout, review: fn(&Cluster) -> Value| {
        let cluster = Cluster::new(layout, 3);
        cluster.admit(&review(&cluster)).steps.join(", ")
    };
    assert_eq!(
        steps(PlainStatefulSet, |it| it.scale(2)),
        "workload, pods, read, closing workload, closing pods"
    );
    assert_eq!(
        steps(Bucket, |_| eviction("chat-2")),
        "pod, replicaSet, fleet, workload, pods, replicaSets, budgets, read, \
         closing fleet, closing workload, closing pods, closing replicaSets"
    );
}

#[test]
fn a_look_up_has_the_call_at_stake_only_if_its_failure_can_fail_the_call() {
    use celld_state::{admission::Stake, kubernetes::Slot::*};

    let cluster = Cluster::new(PlainDeployment, 3);
    for slot in [Pod, ReplicaSet, Workload, Pods, ReplicaSets, Budgets] {
        let failing = cluster.clone().with(|it| it.forbid(json!(slot).as_str().unwrap()));
        let stake = |host: Host| match host.try_admit(&eviction("chat-0")) {
            Err(_) => Stake::Call,
            Ok(answer) if answer.decision.rule.denies() => Stake::Removal,
            Ok(_) => Stake::Warning,
        };
        assert_eq!(Stage::Opening.stake(slot), stake(Host::new(&failing)), "{slot:?}");
        if ![Pod, ReplicaSet].contains(&slot) {
            let later = Host { later: failing, ..Host::new(&cluster) };
            assert_eq!(Stage::Closing.stake(slot), stake(later), "{slot:?}");
        }
    }
}

#[test]
fn a_host_in_another_language_needs_only_the_names_in_each_step() {
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 2)) {
        let review = eviction("chat-1");
        let expected = cluster.admit(&review);
        let (known, mut facts) = (json!(expected.facts), json!({"now": at(0)}));
        let mut step = || {
            let text = json::admit(review.to_string().as_bytes(), facts.to_string().as_bytes());
            let step: Value = serde_json::from_str(&text).unwrap();
            match step["stage"].as_str().zip(step["query"]["slot"].as_str()) {
                Some((stage, slot)) => facts[stage][slot] = known[stage][slot].clone(),
                None => facts["readings"] = known["readings"].clone(),
            }
            json::parse_answer::<Step, CallError>(&text).unwrap()
        };
        for _ in &expected.steps {
            step().unwrap();
        }
        assert_eq!(step(), Ok(Step::Decide(expected.decision.into())));
    }
}

#[test]
fn addresses_never_come_from_the_review() {
    let cluster = Cluster::new(PlainStatefulSet, 3);
    let mut review = cluster.update(|it| it.set("spec.replicas", 2).annotate("port", "9"));
    review["request"]["oldObject"].annotate("port", "9").set("status.podIP", "127.0.0.9");

    let facts = Facts { readings: None, ..cluster.admit(&review).facts };
    let step = json!(admit(review.to_string().as_bytes(), &facts).unwrap());
    assert_eq!(step["targets"], json!(cluster.take_inventory(false).0.targets()));
}

#[test]
fn an_eviction_is_denied_with_429_and_the_rest_with_403() {
    let cluster = down(Persistent);
    let kinds =
        [(RequestKind::Update, 403), (RequestKind::Scale, 403), (RequestKind::Eviction, 429)];
    for (review, expected) in cluster.removals().iter().zip(kinds) {
        let decision = cluster.admit(review).warning(&[]).saying("NetworkPolicy").decision;
        assert_eq!((decision.kind, decision.review.response.status.unwrap().code), expected);
        assert_eq!((decision.outcome, decision.removes), (Outcome::Denied, false));
        assert_eq!(decision.reservation, None);
    }
}

#[test]
fn warn_mode_turns_every_denial_into_a_warning() {
    let table: [(Change, u32, u8, &[&str]); 3] = [
        (|it| it.hang(0), 0, 6, &["would deny the scale-in to 0 members", "to zero"]),
        (|it| it.hang(0), 2, 7, &["would deny", "chat-0: no answer"]),
        (
            |it| it.nodes[0].set("node_load.pressured", true),
            2,
            8,
            &["would deny", "chat-0: no room"],
        ),
    ];
    for (change, replicas, row, warnings) in table {
        let cluster = Cluster::new(Persistent, 3).with(change);
        let answer = Host::new(&cluster).knowing("mode", "warn").admit(&cluster.scale(replicas));
        let decision = answer.warning(warnings).decision;
        assert_eq!(
            (u8::from(decision.rule), decision.outcome, decision.removes),
            (row, Outcome::Warned, true)
        );
        assert!(decision.review.response.allowed && decision.review.response.status.is_none());
    }
}

#[test]
fn a_warning_fits_a_header() {
    let mut cluster = Cluster::new(Persistent, 30);
    for (index, node) in cluster.nodes.iter_mut().enumerate() {
        node.set("deployment.version", format!("\r\n\x1b{index}{}", "é".repeat(100)));
    }
    let host = Host::new(&cluster).knowing("mode", "warn");
    for review in [eviction("chat-0"), cluster.update(|it| it.set(cluster.image(), "celld:2"))] {
        let warnings = host.admit(&review).decision.review.response.warnings;
        assert!((1..=5).contains(&warnings.len()));
        for warning in warnings {
            assert!(warning.len() <= 120 && !warning.contains(char::is_control), "{warning:?}");
        }
    }
}

#[test]
fn the_call_fails_when_a_look_up_hides_whether_there_is_a_fleet() {
    for (layout, slot, review) in [
        (Bucket, "pod", eviction("chat-0")),
        (PlainDeployment, "replicaSet", eviction("chat-0")),
        (Bucket, "fleet", down(Bucket).scale(4)),
        (PlainStatefulSet, "workload", eviction("chat-0")),
        (PlainStatefulSet, "workload", down(PlainStatefulSet).scale(2)),
    ] {
        let host = Host::new(&down(layout).with(|it| it.forbid(slot)));
        let error = host.try_admit(&review).err().unwrap();
        assert_eq!(error.kind, CallErrorKind::Undecidable);
        assert_says(&error.message, &format!("forbidden to get {slot}"));

        // A 404 for a whole kind may be a proxy's, so it shows no more than a failure does.
        let host = Host::new(&down(layout).with(|it| it.faults.set(slot, "notServed")));
        assert!(host.try_admit(&review).is_err(), "{slot}");
    }
}

#[test]
fn once_a_running_member_is_known_to_leave_what_cant_be_read_denies() {
    for layout in [Persistent, Bucket] {
        for slot in ["fleet", "workload"] {
            let cluster = Cluster::new(layout, 3).with(|it| it.forbid(slot));
            for review in [eviction("chat-0"), cluster.scale(2)] {
                let denial = cluster.admit(&review).by_row(7).reading_no_node();
                denial
                    .saying(&format!("forbidden to get {slot}"))
                    .saying("`kubectl label namespace prod celld-state/guard-`");
            }
            let crashed = cluster.with(|it| it.container(0).set("state", json!({"waiting": {}})));
            crashed.admit(&eviction("chat-0")).by_row(4);
        }
    }
}

#[test]
fn a_member_whose_replica_set_cant_be_read_is_judged_by_its_label() {
    for (cluster, row) in [(Cluster::new(Bucket, 3), 9), (down(Bucket), 7)] {
        let cluster = cluster.with(|it| it.forbid("replicaSet"));
        // This ReplicaSet's name doesn't lead to the fleet, which proves nothing.
        assert!(Host::new(&cluster).try_admit(&eviction("chat-0")).is_err());
        let named =
            cluster.with(|it| it.pods[0].set("metadata.ownerReferences.0.name", "chat-5d4f"));
        named.admit(&eviction("chat-0")).by_row(row);
    }
}

#[test]
fn a_host_that_asks_together_gets_the_same_decision_in_four_round_trips_or_five() {
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 3);
        for review in cluster.removals() {
            let one_by_one = cluster.admit(&review);
            let (mut facts, mut round_trips) = (Facts::new(at(0)), 0);
            let decision = loop {
                let (stage, queries) = match admit(review.to_string().as_bytes(), &facts).unwrap() {
                    Step::Decide(decision) => break *decision,
                    Step::Get { stage, query, also } => (stage, [vec![query], also].concat()),
                    Step::Read { then, .. } => {
                        facts.readings = one_by_one.facts.readings.clone();
                        (Stage::Closing, then)
                    }
                };
                queries.iter().for_each(|query| cluster.answer(query, facts.objects_mut(stage)));
                round_trips += 1;
            };
            assert!(round_trips <= if layout.is_ordered() { 4 } else { 5 }, "{layout:?}");
            // Equal facts also show that it asked for nothing that went unused.
            assert_eq!((decision, facts), (one_by_one.decision, one_by_one.facts));
        }
    }
}

#[test]
fn a_review_or_facts_that_cant_be_read_fail_the_call() {
    let cluster = down(PlainStatefulSet);
    for (review, cause) in [
        (&mut json!({}), "`apiVersion`"),
        (cluster.scale(2).set("apiVersion", "admission.k8s.io/v1beta1"), "`apiVersion`"),
        (cluster.scale(2).set("request.uid", ""), "`request.uid`"),
        (cluster.scale(2).set("request.name", "chat; reboot"), "not a Kubernetes name"),
        (cluster.scale(2).set("request.namespace", "$(id)"), "not a Kubernetes name"),
        (cluster.scale(2).set("request.oldObject", Value::Null), "`request.oldObject`"),
        (cluster.scale(2).unset("request.object"), "`request.object`"),
        (cluster.scale(2).set("request.object.spec.replicas", -1), "`-1`, expected u32"),
    ] {
        let error = Host::new(&cluster).try_admit(review).err().unwrap();
        assert_eq!(error.kind, CallErrorKind::InvalidReview);
        assert_says(&error.message, cause);
    }

    let misspelled = json!({"now": at(0), "reservation": []}).to_string();
    let answer = json::admit(cluster.scale(2).to_string().as_bytes(), misspelled.as_bytes());
    assert_says(&answer, r#"{"error":{"kind":"invalid-facts""#);
}

#[test]
fn of_a_repeated_key_the_last_counts_as_in_the_api_server() {
    let cluster = down(PlainStatefulSet);
    let review = cluster.update(|it| it.set("spec.replicas", 2)).to_string();
    let needs_evidence = |from: &str, to: &str| {
        assert!(review.contains(from));
        let step = admit(review.replace(from, to).as_bytes(), &Facts::new(at(0))).unwrap();
        matches!(step, Step::Get { .. })
    };
    assert!(needs_evidence(r#""replicas":2"#, r#""replicas":3,"replicas":2"#));
    assert!(!needs_evidence(r#""replicas":2"#, r#""replicas":2,"replicas":3"#));
    assert!(needs_evidence(
        r#""operation":"UPDATE""#,
        r#""operation":"CREATE","operation":"UPDATE""#
    ));
    assert!(!needs_evidence(
        r#""operation":"UPDATE""#,
        r#""operation":"UPDATE","operation":"CREATE""#
    ));
    assert!(needs_evidence(r#""oldObject":"#, r#""oldObject":{"metadata":{}},"oldObject":"#));
}

#[test]
fn a_review_may_have_seven_mebibytes() {
    assert_eq!(MAX_REVIEW_BYTES, 7 << 20);
    let mut review = eviction("chat-0").to_string().into_bytes();
    review.resize(MAX_REVIEW_BYTES, b' ');
    assert!(admit(&review, &Facts::new(at(0))).is_ok());
    review.push(b' ');
    assert_says(&admit(&review, &Facts::new(at(0))).unwrap_err().message, "over 7 MiB");
}

/// A review that kube-apiserver 1.34 sent, aimed at our fleet and with the guard's label.
fn recorded(name: &str) -> Value {
    let path = format!("{}/../tests/cases/reviews/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let mut review: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let request = &mut review["request"];
    let name = request["name"].as_str().unwrap().replace("celld", "chat");
    request.set("namespace", "prod").set("name", name);
    if request.get("subResource").is_none() {
        request.set("oldObject.metadata.labels.celld-state/guard", "true");
    }
    review
}

#[test]
fn the_reviews_of_a_real_api_server() {
    for (name, layout, [settled, unsettled], reserves) in [
        ("pod-eviction", PlainStatefulSet, [9, 7], true),
        ("pod-eviction-dry-run", PlainStatefulSet, [9, 7], false),
        ("statefulset-scale", PlainStatefulSet, [9, 7], true),
        ("statefulset-scale-to-zero", PlainStatefulSet, [6, 6], false),
        ("statefulset-update", PlainStatefulSet, [3, 3], false),
        ("statefulset-update-dry-run", PlainStatefulSet, [9, 7], false),
        ("deployment-update", PlainDeployment, [3, 3], false),
    ] {
        let review = recorded(name);
        down(layout).admit(&review).by_row(unsettled);
        let decision = Cluster::new(layout, 3).admit(&review).by_row(settled).decision;
        assert_eq!(decision.reservation.is_some(), reserves, "{name}");
        assert_eq!(review["request"]["uid"], decision.review.response.uid);
    }
}

#[test]
fn a_step_lists_what_can_be_asked_along_with_it_and_is_not_known_yet() {
    let (cluster, review) = (Cluster::new(Bucket, 3), eviction("chat-2").to_string());
    let (mut facts, mut steps) = (Facts::new(at(0)), Vec::new());
    let then = loop {
        match admit(review.as_bytes(), &facts).unwrap() {
            Step::Get { stage, query, also } => {
                let queries = [vec![query], also].concat();
                queries.iter().for_each(|query| cluster.answer(query, facts.objects_mut(stage)));
                steps.push(Vec::from_iter(queries.iter().map(|query| query.slot)));
            }
            Step::Read { then, .. } => break Vec::from_iter(then.iter().map(|query| query.slot)),
            Step::Decide(decision) => panic!("{decision:?}"),
        }
        assert!(steps.len() < 9, "{steps:?}");
    };
    let expected = [
        ["pod"].as_slice(),
        &["replicaSet"],
        &["fleet", "workload"],
        &["pods", "replicaSets", "budgets"],
    ];
    assert_eq!(json!(steps), json!(expected));
    assert_eq!(json!(then), json!(["fleet", "workload", "pods", "replicaSets"]));
}
