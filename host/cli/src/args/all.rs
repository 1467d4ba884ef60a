//! `--all` and `-A`: every fleet, in place of one.

use celld_state::Expect;
use celld_state_host::Fleets;

use super::{Common, FleetArgs};

/// Flags that make sense for one fleet only.
const ONE_FLEET: [&str; 8] = [
    "bucket",
    "endpoint",
    "region",
    "container",
    "port",
    "expect_nodes",
    "expect_version",
    "deploy_json",
];

/// It joins the group of [`FleetArgs`], so it must come after those.
#[derive(clap::Args)]
#[command(next_help_heading = "Every fleet")]
#[command(mut_group("members", |group| group.args(["all", "all_namespaces"])))]
pub(crate) struct AllArgs {
    /// Every CelldFleet and guarded workload in the namespace
    #[arg(long, conflicts_with_all = ONE_FLEET)]
    all: bool,
    /// The same in every namespace
    #[arg(short = 'A', long, conflicts_with_all = ONE_FLEET, conflicts_with = "namespace")]
    all_namespaces: bool,
}

impl AllArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.all || self.all_namespaces
    }

    pub(crate) async fn fleets(
        &self,
        place: &FleetArgs,
        expect: Expect,
        common: &Common,
    ) -> anyhow::Result<Fleets> {
        anyhow::ensure!(!place.is_via_ssh(), "--via ssh leads to one fleet, not to all");
        let (cluster, namespace) = place.connect().await?;
        let fleets = Fleets::new(cluster, self.all.then_some(namespace));
        Ok(fleets.with_client(common.client().await?).expecting(expect))
    }
}
