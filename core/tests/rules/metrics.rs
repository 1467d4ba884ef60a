//! When Metrics Server's figures count.

use celld_state::{Status, kubernetes::Usage};

use crate::support::*;

/// The first member's figures, or why they are missing. Either way the verdict stands.
fn usage(change: impl FnOnce(&mut Cluster) -> &mut Value) -> Result<Usage, String> {
    let mut report = Cluster::new(Persistent, 2).with(change).poll().capacity();
    assert_eq!(report.condition.status, Status::True);
    let sample = report.nodes.remove(0).sample.unwrap();
    assert_ne!(sample.metrics.is_some(), sample.metrics_missing.is_some());
    sample.metrics.ok_or_else(|| sample.metrics_missing.unwrap())
}

#[test]
fn a_sample_carries_the_figures_of_cellds_container() {
    let figures = usage(|it| {
        let sidecar = json!({"name": "proxy", "usage": {"cpu": "9", "memory": "9Gi"}});
        it.metrics[0]["containers"].as_array_mut().unwrap().insert(0, sidecar);
        it.metrics[1].set("containers.0.usage.cpu", "7")
    });
    assert_eq!(figures, Ok(Usage { cpu_millicores: 250, memory_bytes: 64 << 20, age_seconds: 10 }));
}

#[test]
fn the_window_and_the_age_have_exact_bounds() {
    for (field, inside, outside) in [
        ("window", json!("5s"), json!("4.999s")),
        ("window", json!("3m0s"), json!("3m0.001s")),
        ("timestamp", json!(at(-180_000)), json!(at(-180_001))),
        ("timestamp", json!(at(5000)), json!(at(5001))),
    ] {
        assert!(usage(|it| it.metrics[0].set(field, &inside)).is_ok(), "{inside}");
        assert!(usage(|it| it.metrics[0].set(field, &outside)).is_err(), "{outside}");
    }
}

#[test]
fn the_age_is_rounded_up_and_never_negative() {
    for (millis, seconds) in [(-180_000, 180), (-90_001, 91), (0, 0), (4000, 0)] {
        let figures = usage(|it| it.metrics[0].set("timestamp", at(millis)));
        assert_eq!(figures.unwrap().age_seconds, seconds);
    }
}

#[test]
fn the_window_must_not_begin_before_the_container() {
    let started = |time| usage(|it| it.container(0).set("state.running.startedAt", at(time)));
    assert!(started(-25_000).is_ok());
    assert_says(&started(-24_999).unwrap_err(), "before the container started");
}

#[test]
fn figures_that_dont_count_are_missing_and_never_zero() {
    let table: [(Change, &str); 12] = [
        (|it| it.metrics[0].set("metadata.name", "other"), "exactly one PodMetrics"),
        (|it| it.metrics[0].set("metadata.namespace", "test"), "exactly one PodMetrics"),
        (|it| it.metrics[1].set("metadata.name", "chat-0"), "exactly one PodMetrics"),
        (|it| it.metrics[0].set("containers", Value::Null), "exactly one entry"),
        (|it| it.metrics[0].set("containers.0.name", "proxy"), "exactly one entry"),
        (
            |it| it.metrics[0].set("containers", vec![json!({"name": "celld"}); 2]),
            "exactly one entry",
        ),
        (|it| it.metrics[0].set("timestamp", "lately"), "timestamp"),
        (|it| it.metrics[0].unset("window"), "window"),
        (|it| it.metrics[0].set("containers.0.usage.cpu", "-1m"), "CPU or memory"),
        (|it| it.metrics[0].unset("containers.0.usage.memory"), "CPU or memory"),
        (|it| it.forbid("metrics"), "forbidden to get metrics"),
        (|it| it.faults.set("metrics", "notServed"), "Metrics Server is not installed"),
    ];
    for (change, cause) in table {
        assert_says(&usage(change).unwrap_err(), cause);
    }
}
