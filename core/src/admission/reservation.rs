//! Keeps a second removal out while the first has been allowed but doesn't show yet.

use core::time::Duration;

use super::Facts;
use crate::{
    fleet::{Members, kubernetes::FleetRef},
    prelude::*,
    time::Timestamp,
    verdict::{Finding, Removal},
};

/// An allowed write may still fail, so a reservation can't wait for it for ever.
const HOLD: Duration = Duration::from_secs(10);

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
}

impl Reservation {
    pub(super) fn new(fleet: &FleetRef, removal: &Removal, now: Timestamp) -> Self {
        Self { fleet: fleet.clone(), removal: removal.clone(), until: now.plus(HOLD) }
    }

    /// Once an inventory shows the removal, the other rules see it too.
    fn took_effect(&self, members: &Members<'_>) -> bool {
        match &self.removal {
            Removal::Eviction { uid, .. } => {
                let pod = members.list.iter().find(|it| it.uid == *uid).and_then(|it| it.pod);
                pod.is_none_or(|pod| pod.metadata().is_deleting())
            }
            Removal::ScaleIn { replicas, first_ordinal } => members.owners.is_some_and(|owners| {
                owners.workload.spec.replicas <= *replicas
                    && owners.workload.first_ordinal() == *first_ordinal
            }),
        }
    }
}

/// The reservation that keeps `removal` out of `fleet`, if one does.
pub(super) fn rival(
    fleet: &FleetRef,
    removal: &Removal,
    members: &Members<'_>,
    facts: &Facts,
) -> Option<Finding> {
    let held = facts.reservations.iter().find(|held| {
        held.fleet == *fleet
            && facts.now < held.until
            && held.removal != *removal
            && !held.took_effect(members)
    })?;
    Some(Finding::Reserved { removal: held.removal.clone() })
}
