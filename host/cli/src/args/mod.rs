//! The groups of flags that several commands share.

mod all;
mod bucket;
mod cluster;
mod expect;
mod fleet;
mod guard;
mod via;

use std::time::Duration;

use anyhow::Context;
use celld_state::{DEFAULT_MAX_BYTES, MAX_BYTES_CEILING};
use celld_state_host::{Client, Engine};
use clap::{ValueEnum, builder::RangedU64ValueParser};

pub(crate) use self::{
    all::AllArgs, cluster::Route, expect::ExpectArgs, fleet::FleetArgs, guard::GuardArgs,
};
use crate::output::Format;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Common {
    /// The form of the results
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "table")]
    pub(crate) output: Format,
    /// Where the rules run [default: native; for `webhook` and `admit`, wasm]
    #[arg(long, global = true)]
    engine: Option<EngineKind>,
    /// The limit on one node's response, up to 67108864
    #[arg(
        long,
        global = true,
        value_name = "N",
        default_value_t = DEFAULT_MAX_BYTES,
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_BYTES_CEILING as u64)
    )]
    pub(crate) max_bytes: usize,
    /// The time that one node has for its response, not counting the opening of a tunnel
    #[arg(long, global = true, value_name = "TIME", default_value = "2s", value_parser = read_timeout)]
    read_timeout: Duration,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineKind {
    /// In this process
    Native,
    /// In the WebAssembly module, under wasmtime
    Wasm,
}

impl Common {
    pub(crate) async fn client(&self) -> anyhow::Result<Client> {
        self.client_or(EngineKind::Native).await
    }

    /// Admission runs in the sandbox unless told otherwise.
    pub(crate) async fn sandboxed_client(&self) -> anyhow::Result<Client> {
        self.client_or(EngineKind::Wasm).await
    }

    async fn client_or(&self, default: EngineKind) -> anyhow::Result<Client> {
        let engine = match self.engine.unwrap_or(default) {
            EngineKind::Native => Engine::native(),
            EngineKind::Wasm => (Engine::wasm().await)
                .context("can't start the sandbox: raise `ulimit -v`, or use `--engine native`")?,
        };
        let client = Client::new().with_engine(engine);
        Ok(client.with_max_bytes(self.max_bytes).with_timeout(self.read_timeout))
    }
}

fn read_timeout(text: &str) -> anyhow::Result<Duration> {
    let timeout = humantime::parse_duration(text)?;
    // An answer counts for 90 s, and the first of a poll must outlast the wait for the last.
    let range = Duration::from_millis(1)..=Duration::from_secs(60);
    anyhow::ensure!(range.contains(&timeout), "give a time from 1ms to 60s");
    Ok(timeout)
}
