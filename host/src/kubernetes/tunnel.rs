//! Reads a Pod through the API server's port-forward, with the same limits and the same request.

use celld_state::{Failure, FailureKind, Target};
use futures_util::FutureExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::Portforwarder;

use super::api::{Api, cause};
use crate::transport::{self, Bounds};

/// The way into one namespace's Pods.
#[derive(Debug)]
pub(crate) struct Tunnels {
    pods: kube::Api<Pod>,
    namespace: String,
}

/// kube's forwarder is a task that would outlive a cancelled call.
struct Tunnel(Portforwarder);

impl Drop for Tunnel {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Tunnels {
    pub(super) fn new(api: &Api, namespace: &str) -> Self {
        Self { pods: kube::Api::namespaced(api.client(), namespace), namespace: namespace.into() }
    }

    pub(crate) async fn get_state(
        &self,
        target: &Target,
        bounds: Bounds,
        body: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let port = target.address.socket().port();
        let call = async {
            let mut tunnel =
                Tunnel(self.pods.portforward(&target.name, &[port]).await.map_err(|error| {
                    failure(format!(
                        "can't `get` `pods/portforward` (from Kubernetes 1.35, `create` too) \
                         in namespace `{}`: {}",
                        self.namespace,
                        cause(&error)
                    ))
                })?);
            let stream = tunnel.0.take_stream(port).expect("the port was just asked for");
            let result = transport::get_state(stream, target.address, bounds.max_bytes, body).await;
            // The kubelet reports a refused connection beside the stream, which merely ends.
            match (result, tunnel.0.take_error(port).and_then(FutureExt::now_or_never).flatten()) {
                (Err(Failure { kind: FailureKind::Connection, .. }), Some(error)) => {
                    Err(failure(format!("the port-forward failed: {error}")))
                }
                (result, _) => result,
            }
        };
        bounds.within(FailureKind::PortForward, call).await
    }
}

fn failure(message: String) -> Failure {
    Failure { kind: FailureKind::PortForward, message }
}
