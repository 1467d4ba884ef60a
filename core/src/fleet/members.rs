//! The members that an inventory gives.

use alloc::collections::BTreeSet;

use super::{
    Address, Change, Endpoint, Host, Obstacle,
    kubernetes::{FleetRef, ListError, Objects, Owners, PodMember, Query, Workload},
    location::Place,
};
use crate::{prelude::*, text::clipped};

/// A member to read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Target {
    /// The Pod's name, or else `HOST[:PORT]`.
    pub name: String,
    /// The Pod's UID or the lease's process key, or else the name.
    pub uid: String,
    /// Where it listens. This is a name only if an SSH server is to resolve it.
    pub address: Endpoint,
}

#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub(crate) name: String,
    pub(crate) uid: String,
    /// Where to read the member, or why it isn't read.
    pub(crate) address: Result<Endpoint, Obstacle>,
    /// Each way to tell its listener. Members that share one are the same node.
    pub(super) marks: BTreeSet<String>,
    pub(crate) pod: Option<PodMember<'a>>,
    /// The process key of its lease, if it has exactly one.
    pub(super) process: Option<String>,
}

impl<'a> Member<'a> {
    pub(super) fn new(name: String, uid: String, place: Result<Place, Obstacle>) -> Self {
        let (address, marks) = match place {
            Ok(Place { dial, marks }) => (Ok(dial), marks),
            Err(obstacle) => (Err(obstacle), BTreeSet::new()),
        };
        Self { name, uid, address, marks, pod: None, process: None }
    }

    fn at(address: Address) -> Self {
        Self::new(address.to_string(), address.to_string(), Ok(address.into()))
    }

    fn on(Host { name, location }: &Host) -> Self {
        Self::new(name.to_string(), name.to_string(), location.place(name))
    }

    fn in_pod(pod: PodMember<'a>, port: u16) -> Self {
        let (name, uid) = (pod.metadata().name.clone(), pod.metadata().uid.clone());
        Self { pod: Some(pod), ..Self::new(name, uid, pod.address(port).map(Place::from)) }
    }

    /// What it is still known by after a restart: its Pod, or else its listener.
    pub(super) fn lineage(&self) -> &String {
        self.marks.first().filter(|_| self.pod.is_none()).unwrap_or(&self.uid)
    }

    pub(crate) fn pod_address(&self) -> Option<String> {
        self.pod.and(self.address.as_ref().ok()).map(ToString::to_string)
    }

    /// Whether taking it away could stop a live node. Only Kubernetes can show that it wouldn't.
    pub(crate) fn is_running(&self) -> bool {
        self.pod.is_none_or(|pod| pod.is_running())
    }

    /// Whether it is in service, as far as the inventory shows.
    pub(crate) fn is_serving(&self) -> bool {
        self.pod.is_none_or(|pod| pod.is_serving())
    }

    /// Changes whenever its process starts, if the inventory shows that.
    pub(super) fn incarnation(&self) -> Option<String> {
        self.pod.map(|pod| pod.incarnation()).or(self.process.clone())
    }

    /// What happened to the member by the time of `later`, if anything did.
    pub(super) fn change(&self, later: Option<&Self>) -> Option<Change> {
        let Some(later) = later else { return Some(Change::Left) };
        match self.pod.zip(later.pod).and_then(|(before, after)| before.change(&after)) {
            _ if self.process != later.process => Some(Change::Restarted),
            _ if self.uid != later.uid => Some(Change::Replaced),
            None if self.address != later.address || self.marks != later.marks => {
                Some(Change::Address)
            }
            change => change,
        }
    }
}

/// A fleet's members at one moment.
#[derive(Clone, Default)]
pub(crate) struct Members<'a> {
    /// Sorted by name.
    pub(crate) list: Vec<Member<'a>>,
    /// How many there should be.
    pub(crate) expected: u32,
    /// Nobody said so: `expected` is only the most that have been seen.
    pub(crate) is_count_guessed: bool,
    /// The user named each of them, so none can join.
    pub(super) is_fixed: bool,
    /// The workload and the CelldFleet, on Kubernetes.
    pub(crate) owners: Option<Owners<'a>>,
    /// `CONTAINER:PORT`, where celld is looked for in each Pod.
    pub(super) listener: Option<String>,
    /// What may control a Pod: the StatefulSet, or the Deployment's ReplicaSets.
    pub(crate) controllers: Vec<&'a Workload>,
    /// Why reading these members would not show the whole fleet, as with a stray Pod beside them.
    pub(crate) flaw: Option<ListError>,
}

