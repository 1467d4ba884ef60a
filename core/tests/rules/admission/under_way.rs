//! Row 6: one removal at a time, and never to zero.

use celld_state::admission::Reservation;

use super::down;
use crate::support::*;

fn reserve(cluster: &Cluster, review: &Value) -> Reservation {
    cluster.admit(review).by_row(9).decision.reservation.unwrap()
}

fn holding(reservation: &Reservation, cluster: &Cluster) -> Host {
    Host::new(cluster).knowing("reservations", [reservation])
}

/// A CelldFleet whose spec says 3, and which automatic scaling has taken to 8.
fn autoscaled(layout: Layout) -> Cluster {
    Cluster::new(layout, 8)
        .with(|it| it.fleet.set("spec.replicas", 3).set("spec.capacity.maxReplicas", 9))
}

#[test]
fn a_scale_in_to_zero_is_denied_unread() {
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 1)) {
        for review in cluster.resizes(0) {
            cluster.admit(&review).by_row(6).finding(&["nobody-stays"]).reading_no_node();
        }
    }
}

#[test]
fn an_allowed_removal_keeps_out_every_other_but_its_own_repeat() {
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        let removals = [eviction("chat-0"), eviction("chat-1"), cluster.scale(2), cluster.scale(1)];
        for first in &removals {
            let host = holding(&reserve(&cluster, first), &cluster);
            for second in removals.iter().filter(|second| *second != first) {
                host.admit(second).by_row(6).finding(&["reserved"]).reading_no_node();
            }
            host.admit(first).by_row(9);
        }
    }
}

#[test]
fn a_reservation_holds_one_fleet_for_ten_seconds() {
    let cluster = Cluster::new(Persistent, 3);
    let mut held = reserve(&cluster, &eviction("chat-0"));
    for (elapsed, row) in [(9999, 6), (10_000, 9)] {
        holding(&held, &cluster).knowing("now", at(elapsed)).admit(&eviction("chat-1")).by_row(row);
    }
    held.fleet.namespace = "test".into();
    holding(&held, &cluster).admit(&eviction("chat-1")).by_row(9);
}

#[test]
fn a_reservation_doesnt_block_a_repair() {
    let cluster = Cluster::new(Persistent, 3);
    let held = reserve(&cluster, &eviction("chat-0"));
    let host = holding(&held, &cluster.clone().with(|it| it.crash(2)));
    host.admit(&cluster.scale(4)).by_row(1);
    host.admit(&cluster.update(|it| it.set(cluster.image(), "celld:0"))).by_row(3);
    for review in cluster.removals() {
        host.admit(&review).by_row(4);
    }
}

#[test]
fn an_evictions_reservation_ends_when_it_is_seen_to_take_effect() {
    let table: [(Change, u8); 3] = [
        (|it| it.unready(0), 6),
        (|it| it.pods[0].terminate(), 7),
        (|it| it.pods[0].set("metadata.uid", "successor"), 9),
    ];
    for cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        let held = reserve(&cluster, &eviction("chat-0"));
        for (change, row) in table {
            holding(&held, &cluster.clone().with(change)).admit(&eviction("chat-1")).by_row(row);
        }
    }
}

#[test]
fn a_scale_in_is_under_way_until_its_pod_starts_to_leave() {
    for mut cluster in Layout::ALL.map(|layout| Cluster::new(layout, 3)) {
        let held = reserve(&cluster, &cluster.scale(2));
        cluster.resize(2);
        let words = if cluster.layout.is_ordered() {
            "chat-2: is being scaled in"
        } else {
            "3 Ready Pods to 2"
        };
        let next = [eviction("chat-0"), cluster.scale(1)];
        for review in &next {
            holding(&held, &cluster).admit(review).by_row(6).saying(words);
        }
        cluster.pods[2].terminate();
        for review in &next {
            holding(&held, &cluster).admit(review).by_row(9);
        }
    }
}

#[test]
fn a_move_of_ordinals_reserves_until_the_workload_shows_it() {
    let cluster = Cluster::new(PlainStatefulSet, 3);
    let held = reserve(&cluster, &cluster.update(|it| it.set("spec.ordinals.start", 1)));
    holding(&held, &cluster).admit(&eviction("chat-1")).by_row(6);
}

