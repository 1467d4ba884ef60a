//! `can-remove`: whether one member may go, by the webhook's own rules.

use std::time::Duration;

use celld_state::{Departure, Expect};
use celld_state_host::{Wait, WaitEnd};
use clap::builder::NonEmptyStringValueParser;
use humantime::{format_duration, parse_duration};

use crate::{
    args::{Common, FleetArgs},
    output::{self, Exit},
    record::Record,
    render::Changes,
    signal, wait,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The member's name or address, as `status` shows it
    member: String,
    /// Ask about removing MEMBER permanently instead of restarting it. The others must then have room
    #[arg(long)]
    for_good: bool,
    /// How many cells a member that stays may be restoring [default: the celld-state/max-restoring annotation, or 8]
    #[arg(long, value_name = "N")]
    max_restoring: Option<u64>,
    /// The version that the fleet should run. If MEMBER runs another, members on that same one don't block it
    #[arg(long, value_name = "VERSION", value_parser = NonEmptyStringValueParser::new())]
    expect_version: Option<String>,
    /// Wait this long for a yes
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// The pause between polls
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = wait::interval)]
    interval: Duration,
    #[command(flatten)]
    record: Record,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    let Args { member, for_good, max_restoring, expect_version, timeout, interval, record, fleet } =
        args;
    anyhow::ensure!(
        !fleet.lacks_count(),
        "a node that has died drops out of the bucket, so give --expect-nodes"
    );
    let stop = signal::stop()?;
    let fleet = fleet
        .fleet(common)
        .await?
        .expecting(expect_version.map(Expect::version).unwrap_or_default());
    let departure = Departure { member: member.trim().into(), for_good, max_restoring };
    let wait = Wait { timeout: timeout.unwrap_or_default(), interval, ..Wait::default() };

    let (mut changes, mut last) = (Changes::default(), None);
    let waiting = fleet.wait_to_remove(&departure, wait, |report, evidence| {
        if timeout.is_some() && !report.is_allowed() {
            changes.show(report.observed_at, &report.condition);
        }
        last = Some((report.clone(), evidence.clone()));
    });
    let end = tokio::select! {
        waited = waiting => Some(waited?.end),
        () = stop => None,
    };

    let Some((report, evidence)) = last else { return Ok(Exit::Interrupted) };
    let exit = record.and_print(&report, &evidence, common.output)?;
    if let (Some(WaitEnd::TimedOut), Some(timeout)) = (end, timeout) {
        output::note(format_args!("timed out after {}", format_duration(timeout)));
    }
    Ok(end.map_or(Exit::Interrupted, |_| exit))
}
