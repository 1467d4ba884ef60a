//! `wait`: polls until the fleet has converged.

use std::{pin::pin, time::Duration};

use anyhow::ensure;
use celld_state::{Release, Report};
use celld_state_host::Fleet;
use tokio::time::{Instant, sleep};

use crate::{
    args::{Common, ExpectArgs, FleetArgs},
    output::{self, Exit},
    render::{self, Progress},
    signal,
};

#[derive(clap::Args)]
// For a while after a deploy, a fleet agrees on the old version. A wait must not pass then.
#[command(mut_group("expect", |group| group.required(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    expect: ExpectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(clap::Args)]
pub(crate) struct Pace {
    /// When to give up, and exit by the last verdict
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    pub(crate) timeout: Duration,
    /// The pause between polls
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = humantime::parse_duration)]
    pub(crate) interval: Duration,
    /// How long the verdict must hold, as after a rollback that overtakes a deploy
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = humantime::parse_duration)]
    pub(crate) settle: Duration,
}

pub(crate) async fn run(
    Args { pace, expect, fleet }: Args,
    common: &Common,
) -> anyhow::Result<Exit> {
    ensure!(
        !pace.interval.is_zero(),
        "--interval must be above zero: each poll costs the nodes work"
    );
    ensure!(
        pace.settle.is_zero() || pace.settle < pace.timeout,
        "--settle must be shorter than --timeout"
    );
    let expect = expect.expect()?;
    until_converged(&fleet.fleet(common).await?.expecting(expect), &pace, common).await
}

/// Shows progress until the verdict has held, the time is up or the user interrupts.
pub(crate) async fn until_converged(
    fleet: &Fleet,
    pace: &Pace,
    common: &Common,
) -> anyhow::Result<Exit> {
    let (mut stop, mut timeout) = (pin!(signal::stop()?), pin!(sleep(pace.timeout)));
    let (mut progress, mut streak) = (Progress::new(), Streak::default());
    let mut last: Option<Report> = None;
    let timed_out = loop {
        let poll = async {
            if last.is_some() {
                sleep(pace.interval).await;
            }
            (Instant::now(), fleet.convergence().await)
        };
        let (began, report) = tokio::select! {
            polled = poll => polled,
            // The first poll always finishes, so that there is a verdict to exit by.
            () = &mut timeout, if last.is_some() => break true,
            () = &mut stop => return Ok(Exit::Interrupted),
        };
        let report = last.insert(report?);
        progress.show(report);
        if streak.extend(report, began).is_some_and(|held| held >= pace.settle) {
            break false;
        }
    };
    drop(progress);

    let report = last.expect("the loop ends only after a poll");
    render::verdict(&report, common.output)?;
    let (timeout, settle) =
        (humantime::format_duration(pace.timeout), humantime::format_duration(pace.settle));
    match (timed_out, report.is_converged()) {
        (false, _) => {}
        (true, false) => {
            output::note(format_args!("timed out after {timeout}: {}", report.condition.message))
        }
        (true, true) => {
            output::note(format_args!(
                "timed out after {timeout}: converged, but not yet for {settle}"
            ));
            return Ok(Exit::Unknown);
        }
    }
    Ok(report.condition.status.into())
}

/// Since when the fleet has been converged on one and the same version.
#[derive(Default)]
struct Streak(Option<(Release, Instant)>);

impl Streak {
    /// How long the verdict has surely held: from the end of its first poll to the start of this one.
    fn extend(&mut self, report: &Report, began: Instant) -> Option<Duration> {
        let release =
            report.application.observed_version.as_ref().filter(|_| report.is_converged());
        if release != self.0.as_ref().map(|(release, _)| release) {
            self.0 = release.map(|release| (release.clone(), Instant::now()));
        }
        self.0.as_ref().map(|(_, since)| began.saturating_duration_since(*since))
    }
}
