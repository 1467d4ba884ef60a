//! Row 2: the annotation that sets the policy aside.

use super::down;
use crate::support::*;

const DAY: i64 = 24 * 3_600_000;

#[test]
fn an_override_on_the_fleet_lets_any_removal_pass_unread() {
    for layout in Layout::ALL {
        let cluster = down(layout).with(|it| it.parent().annotate("override-until", at(60_000)));
        for review in cluster.removals().into_iter().chain(cluster.resizes(0)) {
            let answer = cluster.admit(&review).by_row(2).reading_no_node();
            assert!(answer.warning(&["overridden until 2027-01-02T10:01:00Z"]).decision.removes);
        }
    }
}

#[test]
fn an_override_lies_in_the_next_24_hours_or_the_denial_says_why_not() {
    for (until, row, words) in [
        (json!(at(0)), 7, "`2027-01-02T10:00:00Z` has passed"),
        (json!(at(1)), 2, "overridden until"),
        (json!(at(DAY)), 2, "overridden until"),
        (json!("2027-01-02T06:00:00-05:00"), 2, "overridden until"),
        (json!(at(DAY + 1)), 7, "is more than 24 hours ahead"),
        (json!("true"), 7, "`true` is not an RFC 3339 time"),
        (json!("2027-01-02T11:00:00"), 7, "is not an RFC 3339 time"),
    ] {
        let cluster = down(Persistent).with(|it| it.fleet.annotate("override-until", until));
        for review in cluster.removals() {
            cluster.admit(&review).by_row(row).saying(words);
        }
    }
}

#[test]
fn an_update_may_carry_the_override_in_either_object() {
    for cluster in Layout::ALL.map(down) {
        for (good, expired) in [("object", "oldObject"), ("oldObject", "object")] {
            let mut review = cluster.update(|it| it.set("spec.replicas", 1));
            review["request"][good].annotate("override-until", at(1));
            cluster.admit(&review).by_row(2);

            review["request"][expired].annotate("override-until", at(-1));
            cluster.admit(&review).by_row(2);
        }
    }
}

#[test]
fn nothing_but_the_fleet_can_carry_an_override() {
    let mut cluster = down(Bucket);
    for object in [&mut cluster.workload, &mut cluster.replica_sets[0], &mut cluster.pods[2]] {
        object.annotate("override-until", at(1));
    }
    for mut review in [cluster.scale(2), eviction("chat-2")] {
        review["request"]["object"].annotate("override-until", at(1));
        cluster.admit(&review).by_row(7);
    }
}

#[test]
fn a_denial_ends_with_a_command_that_overrides_it_for_a_while() {
    let until = "2027-01-02T10:15:00Z";
    for (layout, kind) in
        [(Bucket, "celldfleet"), (PlainStatefulSet, "statefulset"), (PlainDeployment, "deployment")]
    {
        let (mut cluster, review) = (down(layout), eviction("chat-2"));
        let denial = cluster.admit(&review).decision.review.response.status.unwrap().message;
        let command = format!(
            "kubectl annotate --overwrite -n prod {kind}/chat celld-state/override-until={until}"
        );
        assert!(denial.ends_with(&command), "{denial}");

        cluster.parent().annotate("override-until", until);
        cluster.admit(&review).by_row(2);
        Host::new(&cluster).knowing("now", until).admit(&review).by_row(7);
    }
}
