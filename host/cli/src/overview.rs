//! `status --all` and `status -A`: a verdict on every fleet.

use anyhow::anyhow;
use celld_state::{Report, Status};
use celld_state_host::{Fleets, FleetsPoll};

use crate::{
    args::Common,
    output::{self, Exit, Format},
    render::{self, Verdict},
};

pub(crate) async fn status(mut fleets: Fleets, common: &Common) -> anyhow::Result<Exit> {
    let FleetsPoll { evidence, failures } = fleets.poll().await;
    let mut reports = Vec::new();
    for evidence in &evidence {
        reports.push(fleets.client().engine().convergence(evidence).await?);
    }
    reports.sort_by_key(Report::rank);

    match common.output {
        Format::Table if reports.is_empty() => {}
        Format::Table => output::line(render::fleets(&reports))?,
        Format::Json => {
            reports.iter().try_for_each(|report| Format::Json.print(report, Verdict::table))?;
        }
    }
    render::print_hints(
        &Vec::from_iter(reports.iter().flat_map(Report::all_findings)),
        common.output,
    )?;
    for failure in &failures {
        output::error(&anyhow!("some fleets may be missing: {failure}"));
    }
    if reports.is_empty() && failures.is_empty() {
        let place =
            fleets.namespace().map_or("the cluster".into(), |it| format!("namespace `{it}`"));
        output::note(format_args!(
            "No fleet in {place}: no CelldFleet, and no workload with the label `celld-state/guard=true`."
        ));
    }
    Ok(overall(&reports, &failures).into())
}

/// The status of them all. A fleet that a failure may hide counts as `Unknown`.
pub(crate) fn overall<'a>(
    reports: impl IntoIterator<Item = &'a Report>,
    failures: &[String],
) -> Status {
    let statuses = reports.into_iter().map(|report| report.condition.status);
    Status::overall(statuses.chain(failures.iter().map(|_| Status::Unknown)))
}
