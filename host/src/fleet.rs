//! A poll: list the members, read them, and list them again.

use bytes::Bytes;
#[cfg(feature = "kubernetes")]
use celld_state::kubernetes::FleetRef;
use celld_state::{
    Address, CapacityReport, Departure, Evidence, Expect, Inventory, Question, RemovalReport,
    Report,
};

#[cfg(feature = "kubernetes")]
use crate::Cluster;
use crate::{
    Client, EngineError, Name,
    client::{Bodies, Route},
    clock, resolve,
};

/// A fleet to ask about. Whatever goes wrong with its members is part of the verdict, not an error.
#[derive(Clone, Debug)]
pub struct Fleet {
    members: Members,
    client: Client,
    expect: Expect,
}

#[derive(Clone, Debug)]
enum Members {
    Nodes(Vec<Address>),
    Resolved(Vec<Name>, u32),
    #[cfg(feature = "kubernetes")]
    Pods(Cluster, FleetRef),
}

/// A poll with the members' raw bodies, which hold cell ids.
#[derive(Clone, Debug)]
pub struct Poll {
    /// The evidence.
    pub evidence: Evidence,
    /// For each of the evidence's readings, in order, the body if a whole one came with HTTP 200.
    pub bodies: Vec<Option<Bytes>>,
}

impl Fleet {
    fn new(members: Members) -> Self {
        Self { members, client: Client::new(), expect: Expect::default() }
    }

    /// Exactly these nodes.
    pub fn nodes(addresses: impl IntoIterator<Item = Address>) -> Self {
        Self::new(Members::Nodes(addresses.into_iter().collect()))
    }

    /// The `expected` nodes that `names` resolve to. The count is what exposes a load balancer or a
    /// missing machine.
    pub fn resolved(names: impl IntoIterator<Item = Name>, expected: u32) -> Self {
        Self::new(Members::Resolved(names.into_iter().collect(), expected))
    }

    /// The Pods of a CelldFleet or a workload.
    #[cfg(feature = "kubernetes")]
    pub fn pods(cluster: Cluster, fleet: FleetRef) -> Self {
        Self::new(Members::Pods(cluster, fleet))
    }

    /// Reads, decodes and judges with `client`.
    pub fn with_client(self, client: Client) -> Self {
        Self { client, ..self }
    }

    /// Holds the fleet to a version. Without this, a fleet that is stuck on the old one converges.
    pub fn expecting(self, expect: Expect) -> Self {
        Self { expect, ..self }
    }

    /// The client that reads the members.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Polls once, and judges whether the fleet has converged.
    pub async fn convergence(&self) -> Result<Report, EngineError> {
        self.client.engine.convergence(&self.poll().await).await
    }

    /// Polls once, and judges whether the fleet can lose a member.
    pub async fn capacity(&self) -> Result<CapacityReport, EngineError> {
        self.client.engine.capacity(&self.poll_for(Question::Capacity).await).await
    }

    /// Polls once, and judges whether one member may go. It is an error if there is no such member.
    pub async fn can_remove(&self, departure: &Departure) -> Result<RemovalReport, EngineError> {
        let evidence = self.poll_for(Question::Removal(departure.clone())).await;
        self.client.engine.removal(&evidence, departure).await
    }

    /// Polls once, and on Kubernetes also fetches what only `question` uses.
    pub async fn poll_for(&self, question: Question) -> Evidence {
        let mut evidence = self.poll().await;
        evidence.question = question;
        #[cfg(feature = "kubernetes")]
        if let Members::Pods(cluster, _) = &self.members {
            return cluster.with_extras(evidence).await;
        }
        evidence
    }

    /// Polls once, for evidence to save or to judge elsewhere.
    pub async fn poll(&self) -> Evidence {
        self.gather(Bodies::Drop).await.evidence
    }

    /// Polls once, and keeps the bodies.
    pub async fn poll_with_bodies(&self) -> Poll {
        self.gather(Bodies::Keep).await
    }

    async fn gather(&self, bodies: Bodies) -> Poll {
        let opening = self.inventory().await;
        let results = self.client.read_all(opening.targets(), &self.route(), bodies).await;
        let (readings, bodies): (Vec<_>, _) = results.into_iter().unzip();
        // With nothing read there is nothing to confirm, and no second time-out to sit through.
        let closing = if readings.is_empty() { opening.clone() } else { self.inventory().await };
        let evidence = Evidence::new(opening, readings, closing, clock::now());
        Poll { evidence: evidence.expecting(self.expect.clone()), bodies }
    }

    async fn inventory(&self) -> Inventory {
        match &self.members {
            Members::Nodes(addresses) => Inventory::of(addresses.iter().copied()),
            Members::Resolved(names, expected) => resolve::inventory(names, *expected).await,
            #[cfg(feature = "kubernetes")]
            Members::Pods(cluster, fleet) => {
                let objects = Box::new(cluster.inventory(fleet).await);
                Inventory::Kubernetes { fleet: fleet.clone(), objects }
            }
        }
    }

    fn route(&self) -> Route {
        match &self.members {
            #[cfg(feature = "kubernetes")]
            Members::Pods(cluster, fleet) => cluster.route(&fleet.namespace),
            _ => Route::Direct,
        }
    }
}
