//! Who runs what, and who holds things up.

use celld_state::{NodeRow, Report};

use super::table::{
    self,
    Column::{self, Figure, Text},
    Row,
};

const COLUMNS: [Column; 6] = [
    Text("MEMBER"),
    Text("VERSION"),
    Figure("CELLS"),
    Figure("PENDING"),
    Figure("SWAPPING"),
    Text("HOLD-UP"),
];

pub(crate) fn convergence(report: &Report) -> String {
    table::verdict(&report.condition, &COLUMNS, report.application.nodes.iter().map(row).collect())
}

fn row(node: &NodeRow) -> Row {
    let figure = |cells: Option<u64>| cells.map(|cells| cells.to_string());
    let hold_up = node.hold_up.as_ref().map(|hold_up| match node.message {
        Some(_) => format!("{}: {hold_up}", node.reason),
        None => hold_up.clone(),
    });
    let cells = vec![
        Some(node.name.clone()),
        node.version.clone(),
        figure(node.resident_cells),
        figure(node.pending_cells),
        figure(node.swapping_cells),
        hold_up,
    ];
    Row { cells, troubled: !node.findings.is_empty() }
}
