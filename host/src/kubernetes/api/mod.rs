//! Answers the core's queries from the API server.

mod pool;
mod retry;

use std::{sync::Arc, time::Duration};

use celld_state::{
    admission::{Stage, Stake},
    kubernetes::{Lookup, Objects, Query, Slot},
};
use hyper::StatusCode;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};

pub(super) use self::retry::LAST_CALL;
use self::{pool::Pool, retry::Patience};
use crate::transport::root_cause;

const PAGE_SIZE: &str = "500";
/// For one query, with all its pages.
const TIMEOUT: Duration = Duration::from_secs(10);
/// No verdict needs metrics or budgets, so none waits long for them.
const EXTRAS_TIMEOUT: Duration = Duration::from_secs(3);
/// For a caller without a deadline, who would rather hear the cause soon.
const RETRIES: usize = 4;
/// Each call in progress holds a connection.
const CONCURRENT_CALLS: usize = 128;

/// Clones share their connections.
#[derive(Clone)]
pub(super) struct Api {
    pub(super) default_namespace: Arc<str>,
    pool: Arc<Pool>,
    calls: Arc<Semaphore>,
}

/// Why a query has no object: every [`Lookup`] but `Found`.
enum Miss {
    Missing,
    NotServed,
    Failed(String),
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Page<T> {
    #[serde(default)]
    metadata: PageMetadata,
    /// It may be null but not absent, or any other JSON from a proxy would read as an empty list.
    #[serde(deserialize_with = "Option::deserialize")]
    items: Option<Vec<T>>,
}

#[derive(Default, Deserialize)]
struct PageMetadata {
    #[serde(default, rename = "continue")]
    next: String,
}

impl Api {
    /// A call that stalls can only move to another of `client`'s connections.
    pub(super) fn new(client: kube::Client) -> Self {
        Self::over(Pool::new(client, None))
    }

    /// When a call stalls, or `client`'s certificate expires, `connect` makes the next. It may block.
    pub(super) fn reconnecting(
        client: kube::Client,
        connect: impl Fn() -> Option<kube::Client> + Send + Sync + 'static,
    ) -> Self {
        Self::over(Pool::new(client, Some(Arc::new(connect))))
    }

    fn over(pool: Pool) -> Self {
        let default_namespace = pool.current().client.default_namespace().into();
        Self {
            default_namespace,
            pool: pool.into(),
            calls: Semaphore::new(CONCURRENT_CALLS).into(),
        }
    }

    pub(super) fn client(&self) -> kube::Client {
        self.pool.current().client.clone()
    }

    /// Every page of a list that serves many fleets.
    pub(super) async fn list<T: DeserializeOwned>(&self, query: &Query) -> Lookup<Vec<T>> {
        let patience = Patience { deadline: Instant::now() + TIMEOUT, retries: RETRIES };
        lookup(Call { api: self, query, patience }.list().await)
    }

    /// Fills the query's slot.
    pub(super) async fn answer(&self, query: &Query, objects: &mut Objects) {
        let timeout = if Stage::Closing.stake(query.slot) == Stake::Warning {
            EXTRAS_TIMEOUT
        } else {
            TIMEOUT
        };
        let patience = Patience { deadline: Instant::now() + timeout, retries: RETRIES };
        Call { api: self, query, patience }.reply().await.store(objects);
    }

    /// Keeps trying until `deadline`. After that, it fails without asking.
    pub(super) async fn reply_by(&self, query: &Query, deadline: Instant) -> Reply {
        Call { api: self, query, patience: Patience { deadline, retries: usize::MAX } }
            .reply()
            .await
    }
}

/// The answer to one query, for any number of callers. Clones are cheap.
#[derive(Clone)]
pub(super) struct Reply {
    store: Arc<dyn Fn(&mut Objects) + Send + Sync>,
    pub(super) failed: bool,
}

impl Reply {
    fn new<T: Clone + Send + Sync + 'static>(
        result: Result<T, Miss>,
        slot: fn(&mut Objects) -> &mut Option<Lookup<T>>,
    ) -> Self {
        let lookup = lookup(result);
        let failed = matches!(lookup, Lookup::Failed(_));
        Self { store: Arc::new(move |objects| *slot(objects) = Some(lookup.clone())), failed }
    }

    /// Fills the query's slot.
    pub(super) fn store(&self, objects: &mut Objects) {
        (self.store)(objects);
    }
}

