//! The inventories of a namespace's fleets, from one list of each kind of object.
//!
//! Each fleet ends up with the objects that its own queries would have fetched, and is judged as
//! if it had been asked about alone.

use alloc::collections::BTreeMap;

use super::{
    CelldFleet, FleetRef, Lookup, Metadata, Objects, Pod, Query, Slot, Workload,
    query::{CELLD_FLEETS, DEPLOYMENTS, PODS, REPLICA_SETS, Resource, STATEFUL_SETS},
    selector::Selector,
};
use crate::prelude::*;

/// In the order in which a single fleet asks for them.
const RESOURCES: [(Slot, Resource); 5] = [
    (Slot::Fleet, CELLD_FLEETS),
    (Slot::Workload, STATEFUL_SETS),
    (Slot::Workload, DEPLOYMENTS),
    (Slot::Pods, PODS),
    (Slot::ReplicaSets, REPLICA_SETS),
];

/// The answer to a query that serves many fleets. The query's slot tells which kind it is.
#[derive(Clone, Debug)]
pub enum List {
    /// For [`Slot::Fleet`].
    Fleets(Lookup<Vec<CelldFleet>>),
    /// For [`Slot::Workload`] and [`Slot::ReplicaSets`].
    Workloads(Lookup<Vec<Workload>>),
    /// For [`Slot::Pods`].
    Pods(Lookup<Vec<Pod>>),
}

/// The host answers [`next_query`](Self::next_query) until there is none.
#[derive(Clone, Debug)]
pub struct SharedInventory {
    namespace: String,
    fleets: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    fleet: FleetRef,
    objects: Objects,
    /// What this fleet would fetch next by itself.
    next: Option<Query>,
}

impl SharedInventory {
    /// For those of `fleets` that are in `namespace`.
    pub fn new(namespace: &str, fleets: &[FleetRef]) -> Self {
        let entry = |fleet: &FleetRef| {
            let objects = Objects::default();
            Entry { next: fleet.next_query(&objects), fleet: fleet.clone(), objects }
        };
        let fleets = fleets.iter().filter(|fleet| fleet.namespace == namespace).map(entry);
        Self { namespace: namespace.into(), fleets: fleets.collect() }
    }

    /// What to list next.
    pub fn next_query(&self) -> Option<Query> {
        RESOURCES.into_iter().find_map(|(slot, resource)| {
            let asks = |it: &&Entry| it.next.as_ref().is_some_and(|it| resource.is_asked_by(it));
            let selectors: Vec<_> =
                self.fleets.iter().filter(asks).map(|it| it.selector(slot)).collect();
            (!selectors.is_empty()).then(|| {
                resource.list(slot, Some(&self.namespace), &Selector::covering(&selectors))
            })
        })
    }

    /// Gives each fleet that waits for this list its own part of it.
    pub fn answer(&mut self, query: &Query, list: &List) {
        let asks =
            |it: &&mut Entry| it.next.as_ref().is_some_and(|it| it.resource == query.resource);
        let waiting = self.fleets.iter_mut().filter(asks);
        match (list, query.slot) {
            (List::Fleets(list), _) => {
                let index = Index::new(list, |it| &it.metadata);
                waiting.for_each(|it| {
                    it.fill(|objects| &mut objects.fleet, index.named(&it.fleet.name))
                });
            }
            (List::Workloads(list), Slot::Workload) => {
                let index = Index::new(list, |it| &it.metadata);
                waiting.for_each(|it| {
                    it.fill(|objects| &mut objects.workload, index.named(&it.fleet.name))
                });
            }
            (List::Workloads(list), slot) => {
                let index = Index::new(list, |it| &it.metadata);
                waiting.for_each(|it| {
                    it.fill(|objects| &mut objects.replica_sets, index.matching(&it.selector(slot)))
                });
            }
            (List::Pods(list), slot) => {
                let index = Index::new(list, |it| &it.metadata);
                waiting.for_each(|it| {
                    it.fill(|objects| &mut objects.pods, index.matching(&it.selector(slot)))
                });
            }
        }
    }

    /// Each fleet with its objects, in the order that they were given in.
    pub fn into_fleets(self) -> impl Iterator<Item = (FleetRef, Objects)> {
        self.fleets.into_iter().map(|Entry { fleet, objects, .. }| (fleet, objects))
    }
}

impl Entry {
    /// The labels of the objects that it needs. Its owners go by name, so any labels will do.
    fn selector(&self, slot: Slot) -> Selector {
        let owners = self.fleet.owners(&self.objects).ok();
        let selector = owners.and_then(|owners| match slot {
            Slot::Pods => owners.pod_selector(),
            _ => owners.workload.spec.selector.clone(),
        });
        selector.unwrap_or_default()
    }

    fn fill<T>(&mut self, slot: fn(&mut Objects) -> &mut Option<Lookup<T>>, answer: Lookup<T>) {
        *slot(&mut self.objects) = Some(answer);
        self.next = self.fleet.next_query(&self.objects);
    }
}

/// Finds each fleet's objects without going through the whole list again.
struct Index<'a, T> {
    list: &'a Lookup<Vec<T>>,
    metadata: fn(&T) -> &Metadata,
    by_name: BTreeMap<&'a str, &'a T>,
    by_label: BTreeMap<(&'a str, &'a str), Vec<&'a T>>,
}

impl<'a, T: Clone> Index<'a, T> {
    fn new(list: &'a Lookup<Vec<T>>, metadata: fn(&T) -> &Metadata) -> Self {
        let (mut by_name, mut by_label) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for item in if let Lookup::Found(items) = list { items.as_slice() } else { &[] } {
            by_name.insert(metadata(item).name.as_str(), item);
            for (key, value) in &metadata(item).labels {
                by_label.entry((key.as_str(), value.as_str())).or_default().push(item);
            }
        }
        Self { list, metadata, by_name, by_label }
    }

    fn named(&self, name: &str) -> Lookup<T> {
        self.part(|_| {
            self.by_name.get(name).map_or(Lookup::Missing, |it| Lookup::Found((*it).clone()))
        })
    }

    fn matching(&self, selector: &Selector) -> Lookup<Vec<T>> {
        self.part(|all| {
            let holders = |label| self.by_label.get(&label).map_or(&[][..], Vec::as_slice);
            let rarest = selector.labels().map(holders).min_by_key(|holders| holders.len());
            let mut items = rarest.map_or_else(|| all.iter().collect(), <[_]>::to_vec);
            items.retain(|item| selector.matches(&(self.metadata)(item).labels));
            Lookup::Found(items.into_iter().cloned().collect())
        })
    }

    fn part<P>(&self, pick: impl FnOnce(&'a [T]) -> Lookup<P>) -> Lookup<P> {
        match self.list {
            Lookup::Found(all) => pick(all),
            Lookup::Missing | Lookup::NotServed => Lookup::NotServed,
            Lookup::Failed(cause) => Lookup::Failed(cause.clone()),
        }
    }
}
