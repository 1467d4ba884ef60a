//! Rows 1, 3, 4 and 5: what passes whatever the nodes say, so that no repair is blocked.

use celld_state::admission::{Facts, Step, admit};

use super::down;
use crate::support::*;

type Update = fn(&mut Value) -> &mut Value;

#[test]
fn row_1_an_update_that_neither_removes_nor_rolls() {
    for cluster in Layout::ALL.map(down) {
        let unchanged =
            cluster.update(|it| it.set("metadata.finalizers", ["keep"]).annotate("port", "1"));
        for review in [unchanged, cluster.scale(3)] {
            assert_eq!(cluster.admit(&review).by_row(1).warning(&[]).steps, [""; 0]);
        }
        for review in cluster.resizes(5) {
            cluster.admit(&review).by_row(1).reading_no_node();
        }
    }
}

#[test]
fn row_1_a_scale_up_passes_when_the_workload_cant_be_read() {
    for cluster in Layout::ALL.map(|layout| down(layout).with(|it| it.forbid("workload"))) {
        for review in cluster.resizes(4) {
            cluster.admit(&review).by_row(1);
        }
    }
}

#[test]
fn row_1_other_requests() {
    let cluster = down(PlainStatefulSet);
    let scale_in = || cluster.update(|it| it.set("spec.replicas", 1));
    for review in [
        scale_in().set("request.operation", "DELETE"),
        scale_in().set("request.operation", "CREATE"),
        scale_in().set("request.subResource", "status"),
        scale_in().set("request.resource.group", "apps.example"),
        scale_in().set("request.resource.resource", "replicasets"),
        eviction("chat-0").unset("request.subResource"),
        eviction("chat-0").set("request.operation", "UPDATE"),
        eviction("chat-0").set("request.subResource", "binding").unset("request.name"),
    ] {
        assert_eq!(cluster.admit(review).by_row(1).steps, [""; 0], "{review}");
    }
}

#[test]
fn row_1_a_fleet_or_a_workload_that_is_going_or_gone() {
    let table: [(&[Layout], Change); 5] = [
        (&Layout::ALL, |it| it.parent().terminate()),
        (&Layout::OPERATED, |it| it.workload.terminate()),
        (&Layout::OPERATED, |it| it.workload.set("", Value::Null)),
        (&Layout::OPERATED, |it| it.fleet.set("metadata.uid", "successor")),
        (&Layout::OPERATED, |it| it.fleet.set("spec.profile", "Novel")),
    ];
    for (layouts, change) in table {
        for cluster in layouts.iter().map(|layout| down(*layout).with(change)) {
            for review in cluster.removals() {
                cluster.admit(&review).by_row(1).reading_no_node();
            }
        }
    }
}

#[test]
fn row_1_a_workload_that_is_unguarded_or_the_operators() {
    let table: [Change; 3] = [
        |it| it.workload.unset("metadata.labels.celld-state/guard"),
        |it| it.workload.set("metadata.labels.celld-state/guard", "false"),
        |it| {
            it.workload["metadata"]["labels"]
                .as_object_mut()
                .unwrap()
                .entry(FLEET_LABEL)
                .or_insert(json!("x"))
        },
    ];
    for layout in Layout::PLAIN {
        for cluster in table.map(|change| down(layout).with(change)) {
            for review in cluster.removals() {
                cluster.admit(&review).by_row(1).reading_no_node();
            }
        }
    }
}

