//! Who leaves and who stays, from the inventory alone.

use core::ops::Range;

use crate::{
    fleet::{
        Member, Members,
        kubernetes::{Kind, Workload},
    },
    prelude::*,
};

/// A way to take members out of a fleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Removal {
    /// One Pod goes.
    Eviction {
        /// Its name.
        pod: String,
        /// Its UID.
        uid: String,
    },
    /// The workload shrinks, or a StatefulSet's ordinals move.
    ScaleIn {
        /// The new count.
        replicas: u32,
        /// The new first ordinal.
        first_ordinal: u32,
    },
}

/// A removal, laid over a fleet's members.
pub(crate) struct Plan<'a> {
    pub(super) removal: &'a Removal,
    pub(super) members: &'a Members<'a>,
}

fn size(count: u32) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}

fn ordinals(first: u32, count: u32) -> Range<u32> {
    first..first.saturating_add(count)
}

pub(super) fn is_within(member: &Member<'_>, range: &Range<u32>) -> bool {
    let ordinal = member.name.rsplit('-').next().and_then(|ordinal| ordinal.parse().ok());
    ordinal.is_some_and(|ordinal| range.contains(&ordinal))
}

impl<'a> Plan<'a> {
    pub(crate) fn new(removal: &'a Removal, members: &'a Members<'a>) -> Self {
        Self { removal, members }
    }

    /// Whether the fleet stays smaller afterwards.
    pub(super) fn is_for_good(&self) -> bool {
        matches!(self.removal, Removal::ScaleIn { .. })
    }

    pub(super) fn is_ordered(&self) -> bool {
        self.members.owners.is_some_and(|owners| owners.kind == Kind::StatefulSet)
    }

    fn workload(&self) -> Option<&'a Workload> {
        self.members.owners.map(|owners| owners.workload)
    }

    /// The workload's own count, which an operator may be about to raise.
    pub(super) fn replicas(&self) -> u32 {
        self.workload().map_or(self.members.expected, |workload| workload.spec.replicas)
    }

    pub(super) fn current_ordinals(&self) -> Range<u32> {
        ordinals(self.workload().map_or(0, Workload::first_ordinal), self.replicas())
    }

    fn staying_ordinals(&self) -> Range<u32> {
        let current = self.current_ordinals();
        match *self.removal {
            Removal::Eviction { .. } => ordinals(current.start, self.members.expected),
            Removal::ScaleIn { replicas, first_ordinal } => {
                let after = ordinals(first_ordinal, replicas);
                current.start.max(after.start)..current.end.min(after.end)
            }
        }
    }

    fn running(&self) -> impl Iterator<Item = &Member<'_>> {
        self.members.list.iter().filter(|member| member.is_running())
    }

    /// The most running members that the removal could stop.
    pub(super) fn casualties(&self) -> usize {
        match *self.removal {
            Removal::Eviction { ref pod, .. } => {
                self.running().filter(|it| it.name == *pod).count()
            }
            Removal::ScaleIn { replicas, first_ordinal } if self.is_ordered() => {
                let (before, after) = (self.current_ordinals(), ordinals(first_ordinal, replicas));
                self.running().filter(|it| is_within(it, &before) && !is_within(it, &after)).count()
            }
            // One ReplicaSet drops its Pods that don't run first. Several shrink in proportion,
            // which may drop a Ready Pod and keep a Pending one.
            Removal::ScaleIn { replicas, .. } => {
                let running = self.running().count();
                match self.members.controllers.iter().filter(|set| set.spec.replicas > 0).count() {
                    0 | 1 => running.saturating_sub(size(replicas)),
                    _ => running.min(size(self.replicas().saturating_sub(replicas)).max(1)),
                }
            }
        }
    }

    pub(super) fn takes_the_only_member(&self) -> bool {
        let Removal::Eviction { pod, .. } = self.removal else { return false };
        self.quorum() == 0 && !self.members.list.iter().any(|it| it.name != *pod && it.is_serving())
    }

    /// An eviction goes by name, so it would take a new Pod that its reservation doesn't name.
    pub(super) fn successor(&self) -> Option<&str> {
        let Removal::Eviction { pod, uid } = self.removal else { return None };
        self.members.named(pod).iter().any(|it| it.uid != *uid).then_some(pod)
    }

    /// How many members should stay.
    pub(super) fn quorum(&self) -> usize {
        match *self.removal {
            Removal::Eviction { ref pod, .. } => {
                let counts = self.members.named(pod).iter().any(|it| self.is_wanted(it));
                size(self.members.expected.saturating_sub(counts.into()))
            }
            Removal::ScaleIn { .. } if self.is_ordered() => self.staying_ordinals().len(),
            Removal::ScaleIn { replicas: 0, .. } => 0,
            // Any member of a Deployment may be among those that stay.
            Removal::ScaleIn { .. } => size(self.replicas()),
        }
    }

    /// Whether the workload has a place for the member afterwards.
    fn is_wanted(&self, member: &Member<'_>) -> bool {
        !self.is_ordered() || is_within(member, &self.staying_ordinals())
    }

    /// Tells whether a member is judged as a survivor. Pods that don't serve are passed over when
    /// the count is full without them.
    pub(super) fn survives(&self) -> impl Fn(&Member<'_>) -> bool {
        let stays = |member: &Member<'_>| match self.removal {
            Removal::Eviction { pod, .. } if member.name == *pod => false,
            _ => self.is_wanted(member),
        };
        let serving = self.members.list.iter().filter(|it| stays(it) && it.is_serving());
        let full = serving.count() >= self.quorum();
        move |member| stays(member) && (member.is_serving() || !full)
    }
}
