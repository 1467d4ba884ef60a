//! Whether one member may go, for any fleet.

use celld_state::{
    Departure, Evidence, Expect, Inventory, Question, Reason,
    Reason::*,
    RemovalReport, Status,
    json::{self, CallErrorKind},
};

use crate::support::*;

const LAST: &str = "127.0.0.3:8081";

#[track_caller]
fn judged(
    evidence: &Evidence,
    departure: Departure,
    reason: Reason,
    findings: &[&str],
) -> RemovalReport {
    let report = evidence.removal(&departure).unwrap();
    assert_eq!(
        (report.condition.reason, kinds(&report.findings)),
        (reason, findings.iter().map(|it| it.to_string()).collect())
    );
    report
}

#[test]
fn a_restart_needs_settled_survivors_and_a_scale_in_needs_room_too() {
    let first = |kind| format!("127.0.0.1:8081 {kind}");
    for (body, restart, for_good, kind) in [
        (stock().set("restoring", 9), SurvivorsUnsettled, SurvivorsUnsettled, "restoring"),
        (
            stock().set("node_load.draining", true),
            SurvivorsUnsettled,
            SurvivorsUnsettled,
            "draining",
        ),
        (&mut on("v0", stock()), SurvivorsUnsettled, SurvivorsUnsettled, "off-version"),
        (stock().set("node_load.pressured", true), Removable, InsufficientRoom, "no-room"),
        (&mut Value::Null, IncompleteCoverage, IncompleteCoverage, "unreadable"),
    ] {
        let evidence = poll(&[body.clone(), stock(), stock()]);
        judged(&evidence, Departure::restart(LAST), restart, &[&first(kind)]);
        let report = judged(&evidence, Departure::for_good(LAST), for_good, &[&first(kind)]);
        assert_eq!(
            report.nodes.iter().map(|row| row.findings.len()).collect::<Vec<_>>(),
            [1, 0, 0]
        );
        // The member that leaves isn't judged.
        judged(&evidence, Departure::for_good("127.0.0.1"), Removable, &[]);
    }
}

#[test]
fn the_only_member_may_restart_but_not_leave_for_good() {
    let evidence = poll(&nodes(1));
    judged(&evidence, Departure::restart("127.0.0.1"), Removable, &["only-member"]);
    judged(&evidence, Departure::for_good("127.0.0.1"), SingleMember, &["nobody-stays"]);
}

#[test]
fn a_fleet_that_is_short_or_unlisted_is_unknown() {
    let mut evidence = poll(&nodes(3));
    let members =
        evidence.opening.targets().iter().flat_map(|target| target.address.address()).collect();
    evidence.opening = Inventory::resolved(members, 4);
    evidence.closing = evidence.opening.clone();
    judged(&evidence, Departure::restart(LAST), IncompleteCoverage, &["too-few-stay"]);
    let dead = evidence.removal(&Departure::restart("127.0.0.4")).unwrap_err();
    assert_says(&dead.message, "if this node is down, just start it");

    evidence.opening = Inventory::Unavailable("no such name".into());
    let report = judged(&evidence, Departure::restart(LAST), MembershipUnavailable, &["unlisted"]);
    assert_eq!(report.condition.status, Status::Unknown);
}

#[test]
fn a_member_goes_by_its_name_or_its_address_and_a_stranger_is_an_error() {
    let evidence = Cluster::new(Bucket, 3).poll();
    for member in ["chat-2", LAST, "127.0.0.3"] {
        assert_eq!(judged(&evidence, Departure::restart(member), Removable, &[]).member, "chat-2");
    }
    for stranger in ["chat", "127.0.0.3:80", ""] {
        let error = evidence.removal(&Departure::restart(stranger)).unwrap_err();
        assert_eq!(error.kind, CallErrorKind::NotAMember);
        assert!(error.message.ends_with("the fleet has chat-0, chat-1, chat-2"), "{error}");
    }
}

