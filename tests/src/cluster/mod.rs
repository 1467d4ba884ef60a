//! A real Kubernetes control plane on loopback, with fleets of simulated nodes in it.
//!
//! etcd, kube-apiserver and kube-controller-manager are the real programs, and must be on `PATH`
//! with kubectl and helm (`need k8s helm` in `tests/tools.sh`). The kubelet and celld-operator are
//! stand-ins that act only when a test tells them to.
//!
//! ```no_run
//! # use celld_state_tests::cluster::{Guard, Layout, Namespace};
//! # async fn example() {
//! let namespace = Namespace::new().await;
//! let fleet = namespace.fleet("chat", Layout::Persistent, 100).await;
//! let guard = Guard::install(&namespace, &["mode=warn"]).await;
//! namespace.kubectl(&format!("scale {} --replicas=99", fleet.resource())).await.exits(0);
//! # }
//! ```

mod api;
mod chart;
mod control_plane;
mod faulty_api;
mod fleet;
mod guard;
mod kubelet;
mod layout;
mod member;
mod namespace;

pub use api::Api;
pub use chart::Chart;
pub use control_plane::ControlPlane;
pub use faulty_api::{ApiFault, FaultyApi};
pub use fleet::Fleet;
pub use guard::Guard;
pub use layout::Layout;
pub use member::Member;
pub use namespace::{Namespace, User};
