//! States that a fleet can stay in for good, none of which may hold up a repair for ever.

use celld_state::admission::Reservation;

use crate::support::*;

fn two_wedged(layout: Layout) -> Cluster {
    Cluster::new(layout, 5).with(|it| it.wedge(3)).with(|it| it.wedge(4))
}

#[test]
fn wedged_members_go_one_at_a_time_with_a_warning() {
    for cluster in Layout::ALL.map(two_wedged) {
        let first = cluster.admit(&eviction("chat-3")).by_row(9);
        let held = first.finding(&["wedged-leaves"]).warning(&["wedged"]).decision.reservation;
        let host = Host::new(&cluster).knowing("reservations", [held]);
        host.admit(&eviction("chat-4")).by_row(6);

        cluster.admit(&cluster.scale(4)).by_row(9).finding(&["wedged-leaves"]);
        cluster.admit(&cluster.scale(2)).by_row(if cluster.layout.is_ordered() { 9 } else { 7 });
        cluster.admit(&eviction("chat-0")).by_row(7).finding(&["chat-3 wedged", "chat-4 wedged"]);
    }
}

#[test]
fn a_member_is_wedged_five_minutes_after_the_later_of_its_condition_and_its_start() {
    let table: [(Change, &[&str]); 5] = [
        (|it| it.unready_for(3, 299_999), &["chat-4 wedged", "chat-3 recovering"]),
        (
            |it| it.container(3).set("state.running.startedAt", at(-299_999)),
            &["chat-4 wedged", "chat-3 recovering"],
        ),
        (|it| it.pods[3].unset("status.conditions.0.lastTransitionTime"), &["chat-4 wedged"]),
        (|it| it.unready_for(4, 299_999), &["chat-4 not-ready"]),
        (|it| it.container(4).set("state.running.startedAt", at(-299_999)), &["chat-4 not-ready"]),
    ];
    for (change, findings) in table {
        two_wedged(Persistent).with(change).admit(&eviction("chat-3")).by_row(7).finding(findings);
    }
    // One that has crashed, or that no node has taken, is wedged by its condition alone.
    let unscheduled =
        json!([{"type": "PodScheduled", "status": "False", "lastTransitionTime": at(-300_000)}]);
    two_wedged(Persistent).with(|it| it.crash(4)).admit(&eviction("chat-3")).by_row(9);
    let cluster =
        two_wedged(Persistent).with(|it| it.pending(4).set("status.conditions", unscheduled));
    cluster.admit(&eviction("chat-3")).by_row(9);
}

#[test]
fn a_wedged_member_stays_without_a_settled_majority() {
    let table: [Change; 4] = [
        |it| it.wedge(0),
        |it| it.hang(0),
        |it| it.nodes[0].set("restoring", 9),
        |it| it.nodes[0].set("deployment.version", "v0"),
    ];
    for (layout, change) in Layout::ALL.into_iter().flat_map(|it| table.map(|change| (it, change)))
    {
        let answer = two_wedged(layout).with(change).admit(&eviction("chat-3")).by_row(7);
        assert!(
            kinds(&answer.saying("only 2 of 5").decision.findings).contains(&"no-majority".into())
        );
    }
    let half = Cluster::new(Persistent, 4).with(|it| it.wedge(2)).with(|it| it.wedge(3));
    half.admit(&eviction("chat-3")).by_row(7).finding(&["chat-2 wedged", "no-majority"]);
}

#[test]
fn a_wedged_member_stays_while_another_is_coming_or_going() {
    let table: [(Change, u8); 6] = [
        (|it| it.pods[0].terminate(), 7),
        (|it| it.pods[0].unset("metadata.labels"), 7),
        (|it| it.unready_for(0, 1000), 7),
        (|it| it.nodes[0].set("node_load.draining", true), 7),
        (|it| it.nodes[0].set("restoring", 9), 9),
        (|it| it.hang(0), 9),
    ];
    for (layout, (change, row)) in
        Layout::ALL.into_iter().flat_map(|it| table.map(|case| (it, case)))
    {
        let cluster = Cluster::new(layout, 7).with(|it| it.wedge(5)).with(|it| it.wedge(6));
        cluster.with(change).admit(&eviction("chat-6")).by_row(row);
    }
    // One that recovers during the reads is no longer wedged.
    let cluster = two_wedged(Persistent);
    let later = cluster.clone().with(|it| it.pods[3].set("status.conditions.0.status", "True"));
    Host { later, ..Host::new(&cluster) }.admit(&eviction("chat-3")).by_row(7);
}

