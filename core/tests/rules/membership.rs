//! Which Pods are a fleet's members, and what the API server is asked.

use celld_state::{Expect, Reason, Reason::*, Report};

use crate::support::*;

#[track_caller]
fn judged(cluster: &Cluster, reason: Reason, words: &str) -> Report {
    let report = cluster.poll().convergence();
    assert_eq!(
        report.condition.reason, reason,
        "{:?}: {}",
        cluster.layout, report.condition.message
    );
    assert_says(&report.condition.message, words);
    report
}

#[track_caller]
fn check(layouts: &[Layout], reason: Reason, table: &[(Change, &str)]) {
    for (change, words) in table {
        for layout in layouts {
            judged(&Cluster::new(*layout, 3).with(change), reason, words);
        }
    }
}

fn targets(cluster: &Cluster) -> Vec<String> {
    let targets = cluster.take_inventory(false).0.targets();
    targets.iter().map(|it| format!("{} {} {}", it.name, it.uid, it.address)).collect()
}

#[test]
fn each_layout_takes_one_query_for_each_kind_of_object() {
    let mut lines = String::new();
    for layout in Layout::ALL {
        let cluster = Cluster::new(layout, 3);
        judged(&cluster, Converged, "3 members agree");
        for query in cluster.take_inventory(true).1 {
            let selector = query.label_selector.map(|it| format!("?{it}")).unwrap_or_default();
            lines += &format!("{layout:?}: {} at {}{selector}\n", query.resource, query.path);
        }
    }
    insta::assert_snapshot!(lines);
}

#[test]
fn a_fleet_that_is_being_deleted_has_no_verdict() {
    check(&Layout::OPERATED, FleetDeleting, &[(|it| it.fleet.terminate(), "celldfleet/chat")]);
}

#[test]
fn the_fleet_and_its_workload_must_be_readable() {
    check(
        &Layout::ALL,
        WorkloadUnavailable,
        &[
            (|it| it.workload.set("", Value::Null), "`chat` not found in namespace `prod`"),
            (|it| it.workload.terminate(), "is being deleted"),
            (|it| it.forbid("workload"), "forbidden to get workload"),
            (|it| it.parent().annotate("port", "0"), "`celld-state/port` is `0`"),
            (|it| it.parent().annotate("port", "65536"), "not a port"),
        ],
    );
    check(
        &Layout::OPERATED,
        WorkloadUnavailable,
        &[
            (|it| it.fleet.set("", Value::Null), "celldfleets.celld.eric.dev `chat` not found"),
            (|it| it.faults.set("fleet", "notServed"), "CRD is not installed"),
            (|it| it.forbid("fleet"), "forbidden to get fleet"),
            (|it| it.fleet.set("spec.profile", "Novel"), "unknown profile"),
            (|it| it.fleet.set("metadata.uid", "successor"), FLEET_LABEL),
            (|it| it.workload.unset("metadata.labels"), FLEET_LABEL),
        ],
    );
    check(
        &Layout::PLAIN,
        WorkloadUnavailable,
        &[(|it| it.workload.unset("spec.selector"), "no selector")],
    );
}

#[test]
fn one_stray_pod_makes_the_membership_unavailable() {
    check(
        &Layout::ALL,
        MembershipUnavailable,
        &[
            (|it| it.forbid("pods"), "forbidden to get pods"),
            (|it| it.add_pod().unset("metadata.ownerReferences"), "chat-3: a stray"),
            (|it| it.add_pod().unset("metadata.ownerReferences").terminate(), "chat-3: a stray"),
            (|it| it.pods[1].set("metadata.ownerReferences.0.uid", "earlier"), "chat-1: a stray"),
            (
                |it| it.pods[1].set("metadata.ownerReferences.0.controller", false),
                "chat-1: a stray",
            ),
        ],
    );
    check(
        &Layout::UNORDERED,
        MembershipUnavailable,
        &[
            (|it| it.forbid("replicaSets"), "forbidden to get replicaSets"),
            (|it| it.replica_sets[0].terminate(), "chat-0, chat-1, chat-2: a stray"),
            (|it| it.replica_sets[0].set("metadata.ownerReferences.0.uid", "earlier"), "a stray"),
            (|it| it.pods[1].set("metadata.ownerReferences.0.uid", "workload-uid"), "a stray"),
        ],
    );
}

