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
    /// The fleet stays smaller afterwards, so the survivors need room.
    pub(super) for_good: bool,
    /// The running members that the removal may stop.
    pub(super) leavers: Vec<&'a Member<'a>>,
    /// The most of them that it will. A Deployment picks among its Pods, so this may be fewer.
    pub(super) casualties: usize,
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
        let for_good = matches!(removal, Removal::ScaleIn { .. });
        let mut plan = Self { removal, members, for_good, leavers: Vec::new(), casualties: 0 };
        let running = members.list.iter().filter(|member| member.is_running());
        match *removal {
            Removal::Eviction { ref pod, .. } => plan.take(running.filter(|it| it.name == *pod), 1),
            Removal::ScaleIn { replicas, first_ordinal } if plan.is_ordered() => {
                let (before, after) = (plan.current_ordinals(), ordinals(first_ordinal, replicas));
                let dropped = running.filter(|it| is_within(it, &before) && !is_within(it, &after));
                plan.take(dropped, usize::MAX);
            }
            // Several ReplicaSets shrink in proportion, which may drop a Ready Pod and keep a Pending one.
            Removal::ScaleIn { replicas, .. } if members.active_controllers() > 1 => {
                plan.take(running, size(plan.replicas().saturating_sub(replicas)).max(1));
            }
            Removal::ScaleIn { replicas, .. } => plan.shrink_replica_set(size(replicas)),
        }
        plan
    }

    /// Notes that up to `most` of `candidates` will stop.
    fn take(&mut self, candidates: impl Iterator<Item = &'a Member<'a>>, most: usize) {
        let candidates: Vec<_> = candidates.collect();
        self.casualties = self.casualties.saturating_add(candidates.len().min(most));
        self.leavers.extend(candidates);
    }

    /// A ReplicaSet drops its Pods rank by rank, and within a rank it may pick any.
    fn shrink_replica_set(&mut self, replicas: usize) {
        let rank = |member: &Member<'_>| {
            member.pod.filter(|pod| !pod.metadata().is_deleting()).map(|pod| pod.drop_rank())
        };
        let list = &self.members.list;
        let mut surplus = list.iter().filter_map(rank).count().saturating_sub(replicas);
        let mut ranks = 0..=u8::MAX;
        while let Some(lowest) = ranks.next().filter(|_| surplus > 0) {
            let pods = list.iter().filter(|member| rank(member) == Some(lowest));
            self.take(pods.clone().filter(|member| member.is_running()), surplus);
            surplus = surplus.saturating_sub(pods.count());
        }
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

    /// Whether a member would remain if the fleet also scaled in to `replicas`.
    pub(super) fn spares_a_member_of(&self, replicas: u32) -> bool {
        let first = ordinals(self.current_ordinals().start, 1);
        let takes_the_last = match self.removal {
            Removal::Eviction { .. } => {
                !self.is_ordered() || self.leavers.iter().any(|it| is_within(it, &first))
            }
            Removal::ScaleIn { .. } => false,
        };
        replicas > takes_the_last.into()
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
