//! Fleets on Kubernetes. Nothing here writes to a cluster.

mod api;
mod cluster;
mod connector;
mod guard;
mod kubeconfig;
mod proxy;
mod tunnel;

pub use cluster::{Cluster, ClusterError, Via};
pub use guard::Guard;
pub(crate) use tunnel::Tunnels;
