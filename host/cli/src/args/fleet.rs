//! FLEET: who the members are.

use std::{
    collections::HashSet,
    num::{NonZeroU16, NonZeroU32},
};

use anyhow::{Context, bail, ensure};
use celld_state::{
    AddressError, Endpoint,
    kubernetes::{FleetRef, Kind, is_name},
};
use celld_state_host::{Cluster, Fleet};
use clap::ArgGroup;

use super::{Common, bucket::BucketArgs, cluster::ClusterArgs, via::Via};

/// Flags that only Pods have. Beside a list of nodes they would be ignored in silence.
const POD_FLAGS: [&str; 5] = ["namespace", "container", "port", "kubeconfig", "context"];

#[derive(clap::Args)]
#[command(next_help_heading = "Fleet")]
#[command(group(ArgGroup::new("members").args(["node", "resolve", "fleet", "workload"])))]
#[command(group(ArgGroup::new("pod_flags").args(POD_FLAGS).multiple(true).requires("members")))]
pub(crate) struct FleetArgs {
    /// A node's name or address, port 8081 by default; repeat it, or separate with commas
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',', value_parser = endpoint, conflicts_with_all = POD_FLAGS)]
    node: Vec<Endpoint>,
    /// A DNS name whose addresses are the members; may be repeated
    #[arg(long, value_name = "NAME[:PORT]", requires = "expect_nodes", conflicts_with_all = POD_FLAGS)]
    resolve: Vec<Endpoint>,
    /// How many members --resolve or the bucket must list
    #[arg(long, value_name = "N", conflicts_with_all = ["node", "fleet", "workload"])]
    expect_nodes: Option<NonZeroU32>,
    /// The way to the members: direct, port-forward, ssh (to each one's host) or ssh://[USER@]HOST[:PORT] (through a jump host) [default: direct; to Pods, port-forward with a kubeconfig]
    #[arg(long, value_name = "WAY", value_parser = Via::parse)]
    via: Option<Via>,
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
    #[command(flatten)]
    bucket: BucketArgs,
}

impl FleetArgs {
    fn pods(&self) -> Option<(Kind, String)> {
        self.fleet.clone().map(|name| (Kind::CelldFleet, name)).or(self.workload.clone())
    }

    /// Whether it is left to the bucket to list the members.
    fn names_no_members(&self) -> bool {
        self.node.is_empty() && self.resolve.is_empty() && self.pods().is_none()
    }

    /// Whether a bucket gives the version to expect.
    pub(crate) fn has_pointer(&self) -> bool {
        self.bucket.url(self.names_no_members()).is_some()
    }

    /// Whether nothing would show that a member is missing.
    pub(crate) fn lacks_count(&self) -> bool {
        self.names_no_members() && self.has_pointer() && self.expect_nodes.is_none()
    }

    pub(super) fn is_via_ssh(&self) -> bool {
        self.via.as_ref().is_some_and(|via| via.route().is_none())
    }

    /// The cluster and the namespace.
    pub(super) async fn connect(&self) -> anyhow::Result<(Cluster, String)> {
        let cluster = self.cluster.connect(self.via.as_ref().and_then(Via::route)).await?;
        let namespace = self.namespace.as_deref().unwrap_or(cluster.default_namespace()).into();
        Ok((cluster, namespace))
    }

    pub(crate) async fn fleet(self, common: &Common) -> anyhow::Result<Fleet> {
        self.via.iter().try_for_each(|via| via.check(self.pods().is_some()))?;
        let mut fleet = match (self.bucket.open(self.names_no_members())?, self.named().await?) {
            (Some(bucket), Some(fleet)) => fleet.with_pointer(bucket),
            (Some(bucket), None) => Fleet::leases(bucket, self.expect_nodes.map(NonZeroU32::get)),
            (None, fleet) => fleet.context(
                "name the fleet with --bucket or CELLD_BUCKET, --node, --resolve, --fleet or --workload",
            )?,
        };
        if let Some(via) = self.via {
            fleet = via.apply(fleet);
        }
        if let Some(name) = fleet.ambiguous_host().await {
            bail!(
                "--node {name} has several addresses, so it may be a load balancer. If each is a \
                 member, use --resolve with --expect-nodes"
            );
        }
        Ok(fleet.with_client(common.client().await?))
    }

    /// The fleet, if a flag other than `--bucket` names its members.
    async fn named(&self) -> anyhow::Result<Option<Fleet>> {
        Ok(Some(match (self.pods(), self.expect_nodes) {
            _ if self.names_no_members() => return Ok(None),
            (Some((kind, name)), _) => {
                let (cluster, namespace) = self.connect().await?;
                let (port, container) = (self.port, self.container.clone());
                Fleet::pods(cluster, FleetRef { kind, namespace, name, port, container })
            }
            (None, Some(expected)) => Fleet::resolved(self.resolve.clone(), expected.get()),
            (None, None) => {
                let mut seen = HashSet::new();
                for node in &self.node {
                    // Most likely a slip for another node, which would then go unchecked.
                    ensure!(seen.insert(node.canonical()), "--node lists {node} twice");
                }
                Fleet::hosts(self.node.clone())
            }
        }))
    }
}

fn endpoint(text: &str) -> Result<Endpoint, AddressError> {
    text.trim().parse()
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
