//! `wait`: polls until the fleet has converged.

use std::{path::PathBuf, pin::pin, time::Duration};

use anyhow::{Context, bail, ensure};
use celld_state::{Baseline, Finding, Proof, Report};
use celld_state_host::{Fleet, Wait, WaitEnd};
use humantime::{format_duration, parse_duration};
use tokio::time::sleep;

use crate::{
    args::{Common, ExpectArgs, FleetArgs},
    deploy::DeployOutput,
    output::{self, Exit},
    record::{self, Record},
    render::{self, Progress},
    signal,
};

const NO_BASELINE: &str = "/state shows no version of a co-hosted Worker, so this wait needs a \
    baseline from before the deploy. Pipe the deploy in, or pass --since with what `status --record` \
    saved before it: { deploy; reload; } | celld-state wait --deploy-json - …";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// When to give up, and exit by the last verdict. It counts from the end of a piped deploy
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    timeout: Duration,
    /// The pause between polls
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = interval)]
    interval: Duration,
    /// How long the fleet must stay converged. Use it after a rollback, when a node may still be loading the bad deploy
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = parse_duration)]
    settle: Duration,
    /// A file from `status --record`. Pass only when every member has reloaded, restarted or joined since it was saved
    #[arg(long, value_name = "EVIDENCE")]
    since: Option<PathBuf>,
    #[command(flatten)]
    record: Record,
    #[command(flatten)]
    expect: ExpectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

/// Parses `--interval`.
pub(crate) fn interval(text: &str) -> anyhow::Result<Duration> {
    let interval = parse_duration(text)?;
    ensure!(!interval.is_zero(), "it must be above zero: each poll costs the nodes work");
    Ok(interval)
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    let Args { timeout, interval, settle, since, record, expect, fleet } = args;
    // For a while after a deploy, a fleet agrees on the old version. A wait must not pass then.
    ensure!(
        expect.is_given() || fleet.has_pointer(),
        "say what to wait for: --deploy-json, --expect-version, --any-version or --bucket"
    );
    let mut stop = pin!(signal::stop()?);
    let output = expect.deploy_output();
    let prepare = async {
        ensure!(settle.is_zero() || settle < timeout, "--settle must be shorter than --timeout");
        let since = since.as_deref().map(record::read).transpose().context("--since")?;
        let wait = Wait { timeout, interval, settle, proof: since.as_ref().map(Proof::since) };
        let most_seen = since.map_or(0, |evidence| evidence.closing.most_seen());
        let fleet = fleet.fleet(common).await?.losing_no_member(most_seen);
        Ok((fleet.expecting(expect.named()), wait))
    };
    let prepare = async {
        match (prepare.await, output) {
            (prepared, None) => prepared,
            (Ok((fleet, wait)), Some(output)) => follow(&output, fleet, wait).await,
            // Leaving now would close the pipe, and so break the deploy.
            (Err(error), Some(output)) => {
                _ = output.end().await;
                Err(error)
            }
        }
    };
    let (fleet, wait) = tokio::select! {
        prepared = prepare => prepared?,
        () = &mut stop => return Ok(Exit::Interrupted),
    };
    until_converged(&fleet, wait, &record, common, stop).await
}

/// Reads a deploy's output to its end, and gives what to wait for.
async fn follow(
    output: &DeployOutput,
    fleet: Fleet,
    mut wait: Wait,
) -> anyhow::Result<(Fleet, Wait)> {
    let mut proof = wait.proof.take().unwrap_or_default();
    if output.is_piped {
        let given = proof.baseline.take();
        proof.baseline = Some(watch(output, &fleet, wait.interval, given).await?);
    }
    let deployed = output.end().await?;
    proof.always |= deployed.several;
    ensure!(
        proof.baseline.is_some() || !deployed.several,
        "it holds several deploys: {NO_BASELINE}"
    );
    Ok((fleet.expecting(deployed.expect), Wait { proof: Some(proof), ..wait }))
}

/// Polls while a deploy runs. Unless one is `given`, the baseline is the last poll that ended before
/// the first deploy appeared, or else the first poll.
async fn watch(
    output: &DeployOutput,
    fleet: &Fleet,
    interval: Duration,
    given: Option<Baseline>,
) -> anyhow::Result<Baseline> {
    let is_given = given.is_some();
    let mut baseline = match given {
        Some(given) => given,
        None => {
            // Output that names no deploy ends the wait at once.
            let (mut poll, end) = (pin!(fleet.poll()), output.end());
            Baseline::new(&tokio::select! {
                evidence = &mut poll => evidence,
                ended = end => { ended?; poll.await }
            })
        }
    };
    loop {
        let poll = async {
            sleep(interval).await;
            fleet.poll().await
        };
        tokio::select! {
            evidence = poll => match is_given || output.has_deploy() {
                true => baseline.observe(&evidence),
                false => baseline = Baseline::new(&evidence),
            },
            _ = output.end() => return Ok(baseline),
        }
    }
}

/// Shows progress until the verdict has held, the time is up or `stop` resolves.
pub(crate) async fn until_converged(
    fleet: &Fleet,
    wait: Wait,
    record: &Record,
    common: &Common,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<Exit> {
    let (timeout, settle) = (format_duration(wait.timeout), format_duration(wait.settle));
    let (mut progress, mut last) = (Progress::new(), None);
    let waiting = fleet.wait(wait, |report, evidence| {
        if !lacks_baseline(report) {
            progress.show(report);
        }
        last = Some((report.clone(), evidence.clone()));
    });
    let end = tokio::select! {
        waited = waiting => Some(waited?.end),
        () = stop => None,
    };
    drop(progress);

    let Some((report, evidence)) = last else { return Ok(Exit::Interrupted) };
    if lacks_baseline(&report) {
        // Or an earlier run's evidence would pass for this one's.
        record.save(&evidence)?;
        let worker = report.co_hosted.first().map_or("", String::as_str);
        bail!("the fleet co-hosts `{worker}`: {NO_BASELINE}");
    }
    let exit = record.and_print(&report, &evidence, common.output)?;
    if let Some(hint) = render::failed_adoption(&report) {
        output::note(format_args!("hint: {hint}"));
    }
    // The verdict has just given the cause, so these notes don't.
    Ok(match end {
        None => Exit::Interrupted,
        Some(WaitEnd::TimedOut) if report.is_converged() => {
            output::note(format_args!(
                "timed out after {timeout}: converged, but not yet for {settle}"
            ));
            Exit::Unknown
        }
        Some(WaitEnd::TimedOut) => {
            output::note(format_args!("timed out after {timeout}"));
            exit
        }
        Some(WaitEnd::Passed | WaitEnd::Hopeless) => exit,
    })
}

fn lacks_baseline(report: &Report) -> bool {
    report.findings.iter().any(|it| it.finding == Finding::NoBaseline)
}
