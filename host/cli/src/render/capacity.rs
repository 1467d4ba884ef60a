//! Each member's load.

use celld_state::{CapacityReport, CapacityRow, Sample};
use indicatif::HumanBytes;

use super::table::{
    self,
    Column::{self, Figure, Text},
    Row,
};

const COLUMNS: [Column; 9] = [
    Text("MEMBER"),
    Text("ROOM"),
    Figure("RESIDENT"),
    Figure("OWNED"),
    Figure("RESTORING"),
    Figure("RSS"),
    Figure("CPU"),
    Figure("MEMORY"),
    Text("NOTE"),
];

pub(crate) fn capacity(report: &CapacityReport) -> String {
    table::verdict(&report.condition, &COLUMNS, report.nodes.iter().map(row).collect())
}

fn row(node: &CapacityRow) -> Row {
    let sample = node.sample.as_ref();
    let (load, metrics) =
        (sample.map(|sample| &sample.load), sample.and_then(|sample| sample.metrics.as_ref()));
    let room = match sample {
        Some(Sample { has_room: true, .. }) => "yes",
        Some(_) => "no",
        None => "unknown",
    };
    let notes = [
        node.message.clone(),
        load.filter(|load| load.rebalance_paused).map(|_| "rebalancer paused".into()),
        metrics.map(|metrics| format!("metrics {} s old", metrics.age_seconds)),
        sample.and_then(|sample| {
            Some(format!("metrics missing: {}", sample.metrics_missing.as_ref()?))
        }),
    ];
    let cells = vec![
        Some(node.name.clone()),
        Some(room.into()),
        load.map(|load| load.resident_cells.to_string()),
        load.map(|load| load.owned_cells.to_string()),
        load.map(|load| load.restoring.to_string()),
        load.map(|load| HumanBytes(load.rss_bytes).to_string()),
        metrics.map(|metrics| format!("{}m", metrics.cpu_millicores)),
        metrics.map(|metrics| HumanBytes(metrics.memory_bytes).to_string()),
        notes.into_iter().flatten().reduce(|notes, note| format!("{notes}; {note}")),
    ];
    Row { cells, troubled: !node.findings.is_empty() }
}
