//! Which cluster, and the way to its Pods.

use std::path::PathBuf;

use celld_state_host::{Cluster, ClusterError, Via};

#[derive(clap::Args)]
#[command(next_help_heading = "Kubernetes")]
pub(super) struct ClusterArgs {
    /// The kubeconfig [default: $KUBECONFIG, then ~/.kube/config, then the Pod's own credentials]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Route {
    /// Each Pod's IP address
    Direct,
    /// A tunnel through the API server
    PortForward,
}

impl ClusterArgs {
    pub(super) async fn connect(&self, via: Option<Route>) -> Result<Cluster, ClusterError> {
        let cluster = Cluster::connect(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        Ok(match via {
            Some(Route::Direct) => cluster.via(Via::Direct),
            Some(Route::PortForward) => cluster.via(Via::PortForward),
            None => cluster,
        })
    }
}
