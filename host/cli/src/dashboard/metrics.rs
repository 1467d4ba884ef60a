//! Both verdicts as Prometheus gauges. What wasn't observed has no series: missing is never zero.

use std::sync::atomic::AtomicU64;

use celld_state::{NodeRow, Sample, Status, kubernetes::FleetRef};
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use super::{
    document::Document,
    subject::{Judged, Seen},
};
use crate::serve;

type Labels = Vec<(&'static str, String)>;

/// A gauge: its name, its help, and where its value is.
type Figure<T> = (&'static str, &'static str, fn(&T) -> Option<u64>);

const FLEET: [Figure<Judged>; 8] = [
    ("converged", "1 if the fleet has converged, 0 if not or unknown", |fleet| {
        Some(fleet.report.is_converged().into())
    }),
    ("verdict_since_timestamp_seconds", "Since when it has been seen converged, or not", |fleet| {
        (fleet.history.since.at.as_millis() / 1000).try_into().ok()
    }),
    ("can_lose_member", "1 if it can lose a member, 0 if not or unknown", |fleet| {
        Some((fleet.capacity.condition.status == Status::True).into())
    }),
    ("expected_members", "Members that there should be", |fleet| {
        Some(fleet.report.application.expected_nodes.into())
    }),
    ("observed_members", "Members that were observed", |fleet| {
        Some(fleet.report.application.observed_nodes.into())
    }),
    ("pending_cells", "Observed cells on an earlier generation", |fleet| {
        Some(fleet.report.application.pending_cells)
    }),
    ("cells_left", "Observed cells that don't run the right version yet", |fleet| {
        fleet.report.cells_left()
    }),
    ("swapping_cells", "Observed cells in motion", |fleet| {
        Some(fleet.report.application.swapping_cells)
    }),
];

const PROGRESS: [Figure<NodeRow>; 5] = [
    ("holding_up", "Whether it keeps the fleet from converging", |row| {
        Some((!row.findings.is_empty()).into())
    }),
    ("resident_cells", "Cells in memory", |row| row.resident_cells),
    ("pending_cells", "Cells on an earlier generation", |row| row.pending_cells),
    ("swapping_cells", "Cells in motion", |row| row.swapping_cells),
    ("restoring_cells", "Cells being restored", |row| row.restoring_cells),
];

const LOAD: [Figure<Sample>; 9] = [
    ("has_room", "Whether it has room for more cells", |sample| Some(sample.has_room.into())),
    ("memory_headroom", "Whether it has memory for more cells", |sample| {
        Some(sample.load.memory_headroom.into())
    }),
    ("pressured", "Whether it is under pressure", |sample| Some(sample.load.pressured.into())),
    ("draining", "Whether it is handing its cells off", |sample| Some(sample.load.draining.into())),
    ("capacity_waiting", "Work that waits for room", |sample| Some(sample.load.capacity_waiting)),
    ("activation_waiting", "Work that waits for an activation", |sample| {
        Some(sample.load.activation_waiting)
    }),
    ("owned_cells", "Cells that it owns, resident or not", |sample| Some(sample.load.owned_cells)),
    ("rss_bytes", "Its resident set", |sample| Some(sample.load.rss_bytes)),
    ("in_use_bytes", "Memory in use, by its own account", |sample| Some(sample.load.in_use_bytes)),
];

/// Each poll gets a new registry, so a version or a member that is gone leaves no series behind.
pub(super) fn document(seen: &Seen) -> Document {
    let mut registry = Registry::with_prefix("celld_state");
    let fleets = match seen {
        Seen::One(fleet) => vec![(Labels::new(), &**fleet)],
        Seen::All(all) => {
            let listed = ConstGauge::new(i64::from(all.failures.is_empty()));
            registry.register("all_fleets_listed", "0 if some fleets may be missing", listed);
            all.fleets.iter().map(|fleet| (labels(fleet), fleet)).collect()
        }
    };
    let mut gauges = Gauges { registry, fleets };
    gauges.of_fleets();
    gauges.of_members();
    Document::new(serve::OPEN_METRICS, serve::metrics(&gauges.registry))
}

/// A StatefulSet and a Deployment may have one name, so the kind is needed too.
fn labels(judged: &Judged) -> Labels {
    let labels =
        judged.report.fleet.iter().flat_map(|FleetRef { kind, namespace, name, .. }| {
            [("namespace", namespace.clone()), ("fleet", name.clone()), ("kind", kind.to_string())]
        });
    labels.collect()
}

struct Gauges<'a> {
    registry: Registry,
    /// Each with the labels that tell it from the others.
    fleets: Vec<(Labels, &'a Judged)>,
}

impl<'a> Gauges<'a> {
    fn of_fleets(&mut self) {
        for (name, help, figure) in FLEET {
            self.add(name, help, |fleet| figure(fleet).map(|value| (Labels::new(), value)));
        }
        self.add("condition", "Each verdict, with its reason", |fleet| {
            [&fleet.report.condition, &fleet.capacity.condition].map(|condition| {
                let labels = vec![
                    ("type", condition.kind.to_string()),
                    ("status", condition.status.to_string()),
                    ("reason", condition.reason.to_string()),
                ];
                (labels, 1)
            })
        });
        self.add("expected_version", "The version that the fleet should run", |fleet| {
            fleet.report.expected.iter().map(|it| (vec![("version", it.version.clone())], 1))
        });
        self.add("version_members", "Observed members on each version", |fleet| {
            fleet.report.application.versions.iter().map(|seen| {
                let labels =
                    vec![("version", seen.version.clone()), ("prefix", seen.prefix.clone())];
                (labels, seen.nodes.into())
            })
        });
    }

    fn of_members(&mut self) {
        let series =
            |name: &String, value: Option<u64>| Some((vec![("member", name.clone())], value?));
        for (name, help, figure) in PROGRESS {
            self.add(&format!("member_{name}"), help, |fleet| {
                let rows = fleet.report.application.nodes.iter();
                rows.filter_map(|row| series(&row.name, figure(row)))
            });
        }
        for (name, help, figure) in LOAD {
            self.add(&format!("member_{name}"), help, |fleet| {
                let rows = fleet.capacity.nodes.iter();
                rows.filter_map(|row| series(&row.name, figure(row.sample.as_ref()?)))
            });
        }
    }

    fn add<S>(&mut self, name: &str, help: &str, series: impl Fn(&'a Judged) -> S)
    where
        S: IntoIterator<Item = (Labels, u64)>,
    {
        let family = Family::<Labels, Gauge<u64, AtomicU64>>::default();
        for (of_fleet, fleet) in &self.fleets {
            for (labels, value) in series(fleet) {
                family.get_or_create(&[of_fleet.clone(), labels].concat()).set(value);
            }
        }
        self.registry.register(name, help, family);
    }
}
