//! Fleets on Kubernetes. Nothing here writes to a cluster.

mod answers;
mod api;
mod cluster;
mod connector;
mod fleets;
mod guard;
mod kubeconfig;
mod proxy;
mod reads;
mod tunnel;

pub use cluster::{Cluster, ClusterError, Via};
pub use fleets::{Fleets, FleetsPoll};
pub use guard::Guard;
pub(crate) use tunnel::Tunnels;
