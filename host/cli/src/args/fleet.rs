//! FLEET: who the members are.

use std::{
    collections::HashSet,
    num::{NonZeroU16, NonZeroU32},
};

use anyhow::bail;
use celld_state::{
    Address, AddressError,
    kubernetes::{FleetRef, Kind, is_name},
};
use celld_state_host::{Cluster, Fleet, Name};
use clap::ArgGroup;

use super::{Common, cluster::ClusterArgs};

/// Flags that only Pods have. Beside a list of nodes they would be ignored in silence.
const POD_FLAGS: [&str; 6] = ["namespace", "container", "port", "kubeconfig", "context", "via"];

#[derive(clap::Args)]
#[command(next_help_heading = "Fleet")]
#[command(group(ArgGroup::new("members").required(true).args(["node", "resolve", "fleet", "workload"])))]
pub(crate) struct FleetArgs {
    /// A node's address, port 8081 by default; repeat it, or separate with commas
    #[arg(long, value_name = "IP[:PORT]", value_delimiter = ',', value_parser = address, conflicts_with_all = POD_FLAGS)]
    node: Vec<Address>,
    /// A DNS name whose addresses are the members; may be repeated
    #[arg(long, value_name = "NAME[:PORT]", requires = "expect_nodes", conflicts_with_all = POD_FLAGS)]
    resolve: Vec<Name>,
    /// How many members --resolve must find
    #[arg(long, value_name = "N", conflicts_with_all = ["node", "fleet", "workload"])]
    expect_nodes: Option<NonZeroU32>,
    /// A CelldFleet
    #[arg(long, value_name = "NAME", value_parser = name)]
    fleet: Option<String>,
    /// A plain workload: statefulset/NAME or deployment/NAME
    #[arg(long, value_name = "KIND/NAME", value_parser = workload)]
    workload: Option<(Kind, String)>,
    /// The namespace [default: the context's]
    #[arg(short, long, value_name = "NAME", value_parser = name, help_heading = "Kubernetes")]
    namespace: Option<String>,
    /// celld's container [default: the celld-state/container annotation, or celld]
    #[arg(long, value_name = "NAME", value_parser = name, help_heading = "Kubernetes")]
    container: Option<String>,
    /// celld's internal port [default: the celld-state/port annotation, or 8081]
    #[arg(long, help_heading = "Kubernetes")]
    port: Option<NonZeroU16>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl FleetArgs {
    /// The cluster and the namespace.
    pub(super) async fn connect(&self) -> anyhow::Result<(Cluster, String)> {
        let cluster = self.cluster.connect(None).await?;
        let namespace = self.namespace.as_deref().unwrap_or(cluster.default_namespace()).into();
        Ok((cluster, namespace))
    }

    pub(crate) async fn fleet(self, common: &Common) -> anyhow::Result<Fleet> {
        let pods =
            self.fleet.clone().map(|name| (Kind::CelldFleet, name)).or(self.workload.clone());
        let fleet = match (pods, self.expect_nodes) {
            (Some((kind, name)), _) => {
                let (cluster, namespace) = self.connect().await?;
                Fleet::pods(
                    cluster,
                    FleetRef { kind, namespace, name, port: self.port, container: self.container },
                )
            }
            (None, Some(expected)) => Fleet::resolved(self.resolve, expected.get()),
            (None, None) => {
                // Most likely a slip for another node, which would then go unchecked.
                let mut seen = HashSet::new();
                if let Some(twice) = self.node.iter().find(|address| !seen.insert(**address)) {
                    bail!("--node lists {twice} twice");
                }
                Fleet::nodes(self.node)
            }
        };
        Ok(fleet.with_client(common.client().await?))
    }
}

fn address(text: &str) -> Result<Address, String> {
    text.trim().parse().map_err(|error: AddressError| match text.trim().parse::<Name>() {
        Ok(_) => format!("{error}, or use --resolve with --expect-nodes"),
        Err(_) => error.to_string(),
    })
}

fn name(text: &str) -> Result<String, &'static str> {
    match is_name(text) {
        true => Ok(text.into()),
        false => Err("a Kubernetes name has only lower-case letters, digits, `-` and `.`"),
    }
}

fn workload(text: &str) -> Result<(Kind, String), &'static str> {
    const FORM: &str = "give statefulset/NAME or deployment/NAME";
    let (kind, rest) = text.split_once('/').ok_or(FORM)?;
    // kubectl's own spellings, so that the output of `kubectl get -o name` fits.
    let kind = match kind.to_ascii_lowercase().trim_end_matches(".apps") {
        "statefulset" | "statefulsets" | "sts" => Kind::StatefulSet,
        "deployment" | "deployments" | "deploy" => Kind::Deployment,
        _ => return Err(FORM),
    };
    Ok((kind, name(rest)?))
}
