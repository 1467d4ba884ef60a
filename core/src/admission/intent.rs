//! What a request would do to a fleet: the policy's first row.

use super::{
    Facts, eviction,
    facts::{Undecided, attempted, required},
    request::{Action, Request},
    roll::rolls,
};
use crate::{
    fleet::kubernetes::{Api, CelldFleet, FleetRef, Kind, Metadata, PodMember, Workload},
    prelude::*,
    verdict::Removal,
};

/// A removal or a roll of a live fleet.
pub(super) struct Intent<'a> {
    pub(super) fleet: FleetRef,
    /// `None` for a roll with no scale-in.
    pub(super) removal: Option<Removal>,
    /// The values of the override annotation, in each object that may carry it.
    pub(super) overrides: Vec<String>,
    /// The request lowers the very count that it edits, whatever the workload has.
    pub(super) lowers: bool,
    /// The Pod that the request evicts.
    pub(super) pod: Option<PodMember<'a>>,
}

impl Intent<'_> {
    pub(super) fn new(fleet: FleetRef, removal: Option<Removal>, objects: &[&Metadata]) -> Self {
        let overrides =
            objects.iter().filter_map(|it| it.annotations.override_until.clone()).collect();
        Self { fleet, removal, overrides, lowers: false, pod: None }
    }
}

/// `None` when the policy has nothing to judge.
pub(super) fn of<'a>(request: &Request, facts: &'a Facts) -> Result<Option<Intent<'a>>, Undecided> {
    let api = Api { objects: &facts.opening, namespace: &request.namespace };
    match request.action() {
        Action::Update(Kind::CelldFleet) => fleet_update(request, api),
        Action::Update(kind) => workload_update(request, kind),
        Action::Scale(kind) => scale(request, kind, api),
        Action::Evict => eviction::intent(&request.name, api),
        Action::Other => Ok(None),
    }
}

fn subject(request: &Request, kind: Kind) -> FleetRef {
    FleetRef::new(kind, &request.namespace, &request.name)
}

fn workload_update(request: &Request, kind: Kind) -> Result<Option<Intent<'static>>, Undecided> {
    // The old label decides, or one update could drop the label and the members together.
    let old: Workload = request.old()?;
    if !old.is_guarded() {
        return Ok(None);
    }
    let new: Workload = request.new_object()?;
    let (replicas, first_ordinal) = (new.spec.replicas, new.first_ordinal());
    let scales_in = replicas < old.spec.replicas || first_ordinal != old.first_ordinal();
    if !scales_in && !rolls(request, kind)? {
        return Ok(None);
    }
    let removal = scales_in.then_some(Removal::ScaleIn { replicas, first_ordinal });
    Ok(Some(Intent::new(subject(request, kind), removal, &[&old.metadata, &new.metadata])))
}

fn fleet_update(request: &Request, api: Api<'_, '_>) -> Result<Option<Intent<'static>>, Undecided> {
    let (old, new): (CelldFleet, CelldFleet) = (request.old()?, request.new_object()?);
    if old.metadata.is_deleting() {
        return Ok(None);
    }
    let (from, to) = (old.spec.replicas.unwrap_or(0), new.spec.replicas.unwrap_or(0));
    let removal = fleet_scale_in(&old, &request.name, from, to, api)?;
    if removal.is_none() && !rolls(request, Kind::CelldFleet)? {
        return Ok(None);
    }
    let intent =
        Intent::new(subject(request, Kind::CelldFleet), removal, &[&old.metadata, &new.metadata]);
    Ok(Some(Intent { lowers: to < from, ..intent }))
}

/// A Scale has no labels or annotations, so its parent is looked up.
fn scale(
    request: &Request,
    kind: Kind,
    api: Api<'_, '_>,
) -> Result<Option<Intent<'static>>, Undecided> {
    let (old, new): (Workload, Workload) = (request.old()?, request.new_object()?);
    let (from, to) = (old.spec.replicas, new.spec.replicas);
    let scale_in = match kind {
        // It surely shrinks a fleet, so what can't be read denies it.
        Kind::CelldFleet
            if to < from && api.fleet(&request.name).is_err_and(|it| it.is_failure()) =>
        {
            let removal = Removal::ScaleIn { replicas: to, first_ordinal: 0 };
            return Ok(Some(Intent::new(subject(request, kind), Some(removal), &[])));
        }
        Kind::CelldFleet if to != from => match required(api.fleet(&request.name))? {
            Some(fleet) if !fleet.metadata.is_deleting() => {
                fleet_scale_in(fleet, &request.name, from, to, api)?.zip(Some(&fleet.metadata))
            }
            _ => None,
        },
        Kind::StatefulSet | Kind::Deployment if to < from => {
            let parent = required(api.workload(kind, &request.name))?;
            parent.filter(|parent| parent.is_guarded()).map(|parent| {
                (
                    Removal::ScaleIn { replicas: to, first_ordinal: parent.first_ordinal() },
                    &parent.metadata,
                )
            })
        }
        _ => None,
    };
    Ok(scale_in.map(|(removal, parent)| Intent {
        lowers: to < from,
        ..Intent::new(subject(request, kind), Some(removal), &[parent])
    }))
}

/// A CelldFleet's replicas are measured against its workload's, which automatic scaling edits.
fn fleet_scale_in(
    fleet: &CelldFleet,
    name: &str,
    from: u32,
    to: u32,
    api: Api<'_, '_>,
) -> Result<Option<Removal>, Undecided> {
    let desired = fleet.desired_replicas();
    let Some(kind) = fleet.workload_kind().filter(|_| to != from) else { return Ok(None) };
    let (current, first_ordinal) = match attempted(api.workload(kind, name))? {
        Ok(it) if fleet.owns(&it.metadata) && !it.metadata.is_deleting() => {
            (it.spec.replicas, it.first_ordinal())
        }
        Ok(_) => return Ok(None),
        Err(error) if error.is_absence() => return Ok(None),
        // The fleet's own figures are the next best, and they let a scale-up through.
        Err(_) => (from.max(desired.unwrap_or(0)), 0),
    };
    let raises_a_scale_in = to > from && desired.is_some_and(|desired| to >= desired);
    Ok((to < current && !raises_a_scale_in)
        .then_some(Removal::ScaleIn { replicas: to, first_ordinal }))
}
