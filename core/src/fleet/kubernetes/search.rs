//! Which objects are fleets: every CelldFleet, and every workload with the guard label.

use alloc::collections::BTreeSet;

use super::{
    CelldFleet, FLEET_LABEL, FleetRef, GUARD_LABEL, Kind, List, Lookup, Metadata, Query, Slot,
    Workload, is_name,
    query::{CELLD_FLEETS, DEPLOYMENTS, STATEFUL_SETS},
    selector::Selector,
};
use crate::{prelude::*, text::clipped};

/// A search for the fleets of a namespace or of a whole cluster. The host answers
/// [`next_queries`](Self::next_queries) until there are none.
#[derive(Clone, Debug, Default)]
pub struct Search {
    namespace: Option<String>,
    fleets: Option<Lookup<Vec<CelldFleet>>>,
    stateful_sets: Option<Lookup<Vec<Workload>>>,
    deployments: Option<Lookup<Vec<Workload>>>,
    /// Whether the API server may have the operator's CRD.
    has_definition: Option<bool>,
}

/// What a [`Search`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// Sorted by namespace, name and kind.
    pub fleets: Vec<FleetRef>,
    /// Why there may be more, in the host's words.
    pub failures: Vec<String>,
}

impl Search {
    /// Without a namespace, it covers the cluster. One that [can't exist](is_name) has no fleets.
    pub fn new(namespace: Option<String>) -> Self {
        let mut search = Self { namespace, ..Self::default() };
        if search.namespace.as_ref().is_some_and(|name| !is_name(name)) {
            search.fleets = Some(Lookup::Found(Vec::new()));
            search.stateful_sets = Some(Lookup::Found(Vec::new()));
            search.deployments = Some(Lookup::Found(Vec::new()));
        }
        search
    }

    /// What to list next. These don't depend on each other.
    pub fn next_queries(&self) -> Vec<Query> {
        let (namespace, guarded) =
            (self.namespace.as_deref(), Selector::label(GUARD_LABEL, "true"));
        let fleets = match (&self.fleets, self.has_definition) {
            (None, _) => Some(CELLD_FLEETS.list(Slot::Fleet, namespace, &Selector::default())),
            // RBAC refuses a list before anything looks for its CRD, but anyone may read the group.
            (Some(Lookup::Failed(_)), None) => Some(CELLD_FLEETS.group(Slot::Fleet)),
            _ => None,
        };
        let workloads = [(&self.stateful_sets, STATEFUL_SETS), (&self.deployments, DEPLOYMENTS)];
        let unasked = workloads.into_iter().filter(|(answer, _)| answer.is_none());
        let workloads = unasked.map(|(_, it)| it.list(Slot::Workload, namespace, &guarded));
        fleets.into_iter().chain(workloads).collect()
    }

    /// Takes the answer to one of those queries.
    pub fn answer(&mut self, query: &Query, list: List) {
        match list {
            List::Fleets(group) if self.fleets.is_some() => {
                self.has_definition = Some(group != Lookup::NotServed);
            }
            List::Fleets(fleets) => self.fleets = Some(fleets),
            List::Workloads(list) if DEPLOYMENTS.is_asked_by(query) => {
                self.deployments = Some(list)
            }
            List::Workloads(list) => self.stateful_sets = Some(list),
            List::Pods(_) => {}
        }
    }

    /// The fleets. Where a kind couldn't be listed, the `known` fleets of that kind stand in, so
    /// that an outage doesn't look as if they had been deleted.
    pub fn found(&self, known: &[FleetRef]) -> Found {
        let operated = match &self.fleets {
            Some(Lookup::NotServed) => Ok(&[][..]),
            _ if self.has_definition == Some(false) => Ok(&[][..]),
            fleets => items(fleets, Kind::CelldFleet),
        };
        let operated: Result<Vec<_>, _> =
            operated.map(|fleets| fleets.iter().map(|fleet| &fleet.metadata).collect());
        let uids: BTreeSet<_> = operated.iter().flatten().map(|it| it.uid.as_str()).collect();
        let stand_ins: BTreeSet<_> = known.iter().filter(|_| operated.is_err()).collect();
        // The workload of a CelldFleet is no second fleet, whatever its labels.
        let is_operated = |it: &Metadata| {
            let namesake = FleetRef::new(Kind::CelldFleet, &it.namespace, &it.name);
            it.label(FLEET_LABEL)
                .is_some_and(|uid| uids.contains(uid) || stand_ins.contains(&namesake))
        };
        let plain = |list, kind| {
            let workloads = items::<Workload>(list, kind)?.iter().map(|it| &it.metadata);
            Ok(workloads.filter(|it| !is_operated(it)).collect())
        };
        let kinds: [(_, Result<Vec<&Metadata>, String>); 3] = [
            (Kind::StatefulSet, plain(&self.stateful_sets, Kind::StatefulSet)),
            (Kind::Deployment, plain(&self.deployments, Kind::Deployment)),
            (Kind::CelldFleet, operated.clone()),
        ];

        let mut found = Found::default();
        for (kind, objects) in kinds {
            match objects {
                Ok(objects) => {
                    let fleet = |it: &Metadata| FleetRef::new(kind, &it.namespace, &it.name);
                    found.fleets.extend(objects.into_iter().map(fleet));
                }
                Err(failure) => {
                    found.fleets.extend(known.iter().filter(|it| it.kind == kind).cloned());
                    found.failures.push(failure);
                }
            }
        }
        found
            .fleets
            .sort_by(|a, b| (&a.namespace, &a.name, a.kind).cmp(&(&b.namespace, &b.name, b.kind)));
        found
    }
}

fn items<T>(list: &Option<Lookup<Vec<T>>>, kind: Kind) -> Result<&[T], String> {
    match list {
        Some(Lookup::Found(items)) => Ok(items),
        Some(Lookup::Failed(cause)) => Err(clipped(cause, 400)),
        _ => Err(format!("the API server gave no list of {kind}s")),
    }
}
