//! The connections to the API server, which are replaced together.
//!
//! When a host behind the API server's load balancer dies, every connection to it goes silent and
//! none is closed. kube's client can't be told to drop its connections, so a new one takes its place.

use std::sync::{Arc, Mutex};

use k8s_openapi::jiff::Timestamp;
use tokio::{sync::OnceCell, task::spawn_blocking, time::timeout};

use super::TIMEOUT;
use crate::budget::lock;

/// Makes a client with no connections. It may block, as it runs the kubeconfig's exec plugin.
pub(super) type Connect = Arc<dyn Fn() -> Option<kube::Client> + Send + Sync>;

pub(super) struct Pool {
    current: Mutex<Arc<Generation>>,
    connect: Option<Connect>,
}

pub(super) struct Generation {
    pub(super) client: kube::Client,
    /// However many calls stall on one client, it gets one successor.
    successor: OnceCell<()>,
}

impl Generation {
    fn new(client: kube::Client) -> Arc<Self> {
        Arc::new(Self { client, successor: OnceCell::new() })
    }
}

impl Pool {
    pub(super) fn new(client: kube::Client, connect: Option<Connect>) -> Self {
        Self { current: Mutex::new(Generation::new(client)), connect }
    }

    pub(super) fn current(&self) -> Arc<Generation> {
        lock(&self.current).clone()
    }

    /// The current client, renewed first if its certificate has expired.
    pub(super) async fn usable(self: &Arc<Self>) -> Arc<Generation> {
        let current = self.current();
        if current.client.valid_until().is_some_and(|end| end <= Timestamp::now()) {
            self.replace(&current).await;
        }
        self.current()
    }

    /// Sends later calls over new connections. Those in progress keep theirs.
    pub(super) async fn replace(self: &Arc<Self>, suspect: &Arc<Generation>) {
        let Some(connect) = self.connect.clone() else { return };
        let (pool, suspect) = (self.clone(), suspect.clone());
        let succeed = async move || {
            let client = timeout(TIMEOUT, spawn_blocking(move || connect())).await.map_err(drop)?;
            *lock(&pool.current) = Generation::new(client.ok().flatten().ok_or(())?);
            Ok::<_, ()>(())
        };
        // As a task, so that the plugin's work isn't lost when the caller gets its answer after all.
        // Without a successor, the old client is still the best there is.
        _ = tokio::spawn(async move { _ = suspect.successor.get_or_try_init(succeed).await }).await;
    }
}
