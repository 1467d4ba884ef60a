//! The groups of flags that several commands share.

mod cluster;
mod expect;
mod fleet;
mod guard;

use anyhow::Context;
use celld_state::{DEFAULT_MAX_BYTES, MAX_BYTES_CEILING};
use celld_state_host::{Client, Engine};
use clap::{ValueEnum, builder::RangedU64ValueParser};

pub(crate) use self::{cluster::Route, expect::ExpectArgs, fleet::FleetArgs, guard::GuardArgs};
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
        Ok(Client::new().with_engine(engine).with_max_bytes(self.max_bytes))
    }
}