#[test]
fn row_1_the_eviction_of_a_pod_that_is_no_member() {
    let table: [(&[Layout], Change); 7] = [
        (&Layout::ALL, |it| it.pods[2].set("metadata.name", "gone")),
        (&Layout::ALL, |it| it.pods[2].unset("metadata.ownerReferences")),
        (&Layout::ALL, |it| it.pods[2].set("metadata.ownerReferences.0.kind", "Job")),
        (&Layout::ALL, |it| it.pods[2].set("metadata.ownerReferences.0.uid", "earlier")),
        (&Layout::ALL, |it| it.pods[2].set("metadata.ownerReferences.0.name", "../../secrets")),
        (&Layout::UNORDERED, |it| it.replica_sets[0].terminate()),
        (&Layout::UNORDERED, |it| {
            it.replica_sets[0].set("metadata.ownerReferences.0.kind", "Rollout")
        }),
    ];
    for (layouts, change) in table {
        for layout in layouts {
            let answer = down(*layout).with(change).admit(&eviction("chat-2")).by_row(1);
            assert!(!answer.steps.contains(&"pods".into()), "{:?}", answer.steps);
        }
    }
}

#[test]
fn row_1_warns_of_a_pod_with_the_operators_label_when_celld_fleets_arent_served() {
    for layout in Layout::OPERATED {
        let cluster = down(layout).with(|it| it.faults.set("fleet", "notServed"));
        let answer = cluster.admit(&eviction("chat-2")).by_row(1);
        answer.finding(&["fleets-not-served"]).warning(&["serves no CelldFleets"]);
    }
}

#[test]
fn row_1_the_fields_of_a_celld_fleet_that_dont_roll() {
    let cluster = down(Bucket).with(|it| it.fleet.set("spec.mesh.mode", "strict"));
    for field in [
        "capacity.maxReplicas",
        "routing.host",
        "previews.enabled",
        "maintenance.paused",
        "maintenance.allowCoordinatedDowntime",
        "mesh.mode",
    ] {
        let review = cluster.update(|it| it.set(&format!("spec.{field}"), true));
        assert_eq!(cluster.admit(&review).by_row(1).steps, [""; 0], "{field}");
    }
}

#[test]
fn row_3_any_other_field_rolls_whether_it_comes_or_goes() {
    let cluster = Cluster::new(Bucket, 3);
    for field in ["runtimeImage", "maintenance.restartToken", "env", "mesh.mode", "notYetInvented"]
    {
        let mut review = cluster.update(|it| it.set(&format!("spec.{field}"), "new"));
        cluster.admit(&review).by_row(3);

        review.set("request.object", &cluster.fleet);
        review.set(&format!("request.oldObject.spec.{field}"), "old");
        cluster.admit(&review).by_row(3);
    }
}

