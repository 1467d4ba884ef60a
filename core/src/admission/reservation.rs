//! Keeps a second removal out while the first has been allowed but doesn't show yet.

use core::time::Duration;

use super::Facts;
use crate::{
    fleet::{
        Members,
        kubernetes::{FleetRef, Lookup},
    },
    prelude::*,
    time::Timestamp,
    verdict::{Finding, Removal},
};

/// An allowed write may still fail, so a reservation can't wait for it for ever.
const HOLD: Duration = Duration::from_secs(10);
/// One write may be reviewed more than once, so for this long a repeat renews its reservation.
const TURN: Duration = Duration::from_secs(4);
/// A later repeat has failed once. It waits until this long after its reservation has ended, which
/// lets in a rival that retries every five seconds, as `kubectl drain` does.
const REST: Duration = Duration::from_secs(6);

/// An allowed removal's hold on its fleet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reservation {
    /// The fleet.
    pub fleet: FleetRef,
    /// The removal.
    pub removal: Removal,
    /// When the hold ends, whatever became of the removal.
    pub until: Timestamp,
    /// When the removal was first allowed, if it has been allowed again since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// The workload's generation, which tells a retry from the same scale-in made anew.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation: Option<u64>,
}

impl Reservation {
    pub(super) fn new(fleet: &FleetRef, removal: &Removal, facts: &Facts) -> Self {
        let renewed = facts.reservations.iter().find(|held| {
            held.fleet == *fleet && held.removal == *removal && facts.now < held.turn_ends()
        });
        Self {
            fleet: fleet.clone(),
            removal: removal.clone(),
            until: facts.now.plus(HOLD),
            since: renewed.map(Self::first_allowed),
            generation: generation(removal, facts),
        }
    }

    fn first_allowed(&self) -> Timestamp {
        self.since.unwrap_or(self.until.minus(HOLD))
    }

    fn turn_ends(&self) -> Timestamp {
        self.first_allowed().plus(TURN)
    }

    /// What this reservation holds against `removal` now.
    fn against(&self, removal: &Removal, facts: &Facts) -> Option<Finding> {
        if self.removal != *removal {
            let held = facts.now < self.until;
            return held.then(|| Finding::Reserved { removal: self.removal.clone() });
        }
        let until = self.until.plus(REST);
        let rests = (self.turn_ends()..until).contains(&facts.now);
        (rests && self.generation == generation(removal, facts))
            .then_some(Finding::TakingTurns { until })
    }

    /// Once an inventory shows the removal, the other rules see it too.
    fn took_effect(&self, members: &Members<'_>) -> bool {
        match &self.removal {
            Removal::Eviction { uid, .. } => {
                let pod = members.list.iter().find(|it| it.uid == *uid).and_then(|it| it.pod);
                pod.is_none_or(|pod| pod.metadata().is_deleting())
            }
            Removal::ScaleIn { replicas, first_ordinal } => members.owners.is_some_and(|owners| {
                let applied = owners.workload.spec.replicas <= *replicas
                    && owners.workload.first_ordinal() == *first_ordinal;
                let on_hold = owners.fleet.is_some_and(|fleet| {
                    fleet.is_reconciled() == Some(true)
                        && [fleet.spec.replicas, fleet.desired_replicas()] == [Some(*replicas); 2]
                });
                applied || on_hold
            }),
        }
    }
}

fn generation(removal: &Removal, facts: &Facts) -> Option<u64> {
    match (removal, &facts.opening.workload) {
        (Removal::ScaleIn { .. }, Some(Lookup::Found(workload))) => workload.metadata.generation,
        _ => None,
    }
}

/// What keeps `removal` out of `fleet` for now, if a reservation does.
pub(super) fn rival(
    fleet: &FleetRef,
    removal: &Removal,
    members: &Members<'_>,
    facts: &Facts,
) -> Option<Finding> {
    let mut held =
        facts.reservations.iter().filter(|it| it.fleet == *fleet && !it.took_effect(members));
    held.find_map(|held| held.against(removal, facts))
}
