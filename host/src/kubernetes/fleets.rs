//! A poll of every fleet in a namespace or a cluster. The fleets of one namespace share their lists.

use celld_state::{
    Evidence, Expect, Inventory,
    kubernetes::{FleetRef, List, Query, Search, SharedInventory, Slot},
};
use futures_util::{StreamExt, future::join_all, stream};
use tokio::sync::Semaphore;

use super::Cluster;
use crate::{Client, client::Bodies, clock};

const NAMESPACES_AT_ONCE: usize = 16;

/// Every CelldFleet, and every workload with the label `celld-state/guard=true`.
#[derive(Clone, Debug)]
pub struct Fleets {
    cluster: Cluster,
    namespace: Option<String>,
    client: Client,
    expect: Expect,
    known: Vec<FleetRef>,
}

/// One poll of them all.
#[derive(Clone, Debug)]
pub struct FleetsPoll {
    /// Each fleet's evidence, sorted by namespace and name.
    pub evidence: Vec<Evidence>,
    /// Why there may be more fleets than these.
    pub failures: Vec<String>,
}

impl Fleets {
    /// Those of one namespace, or else of the whole cluster.
    pub fn new(cluster: Cluster, namespace: Option<String>) -> Self {
        let (client, expect, known) = Default::default();
        Self { cluster, namespace, client, expect, known }
    }

    /// Reads and decodes with `client`.
    pub fn with_client(self, client: Client) -> Self {
        Self { client, ..self }
    }

    /// Holds every fleet to `expect`. By default each has its own annotation.
    pub fn expecting(self, expect: Expect) -> Self {
        Self { expect, ..self }
    }

    /// The client that reads the members.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The namespace, unless it is the whole cluster.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// Finds the fleets and polls each. Those of the last poll stay while they can't be listed.
    pub async fn poll(&mut self) -> FleetsPoll {
        let mut search = Search::new(self.namespace.clone());
        while let queries @ [_, ..] = &search.next_queries()[..] {
            let lists = join_all(queries.iter().map(|query| self.list(query))).await;
            queries.iter().zip(lists).for_each(|(query, list)| search.answer(query, list));
        }
        let found = search.found(&self.known);
        self.known = found.fleets;

        // The client's limit on calls holds for all namespaces together.
        let calls = Semaphore::new(self.client.concurrency());
        let namespaces = self.known.chunk_by(|a, b| a.namespace == b.namespace);
        let polls: Vec<_> = namespaces.map(|fleets| self.poll_namespace(fleets, &calls)).collect();
        let evidence = stream::iter(polls).buffered(NAMESPACES_AT_ONCE).concat().await;
        FleetsPoll { evidence, failures: found.failures }
    }

    async fn poll_namespace(&self, fleets: &[FleetRef], calls: &Semaphore) -> Vec<Evidence> {
        let Some(FleetRef { namespace, .. }) = fleets.first() else { return Vec::new() };
        let opening = self.inventories(namespace, fleets).await;
        let targets: Vec<_> = opening.iter().map(Inventory::targets).collect();
        let (all, route) = (targets.concat(), self.cluster.route(namespace));

        let share = all.len().min(self.client.concurrency()).try_into().unwrap_or(u32::MAX);
        let turn = calls.acquire_many(share).await;
        let readings = self.client.read_all(all, &route, Bodies::Drop).await;
        drop(turn);
        // With nothing read there is nothing to confirm, and no second time-out to sit through.
        let closing = match readings.is_empty() {
            true => opening.clone(),
            false => self.inventories(namespace, fleets).await,
        };

        let (mut readings, now) = (readings.into_iter().map(|(reading, _)| reading), clock::now());
        let evidence = |((opening, closing), targets): (_, Vec<_>)| {
            let own = readings.by_ref().take(targets.len()).collect();
            Evidence::new(opening, own, closing, now).expecting(self.expect.clone())
        };
        opening.into_iter().zip(closing).zip(targets).map(evidence).collect()
    }

    async fn inventories(&self, namespace: &str, fleets: &[FleetRef]) -> Vec<Inventory> {
        let mut shared = SharedInventory::new(namespace, fleets);
        while let Some(query) = shared.next_query() {
            shared.answer(&query, &self.list(&query).await);
        }
        let inventory =
            |(fleet, objects)| Inventory::Kubernetes { fleet, objects: Box::new(objects) };
        shared.into_fleets().map(inventory).collect()
    }

    async fn list(&self, query: &Query) -> List {
        let api = &self.cluster.api;
        match query.slot {
            Slot::Fleet => List::Fleets(api.list(query).await),
            Slot::Pods => List::Pods(api.list(query).await),
            _ => List::Workloads(api.list(query).await),
        }
    }
}
