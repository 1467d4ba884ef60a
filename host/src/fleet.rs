//! A poll: list the members, read them, and list them again.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use bytes::Bytes;
#[cfg(feature = "kubernetes")]
use celld_state::kubernetes::FleetRef;
use celld_state::{
    Address, CapacityReport, Departure, Endpoint, Evidence, Expect, Host, Inventory, Question,
    RemovalReport, Report,
    bucket::{Pointer, Pointers},
};

#[cfg(feature = "bucket")]
use crate::Bucket;
#[cfg(feature = "kubernetes")]
use crate::Cluster;
#[cfg(feature = "ssh")]
use crate::Ssh;
use crate::{
    Client, EngineError,
    client::{Bodies, Route},
    clock,
    members::Members,
};

/// A fleet to ask about. Whatever goes wrong with its members is part of the verdict, not an error.
#[derive(Clone, Debug)]
pub struct Fleet {
    members: Members,
    client: Client,
    expect: Expect,
    /// In place of the members' usual one.
    route: Option<Route>,
    /// Where the deployment pointer is.
    #[cfg(feature = "bucket")]
    pointer: Option<Bucket>,
    /// The most members that polls have seen at once, if they are to remember.
    most_seen: Option<Arc<AtomicU32>>,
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
        Self {
            members,
            client: Client::new(),
            expect: Expect::default(),
            route: None,
            #[cfg(feature = "bucket")]
            pointer: None,
            most_seen: None,
        }
    }

    /// Exactly these nodes.
    pub fn nodes(addresses: impl IntoIterator<Item = Address>) -> Self {
        Self::hosts(addresses.into_iter().map(Endpoint::from))
    }

    /// Exactly these nodes, of which each name must lead to one machine.
    pub fn hosts(hosts: impl IntoIterator<Item = Endpoint>) -> Self {
        Self::new(Members::Hosts(hosts.into_iter().collect()))
    }

    /// The `expected` nodes that `names` resolve to. The count is what exposes a load balancer or a
    /// missing machine.
    pub fn resolved(names: impl IntoIterator<Item = Endpoint>, expected: u32) -> Self {
        Self::new(Members::Resolved(names.into_iter().collect(), expected))
    }

    /// The nodes that hold a lease in `bucket`, held to its pointer. A node that dies just drops
    /// out, so without the `expected` count no member may be removed.
    #[cfg(feature = "bucket")]
    pub fn leases(bucket: Bucket, expected: Option<u32>) -> Self {
        Self::new(Members::Leases(bucket.clone(), expected)).with_pointer(bucket)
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

    /// Holds the fleet to the version in `bucket`'s deployment pointer.
    #[cfg(feature = "bucket")]
    pub fn with_pointer(self, bucket: Bucket) -> Self {
        Self { pointer: Some(bucket), ..self }
    }

    /// Reads the members through `ssh`.
    #[cfg(feature = "ssh")]
    pub fn via_ssh(self, ssh: Ssh) -> Self {
        Self { route: Some(Route::Ssh(ssh)), ..self }
    }

    /// From now on, a bucket without a count must list as many members as any poll has seen at
    /// once, and `at_least` that many. [`wait`](Self::wait) does this by itself.
    pub fn losing_no_member(mut self, at_least: u32) -> Self {
        self.most_seen.get_or_insert_default().fetch_max(at_least, Ordering::Relaxed);
        self
    }

    /// A host's name that has more addresses than one machine has, and so would never be read.
    pub async fn ambiguous_host(&self) -> Option<Endpoint> {
        let Members::Hosts(_) = self.members else { return None };
        let Inventory::Hosts(hosts) = self.inventory(&self.route()).await else { return None };
        hosts.into_iter().find(Host::is_ambiguous).map(|host| host.name)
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
        let route = self.route();
        let look = async || tokio::join!(self.inventory(&route), self.pointer());
        let (opening, before) = look().await;
        let results = self.client.read_all(opening.targets(), &route, bodies).await;
        let (readings, bodies): (Vec<_>, _) = results.into_iter().unzip();
        // With nothing read there is nothing to confirm, and no second time-out to sit through.
        let (closing, after) =
            if readings.is_empty() { (opening.clone(), before.clone()) } else { look().await };
        #[cfg(feature = "ssh")]
        if let Route::Ssh(ssh) = &route {
            ssh.leave_former_members();
        }
        let mut evidence = Evidence::new(opening, readings, closing, clock::now());
        evidence.pointer =
            before.zip(after).map(|(opening, closing)| Pointers { opening, closing });
        Poll { evidence: evidence.expecting(self.expect.clone()), bodies }
    }

    async fn inventory(&self, route: &Route) -> Inventory {
        let mut inventory = self.members.inventory(route).await;
        if let (Inventory::Bucket(leases), Some(most_seen)) = (&mut inventory, &self.most_seen) {
            leases.most_seen = most_seen.load(Ordering::Relaxed);
            most_seen.fetch_max(inventory.most_seen(), Ordering::Relaxed);
        }
        inventory
    }

    async fn pointer(&self) -> Option<Pointer> {
        #[cfg(feature = "bucket")]
        if let Some(bucket) = self.pointer.as_ref().filter(|_| self.expect != Expect::Any) {
            return Some(bucket.pointer().await);
        }
        None
    }

    fn route(&self) -> Route {
        self.route.clone().unwrap_or_else(|| self.members.route())
    }
}
