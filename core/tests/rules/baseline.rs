//! Proof that every member has loaded its code since a baseline.

use celld_state::{
    Baseline, Evidence, Expect, Inventory, Proof, Reason, Reason::*, Report, Status,
};

use crate::support::*;

fn co_hosting(mut node: Value) -> Value {
    node.set("deployment.isolates.services", json!({"api": {}, "chat": {}})).take()
}

fn at_generation(generation: u64, mut node: Value) -> Value {
    node.set("deployment.generation", generation).set("deployment.cells", json!({})).take()
}

/// Judges the last of `later`, after showing each of them to a baseline that began at `before`.
fn since(before: &Evidence, later: &[Evidence]) -> Report {
    let mut proof = Proof::since(before);
    later.iter().for_each(|evidence| proof.baseline.as_mut().unwrap().observe(evidence));
    let mut evidence = later.last().unwrap().clone();
    evidence.proof = Some(proof);
    let saved = Evidence::from_json(json!(evidence).to_string().as_bytes()).unwrap();
    assert_eq!(saved, evidence);
    saved.convergence()
}

fn reason(before: &[Value], later: &[&[Value]]) -> Reason {
    since(&poll(before), &later.iter().map(|it| poll(it)).collect::<Vec<_>>()).condition.reason
}

#[test]
fn each_member_must_have_adopted_or_restarted() {
    let report = since(&poll(&nodes(2)), &[poll(&[at_generation(3, node(0)), node(1)])]);
    assert_eq!(
        (report.condition.status, report.condition.reason),
        (Status::Unknown, AdoptionUnseen)
    );
    assert_eq!(kinds(&report.all_findings()), ["127.0.0.2:8081 adoption-unseen"]);
    assert_says(&report.condition.message, "POST /reload each node");

    let at_boot = || at_generation(1, stock());
    for (before, after, expected) in [
        (stock(), at_generation(3, stock()), Converged),
        (stock(), at_boot(), Converged),
        (node(0), node(1), Converged),
        (at_boot(), at_boot(), AdoptionUnseen),
    ] {
        assert_eq!(reason(&[before], &[&[after]]), expected);
    }
    // What was seen once stays proven.
    assert_eq!(reason(&[at_boot()], &[&[stock()], &[at_boot()]]), Converged);
}

#[test]
fn a_member_that_the_baseline_couldnt_read_is_measured_from_its_first_answer() {
    assert_eq!(reason(&[Value::Null], &[&[node(0)], &[node(0)]]), AdoptionUnseen);
    assert_eq!(reason(&[Value::Null], &[&[node(0)], &[at_generation(3, node(0))]]), Converged);

    let mut unlisted = poll(&nodes(1));
    unlisted.closing = Inventory::Unavailable("no such name".into());
    assert_eq!(since(&unlisted, &[poll(&nodes(1))]).condition.reason, AdoptionUnseen);
}

#[test]
fn a_member_has_joined_only_if_the_baseline_listed_the_whole_of_this_fleet() {
    let from_dns = |mut evidence: Evidence, expected| {
        let targets = evidence.opening.targets();
        let addresses = targets.iter().flat_map(|it| it.address.address()).collect();
        evidence.opening = Inventory::resolved(addresses, expected);
        evidence.closing = evidence.opening.clone();
        evidence
    };
    let (one, two) = (poll(&nodes(1)), poll(&[at_generation(3, node(0)), node(1)]));
    for (before, later, expected) in [
        (from_dns(one.clone(), 1), from_dns(two.clone(), 2), Converged),
        (from_dns(one.clone(), 2), from_dns(two.clone(), 2), AdoptionUnseen),
        (Cluster::new(Bucket, 2).poll(), from_dns(two.clone(), 2), AdoptionUnseen),
        // A typed list may have left the node out.
        (one.clone(), from_dns(two.clone(), 2), AdoptionUnseen),
        (from_dns(one.clone(), 1), two.clone(), AdoptionUnseen),
        (one.clone(), two.clone(), AdoptionUnseen),
    ] {
        assert_eq!(since(&before, &[later]).condition.reason, expected);
    }

    // That another fleet was listed whole says nothing of a node that DNS gives only later.
    let mut elsewhere = poll(&nodes(1));
    elsewhere.opening = Inventory::of(["127.0.0.9".parse().unwrap()]);
    let later = [from_dns(one, 2), from_dns(two, 2)];
    assert_eq!(since(&from_dns(elsewhere, 1), &later).condition.reason, AdoptionUnseen);
}

#[test]
fn a_baseline_that_looked_for_celld_elsewhere_in_the_pod_proves_nothing() {
    let cluster = Cluster::new(PlainStatefulSet, 2);
    let table: [Change; 3] = [
        |it| it.workload.annotate("container", "absent"),
        |it| {
            let sidecar =
                it.container(0).clone().set("name", "sidecar").set("containerID", "other").take();
            it.pods[0]["status"]["containerStatuses"].as_array_mut().unwrap().push(sidecar);
            it.workload.annotate("container", "sidecar")
        },
        |it| {
            it.nodes.reverse();
            it.workload.annotate("port", "9000")
        },
    ];
    for change in table {
        let report = since(&cluster.clone().with(change).poll(), &[cluster.poll()]);
        let unproven = ["chat-0 adoption-unseen", "chat-1 adoption-unseen"];
        assert_eq!(kinds(&report.all_findings()), unproven);
    }
}

