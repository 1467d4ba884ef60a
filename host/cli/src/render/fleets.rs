//! A line for each fleet.

use celld_state::Report;

use super::table::{
    self,
    Column::{self, Figure, Text},
    Row,
};

const COLUMNS: [Column; 7] = [
    Text("NAMESPACE"),
    Text("FLEET"),
    Text("STATUS"),
    Text("REASON"),
    Figure("OBSERVED"),
    Text("VERSION"),
    Text("HOLD-UP"),
];

pub(crate) fn fleets(reports: &[Report]) -> String {
    table::table(&COLUMNS, reports.iter().map(row).collect())
}

fn row(report: &Report) -> Row {
    let Report { fleet, condition, application, .. } = report;
    let troubled = !report.is_converged();
    let cells = vec![
        fleet.as_ref().map(|fleet| fleet.namespace.clone()),
        fleet.as_ref().map(ToString::to_string),
        Some(condition.status.to_string()),
        Some(condition.reason.to_string()),
        Some(format!("{}/{}", application.observed_nodes, application.expected_nodes)),
        application.observed_version.as_ref().map(|agreed| agreed.version.clone()),
        troubled.then(|| condition.message.clone()),
    ];
    Row { cells, troubled }
}
