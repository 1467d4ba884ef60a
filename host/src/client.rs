//! Reads nodes: one, or many at once.

use std::{
    fmt,
    num::NonZeroUsize,
    panic,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use celld_state::{
    Address, DEFAULT_MAX_BYTES, Endpoint, Failure, Location, MAX_BYTES_CEILING, Reading, State,
    Target,
};
use tokio::task::JoinSet;

use crate::{
    Engine,
    budget::Budget,
    clock,
    link::Link,
    resolve,
    transport::{Answer, Bounds, Call},
};

/// How nodes are read and their bodies decoded. Clones are cheap.
#[derive(Clone)]
pub struct Client {
    pub(crate) engine: Engine,
    bounds: Bounds,
    concurrency: usize,
    observers: Vec<Arc<Observer>>,
    tap: Option<Arc<Tap>>,
}

type Observer = dyn Fn(&Reading) + Send + Sync;
type Tap = dyn Fn(&Target, &[u8]) + Send + Sync;

/// The way to a member's port.
#[derive(Clone, Debug)]
pub(crate) enum Route {
    Direct,
    #[cfg(feature = "kubernetes")]
    PodAddress,
    #[cfg(feature = "kubernetes")]
    PortForward(Arc<crate::kubernetes::Tunnels>),
    #[cfg(feature = "ssh")]
    Ssh(crate::Ssh),
}

impl Route {
    /// Where `member` is, for one who goes this way.
    pub(crate) async fn locate(&self, member: &Endpoint) -> Location {
        match self {
            #[cfg(feature = "ssh")]
            Self::Ssh(ssh) => ssh.locate(member).await,
            _ => resolve::locate(member).await,
        }
    }

    async fn get_state<'a>(&self, target: &Target, call: &Call<'a>) -> Result<Answer<'a>, Failure> {
        match self {
            Self::Direct => call.direct(&target.address, "ssh").await,
            #[cfg(feature = "kubernetes")]
            Self::PodAddress => call.direct(&target.address, "port-forward").await,
            #[cfg(feature = "kubernetes")]
            Self::PortForward(tunnels) => Box::pin(tunnels.get_state(target, call)).await,
            #[cfg(feature = "ssh")]
            Self::Ssh(ssh) => Box::pin(ssh.get_state(&target.address, call)).await,
        }
    }
}

/// What the calls of one poll share.
struct Reads {
    client: Client,
    route: Route,
    bodies: Bodies,
    targets: Vec<Target>,
    /// The first target that no call has taken.
    next: AtomicUsize,
    budget: Arc<Budget>,
    link: Link,
}

/// Whether a poll keeps the bodies once they are decoded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bodies {
    Drop,
    Keep,
}

impl Default for Client {
    fn default() -> Self {
        let bounds = Bounds { max_bytes: DEFAULT_MAX_BYTES, timeout: Duration::from_secs(2) };
        Self {
            engine: Engine::native(),
            bounds,
            concurrency: 128,
            observers: Vec::new(),
            tap: None,
        }
    }
}

impl Client {
    /// The native engine, 1 MiB and two seconds for each node, and 128 nodes at a time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Decodes and judges with `engine`.
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Refuses a body over `max_bytes`, which is itself held to 64 MiB.
    pub fn with_max_bytes(mut self, max_bytes: usize) -> Self {
        self.bounds.max_bytes = max_bytes.min(MAX_BYTES_CEILING);
        self
    }

    /// Limits each call, from connecting to the end of the body. The time doesn't run while a
    /// tunnel opens, while the call waits its turn, or while the link carries other members' bodies.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.bounds.timeout = timeout;
        self
    }

    /// Reads this many members at a time.
    pub fn with_concurrency(self, concurrency: NonZeroUsize) -> Self {
        Self { concurrency: concurrency.get(), ..self }
    }

    /// Shows `observer` each reading of a fleet's member, for metrics. Earlier observers stay.
    pub fn with_observer(mut self, observer: impl Fn(&Reading) + Send + Sync + 'static) -> Self {
        self.observers.push(Arc::new(observer));
        self
    }

    /// Shows `tap` each body that a fleet's member sends whole with HTTP 200. Bodies hold cell ids.
    pub fn with_tap(self, tap: impl Fn(&Target, &[u8]) + Send + Sync + 'static) -> Self {
        Self { tap: Some(Arc::new(tap)), ..self }
    }

    /// The engine that decodes and judges.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The limit on a body.
    pub fn max_bytes(&self) -> usize {
        self.bounds.max_bytes
    }

    #[cfg(feature = "kubernetes")]
    pub(crate) fn concurrency(&self) -> usize {
        self.concurrency
    }

    /// One node's state.
    pub async fn state(&self, address: Address) -> Result<State, Failure> {
        let (budget, link) = (Budget::shared(), Link::new());
        let answer = Call::new(self.bounds, &budget, &link).direct(&address.into(), "ssh").await?;
        self.decode(&answer.body).await
    }

    /// One result for each target, in their order.
    pub(crate) async fn read_all(
        &self,
        targets: Vec<Target>,
        route: &Route,
        bodies: Bodies,
    ) -> Vec<(Reading, Option<Bytes>)> {
        let count = targets.len();
        let reads = Arc::new(Reads {
            client: self.clone(),
            route: route.clone(),
            bodies,
            targets,
            next: AtomicUsize::new(0),
            budget: Budget::shared(),
            link: Link::new(),
        });
        // Tasks spread the decoding over the cores, and end when the set is dropped.
        let mut workers: JoinSet<_> =
            (0..self.concurrency.min(count)).map(|_| Arc::clone(&reads).work()).collect();
        let mut results = Vec::with_capacity(count);
        while let Some(finished) = workers.join_next().await {
            match finished {
                Ok(finished) => results.extend(finished),
                Err(error) if error.is_panic() => panic::resume_unwind(error.into_panic()),
                // The runtime is shutting down. A member without a reading is unavailable.
                Err(_) => {}
            }
        }
        results.sort_unstable_by_key(|(position, _)| *position);
        results.into_iter().map(|(_, result)| result).collect()
    }

    async fn decode(&self, body: &[u8]) -> Result<State, Failure> {
        Ok(self.engine.decode(body, self.bounds.max_bytes).await??)
    }
}

impl Reads {
    /// Reads one target after another until none is left, and gives each result its position.
    async fn work(self: Arc<Self>) -> Vec<(usize, (Reading, Option<Bytes>))> {
        let mut results = Vec::new();
        loop {
            let position = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(target) = self.targets.get(position) else { return results };
            results.push((position, self.read(target).await));
        }
    }

    async fn read(&self, target: &Target) -> (Reading, Option<Bytes>) {
        let Self { client, route, budget, link, .. } = self;
        let call = Call::new(client.bounds, budget, link);
        let (received_at, state, body) = match route.get_state(target, &call).await {
            Ok(Answer { body, received_at }) => {
                if let Some(tap) = &client.tap {
                    tap(target, &body);
                }
                let kept = (self.bodies == Bodies::Keep).then(|| Bytes::copy_from_slice(&body));
                (received_at, client.decode(&body).await, kept)
            }
            Err(failure) => (clock::now(), Err(failure), None),
        };
        let reading = Reading { member: target.uid.clone(), received_at, state };
        for observer in &client.observers {
            observer(&reading);
        }
        (reading, body)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, bounds, concurrency, .. } = self;
        f.debug_struct("Client")
            .field("engine", engine)
            .field("bounds", bounds)
            .field("concurrency", concurrency)
            .finish_non_exhaustive()
    }
}
