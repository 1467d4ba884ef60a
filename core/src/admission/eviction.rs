//! Follows an evicted Pod's owners up to its fleet, if it has one.

use super::{
    facts::{Undecided, required},
    intent::Intent,
};
use crate::{
    fleet::kubernetes::{
        Annotations, Api, FLEET_LABEL, FleetRef, Kind, ListError, LookupError, Metadata, Pod,
    },
    prelude::*,
    verdict::Removal,
};

/// The workload that a Pod's owner references lead to.
struct Parent<'a> {
    kind: Kind,
    name: &'a str,
    /// Or why the ReplicaSet between them can't be read. The name is then a guess.
    uid: Result<&'a str, LookupError>,
}

/// `None` unless the Pod is a member of a live fleet. A stray is none: evicting it is a repair.
///
/// The operator's label shows a Pod to be a member. From then on a look-up that fails doesn't fail
/// the call, which would let the eviction through. The request is judged, and will be denied.
pub(super) fn intent<'a>(name: &str, api: Api<'a, '_>) -> Result<Option<Intent<'a>>, Undecided> {
    let Some(pod) = required(api.pod(name))? else { return Ok(None) };
    let labelled = pod.metadata.label(FLEET_LABEL).is_some();
    let Some(parent) = parent(pod, labelled, api)? else { return Ok(None) };
    let eviction = |kind, annotations: Annotations<'a>| Intent {
        fleet: FleetRef::new(kind, api.namespace, parent.name),
        removal: Some(Removal::Eviction { pod: name.into(), uid: pod.metadata.uid.clone() }),
        overrides: annotations.override_until().into_iter().map(String::from).collect(),
        lowers: false,
        pod: Some(pod.member(annotations.container())),
    };

    let operated = match labelled.then(|| api.fleet(parent.name)) {
        // The operator may have been uninstalled, and then nothing could end a denial.
        None | Some(Err(LookupError::NotServed { .. })) => None,
        Some(Err(error)) if error.is_failure() => {
            return Ok(Some(eviction(
                Kind::CelldFleet,
                Annotations { fleet: None, workload: None },
            )));
        }
        Some(fleet) => {
            let workload = api.workload(parent.kind, parent.name).err();
            let workload = workload.and_then(|unasked| unasked.query().cloned());
            let fleet = required(fleet).map_err(|needs| needs.along_with(workload, api.objects))?;
            fleet.filter(|fleet| fleet.owns(&pod.metadata))
        }
    };

    if let (None, Err(unread)) = (operated, &parent.uid) {
        return Err(unread.clone().into());
    }

    let kind = if operated.is_some() { Kind::CelldFleet } else { parent.kind };
    let fleet = FleetRef::new(kind, api.namespace, parent.name);
    let annotations = match (fleet.owners(api.objects), operated) {
        (_, Some(operated)) if operated.workload_kind() != Some(parent.kind) => return Ok(None),
        (Ok(owners), _)
            if parent.uid.as_ref().is_ok_and(|uid| *uid != owners.workload.metadata.uid) =>
        {
            return Ok(None);
        }
        (Ok(owners), None) if !owners.workload.is_guarded() => return Ok(None),
        (Ok(owners), _) => owners.annotations(),
        (Err(ListError::Owner(error)), Some(operated)) if error.is_failure() => {
            Annotations { fleet: Some(&operated.metadata.annotations), workload: None }
        }
        (Err(ListError::Owner(error)), _) => return required(Err(error)),
        (Err(_), _) => return Ok(None),
    };
    Ok(Some(eviction(kind, annotations)))
}

fn parent<'a>(
    pod: &'a Pod,
    labelled: bool,
    api: Api<'a, '_>,
) -> Result<Option<Parent<'a>>, Undecided> {
    let (kind, owner) = match pod.metadata.controller() {
        Some(owner) if owner.kind == "StatefulSet" => (Kind::StatefulSet, Some(owner)),
        Some(owner) if owner.kind == "ReplicaSet" => {
            let set = api.replica_set(&owner.name);
            // A Deployment names its ReplicaSets after itself and a hash.
            if let Some((name, _)) = owner.name.rsplit_once('-')
                && labelled
                && let Err(error) = &set
                && error.is_failure()
            {
                return Ok(Some(Parent { kind: Kind::Deployment, name, uid: Err(error.clone()) }));
            }
            let set = required(set)?;
            let set = set.filter(|set| set.controls(&pod.metadata)).map(|set| &set.metadata);
            let owner = set.filter(|set| !set.is_deleting()).and_then(Metadata::controller);
            (Kind::Deployment, owner.filter(|owner| owner.kind == "Deployment"))
        }
        _ => return Ok(None),
    };
    Ok(owner.map(|owner| Parent { kind, name: &owner.name, uid: Ok(&owner.uid) }))
}