#[test]
fn kubernetes_shows_the_restart_or_the_replacement_of_a_stock_node() {
    let mut cluster = Cluster::new(PlainStatefulSet, 1);
    cluster.nodes[0] = at_generation(1, stock());
    let table: [Change; 2] = [
        |it| it.container(0).set("restartCount", 1),
        |it| it.pods[0].set("metadata.uid", "successor"),
    ];
    for change in table {
        let later = [cluster.clone().with(change).poll()];
        assert_eq!(since(&cluster.poll(), &later).condition.reason, Converged);
        // One that happened during the baseline's own reads was before the deploy.
        assert_eq!(since(&cluster.poll_while(change), &later).condition.reason, AdoptionUnseen);
    }
}

#[test]
fn any_other_verdict_comes_before_the_lack_of_proof() {
    assert_eq!(reason(&nodes(2), &[&[node(0), Value::Null]]), IncompleteCoverage);
    assert_eq!(reason(&nodes(2), &[&[node(0), on("v2", node(1))]]), MixedVersions);
    assert_eq!(reason(&nodes(1), &[&[node(0).set("deployment.swapping", 1).take()]]), Converging);
}

#[test]
fn a_member_that_is_silent_or_on_a_wrong_version_is_not_also_said_to_lack_proof() {
    let later = poll(&[Value::Null, on("v0", node(1))]).expecting(Expect::version("v1"));
    assert_eq!(
        kinds(&since(&poll(&nodes(2)), &[later]).all_findings()),
        ["127.0.0.1:8081 unreadable", "127.0.0.2:8081 off-version"]
    );
}

#[test]
fn a_deploy_needs_proof_only_where_workers_are_co_hosted() {
    let judge = |before: Option<Value>, after: Value| {
        let mut evidence = poll(&[after]);
        evidence.proof =
            Some(Proof { always: false, baseline: before.map(|it| Baseline::new(&poll(&[it]))) });
        let report = evidence.convergence();
        (report.condition.reason, report.is_hopeless())
    };
    assert_eq!(judge(None, node(0)), (Converged, false));
    assert_eq!(judge(Some(node(0)), node(0)), (Converged, false));
    assert_eq!(judge(Some(node(0)), co_hosting(node(0))), (AdoptionUnseen, false));
    assert_eq!(judge(Some(co_hosting(node(0))), node(0)), (AdoptionUnseen, false));
    assert_eq!(judge(None, co_hosting(node(0))), (AdoptionUnseen, true));
}

#[test]
fn a_converged_names_the_workers_that_it_doesnt_vouch_for() {
    let before = poll(&[co_hosting(node(0))]);
    let report = before.clone().expecting(Expect::version("v1")).convergence();
    assert_eq!((report.is_converged(), report.reloaded), (true, false));
    assert_eq!(report.co_hosted, ["api"]);
    assert_says(&report.condition.message, "the co-hosted `api` went unchecked");

    let report = since(&before, &[poll(&[co_hosting(node(1))])]);
    assert!(report.reloaded);
    assert_says(&report.condition.message, "since the baseline, including the co-hosted `api`");
}

#[test]
fn a_co_hosted_worker_that_becomes_the_primary_is_false_and_both_are_named() {
    let before = poll(&[co_hosting(node(0))]);
    let on_api = poll(&[at_generation(3, on("a2", node(0)))
        .set("deployment.prefix", "deploy/api/a2")
        .take()]);
    for (later, expect, hopeless) in [
        (&before, Expect::deploy("api", "a2"), true),
        (&on_api, Expect::version("a2"), true),
        (&on_api, Expect::deploy("chat", "v1"), false),
        (&on_api, Expect::Any, false),
    ] {
        let report = since(&before, &[later.clone().expecting(expect)]);
        assert_eq!(
            (report.condition.status, report.condition.reason),
            (Status::False, PrimaryReplaced)
        );
        assert_says(&report.condition.message, "`api` was deployed last, so it replaces `chat`");
        assert_eq!(report.is_hopeless(), hopeless);
    }
}

#[test]
fn a_fleet_that_serves_another_worker_is_told_so_by_name() {
    let report = poll(&nodes(2)).expecting(Expect::deploy("blog", "v9")).convergence();
    assert_eq!(kinds(&report.findings), ["other-worker"]);
    assert_says(&report.condition.message, "serves the Worker `chat`, not the expected `blog`");
    assert_eq!(poll(&nodes(2)).expecting(Expect::deploy("chat", "v9")).convergence().findings, []);

    let mixed = |prefix| {
        let fleet = [node(0), node(1).set("deployment.prefix", prefix).take()];
        kinds(&poll(&fleet).expecting(Expect::deploy("shop", "v9")).convergence().findings)
    };
    assert_eq!(mixed("deploy/chat/v0"), ["other-worker"]);
    assert_eq!(mixed("deploy/shop/v9"), [""; 0]);
}
