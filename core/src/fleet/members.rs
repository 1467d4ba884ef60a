//! The members that an inventory gives.

use super::{
    Address, Change, DEFAULT_PORT,
    kubernetes::{FleetRef, ListError, Objects, Obstacle, Owners, PodMember, Query, Workload},
};
use crate::{prelude::*, text::clipped};

/// A member to read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Target {
    /// The Pod's name, or else `IP:PORT`.
    pub name: String,
    /// The Pod's UID, or else `IP:PORT`.
    pub uid: String,
    /// Where it listens.
    pub address: Address,
}

#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub(crate) name: String,
    pub(crate) uid: String,
    /// Where to read the member, or why it isn't read.
    pub(crate) address: Result<Address, Obstacle>,
    pub(crate) pod: Option<PodMember<'a>>,
}

impl<'a> Member<'a> {
    fn at(address: Address) -> Self {
        let name = address.to_string();
        Self { uid: name.clone(), name, address: Ok(address), pod: None }
    }

    fn in_pod(pod: PodMember<'a>, port: u16) -> Self {
        let (name, uid) = (pod.metadata().name.clone(), pod.metadata().uid.clone());
        Self { name, uid, address: pod.address(port), pod: Some(pod) }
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
        self.pod.map(|pod| pod.incarnation())
    }

    /// What happened to the member by the time of `later`, if anything did.
    pub(super) fn change(&self, later: Option<&Self>) -> Option<Change> {
        let Some(later) = later else { return Some(Change::Left) };
        match self.pod.zip(later.pod).and_then(|(before, after)| before.change(&after)) {
            _ if self.uid != later.uid => Some(Change::Replaced),
            None if self.address != later.address => Some(Change::Address),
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
    /// The workload and the CelldFleet, on Kubernetes.
    pub(crate) owners: Option<Owners<'a>>,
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
    pub(super) fn at(addresses: &[Address], expected: u32) -> Self {
        let list = by_name(addresses.iter().copied().map(Member::at));
        Self { list, expected, ..Self::default() }
    }

    pub(crate) fn of(fleet: &'a FleetRef, objects: &'a Objects) -> Result<Self, Unlisted> {
        let listed = fleet.list(objects)?;
        Ok(Self {
            list: by_name(listed.pods.iter().map(|pod| Member::in_pod(*pod, listed.port))),
            expected: listed.owners.expected(),
            owners: Some(listed.owners),
            controllers: listed.controllers,
            flaw: listed.flaw,
        })
    }

    /// One Pod, for when nothing else is known of its fleet.
    pub(crate) fn only(pod: PodMember<'a>) -> Self {
        Self { list: vec![Member::in_pod(pod, DEFAULT_PORT)], ..Self::default() }
    }

    /// These members, unless they may not be the whole fleet.
    pub(crate) fn trusted(mut self) -> Result<Self, Unlisted> {
        self.flaw.take().map_or(Ok(self), |flaw| Err(flaw.into()))
    }

    pub(crate) fn targets(&self) -> Vec<Target> {
        let target = |member: &Member<'_>| {
            let address = *member.address.as_ref().ok()?;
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
        let address = text.parse::<Address>().ok();
        let is_there = |member: &&Member<'_>| {
            address.is_some() && member.address.as_ref().ok() == address.as_ref()
        };
        self.named(text).first().or_else(|| self.list.iter().find(is_there))
    }

    /// Changes whenever the expected count does, or the workload is replaced or edited.
    pub(super) fn revision(&self) -> impl PartialEq + use<'a> {
        (self.expected, self.owners.map(Owners::revision))
    }
}

fn by_name<'a>(members: impl Iterator<Item = Member<'a>>) -> Vec<Member<'a>> {
    let mut members: Vec<_> = members.collect();
    members.sort_by(|a, b| a.name.cmp(&b.name));
    members
}
