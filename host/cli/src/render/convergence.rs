//! Who runs what, and who holds things up.

use celld_state::{NodeRow, Report};

use super::table::{
    self,
    Column::{self, Figure, Text},
    Row,
};

const COLUMNS: [Column; 7] = [
    Text("MEMBER"),
    Text("VERSION"),
    Figure("CELLS"),
    Figure("PENDING"),
    Figure("SWAPPING"),
    Figure("RESTORING"),
    Text("HOLD-UP"),
];

pub(crate) fn convergence(report: &Report) -> String {
    let nodes = &report.application.nodes;
    let restoring = nodes.iter().any(|node| node.restoring_cells > Some(0));
    table::verdict(
        &report.condition,
        &COLUMNS,
        nodes.iter().map(|node| row(node, restoring)).collect(),
    )
}

fn row(node: &NodeRow, show_restoring: bool) -> Row {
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
        figure(node.restoring_cells.filter(|_| show_restoring)),
        hold_up,
    ];
    Row { cells, troubled: !node.findings.is_empty() }
}