#[test]
fn a_budget_that_will_keep_a_wedged_pod_names_kubectl_delete() {
    let short = |mut cluster: Cluster| {
        cluster.budgets[0].set("status", json!({"currentHealthy": 3, "desiredHealthy": 4}));
        cluster
    };
    let (cluster, review) = (short(two_wedged(Persistent)), eviction("chat-3"));
    let command = "kubectl delete pod -n prod chat-3";
    cluster.admit(&review).by_row(9).warning(&["wedged", command]);
    cluster.clone().with(|it| it.wedge(0)).admit(&review).by_row(7).saying(command);

    let table: [Change; 2] = [
        |it| it.budgets[0].set("spec.unhealthyPodEvictionPolicy", "AlwaysAllow"),
        |it| it.budgets[0].set("status.currentHealthy", 4),
    ];
    for change in table {
        cluster.clone().with(change).admit(&review).finding(&["wedged-leaves"]);
    }
    short(Cluster::new(Persistent, 5)).admit(&review).by_row(9).finding(&[]);
}

#[test]
fn a_budget_keeps_a_wedged_only_member_although_it_wants_no_healthy_pod() {
    let mut cluster = Cluster::new(Persistent, 1).with(|it| it.wedge(0));
    cluster.budgets[0].set("status", json!({"currentHealthy": 0, "desiredHealthy": 0}));
    let answer = cluster.admit(&eviction("chat-0")).by_row(5).reading_no_node();
    answer.finding(&["only-member", "budget-refuses"]);
}

#[test]
fn white_space_around_an_annotation_is_no_part_of_it() {
    let mut cluster = Cluster::new(Persistent, 3);
    cluster.run("v0", &[0]).fleet.annotate("expect-version", "v1\n").annotate("port", " 8081");
    cluster.admit(&eviction("chat-2")).by_row(7).finding(&["chat-0 off-version"]);
    cluster.fleet.annotate("override-until", format!("{}\n", at(60_000)));
    cluster.admit(&eviction("chat-2")).by_row(2);
}

#[test]
fn others_on_the_leavers_wrong_version_dont_count_against_it() {
    for mut cluster in Layout::ALL.map(|layout| Cluster::new(layout, 5)) {
        cluster.run("v0", &[3, 4]);
        let stuck = ["chat-3 off-version", "chat-4 off-version"];
        cluster.admit(&eviction("chat-3")).by_row(9).finding(&[]);
        cluster.admit(&eviction("chat-0")).by_row(7).finding(&stuck);
        cluster.admit(&cluster.scale(4)).by_row(if cluster.layout.is_ordered() { 9 } else { 7 });

        // Every other cause still counts.
        let moving = cluster.clone().with(|it| it.nodes[4].set("deployment.swapping", 1));
        moving.admit(&eviction("chat-3")).by_row(7).finding(&["chat-4 cells-moving"]);
        cluster.clone().with(|it| it.hang(3)).admit(&eviction("chat-3")).by_row(7);
        let later = cluster.clone().with(|it| it.container(3).set("restartCount", 1));
        Host { later, ..Host::new(&cluster) }.admit(&eviction("chat-3")).by_row(7);

        // The expected version beats the majority's.
        cluster.parent().annotate("expect-version", "v0");
        cluster.admit(&eviction("chat-0")).by_row(9).finding(&[]);
        cluster.admit(&eviction("chat-3")).by_row(7);
    }
}

#[test]
fn an_expected_version_that_no_member_runs_gives_way_to_the_majoritys() {
    for stale in ["older", ""] {
        let mut cluster = Cluster::new(Persistent, 5);
        cluster.run("v0", &[3, 4]).fleet.annotate("expect-version", stale);
        cluster.admit(&eviction("chat-0")).by_row(7);
        cluster.admit(&eviction("chat-3")).by_row(9);
    }
    // Half is no majority, so either half may go first.
    let mut tie = Cluster::new(Persistent, 4);
    tie.run("v0", &[2, 3]).fleet.annotate("expect-version", "v2");
    for pod in ["chat-0", "chat-3"] {
        tie.admit(&eviction(pod)).by_row(9);
    }
}

#[test]
fn without_a_majority_no_version_is_wrong_and_only_the_override_is_left() {
    let (mut tie, mut three_ways) = (Cluster::new(Persistent, 4), Cluster::new(Persistent, 7));
    tie.run("v0", &[2, 3]);
    three_ways.run("v0", &[2, 3]).run("v2", &[4, 5]);
    for cluster in [tie, three_ways] {
        for pod in ["chat-0", "chat-3"] {
            cluster.admit(&eviction(pod)).by_row(7).saying("override-until");
        }
    }
}

#[test]
fn the_last_member_on_the_expected_version_leaves_with_a_warning() {
    let mut cluster =
        Cluster::new(Persistent, 3).with(|it| it.fleet.annotate("expect-version", "v2"));
    cluster.run("v2", &[2]);
    for review in cluster.removals() {
        cluster.admit(&review).by_row(9).finding(&["last-on-expected"]);
    }
    cluster.run("v2", &[0, 1]).admit(&eviction("chat-2")).by_row(9).finding(&[]);
}