#[test]
fn a_member_that_cant_be_read_is_never_a_target() {
    let table: [(Change, &str); 9] = [
        (|it| it.unready(1), "chat-1: not Ready"),
        (|it| it.crash(1), "chat-1: not Ready"),
        (|it| it.pending(1), "chat-1: not Ready"),
        (|it| it.pods[1].terminate(), "chat-1: terminating"),
        (|it| it.pods[1].unset("status.podIP"), "chat-1: has no IP"),
        (|it| it.pods[1].set("status.podIP", "0.0.0.0"), "chat-1: has no IP"),
        (|it| it.container(1).unset("containerID"), "no running container `celld`"),
        (|it| it.container(1).set("state", json!({"terminated": {}})), "no running container"),
        (|it| it.container(1).set("name", "app"), "`celld-state/container`"),
    ];
    check(&Layout::ALL, IncompleteCoverage, &table);
    for (change, _) in table {
        let targets = targets(&Cluster::new(Persistent, 3).with(change));
        assert_eq!(targets, ["chat-0 uid-0 127.0.0.1:8081", "chat-2 uid-2 127.0.0.3:8081"]);
    }
}

#[test]
fn three_good_members_are_not_enough_beside_a_fourth() {
    check(
        &Layout::ALL,
        IncompleteCoverage,
        &[
            (|it| it.add_pod(), "4 members and expects 3"),
            (|it| it.add_pod().terminate(), "chat-3: terminating"),
        ],
    );
}

#[test]
fn two_pods_at_one_address_are_not_two_members() {
    check(
        &Layout::ALL,
        IncompleteCoverage,
        &[(
            |it| {
                it.nodes[0].unset("shutdown");
                it.pods[1].set("status.podIP", "127.0.0.1")
            },
            "chat-0, chat-1: shares its address",
        )],
    );
}

#[test]
fn finished_pods_other_pods_and_sidecars_change_nothing() {
    check(
        &Layout::ALL,
        Converged,
        &[
            (
                |it| it.add_pod().set("status.phase", "Failed").set("status.podIP", "127.0.0.1"),
                "3 members agree",
            ),
            (
                |it| {
                    it.add_pod().set("status.phase", "Succeeded").unset("metadata.ownerReferences")
                },
                "3 members agree",
            ),
            (|it| it.add_pod().set("metadata.labels", json!({"app": "blog"})), "3 members agree"),
            (
                |it| {
                    let statuses =
                        json!([{"name": "proxy", "state": {"waiting": {}}}, it.container(0)]);
                    it.pods[0].set("status.containerStatuses", statuses)
                },
                "3 members agree",
            ),
        ],
    );
}

#[test]
fn a_deployments_members_may_span_its_replica_sets() {
    check(
        &Layout::UNORDERED,
        Converged,
        &[(
            |it| {
                it.add_replica_set();
                it.pods[2]
                    .set("metadata.ownerReferences", owner("ReplicaSet", "set-1", "set-1-uid"))
            },
            "3 members",
        )],
    );
}

#[test]
fn the_expected_number_is_the_larger_of_the_workloads_and_the_desired() {
    check(
        &Layout::OPERATED,
        IncompleteCoverage,
        &[
            (|it| it.fleet.set("status.desiredReplicas", 5), "3 members and expects 5"),
            (|it| it.workload.set("spec.replicas", 4), "3 members and expects 4"),
        ],
    );
    check(
        &Layout::OPERATED,
        Converged,
        &[
            (|it| it.fleet.set("status.desiredReplicas", 2), "3 members agree"),
            (|it| it.fleet.set("spec.replicas", 9), "3 members agree"),
            (|it| it.fleet.unset("status"), "3 members agree"),
        ],
    );
}

