//! A connection to a cluster, found as kubectl finds one.

use std::{fmt, path::Path, sync::Arc};

use celld_state::{
    Evidence, Inventory, Question,
    kubernetes::{FleetRef, Objects},
};
use kube::Config;

use super::{Tunnels, api::Api, connector, kubeconfig};
use crate::{client::Route, clock};

/// An API server, and the way from here to its Pods. Clones are cheap.
#[derive(Clone)]
pub struct Cluster {
    pub(super) api: Api,
    via: Via,
}

/// The way to a Pod's port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// Its IP address.
    Direct,
    /// A tunnel through the API server, which takes the right to `get` `pods/portforward`, and from
    /// Kubernetes 1.35 to `create` it too.
    PortForward,
}

/// Why there are no usable credentials.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ClusterError(String);

impl Cluster {
    /// Uses `kubeconfig`, else `KUBECONFIG`, else `~/.kube/config`, else a Pod's own credentials.
    ///
    /// With a kubeconfig, Pod IPs are usually out of reach, so members are read by port-forward.
    /// In a Pod they are read directly.
    pub async fn connect(
        kubeconfig: Option<&Path>,
        context: Option<&str>,
    ) -> Result<Self, ClusterError> {
        // A kubeconfig that is there but broken must not give way to some other cluster.
        let (config, via) = match (kubeconfig::files(kubeconfig), context) {
            (Some(files), _) => {
                let config = kubeconfig::load(&files, context);
                (config.map_err(failed("can't use the kubeconfig"))?, Via::PortForward)
            }
            (None, Some(context)) => {
                return Err(failed("there is no kubeconfig to hold the context")(context));
            }
            (None, None) => {
                let absent = failed("there is no kubeconfig, and no in-cluster credentials");
                (Config::incluster().map_err(absent)?, Via::Direct)
            }
        };
        let client =
            connector::client(&config).map_err(failed("can't use the cluster's credentials"))?;
        Ok(Self { api: Api::reconnecting(client, move || connector::client(&config).ok()), via })
    }

    /// Uses a client that is already set up.
    pub fn new(client: kube::Client, via: Via) -> Self {
        Self { api: Api::new(client), via }
    }

    /// Reads members by `via`.
    pub fn via(self, via: Via) -> Self {
        Self { via, ..self }
    }

    /// The namespace of the kubeconfig's context, or the Pod's own.
    pub fn default_namespace(&self) -> &str {
        &self.api.default_namespace
    }

    pub(crate) fn route(&self, namespace: &str) -> Route {
        match self.via {
            Via::Direct => Route::PodAddress,
            Via::PortForward => Route::PortForward(Arc::new(Tunnels::new(&self.api, namespace))),
        }
    }

    pub(crate) async fn inventory(&self, fleet: &FleetRef) -> Objects {
        let mut objects = Objects::default();
        while let Some(query) = fleet.next_query(&objects) {
            self.api.answer(&query, &mut objects).await;
        }
        objects
    }

    /// Adds the objects that explain the answer to the evidence's question, and don't decide it.
    pub(crate) async fn with_extras(&self, mut evidence: Evidence) -> Evidence {
        if let Inventory::Kubernetes { fleet, objects } = &mut evidence.closing
            && let Some(query) = match evidence.question {
                Question::Convergence => None,
                Question::Capacity => fleet.metrics_query(objects),
                Question::Removal(_) => fleet.budgets_query(objects),
            }
        {
            self.api.answer(&query, objects).await;
            evidence.judged_at = clock::now();
        }
        evidence
    }
}

fn failed<E: fmt::Display>(what: &str) -> impl Fn(E) -> ClusterError {
    move |cause| ClusterError(format!("{what}: {cause}"))
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("via", &self.via).finish_non_exhaustive()
    }
}