#[test]
fn eight_cells_may_be_restoring_unless_the_fleet_or_the_webhook_says_otherwise() {
    for (setting, annotation, limit) in
        [(None, None, 8), (Some(0), None, 0), (Some(0), Some("20"), 20), (None, Some("0"), 0)]
    {
        for (cells, row) in [(limit, 9), (limit + 1, 7)] {
            let mut cluster =
                Cluster::new(Persistent, 3).with(|it| it.nodes[0].set("restoring", cells));
            cluster.fleet.annotate("max-restoring", annotation);
            let host = setting
                .iter()
                .fold(Host::new(&cluster), |host, it| host.knowing("maxRestoring", it));
            let answer = host.admit(&eviction("chat-2")).by_row(row);
            if row == 7 {
                answer.finding(&["chat-0 restoring"]).saying("celld-state/max-restoring");
            }
        }
    }
    let cluster = Cluster::new(Persistent, 3).with(|it| it.fleet.annotate("max-restoring", "many"));
    cluster.admit(&eviction("chat-2")).by_row(9).warning(&["`many` is not a whole number"]);
}

/// Five members, whose operator has seen a scale-in to `replicas` and doesn't apply it.
fn holding(layout: Layout, replicas: u32) -> Cluster {
    Cluster::new(layout, 5).with(|it| {
        it.fleet.set("spec.replicas", replicas).set("metadata.generation", 2);
        it.fleet.set("status", json!({"desiredReplicas": replicas, "observedGeneration": 2}))
    })
}

#[test]
fn a_scale_in_on_hold_is_no_rival_while_a_member_remains_that_neither_would_take() {
    for layout in Layout::OPERATED {
        let cluster = holding(layout, 3);
        for review in [eviction("chat-0"), eviction("chat-4"), cluster.scale(2), cluster.scale(1)] {
            cluster.admit(&review).by_row(9);
            cluster
                .clone()
                .with(|it| it.fleet.set("metadata.generation", 3))
                .admit(&review)
                .by_row(6);
        }
        cluster.clone().with(|it| it.hang(4)).admit(&eviction("chat-0")).by_row(7);

        holding(layout, 2).admit(&eviction("chat-0")).by_row(9);
        holding(layout, 1).admit(&eviction("chat-0")).by_row(6).finding(&["scale-in-pending"]);
        holding(layout, 1).admit(&eviction("chat-1")).by_row(if layout.is_ordered() {
            9
        } else {
            6
        });

        let before = Cluster::new(layout, 5);
        let held = before.admit(&before.scale(3)).decision.reservation;
        Host::new(&cluster).knowing("reservations", [held]).admit(&eviction("chat-0")).by_row(9);
    }
}

#[test]
fn a_paused_deployments_surge_pod_is_no_removal_under_way() {
    for layout in Layout::UNORDERED {
        let mut cluster = Cluster::new(layout, 3).with(Cluster::add_replica_set);
        cluster
            .add_pod()
            .set("metadata.ownerReferences", owner("ReplicaSet", "set-1", "set-1-uid"));
        let table: [(Change, u8); 5] = [
            (|it| it.workload.set("status.observedGeneration", 1), 9),
            (|it| it.hang(3), 7),
            (|it| it.workload.set("spec.paused", false), 6),
            (|it| it.workload.set("status.observedGeneration", 0), 6),
            (|it| it.replica_sets[0].set("spec.replicas", 2), 6),
        ];
        cluster.workload.set("spec.paused", true);
        for (change, row) in table {
            for review in cluster.removals() {
                cluster.clone().with(change).admit(&review).by_row(row);
            }
        }
    }
}

#[test]
fn a_removal_that_keeps_failing_takes_turns() {
    let cluster = Cluster::new(Persistent, 3);
    let ask = |held: &Reservation, pod: &str, millis| {
        let host = Host::new(&cluster).knowing("reservations", [held]).knowing("now", at(millis));
        host.admit(&eviction(pod))
    };
    let first = cluster.admit(&eviction("chat-0")).decision.reservation.unwrap();
    // A prompt repeat is the same write, and is covered for ten seconds like the first.
    let second = ask(&first, "chat-0", 3999).by_row(9).decision.reservation.unwrap();
    ask(&second, "chat-1", 13_998).by_row(6).finding(&["reserved"]);
    ask(&second, "chat-1", 13_999).by_row(9);

    for (held, millis) in [(&first, 4000), (&second, 4000), (&first, 15_999), (&second, 19_998)] {
        ask(held, "chat-0", millis).by_row(6).finding(&["taking-turns"]).reading_no_node();
    }
    let next = ask(&first, "chat-0", 16_000).by_row(9).decision.reservation.unwrap();
    assert_eq!((next.since, next.until), (None, at(26_000)));
}

