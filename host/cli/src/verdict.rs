//! `status`, `capacity` and `replay`: one verdict each.

use std::{fs, path::PathBuf};

use anyhow::Context;
use celld_state::{Evidence, MAX_BYTES_CEILING};
use celld_state_host::Client;

use crate::{
    args::{AllArgs, Common, ExpectArgs, FleetArgs},
    input,
    output::Exit,
    overview, render,
};

#[derive(clap::Args)]
#[command(mut_arg("record", |arg| arg.conflicts_with_all(["all", "all_namespaces"])))]
pub(crate) struct StatusArgs {
    /// Save the evidence, for `replay`. It holds no cell id
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    expect: ExpectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    all: AllArgs,
}

#[derive(clap::Args)]
pub(crate) struct CapacityArgs {
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(clap::Args)]
pub(crate) struct ReplayArgs {
    /// Saved evidence, or `-` for standard input
    file: PathBuf,
}

pub(crate) async fn status(args: StatusArgs, common: &Common) -> anyhow::Result<Exit> {
    let expect = args.expect.expect()?;
    if args.all.is_given() {
        return overview::status(args.all.fleets(&args.fleet, expect, common).await?, common).await;
    }
    let fleet = args.fleet.fleet(common).await?.expecting(expect);
    let evidence = fleet.poll().await;
    // Neither the record nor the verdict is lost when the other can't be written.
    let recorded = args.record.map(|path| {
        let json = serde_json::to_string_pretty(&evidence)? + "\n";
        fs::write(&path, json).with_context(|| format!("can't record to {}", path.display()))
    });
    let exit = judge(&evidence, fleet.client(), common).await;
    recorded.transpose().and(exit)
}

pub(crate) async fn capacity(args: CapacityArgs, common: &Common) -> anyhow::Result<Exit> {
    let report = args.fleet.fleet(common).await?.capacity().await?;
    render::verdict(&report, common.output)
}

pub(crate) async fn replay(args: ReplayArgs, common: &Common) -> anyhow::Result<Exit> {
    let evidence =
        input::parse(&args.file, MAX_BYTES_CEILING, |json| Ok(Evidence::from_json(json)?))?;
    judge(&evidence, &common.client().await?, common).await
}

async fn judge(evidence: &Evidence, client: &Client, common: &Common) -> anyhow::Result<Exit> {
    let report = client.engine().convergence(evidence).await?;
    render::verdict(&report, common.output)
}
