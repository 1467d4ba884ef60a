//! Rows 7 to 9: the members that stay must be settled, and for a scale-in have room.

use crate::support::*;

/// Ways for `chat-0` not to be settled, each with its finding.
const UNSETTLED: [(Change, &str); 12] = [
    (|it| it.hang(0), "chat-0 unreadable"),
    (|it| it.unready(0), "chat-0 not-ready"),
    (|it| it.nodes[0].unset("deployment"), "chat-0 unsupported"),
    (|it| it.nodes[0].set("deployment.version", "v0"), "chat-0 off-version"),
    (|it| it.nodes[0].set("deployment.prefix", "deploy/blog/v1"), "chat-0 off-version"),
    (|it| it.nodes[0].set("deployment.cells.Room:a", 1), "chat-0 cells-moving"),
    (|it| it.nodes[0].set("deployment.swapping", 2), "chat-0 cells-moving"),
    (|it| it.nodes[0].set("restoring", 9), "chat-0 restoring"),
    (|it| it.nodes[0].unset("restoring"), "chat-0 restoring-unknown"),
    (|it| it.nodes[0].set("restoring", 1).unset("activation_waiting"), "chat-0 restoring-unknown"),
    (|it| it.nodes[0].set("restoring", 1).set("activation_waiting", 1), "chat-0 queued"),
    (|it| it.nodes[0].set("node_load.draining", true), "chat-0 draining"),
];

/// Asserts the row that decides each removal of `chat-2` from three, in each layout, and its findings.
#[track_caller]
fn check(change: Change, scale_in: (u8, &[&str]), eviction: (u8, &[&str])) {
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3).with(change)) {
        for (review, (row, findings)) in
            cluster.removals().iter().zip([scale_in, scale_in, eviction])
        {
            cluster.admit(review).by_row(row).finding(findings);
        }
    }
}

#[track_caller]
fn check_all(change: Change, row: u8, findings: &[&str]) {
    check(change, (row, findings), (row, findings));
}

#[test]
fn row_7_a_survivor_that_isnt_settled() {
    for (change, finding) in UNSETTLED {
        check_all(change, 7, &[finding]);
    }
    let twins: Change = |it| it.nodes[0].set("shutdown.runtime_generation", "process-1");
    check_all(twins, 7, &["chat-0 shared-process", "chat-1 shared-process"]);
}

#[test]
fn row_7_survivors_that_cant_be_read() {
    check_all(|it| it.forbid("pods"), 7, &["unlisted"]);
    check_all(|it| it.faults.set("pods", "notServed"), 7, &["unlisted"]);
    check_all(|it| it.add_pod().unset("metadata.ownerReferences"), 7, &["unlisted"]);

    let cluster = Cluster::new(Persistent, 3);
    for review in cluster.removals() {
        for fault in [json!({"failed": "forbidden"}), json!("notServed")] {
            let cluster = cluster.clone().with(|it| it.faults.set("workload", fault));
            cluster.admit(&review).by_row(7).finding(&["unlisted"]);
        }
        for readings in [json!({"failed": "out of time"}), json!("missing")] {
            let host = Host::new(&cluster).knowing("readings", readings);
            host.admit(&review).by_row(7).finding(&["not-read"]);
        }
    }
}

#[test]
fn row_7_a_survivor_that_is_missing() {
    for layout in Layout::ALL {
        let mut cluster = Cluster::new(layout, 3);
        cluster.pods.remove(0);
        cluster
            .admit(&eviction("chat-2"))
            .by_row(7)
            .saying("short of members (2 should stay, but only 1 would");
        cluster.admit(&cluster.scale(1)).by_row(7).finding(&["too-few-stay"]);
    }
    let growing = Cluster::new(Persistent, 3).with(|it| it.fleet.set("status.desiredReplicas", 4));
    growing.admit(&eviction("chat-2")).by_row(7).saying("3 should stay, but only 2 would");
}

#[test]
fn row_7_a_membership_that_doesnt_hold_still() {
    let table: [Change; 4] = [
        |it| it.container(0).set("restartCount", 1),
        |it| it.pods[1].terminate(),
        |it| it.workload.set("metadata.generation", 2),
        |it| it.forbid("pods"),
    ];
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        for later in table.map(|change| cluster.clone().with(change)) {
            let host = Host { later, ..Host::new(&cluster) };
            for review in cluster.removals() {
                host.admit(&review).by_row(7);
            }
        }
    }
}