#[test]
fn a_scale_in_that_was_undone_and_is_made_anew_is_no_retry() {
    let cluster = Cluster::new(PlainStatefulSet, 3);
    let held = cluster.admit(&cluster.scale(2)).decision.reservation;
    for (generation, row) in [(1, 6), (3, 9)] {
        let cluster = cluster.clone().with(|it| it.workload.set("metadata.generation", generation));
        let host = Host::new(&cluster).knowing("reservations", [&held]).knowing("now", at(5000));
        host.admit(&cluster.scale(2)).by_row(row);
    }
}

#[test]
fn celld_0_3_is_judged_by_its_cold_starts_alone() {
    let table: [(Change, u8, &str); 7] = [
        (|it| it.nodes[0].set("restoring", 8), 9, "version-unchecked"),
        (|it| it.hang(2), 9, "version-unchecked"),
        (|it| it.nodes[0].set("restoring", 9), 7, "chat-0 restoring"),
        (|it| it.nodes[0].set("activation_waiting", 1), 7, "chat-0 queued"),
        (|it| it.nodes[0].set("capacity_waiting", 1), 7, "chat-0 queued"),
        (|it| it.nodes[0].set("", json!({})), 7, "chat-0 restoring-unknown"),
        (|it| it.hang(0), 7, "chat-0 unreadable"),
    ];
    for mut cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        cluster.nodes.fill(legacy());
        for (change, row, finding) in table {
            cluster.clone().with(change).admit(&eviction("chat-2")).by_row(row).finding(&[finding]);
        }
        cluster
            .admit(&cluster.scale(2))
            .by_row(9)
            .finding(&["version-unchecked", "load-unchecked"]);
        // A later celld without a `deployment` runs no code.
        for member in ["node_load", "shutdown"] {
            let cluster = cluster.clone().with(|it| it.nodes[2].set(member, &node(2)[member]));
            let unsupported = ["chat-0 unsupported", "chat-1 unsupported"];
            cluster.admit(&eviction("chat-2")).by_row(7).finding(&unsupported);
        }
    }
}

#[test]
fn the_leaver_may_change_during_the_reads_unless_it_is_replaced() {
    let table: [(Change, u8); 4] = [
        (|it| it.unready(2), 9),
        (|it| it.container(2).set("restartCount", 1), 9),
        (|it| it.pods[2].terminate(), 9),
        (|it| it.pods[2].set("metadata.uid", "successor"), 7),
    ];
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        for (change, row) in table {
            let host = Host { later: cluster.clone().with(change), ..Host::new(&cluster) };
            host.admit(&eviction("chat-2")).by_row(row);
            host.admit(&cluster.scale(2)).by_row(if cluster.layout.is_ordered() { 9 } else { 7 });
        }
    }
}

#[test]
fn a_member_that_was_ready_during_the_reads_is_no_longer_wedged() {
    let mut cluster = Cluster::new(Persistent, 5);
    cluster.wedge(3);
    cluster.wedge(4);
    cluster.admit(&eviction("chat-4")).by_row(9);
    for pod in [3, 4] {
        let mut later = cluster.clone();
        later.unready_for(pod, 0);
        Host { later, ..Host::new(&cluster) }.admit(&eviction("chat-4")).by_row(7);
    }
}

#[test]
fn a_surge_pod_that_becomes_ready_during_the_reads_may_outlive_a_scale_in() {
    let mut later = Cluster::new(PlainDeployment, 3);
    later.add_pod();
    let cluster = later.clone().with(|it| it.unready(3));
    cluster.admit(&cluster.scale(2)).by_row(9);
    Host { later, ..Host::new(&cluster) }.admit(&cluster.scale(2)).by_row(7);
}

#[test]
fn a_deployment_that_starts_to_roll_during_the_reads_may_not_drop_its_wedged_pod() {
    let cluster = Cluster::new(PlainDeployment, 3).with(|it| it.wedge(1));
    cluster.admit(&cluster.scale(2)).by_row(9);
    let later = cluster.clone().with(Cluster::add_replica_set);
    Host { later, ..Host::new(&cluster) }.admit(&cluster.scale(2)).by_row(7);
}

#[test]
fn a_lone_replica_set_that_is_scaled_up_during_the_reads_is_no_roll() {
    let later = Cluster::new(PlainDeployment, 3);
    let cluster = later.clone().with(|it| it.replica_sets[0].set("spec.replicas", 0));
    Host { later, ..Host::new(&cluster) }.admit(&eviction("chat-2")).by_row(9);
}
