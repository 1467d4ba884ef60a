//! What a fleet's CelldFleet and workload say about its members.

use super::{Annotations, CelldFleet, FLEET_LABEL, Kind, Workload, selector::Selector};

/// The objects above a fleet's Pods.
#[derive(Clone, Copy)]
pub(crate) struct Owners<'a> {
    pub(crate) fleet: Option<&'a CelldFleet>,
    pub(crate) workload: &'a Workload,
    /// The workload's kind.
    pub(crate) kind: Kind,
}

impl<'a> Owners<'a> {
    /// Automatic scaling edits the workload, and the operator may be heading for more.
    pub(crate) fn expected(self) -> u32 {
        let desired = self.fleet.and_then(CelldFleet::desired_replicas);
        self.workload.spec.replicas.max(desired.unwrap_or(0))
    }

    /// Changes whenever the workload is replaced or edited.
    pub(crate) fn revision(self) -> (&'a str, Option<u64>, u32) {
        let Workload { metadata, spec, .. } = self.workload;
        (&metadata.uid, metadata.generation, spec.replicas)
    }

    pub(crate) fn annotations(self) -> Annotations<'a> {
        Annotations {
            fleet: self.fleet.map(|fleet| &fleet.metadata.annotations),
            workload: Some(&self.workload.metadata.annotations),
        }
    }

    pub(super) fn pod_selector(self) -> Option<Selector> {
        match self.fleet {
            Some(fleet) => Some(Selector::label(FLEET_LABEL, &fleet.metadata.uid)),
            None => self.workload.spec.selector.clone(),
        }
    }
}