#[test]
fn row_7_a_pod_that_is_replaced_between_its_look_up_and_the_inventory() {
    let cluster = Cluster::new(Persistent, 3).with(|it| {
        it.faults.set("pod.found", &it.pods[2]);
        it.pods[2].set("metadata.uid", "successor")
    });
    cluster.admit(&eviction("chat-2")).by_row(7).finding(&["chat-2 changed"]);
}

#[test]
fn the_member_that_leaves_isnt_judged() {
    for layout in Layout::ALL {
        for (change, _) in UNSETTLED {
            Cluster::new(layout, 3).with(change).admit(&eviction("chat-0")).by_row(9);
        }
    }
}

#[test]
fn when_a_deployment_scales_in_every_member_is_judged() {
    let table: [(Change, u8); 3] = [
        (|it| it.nodes[2].set("deployment.version", "v0"), 7),
        (|it| it.unready(2), 7),
        (|it| it.nodes[2].set("node_load.pressured", true), 8),
    ];
    for layout in Layout::ALL {
        for (change, row) in table {
            let cluster = Cluster::new(layout, 3).with(change);
            cluster.admit(&cluster.scale(2)).by_row(if layout.is_ordered() { 9 } else { row });
        }
    }
}

#[test]
fn pods_beyond_the_expected_count_are_ignored_unless_they_serve() {
    check_all(|it| it.add_pod().set("status", json!({"phase": "Pending"})), 9, &[]);
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 3).with(Cluster::add_pod).with(|it| it.unready(3));
        cluster.removals().iter().for_each(|review| _ = cluster.admit(review).by_row(9));
    }
    check_all(|it| it.add_pod().terminate(), 9, &[]);
}

#[test]
fn a_surplus_pod_doesnt_stand_in_for_a_survivor() {
    for layout in Layout::ALL {
        let mut cluster = Cluster::new(layout, 3).with(Cluster::add_pod);
        cluster.unready(3);
        cluster.admit(&eviction("chat-3")).by_row(9);

        cluster.unready(0);
        cluster.admit(&eviction("chat-2")).by_row(7).saying("(chat-0");
    }
    for layout in Layout::ORDERED {
        let mut cluster = Cluster::new(layout, 4).with(|it| it.resize(3));
        cluster.unready(3);
        cluster.pods.remove(0);
        cluster.admit(&eviction("chat-3")).by_row(7).saying("3 should stay, but only 2 would");
    }
}

#[test]
fn a_member_that_hangs_may_be_evicted_when_no_other_need_stay() {
    for layout in Layout::UNORDERED {
        let mut cluster = Cluster::new(layout, 1).with(Cluster::add_pod);
        cluster.unready(1);
        cluster.hang(0);
        assert!(cluster.admit(&eviction("chat-0")).decision.review.response.allowed);
    }
}

#[test]
fn survivors_that_agree_need_not_run_the_expected_version() {
    check_all(|it| it.parent().annotate("expect-version", "v2"), 9, &[]);
}

#[test]
fn moving_a_stateful_sets_ordinals_is_a_scale_in() {
    let moved = |cluster: &Cluster, start: u32| {
        cluster.admit(&cluster.update(|it| it.set("spec.ordinals.start", start)))
    };
    let cluster = Cluster::new(PlainStatefulSet, 3);
    moved(&cluster, 0).by_row(1);
    moved(&cluster.clone().with(|it| it.crash(0)), 1).by_row(4);
    moved(&cluster, 3).by_row(6);
    moved(&cluster.clone().with(|it| it.hang(2)), 1).by_row(7);
    moved(&cluster.with(|it| it.hang(0)), 1).by_row(9);
}

#[test]
fn a_stateful_sets_members_count_from_its_first_ordinal() {
    for layout in Layout::ORDERED {
        let mut cluster =
            Cluster::new(layout, 4).with(|it| it.resize(3).set("spec.ordinals.start", 1));
        cluster.pods.remove(0);
        for (hung, row) in [(3, 9), (2, 7)] {
            let cluster = cluster.clone().with(|it| it.hang(hung));
            for review in cluster.resizes(2).into_iter().chain([eviction("chat-3")]) {
                cluster.admit(&review).by_row(row);
            }
        }
    }
}