#[test]
fn a_change_during_the_reads_and_another_removal_each_have_their_own_reason() {
    let (cluster, last) = (Cluster::new(PlainStatefulSet, 3), || Departure::restart("chat-2"));
    let restarted = cluster.poll_while(|it| it.container(0).set("restartCount", 1));
    judged(&restarted, last(), MembershipChanged, &["chat-0 changed"]);
    judged(&cluster.with(Cluster::add_pod).poll(), last(), RemovalUnderWay, &["chat-3 scaling-in"]);
}

#[test]
fn the_settings_beat_the_annotations() {
    let mut cluster = Cluster::new(Persistent, 5).with(|it| it.nodes[0].set("restoring", 20));
    cluster.fleet.annotate("max-restoring", "20");
    judged(&cluster.poll(), Departure::restart("chat-4"), Removable, &[]);
    let strict = Departure { max_restoring: Some(19), ..Departure::restart("chat-4") };
    judged(&cluster.poll(), strict, SurvivorsUnsettled, &["chat-0 restoring"]);

    cluster.run("v0", &[2, 3, 4]).fleet.annotate("expect-version", "v0");
    assert!(!cluster.poll().removal(&Departure::restart("chat-4")).unwrap().is_allowed());
    judged(
        &cluster.poll().expecting(Expect::version("v1")),
        Departure::restart("chat-4"),
        Removable,
        &[],
    );
}

#[test]
fn it_is_the_webhooks_own_judgement() {
    let troubles: [Change; 9] = [
        |it| it.hang(0),
        |it| it.crash(4),
        |it| it.wedge(4),
        |it| it.wedge(3),
        |it| it.nodes[1].set("node_load.pressured", true),
        |it| it.nodes[3].set("deployment.version", "v0"),
        |it| it.add_pod(),
        |it| it.parent().annotate("override-until", at(1)),
        |it| it.parent().annotate("override-until", "soon"),
    ];
    for layout in Layout::ALL {
        for (first, second) in troubles.iter().flat_map(|it| troubles.map(|other| (*it, other))) {
            let cluster = Cluster::new(layout, 5).with(first).with(second);
            let decision = cluster.admit(&eviction("chat-4")).decision;
            let report = cluster.poll().removal(&Departure::restart("chat-4")).unwrap();
            assert_eq!(report.is_allowed(), decision.review.response.allowed);
            assert_eq!((report.rule, report.findings), (decision.rule, decision.findings));
        }
    }
}

#[test]
fn no_pod_may_go_for_good_while_the_webhook_would_deny_the_scale_in() {
    let troubles: [Change; 3] = [|it| it.crash(0), |it| it.hang(0), |it| it.hang(2)];
    for (layout, trouble) in Layout::ALL.into_iter().flat_map(|it| troubles.map(|t| (it, t))) {
        let cluster = Cluster::new(layout, 3).with(trouble);
        let is_allowed = cluster.admit(&cluster.scale(2)).decision.review.response.allowed;
        for member in ["chat-0", "chat-2"] {
            let report = cluster.poll().removal(&Departure::for_good(member)).unwrap();
            assert!(is_allowed || !report.is_allowed(), "{layout:?} {member}");
        }
    }
    let stuck_last = Cluster::new(Persistent, 3).with(|it| it.hang(2)).poll();
    assert!(stuck_last.removal(&Departure::for_good("chat-2")).unwrap().is_allowed());
}

#[test]
fn the_json_entry_takes_a_departure_or_the_one_that_was_recorded() {
    let mut evidence = poll(&nodes(3));
    let ask = |evidence: &Evidence, departure: &str| -> Value {
        json::removal(json!(evidence).to_string().as_bytes(), departure.as_bytes()).parse().unwrap()
    };
    for bad in ["", r#"{"member": "127.0.0.1", "for_good": true}"#] {
        assert_eq!(ask(&evidence, bad)["error"]["kind"], "invalid-departure");
    }
    evidence.question = Question::Removal(Departure::for_good(LAST));
    assert_eq!(ask(&evidence, "")["forGood"], true);
    assert_eq!(ask(&evidence, r#"{"member": "127.0.0.1"}"#)["member"], "127.0.0.1:8081");
}