/// Why there is no trustworthy list of members.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Unlisted {
    #[error(transparent)]
    Kubernetes(#[from] ListError),
    /// In the host's words.
    #[error("{}", clipped(.0, 500))]
    Other(String),
}

impl Unlisted {
    /// The query whose answer is still missing, if that is the cause.
    pub(crate) fn query(&self) -> Option<&Query> {
        let Self::Kubernetes(error) = self else { return None };
        error.query()
    }
}

impl<'a> Members<'a> {
    pub(super) fn new(members: impl IntoIterator<Item = Member<'a>>, expected: u32) -> Self {
        let mut list = Vec::from_iter(members);
        sort_by_name(&mut list);
        Self { list, expected, ..Self::default() }
    }

    pub(super) fn at(addresses: &[Address], expected: u32) -> Self {
        Self::new(addresses.iter().copied().map(Member::at), expected)
    }

    pub(super) fn on(hosts: &[Host]) -> Self {
        let expected = count(hosts.len());
        Self { is_fixed: true, ..Self::new(hosts.iter().map(Member::on), expected) }
    }

    pub(crate) fn of(fleet: &'a FleetRef, objects: &'a Objects) -> Result<Self, Unlisted> {
        let listed = fleet.list(objects)?;
        let pods = listed.pods.iter().map(|pod| Member::in_pod(*pod, listed.port));
        let members = Self::new(pods, listed.owners.expected());
        let (owners, controllers, flaw) = (Some(listed.owners), listed.controllers, listed.flaw);
        let listener = Some(format!("{}:{}", listed.container, listed.port));
        Ok(Self { owners, listener, controllers, flaw, ..members })
    }

    /// These members, unless they may not be the whole fleet.
    pub(crate) fn trusted(mut self) -> Result<Self, Unlisted> {
        self.flaw.take().map_or(Ok(self), |flaw| Err(flaw.into()))
    }

    pub(crate) fn targets(&self) -> Vec<Target> {
        let target = |member: &Member<'_>| {
            let address = member.address.clone().ok()?;
            Some(Target { name: member.name.clone(), uid: member.uid.clone(), address })
        };
        self.list.iter().filter_map(target).collect()
    }

    /// The members with this name. Only a wrong inventory has more than one.
    pub(crate) fn named(&self, name: &str) -> &[Member<'a>] {
        let start = self.list.partition_point(|member| *member.name < *name);
        let end = self.list.partition_point(|member| *member.name <= *name);
        self.list.get(start..end).unwrap_or_default()
    }

    /// The member with this name, or else at this address.
    pub(crate) fn find(&self, text: &str) -> Option<&Member<'a>> {
        let canonical = |text: &str| text.parse::<Endpoint>().ok().map(|it| it.canonical());
        let is_there = |member: &&Member<'_>| {
            let name = canonical(&member.name).filter(|_| member.pod.is_none());
            canonical(text).is_some_and(|it| member.marks.contains(&it) || name == Some(it))
        };
        self.named(text).first().or_else(|| self.list.iter().find(is_there))
    }

    /// How many of the controllers want Pods. A Deployment has several while it rolls.
    pub(crate) fn active_controllers(&self) -> usize {
        self.controllers.iter().filter(|it| it.spec.replicas > 0).count()
    }

    /// Changes whenever the expected count does, or the workload is replaced, edited or starts to roll.
    pub(super) fn revision(&self) -> impl PartialEq + use<'a> {
        let expected = (!self.is_count_guessed).then_some(self.expected);
        (expected, self.owners.map(Owners::revision), self.active_controllers() > 1)
    }
}

/// A number of members, as inventories and reports hold it.
pub(crate) fn count(members: usize) -> u32 {
    members.try_into().unwrap_or(u32::MAX)
}

fn sort_by_name(members: &mut [Member<'_>]) {
    members.sort_by(|a, b| a.name.cmp(&b.name));
}
