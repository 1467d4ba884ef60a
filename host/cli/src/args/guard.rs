//! The admission policy's settings.

use celld_state::{DEFAULT_MAX_RESTORING, admission};
use celld_state_host::{Client, Guard};

use super::{Route, cluster::ClusterArgs};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub(crate) struct GuardArgs {
    /// What becomes of a denial
    #[arg(long, default_value = "deny")]
    mode: Mode,
    /// How many cells a member that stays may be restoring, unless its fleet's celld-state/max-restoring says
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_RESTORING)]
    max_restoring: u64,
    /// The way to the Pods [default: port-forward with a kubeconfig; direct in a Pod and for `webhook`]
    #[arg(long, help_heading = "Kubernetes")]
    via: Option<Route>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// It is enforced
    Deny,
    /// It becomes a warning
    Warn,
}

impl GuardArgs {
    pub(crate) async fn guard(&self, client: Client, via: Option<Route>) -> anyhow::Result<Guard> {
        let mode = match self.mode {
            Mode::Deny => admission::Mode::Deny,
            Mode::Warn => admission::Mode::Warn,
        };
        let guard = Guard::new(self.cluster.connect(self.via.or(via)).await?, client);
        Ok(guard.with_mode(mode).with_max_restoring(self.max_restoring))
    }
}
