//! Reads a Pod through the API server's port-forward, with the same limits and the same request.

use std::time::Duration;

use celld_state::{Failure, FailureKind, Target};
use futures_util::FutureExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::Portforwarder;
use tokio::time::timeout;

use super::api::{Api, cause};
use crate::transport::{Answer, Call, refused};

/// Opening a tunnel takes several round trips to the API server, and from there to the kubelet.
const OPENING_TIMEOUT: Duration = Duration::from_secs(10);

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

    pub(crate) async fn get_state<'a>(
        &self,
        target: &Target,
        call: &Call<'a>,
    ) -> Result<Answer<'a>, Failure> {
        let port = target.address.port();
        let exchange = async {
            let mut tunnel = call.untimed(self.open(&target.name, port, call)).await?;
            let stream = tunnel.0.take_stream(port).expect("the port was just asked for");
            let result = call.get_state(stream, &target.address).await;
            // The kubelet reports a refused connection beside the stream, which merely ends.
            match (result, tunnel.0.take_error(port).and_then(FutureExt::now_or_never).flatten()) {
                (Err(Failure { kind: FailureKind::Connection, .. }), Some(error)) => {
                    Err(failure(match error.to_ascii_lowercase().contains("connection refused") {
                        true => format!("the port-forward was refused: {}", refused("direct")),
                        false => format!("the port-forward failed: {error}"),
                    }))
                }
                (result, _) => result,
            }
        };
        call.within(FailureKind::PortForward, exchange).await
    }

    async fn open(&self, pod: &str, port: u16, call: &Call<'_>) -> Result<Tunnel, Failure> {
        let (ports, limit) = ([port], OPENING_TIMEOUT.max(call.bounds.timeout));
        // Each attempt has the whole limit: between two, the call only waits for a descriptor.
        let attempt =
            || async { timeout(limit, self.pods.portforward(pod, &ports)).await.ok().transpose() };
        match call.open(attempt).await {
            Ok(Some(forwarder)) => Ok(Tunnel(forwarder)),
            Ok(None) => Err(failure(format!(
                "timed out: the API server opened no port-forward within {} s",
                limit.as_secs()
            ))),
            Err(error) => Err(failure(format!(
                "can't `get` `pods/portforward` (from Kubernetes 1.35, `create` too) \
                 in namespace `{}`: {}",
                self.namespace,
                cause(&error)
            ))),
        }
    }
}

fn failure(message: String) -> Failure {
    Failure { kind: FailureKind::PortForward, message }
}