fn lookup<T>(result: Result<T, Miss>) -> Lookup<T> {
    match result {
        Ok(found) => Lookup::Found(found),
        Err(Miss::Missing) => Lookup::Missing,
        Err(Miss::NotServed) => Lookup::NotServed,
        Err(Miss::Failed(cause)) => Lookup::Failed(cause),
    }
}

struct Call<'a> {
    api: &'a Api,
    query: &'a Query,
    patience: Patience,
}

impl Call<'_> {
    async fn reply(&self) -> Reply {
        let path = &self.query.path;
        match self.query.slot {
            Slot::Fleet => Reply::new(self.get(path).await, |it| &mut it.fleet),
            Slot::Workload => Reply::new(self.get(path).await, |it| &mut it.workload),
            Slot::Pod => Reply::new(self.get(path).await, |it| &mut it.pod),
            Slot::ReplicaSet => Reply::new(self.get(path).await, |it| &mut it.replica_set),
            Slot::Pods => Reply::new(self.list().await, |it| &mut it.pods),
            Slot::ReplicaSets => Reply::new(self.list().await, |it| &mut it.replica_sets),
            Slot::Metrics => Reply::new(self.list().await, |it| &mut it.metrics),
            Slot::Budgets => Reply::new(self.list().await, |it| &mut it.budgets),
        }
    }

    async fn list<T: DeserializeOwned>(&self) -> Result<Vec<T>, Miss> {
        let (mut items, mut next) = (Vec::new(), String::new());
        loop {
            let page: Page<T> = self.get(&self.page_url(&next)).await?;
            items.extend(page.items.into_iter().flatten());
            next = page.metadata.next;
            if next.is_empty() {
                return Ok(items);
            }
        }
    }

    fn page_url(&self, next: &str) -> String {
        let parameters = [
            ("labelSelector", self.query.label_selector.as_deref().unwrap_or_default()),
            // Metrics Server doesn't page.
            ("limit", if self.query.slot == Slot::Metrics { "" } else { PAGE_SIZE }),
            ("continue", next),
        ];
        let mut encoded = form_urlencoded::Serializer::new(String::new());
        encoded.extend_pairs(parameters.iter().filter(|(_, value)| !value.is_empty()));
        format!("{}?{}", self.query.path, encoded.finish())
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, Miss> {
        if Instant::now() >= self.patience.deadline {
            return Err(self.failed(retry::TOO_SLOW));
        }
        let turn = timeout_at(self.patience.deadline, self.api.calls.acquire()).await;
        let _turn = turn.map_err(|_| self.failed(retry::TOO_SLOW))?;
        let answer = retry::get(&self.api.pool, url, self.patience).await;
        let (status, body) = answer.map_err(|cause| self.failed(&cause))?;
        if status == StatusCode::OK {
            return serde_json::from_slice(&body)
                .map_err(|error| self.failed(&format!("unreadable answer: {error}")));
        }
        let details: kube::core::Status = serde_json::from_slice(&body).unwrap_or_default();
        Err(match status {
            // Only a missing object is named in the answer.
            StatusCode::NOT_FOUND if details.details.is_some_and(|it| !it.name.is_empty()) => {
                Miss::Missing
            }
            StatusCode::NOT_FOUND => Miss::NotServed,
            status => self.failed(&refusal(status.as_u16(), &details.message)),
        })
    }

    fn failed(&self, cause: &str) -> Miss {
        let Query { resource, namespace, label_selector, .. } = self.query;
        let verb = if label_selector.is_some() { "list" } else { "get" };
        let place = match namespace.as_str() {
            "" => "the cluster".into(),
            namespace => format!("namespace `{namespace}`"),
        };
        Miss::Failed(format!("can't `{verb}` `{resource}` in {place}: {cause}"))
    }
}

/// Why a call to the API server failed, in a user's terms.
pub(super) fn cause(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => refusal(status.code, &status.message),
        kube::Error::Service(_) | kube::Error::HyperError(_) => {
            format!("the API server is unreachable: {}", root_cause(error))
        }
        _ => error.to_string(),
    }
}

fn refusal(status: u16, message: &str) -> String {
    match status {
        401 => "unauthorized: the API server doesn't accept these credentials".into(),
        403 => "forbidden: RBAC must grant that verb on that resource".into(),
        _ => format!("the API server answered HTTP {status}: {message}"),
    }
}