#[test]
fn a_plain_workloads_pods_are_those_that_its_selector_matches() {
    for (operator, values, query, members) in [
        ("In", json!(["a", "c"]), "app=chat,tier in (a,c)", "0"),
        ("NotIn", json!(["a"]), "app=chat,tier notin (a)", "12"),
        ("Exists", json!([]), "app=chat,tier", "01"),
        ("DoesNotExist", json!([]), "app=chat,!tier", "2"),
    ] {
        let mut cluster = Cluster::new(PlainStatefulSet, 3);
        let expression = json!({"key": "tier", "operator": operator, "values": values});
        cluster.workload.set("spec.selector.matchExpressions", [expression]);
        cluster.pods[0].set("metadata.labels.tier", "a");
        cluster.pods[1].set("metadata.labels.tier", "b");

        let (inventory, queries) = cluster.take_inventory(false);
        let matched: String = inventory.targets().iter().map(|it| &it.name[5..]).collect();
        assert_eq!((queries[1].label_selector.as_deref(), &*matched), (Some(query), members));
    }
}

#[test]
fn a_flag_beats_the_fleets_annotation_which_beats_the_workloads() {
    let mut cluster = Cluster::new(Persistent, 1);
    let check = |cluster: &mut Cluster, name: &str, port: u16, expect: Expect| {
        cluster.container(0).set("name", name);
        assert_eq!(targets(cluster), [format!("chat-0 uid-0 127.0.0.1:{port}")]);
        let report = cluster.poll().expecting(expect).convergence();
        assert_eq!(report.condition.reason, UnexpectedVersion);
        assert_eq!(report.expected.unwrap().version, name);
    };

    cluster
        .workload
        .annotate("container", "a")
        .annotate("port", "1")
        .annotate("expect-version", "a");
    check(&mut cluster, "a", 1, Expect::Annotated);

    cluster.fleet.annotate("container", "b").annotate("port", "2").annotate("expect-version", "b");
    check(&mut cluster, "b", 2, Expect::Annotated);

    (cluster.subject.container, cluster.subject.port) = (Some("c".into()), 3.try_into().ok());
    check(&mut cluster, "c", 3, Expect::version("c"));

    assert!(cluster.poll().expecting(Expect::Any).convergence().is_converged());
}

#[test]
fn a_pod_may_have_an_ipv6_address() {
    let cluster = Cluster::new(Bucket, 1).with(|it| it.pods[0].set("status.podIP", "::1"));
    assert_eq!(targets(&cluster), ["chat-0 uid-0 [::1]:8081"]);
}

#[test]
fn silence_from_every_pod_points_at_the_network_policy() {
    let blames = |report: Report| report.condition.message.contains("NetworkPolicy");
    let mut cluster = Cluster::new(Persistent, 3).with(|it| it.hang(0));
    cluster.unready(1);
    assert!(!blames(cluster.poll().convergence()));
    assert!(blames(cluster.clone().with(|it| it.hang(2)).poll().convergence()));

    assert!(!blames(Cluster::new(Persistent, 1).with(|it| it.unready(0)).poll().convergence()));
    assert!(!blames(poll(&[Value::Null]).convergence()));
}

#[test]
fn a_name_cant_steer_a_query() {
    for name in ["", "..", "chat/scale", "chat?watch=1", "Chat", "-chat", &"a".repeat(254)] {
        let mut cluster = Cluster::new(Persistent, 1);
        cluster.subject.name = name.into();
        assert_eq!(cluster.take_inventory(true).1, [], "{name}");

        (cluster.subject.name, cluster.subject.namespace) = ("chat".into(), name.into());
        assert_eq!(cluster.take_inventory(true).1, [], "{name}");
    }
    assert!(["0", "chat-2.eu", &"a".repeat(253)].into_iter().all(celld_state::kubernetes::is_name));
}

#[test]
fn a_namespace_cant_steer_a_list() {
    let cluster = Cluster::new(PlainStatefulSet, 1);
    let workload = json!({"workload": {"found": cluster.workload}});
    let (objects, mut fleet) = (serde_json::from_value(workload).unwrap(), cluster.subject);
    assert!(fleet.next_query(&objects).is_some());
    fleet.namespace = "..".into();
    assert_eq!(fleet.next_query(&objects), None);
}