#[test]
fn row_8_a_scale_in_needs_room_and_an_eviction_is_only_warned() {
    let short: &[_] = &["chat-0 no-room"];
    check(|it| it.nodes[0].set("node_load.pressured", true), (8, short), (9, short));
    check(|it| it.nodes[0].set("capacity_waiting", 1), (8, short), (9, short));
}

#[test]
fn row_8_a_scale_in_needs_each_sample_that_a_celld_supports() {
    let table: [(Change, &str); 3] = [
        (|it| it.nodes[0].set("node_load", Value::Null), "chat-0 invalid"),
        (|it| it.nodes[0].unset("shutdown.runtime_generation"), "chat-0 invalid"),
        (|it| it.nodes[0].set("node_load.sampled_ms", NOW - 45_001), "chat-0 stale-sample"),
    ];
    for (change, finding) in table {
        check(change, (8, &[finding]), (9, &[]));
    }
}

#[test]
fn row_8_a_shortage_counts_with_or_without_a_sample() {
    let table: [Change; 3] = [
        |it| it.nodes[0].unset("shutdown"),
        |it| it.nodes[0].set("shutdown.schema_version", 2),
        |it| it.nodes[0].set("shutdown.schema_version", 2).set("node_load.rss_bytes", Value::Null),
    ];
    for (layout, change) in Layout::ALL.into_iter().flat_map(|it| table.map(|change| (it, change)))
    {
        let mut cluster = Cluster::new(layout, 3).with(change);
        cluster.nodes[0].set("node_load.pressured", true);
        cluster.admit(&cluster.scale(2)).by_row(8).finding(&["chat-0 no-room"]);
    }
}

#[test]
fn row_9_a_stock_nodes_load_is_checked_except_in_a_celld_fleet() {
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 3).with(|it| it.nodes[0].unset("shutdown"));
        let findings: &[_] = if layout.is_operated() { &["load-unchecked"] } else { &[] };
        cluster.admit(&cluster.scale(2)).by_row(9).finding(findings);
    }
}

#[test]
fn row_9_a_safe_removal_passes_without_a_word() {
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        for review in cluster.removals() {
            assert!(cluster.admit(&review).by_row(9).warning(&[]).decision.removes);
        }
    }
}

#[test]
fn row_9_warns_when_load_went_unchecked() {
    let mut cluster = Cluster::new(Persistent, 4);
    cluster.nodes[0].unset("shutdown");
    cluster.nodes[1].set("shutdown.schema_version", 2);
    cluster.admit(&cluster.scale(3)).by_row(9).warning(&["load went unchecked on 2 members"]);
    cluster.admit(&eviction("chat-3")).by_row(9).warning(&[]);
}

#[test]
fn row_9_warns_when_several_members_go_at_once() {
    let rolling = Cluster::new(Bucket, 3).with(Cluster::add_replica_set);
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)).into_iter().chain([rolling]) {
        cluster.admit(&cluster.scale(1)).by_row(9).warning(&["2 members go at once"]);
    }
}

#[test]
fn row_9_warns_of_an_eviction_that_no_budget_orders() {
    let table: [(Change, &str); 4] = [
        (|it| it.faults.set("budgets.found", [(); 0]), "no PodDisruptionBudget"),
        (|it| it.budgets[0].set("spec.selector.matchLabels.app", "blog"), "no PodDisruptionBudget"),
        (|it| it.budgets[0].unset("spec.selector"), "no PodDisruptionBudget"),
        (|it| it.forbid("budgets"), "forbidden to get budgets"),
    ];
    for (change, words) in table {
        let cluster = Cluster::new(Persistent, 3).with(change);
        cluster.admit(&eviction("chat-2")).by_row(9).warning(&[words]);
        cluster.admit(&cluster.scale(2)).by_row(9).warning(&[]);
    }
}

#[test]
fn a_denial_says_nothing_of_a_missing_budget() {
    let mut cluster = Cluster::new(Persistent, 3).with(|it| it.hang(0));
    cluster.budgets.clear();
    cluster.admit(&eviction("chat-2")).by_row(7).finding(&["chat-0 unreadable"]);
}
