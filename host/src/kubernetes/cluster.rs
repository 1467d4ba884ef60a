//! A connection to a cluster, found as kubectl finds one.

use std::{env, fmt, path::Path, sync::Arc};

use celld_state::{
    Evidence, Inventory,
    kubernetes::{FleetRef, Objects},
};
use kube::config::{Config, KubeConfigOptions, Kubeconfig};

use super::{Tunnels, api::Api};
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

impl ClusterError {
    fn kubeconfig(error: impl fmt::Display) -> Self {
        // The lines after the first quote the file, which holds credentials.
        let error = error.to_string();
        Self(format!("can't use the kubeconfig: {}", error.lines().next().unwrap_or_default()))
    }
}

impl Cluster {
    /// Uses `kubeconfig`, else `KUBECONFIG`, else `~/.kube/config`, else a Pod's own credentials.
    ///
    /// With a kubeconfig, Pod IPs are usually out of reach, so members are read by port-forward.
    /// In a Pod they are read directly.
    pub async fn connect(
        kubeconfig: Option<&Path>,
        context: Option<&str>,
    ) -> Result<Self, ClusterError> {
        let named = env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty());
        let in_home = env::home_dir().is_some_and(|home| home.join(".kube/config").exists());
        // A kubeconfig that is there but broken must not give way to some other cluster.
        let (mut config, via) = if kubeconfig.is_some() || context.is_some() || named || in_home {
            let file = kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from);
            let options =
                KubeConfigOptions { context: context.map(Into::into), ..Default::default() };
            let config =
                Config::from_custom_kubeconfig(file.map_err(ClusterError::kubeconfig)?, &options);
            (config.await.map_err(ClusterError::kubeconfig)?, Via::PortForward)
        } else {
            let config = Config::incluster().map_err(|error| {
                ClusterError(format!(
                    "there is no kubeconfig, and no in-cluster credentials: {error}"
                ))
            });
            (config?, Via::Direct)
        };
        // A retry inside the client would hide the cause behind our own time-out.
        config.default_retry = false;
        let client = kube::Client::try_from(config.clone()).map_err(|error| {
            ClusterError(format!("can't use the cluster's credentials: {error}"))
        })?;
        Ok(Self { api: Api::reconnecting(client, move || config.clone().try_into().ok()), via })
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
            self.api.answer(&query, &mut objects, None).await;
        }
        objects
    }

    pub(crate) async fn with_metrics(&self, mut evidence: Evidence) -> Evidence {
        if let Inventory::Kubernetes { fleet, objects } = &mut evidence.closing
            && let Some(query) = fleet.metrics_query(objects)
        {
            self.api.answer(&query, objects, None).await;
            evidence.judged_at = clock::now();
        }
        evidence
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("via", &self.via).finish_non_exhaustive()
    }
}