#[test]
fn row_3_a_template_rolls_by_its_value_and_not_by_its_text() {
    let cluster = Cluster::new(PlainDeployment, 1);
    let mut review = cluster.update(|it| it.set("spec.template", "NEW"));
    let review = review.set("request.oldObject.spec.template", "OLD").to_string();
    let old = r#"{"args":["a",{"x":1,"y":"é"}]}"#;
    for (new, rolls) in [
        (r#"{ "args": [ "\u0061", { "y": "\u00e9", "x": 1, "z": null } ] }"#, false),
        (r#"{"args":["b",{"x":1,"y":"é"}]}"#, true),
        (r#"{"args":["a",{"x":2,"y":"é"}]}"#, true),
        (r#"{"args":["a",{"x":"1","y":"é"}]}"#, true),
        (r#"{"args":["a",{"x":1}]}"#, true),
        (r#"{"args":["a"]}"#, true),
        (r#"{"args":[{"x":1,"y":"é"},"a"]}"#, true),
    ] {
        let review = review.replace(r#""OLD""#, old).replace(r#""NEW""#, new);
        let step = admit(review.as_bytes(), &Facts::new(at(0))).unwrap();
        assert_eq!(matches!(step, Step::Get { .. }), rolls, "{new}");
    }

    // A deep change is a roll. Past any depth that the API server's schemas allow, the call fails
    // and the stack holds.
    let nested = |depth| {
        let [old, new] =
            ["0", "1"].map(|it| format!("{}{it}{}", "[".repeat(depth), "]".repeat(depth)));
        let review = review.replace(r#""OLD""#, &old).replace(r#""NEW""#, &new);
        admit(review.as_bytes(), &Facts::new(at(0)))
    };
    assert!(matches!(nested(120), Ok(Step::Get { .. })));
    assert!(nested(9999).unwrap_err().message.contains("recursion limit"));
}

#[test]
fn row_3_a_roll_passes_and_warns_unless_the_fleet_is_converged() {
    let table: [(Change, &[&str]); 6] = [
        (|it| it.nodes[0].set("node_load.pressured", true), &[]),
        (|it| it.nodes[0].set("deployment.swapping", 1), &["(Converging)"]),
        (|it| it.nodes[0].set("deployment.version", "v0"), &["(MixedVersions)"]),
        (|it| it.parent().annotate("expect-version", "v2"), &["(UnexpectedVersion)"]),
        (|it| it.hang(0), &["(IncompleteCoverage)"]),
        (|it| it.forbid("pods"), &["forbidden to get pods"]),
    ];
    for layout in Layout::ALL {
        for (change, warnings) in table {
            let cluster = Cluster::new(layout, 3).with(change);
            let review =
                cluster.update(|it| it.set(cluster.image(), "celld:2").set("spec.replicas", 4));
            let decision = cluster.admit(&review).by_row(3).warning(warnings).decision;
            assert_eq!((decision.removes, decision.reservation), (false, None));
        }
    }
}

#[test]
fn a_scale_in_cant_hide_in_another_update() {
    let table: [Update; 3] = [
        |it| it.set("spec.runtimeImage", "celld:2").set("spec.template.metadata.labels.rev", "2"),
        |it| it.set("metadata.labels", json!({})),
        |it| it.terminate(),
    ];
    for cluster in Layout::ALL.map(down) {
        for update in table {
            cluster.admit(&cluster.update(|it| update(it).set("spec.replicas", 2))).by_row(7);
        }
    }
}

#[test]
fn row_4_the_eviction_of_a_pod_that_runs_no_node() {
    let table: [Change; 5] = [
        |it| it.crash(2),
        |it| it.pending(2),
        |it| it.pods[2].terminate(),
        |it| it.pods[2].set("status.phase", "Failed"),
        |it| {
            it.workload.annotate("container", "app");
            let app = json!({"name": "app", "state": {"waiting": {}}});
            let statuses = json!([it.container(2), app]);
            it.pods[2].set("status.containerStatuses", statuses)
        },
    ];
    for layout in Layout::ALL {
        for change in table {
            // Not even the list of Pods is needed.
            let cluster = down(layout).with(change).with(|it| it.forbid("pods"));
            let answer =
                cluster.admit(&eviction("chat-2")).by_row(4).reading_no_node().warning(&[]);
            assert_eq!(answer.decision.reservation, None);
        }
    }
}

#[test]
fn row_4_undoing_a_scale_up_whose_pods_never_started() {
    for mut cluster in Layout::ALL.map(down) {
        cluster.resize(5);
        cluster.add_pod();
        cluster.pending(3);
        for (replicas, row) in [(4, 4), (3, 4), (2, 7)] {
            for review in cluster.resizes(replicas) {
                let answer = cluster.admit(&review).by_row(row);
                assert_eq!(answer.steps.contains(&"read".into()), row == 7);
            }
        }
    }
}

#[test]
fn row_4_holds_while_a_stray_or_a_bad_port_spoils_the_inventory() {
    let table: [Change; 2] = [
        |it| it.add_pod().unset("metadata.ownerReferences"),
        |it| it.parent().set("metadata.annotations", json!({"celld-state/port": "http"})),
    ];
    for (layout, spoil) in Layout::ALL.into_iter().flat_map(|it| table.map(|spoil| (it, spoil))) {
        let cluster = Cluster::new(layout, 4).with(|it| it.pending(3)).with(spoil);
        cluster.admit(&cluster.scale(3)).by_row(4);
        cluster.admit(&cluster.scale(2)).by_row(7).reading_no_node();
        cluster.admit(&cluster.scale(0)).by_row(6);
    }
}

#[test]
fn row_4_a_dead_fleet_may_scale_to_zero() {
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 1).with(|it| it.crash(0));
        cluster.admit(&cluster.scale(0)).by_row(4);
    }
}

#[test]
fn row_4_doesnt_cover_a_member_that_may_run() {
    let table: [Change; 3] = [
        |it| it.unready(2),
        |it| it.container(2).set("name", "app"),
        |it| {
            it.unready(2);
            it.container(2).set("name", "app")
        },
    ];
    for layout in Layout::ALL {
        for cluster in table.map(|change| down(layout).with(change)) {
            for review in cluster.removals() {
                cluster.admit(&review).by_row(7);
            }
        }
    }
}

#[test]
fn row_4_a_stateful_set_drops_its_last_pod_and_a_deployment_its_dead_one() {
    for cluster in Layout::ALL.map(|layout| down(layout).with(|it| it.crash(0))) {
        cluster.admit(&cluster.scale(2)).by_row(if cluster.layout.is_ordered() { 7 } else { 4 });
    }
}

#[test]
fn row_4_a_replica_set_may_drop_an_unready_pod_that_runs_before_a_crashed_one() {
    for layout in Layout::UNORDERED {
        let mut cluster = down(layout).with(|it| it.crash(0));
        cluster.unready(1);
        cluster.admit(&cluster.scale(2)).by_row(7);
        // It does drop a Pending one first.
        cluster.pending(0);
        cluster.admit(&cluster.scale(2)).by_row(4);
        cluster.admit(&cluster.scale(1)).by_row(7);
    }
}

#[test]
fn row_4_needs_a_deployment_with_one_active_replica_set() {
    for layout in Layout::UNORDERED {
        for (wanted, row) in [(0, 4), (1, 7)] {
            let mut cluster = down(layout).with(|it| it.pending(2));
            cluster.add_replica_set().set("spec.replicas", wanted);
            cluster.admit(&cluster.scale(2)).by_row(row);
        }
    }
}

#[test]
fn row_5_the_only_member_may_be_evicted_with_a_warning() {
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 1).with(|it| it.hang(0));
        cluster.admit(&eviction("chat-0")).by_row(5).warning(&["only member"]).reading_no_node();
    }
}

#[test]
fn row_5_an_unready_surge_pod_is_no_second_member() {
    let mut cluster = Cluster::new(PlainDeployment, 1);
    cluster.add_pod();
    cluster.unready(1);
    cluster.admit(&eviction("chat-0")).by_row(5).warning(&["only member"]);
    cluster.admit(&eviction("chat-1")).by_row(9);
}

#[test]
fn row_5_doesnt_cover_the_last_member_left_of_several() {
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 2).with(|it| it.crash(1));
        cluster.admit(&eviction("chat-0")).by_row(7);
    }
}

#[test]
fn row_1_needs_no_look_up_that_could_not_make_the_request_a_removal() {
    let cluster = Cluster::new(Persistent, 3).with(|it| it.forbid("fleet"));
    cluster.admit(&cluster.scale(3)).by_row(1);

    // The operator gives this fleet a Deployment, so no StatefulSet's Pod is a member.
    let mut cluster = Cluster::new(Bucket, 3).with(|it| it.forbid("workload"));
    cluster.pods[0].set("metadata.ownerReferences", owner("StatefulSet", "chat", "other"));
    cluster.admit(&eviction("chat-0")).by_row(1);
}

#[test]
fn row_3_has_nothing_against_a_converged_fleet() {
    let cluster = Cluster::new(Persistent, 3);
    let roll = cluster.update(|it| it.set(cluster.image(), "celld:2"));
    cluster.admit(&roll).by_row(3).finding(&[]).saying("a roll of a converged fleet");
}

#[test]
fn row_4_lists_nothing_for_a_pod_that_runs_no_node() {
    let cluster = Cluster::new(Persistent, 3).with(|it| it.crash(0));
    assert_eq!(cluster.admit(&eviction("chat-0")).by_row(4).steps, ["pod", "fleet", "workload"]);
}
