//! The `celld-state` command.

mod admit;
mod args;
mod can_remove;
mod crypto;
mod dashboard;
mod demo;
mod deploy;
mod help;
mod input;
mod inspect;
mod output;
mod overview;
mod record;
mod render;
mod serve;
mod signal;
mod verdict;
mod wait;
mod webhook;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime;

use crate::{args::Common, output::Exit};

/// Tells whether a fleet of celld nodes really runs the new code, and whether it is safe to disturb.
#[derive(Parser)]
#[command(
    name = "celld-state",
    version,
    after_help = "Exit status: 0 True, 1 False, 2 a usage error, 3 Unknown.\n\nTry `celld-state demo`."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Decode saved responses of `GET /state`
    #[command(after_help = help::INSPECT)]
    Inspect(inspect::Args),
    /// Tell whether a fleet has converged
    #[command(after_help = help::STATUS)]
    Status(verdict::StatusArgs),
    /// Wait until a fleet has converged on a version
    #[command(after_help = help::WAIT)]
    Wait(wait::Args),
    /// Show each member's load, and whether the fleet can lose one
    #[command(after_help = help::CAPACITY)]
    Capacity(verdict::CapacityArgs),
    /// Tell whether one member may restart or leave now, or wait until it may
    #[command(after_help = help::CAN_REMOVE)]
    CanRemove(can_remove::Args),
    /// Judge evidence that `--record` saved
    #[command(after_help = help::REPLAY)]
    Replay(verdict::ReplayArgs),
    /// Serve a live page, metrics and the report
    #[command(after_help = help::DASHBOARD)]
    Dashboard(dashboard::Args),
    /// Serve the validating admission webhook
    #[command(after_help = help::WEBHOOK)]
    Webhook(webhook::Args),
    /// Give the webhook's answer to a saved AdmissionReview
    #[command(after_help = help::ADMIT)]
    Admit(admit::Args),
    /// Watch a simulated rollout, with no set-up
    #[command(after_help = help::DEMO)]
    Demo(demo::Args),
    /// Print a shell's completion script
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        _ = error.print();
        deploy::drain_if_piped();
        std::process::exit(error.exit_code())
    });
    let exit = run(cli).unwrap_or_else(|error| {
        if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
            return Exit::PipeClosed;
        }
        output::error(&error);
        Exit::for_error(&error)
    });
    ExitCode::from(exit as u8)
}

fn run(Cli { command, common }: Cli) -> anyhow::Result<Exit> {
    crypto::install();
    let mut runtime = match command {
        Command::Inspect(_) | Command::Replay(_) | Command::Admit(_) => {
            runtime::Builder::new_current_thread()
        }
        _ => runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let exit = runtime.block_on(async {
        match command {
            Command::Inspect(args) => inspect::run(args, &common).await,
            Command::Status(args) => verdict::status(args, &common).await,
            Command::Wait(args) => wait::run(args, &common).await,
            Command::Capacity(args) => verdict::capacity(args, &common).await,
            Command::CanRemove(args) => can_remove::run(args, &common).await,
            Command::Replay(args) => verdict::replay(args, &common).await,
            Command::Dashboard(args) => dashboard::run(args, &common).await,
            Command::Webhook(args) => webhook::run(args, &common).await,
            Command::Admit(args) => admit::run(args, &common).await,
            Command::Demo(args) => demo::run(args, &common).await,
            Command::Completions { shell } => completions(shell),
        }
    });
    // A DNS look-up can't be cancelled, and must not hold the exit up.
    runtime.shutdown_background();
    exit
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "celld-state", &mut script);
    output::line(String::from_utf8(script)?)?;
    Ok(Exit::True)
}
