//! Proof that each member has loaded its code since some earlier poll.
//!
//! `/state` shows no version of a co-hosted Worker, and no variables or cron schedule. A node loads
//! all of those when it boots or adopts, and both of these show.

use alloc::collections::{BTreeMap, BTreeSet};

use super::{Evidence, Member, Members, count};
use crate::{
    node::{State, decimal, worker_of},
    prelude::*,
};

/// Asks that a fleet counts as converged only if every member has loaded its code since a baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// Ask it of any fleet, and not only of one that co-hosts Workers.
    pub always: bool,
    /// Without one, nothing can be proven.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
}

/// How each member stood before a deploy, and which have loaded their code since.
///
/// The default has seen nothing, so it starts from the first poll that it is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Baseline {
    /// By their Pods' UIDs, or else by their listeners.
    members: BTreeMap<String, MemberBaseline>,
    /// The whole fleet has been listed, so any other member has joined since.
    complete: bool,
    /// The UID of the fleet's workload, on Kubernetes.
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<String>,
    /// The container and the port at which its Pods were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    listener: Option<String>,
    /// Each Worker that was co-hosted, with the primary that it ran beside.
    pub(crate) co_hosted: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct MemberBaseline {
    /// It has adopted, restarted or joined since.
    loaded: bool,
    /// Its generation when it first answered, or 0 until it has.
    #[serde(with = "decimal")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    generation: u64,
    /// Its process's identity in that answer, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    runtime_generation: Option<String>,
    /// Its process's identity in the inventory, if that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    incarnation: Option<String>,
}

impl Proof {
    /// Asks any fleet for proof since the poll that gave `evidence`.
    pub fn since(evidence: &Evidence) -> Self {
        Self { always: true, baseline: Some(Baseline::new(evidence)) }
    }
}

impl Baseline {
    /// The fleet as one poll saw it.
    pub fn new(evidence: &Evidence) -> Self {
        let mut baseline = Self::default();
        baseline.observe(evidence);
        baseline
    }

    /// Takes in a later poll. A member that had never answered is measured from this answer.
    pub fn observe(&mut self, evidence: &Evidence) {
        // The closing inventory is the later one: what started before it is no proof.
        let Ok(members) = evidence.closing.members().and_then(Members::trusted) else { return };
        let workload = members.owners.map(|owners| owners.workload.metadata.uid.clone());
        // Seen through another container or port, the same Pods would seem to have restarted.
        if self.listener != members.listener {
            *self = Self { listener: members.listener.clone(), ..Self::default() };
        }
        // To the baseline of some other fleet, every member would seem to have joined.
        self.complete &= (workload.is_some() && workload == self.workload)
            || members.list.iter().any(|member| self.members.contains_key(member.lineage()));
        let may_join = self.complete && !members.is_fixed;
        // A lease's name may come to lead to another address, while its process stays the same.
        let known =
            BTreeSet::from_iter(self.members.values().flat_map(|it| it.incarnation.clone()));
        for member in &members.list {
            let loaded = may_join && member.process.as_ref().is_none_or(|it| !known.contains(it));
            let newcomer = MemberBaseline { loaded, ..Default::default() };
            self.members.entry(member.lineage().clone()).or_insert(newcomer).list(member);
        }

        let poll = evidence.poll();
        for observation in poll.observations.iter().filter(|it| it.change.is_none()) {
            let (lineage, state) = (observation.member.lineage(), observation.state());
            let Some((before, state)) = self.members.get_mut(lineage).zip(state) else { continue };
            before.hear(state);
            let primary = state.application.as_ref().ok().and_then(|part| worker_of(&part.prefix));
            for worker in state.co_hosted.iter().filter(|_| !before.loaded) {
                self.co_hosted.insert(worker.clone(), primary.unwrap_or_default().into());
            }
        }
        // DNS or a typed list may leave out a machine that runs. Kubernetes leaves out no Pod.
        let is_whole = !members.is_fixed
            && count(members.list.len()) == members.expected
            && members.list.iter().all(|member| member.address.is_ok());
        self.complete |= workload.is_some() || is_whole;
        self.workload = workload;
    }

    pub(crate) fn has_loaded(&self, member: &Member<'_>) -> bool {
        self.members.get(member.lineage()).is_some_and(|before| before.loaded)
    }
}

impl MemberBaseline {
    fn list(&mut self, member: &Member<'_>) {
        self.loaded |= changed(&mut self.incarnation, member.incarnation().as_deref());
    }

    fn hear(&mut self, state: &State) {
        let Ok(part) = &state.application else { return };
        if self.generation == 0 {
            self.generation = part.generation;
        }
        // A higher generation is an adoption, and a lower one a restart.
        self.loaded |= part.generation != self.generation;
        self.loaded |= changed(&mut self.runtime_generation, state.runtime_generation());
    }
}

/// Remembers the first identity that is seen, and tells whether this is another.
fn changed(first: &mut Option<String>, now: Option<&str>) -> bool {
    now.is_some_and(|now| first.get_or_insert_with(|| now.into()) != now)
}
