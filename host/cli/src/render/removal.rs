//! Who would leave, and how the others stand.

use celld_state::{Finding, RemovalReport, RemovalRow};

use super::table::{
    self,
    Column::{self, Figure, Text},
    Row,
};

const COLUMNS: [Column; 5] =
    [Text("MEMBER"), Text("WOULD"), Text("VERSION"), Figure("RESTORING"), Text("NOTE")];

pub(super) fn removal(report: &RemovalReport) -> String {
    let rows = report.nodes.iter().map(|node| row(node, report));
    table::verdict(&report.condition, &COLUMNS, rows.collect())
}

fn row(node: &RemovalRow, report: &RemovalReport) -> Row {
    let would = match (node.name == report.member, report.for_good) {
        (false, _) => "stay",
        (true, false) => "restart",
        (true, true) => "leave",
    };
    let notes: Vec<_> = node.findings.iter().map(Finding::to_string).collect();
    let cells = vec![
        Some(node.name.clone()),
        Some(would.into()),
        node.version.clone(),
        node.restoring_cells.map(|cells| cells.to_string()),
        (!notes.is_empty()).then(|| notes.join("; ")),
    ];
    Row { cells, troubled: !notes.is_empty() }
}