#[test]
fn a_scale_in_that_the_operator_hasnt_applied_is_under_way() {
    let table: [Change; 4] = [
        |it| it.fleet.set("spec.replicas", 3).set("status.desiredReplicas", 3),
        |it| it.fleet.set("spec.replicas", 3).set("status.desiredReplicas", 0),
        |it| it.fleet.set("spec.replicas", 3).unset("status"),
        |it| it.fleet.set("spec.capacity.maxReplicas", 9).set("status.desiredReplicas", 3),
    ];
    for layout in Layout::OPERATED {
        for cluster in table.map(|change| Cluster::new(layout, 4).with(change)) {
            for review in cluster.removals() {
                cluster.admit(&review).by_row(6).saying("from 4 to 3").reading_no_node();
            }
        }
    }
}

#[test]
fn a_second_scale_in_is_denied_before_the_status_shows_the_first() {
    let cluster = Cluster::new(Persistent, 4).with(|it| it.fleet.set("spec.replicas", 3));
    for review in cluster.resizes(2) {
        cluster.admit(&review).by_row(6);
    }
}

#[test]
fn a_lowered_spec_that_the_operator_has_yet_to_see_is_under_way() {
    for (seen, row) in [(6, 6), (7, 9)] {
        let cluster = Cluster::new(Persistent, 4).with(|it| {
            it.fleet.set("spec.capacity.maxReplicas", 9).set("spec.replicas", 3);
            it.fleet.set("metadata.generation", 7).set("status.observedGeneration", seen)
        });
        for review in cluster.removals() {
            cluster.admit(&review).by_row(row);
        }
    }
}

#[test]
fn a_scale_in_that_begins_during_the_reads_is_under_way() {
    for cluster in Layout::OPERATED.map(|layout| Cluster::new(layout, 4)) {
        let later = cluster.clone().with(|it| it.fleet.set("status.desiredReplicas", 3));
        let host = Host { later, ..Host::new(&cluster) };
        for review in cluster.removals() {
            host.admit(&review).by_row(6).saying("from 4 to 3");
        }
    }
}

#[test]
fn raising_the_target_of_a_scale_in_is_not_one() {
    for mut cluster in Layout::OPERATED.map(down) {
        cluster.fleet.set("spec.replicas", 1).set("status.desiredReplicas", 1);
        for review in cluster.resizes(2) {
            cluster.admit(&review).by_row(1).reading_no_node();
        }
    }
}

#[test]
fn a_celld_fleets_replicas_are_measured_against_its_workloads() {
    for cluster in Layout::OPERATED.map(autoscaled) {
        let unsettled = cluster.clone().with(|it| it.hang(0));
        let unreadable = cluster.clone().with(|it| it.forbid("workload"));
        for review in cluster.resizes(5) {
            cluster.admit(&review).by_row(9).warning(&["3 members go at once"]);
            unsettled.admit(&review).by_row(7);
            unreadable.admit(&review).by_row(7);
        }
        for review in cluster.resizes(8).into_iter().chain(cluster.resizes(3)) {
            unsettled.admit(&review).by_row(1);
        }
        for review in cluster.removals() {
            cluster.admit(&review).by_row(9);
        }
    }
    let shrunk = down(Persistent).with(|it| it.fleet.set("spec.replicas", 9));
    shrunk.admit(&shrunk.scale(3)).by_row(1);
}

#[test]
fn a_dry_run_is_judged_but_reserves_nothing() {
    let cluster = Cluster::new(Persistent, 3);
    let mut reviews =
        cluster.removals().map(|mut it| it.set("request.dryRun", true).take()).to_vec();
    reviews.push(eviction("chat-2").set("request.object.deleteOptions.dryRun", ["All"]).take());
    for review in reviews {
        let decision = cluster.admit(&review).by_row(9).decision;
        assert_eq!((decision.removes, decision.reservation), (false, None));
        down(Persistent).admit(&review).by_row(7);
    }

    for options in [json!({"dryRun": []}), json!({"gracePeriodSeconds": 0})] {
        reserve(&cluster, eviction("chat-2").set("request.object.deleteOptions", options));
    }
}

#[test]
fn a_scale_in_stays_reserved_until_the_operator_has_seen_that_very_count() {
    let cluster = Cluster::new(Persistent, 5)
        .with(|it| it.fleet.set("metadata.generation", 1).set("status.observedGeneration", 1));
    let held = cluster.admit(&cluster.scale(3)).decision.reservation;
    let host = Host::new(&cluster).knowing("reservations", [held]);
    host.admit(&eviction("chat-0")).by_row(6).finding(&["reserved"]);
}
