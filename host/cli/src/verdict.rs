//! `status`, `capacity` and `replay`: one verdict each.

use std::path::PathBuf;

use celld_state::{Evidence, Question};
use celld_state_host::Client;

use crate::{
    args::{AllArgs, Common, ExpectArgs, FleetArgs},
    output::Exit,
    overview,
    record::{self, Record},
};

#[derive(clap::Args)]
#[command(mut_arg("record", |arg| arg.conflicts_with_all(["all", "all_namespaces"])))]
pub(crate) struct StatusArgs {
    #[command(flatten)]
    record: Record,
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
    record: Record,
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(clap::Args)]
pub(crate) struct ReplayArgs {
    /// Saved evidence, or `-` for standard input
    file: PathBuf,
}

pub(crate) async fn status(args: StatusArgs, common: &Common) -> anyhow::Result<Exit> {
    let expect = args.expect.expect().await?;
    if args.all.is_given() {
        return overview::status(args.all.fleets(&args.fleet, expect, common).await?, common).await;
    }
    let fleet = args.fleet.fleet(common).await?.expecting(expect);
    answer(&fleet.poll().await, fleet.client(), &args.record, common).await
}

pub(crate) async fn capacity(args: CapacityArgs, common: &Common) -> anyhow::Result<Exit> {
    let fleet = args.fleet.fleet(common).await?;
    answer(&fleet.poll_for(Question::Capacity).await, fleet.client(), &args.record, common).await
}

pub(crate) async fn replay(args: ReplayArgs, common: &Common) -> anyhow::Result<Exit> {
    let evidence = record::read(&args.file)?;
    answer(&evidence, &common.client().await?, &Record::default(), common).await
}

/// Answers the question that the evidence was gathered for.
async fn answer(
    evidence: &Evidence,
    client: &Client,
    record: &Record,
    common: &Common,
) -> anyhow::Result<Exit> {
    let (engine, format) = (client.engine(), common.output);
    match &evidence.question {
        Question::Convergence => {
            record.and_print(&engine.convergence(evidence).await?, evidence, format)
        }
        Question::Removal(departure) => {
            record.and_print(&engine.removal(evidence, departure).await?, evidence, format)
        }
        Question::Capacity => record.and_print(&engine.capacity(evidence).await?, evidence, format),
    }
}
