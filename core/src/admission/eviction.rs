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
    uid: &'a str,
}

/// `None` unless the Pod is a member of a live fleet. A stray is none: evicting it is a repair.
pub(super) fn intent<'a>(name: &str, api: Api<'a, '_>) -> Result<Option<Intent<'a>>, Undecided> {
    let Some(pod) = required(api.pod(name))? else { return Ok(None) };
    let Some(parent) = parent(pod, api)? else { return Ok(None) };
    let operated = match pod.metadata.label(FLEET_LABEL).map(|_| api.fleet(parent.name)) {
        // The operator may have been uninstalled, and then nothing could end a denial.
        None | Some(Err(LookupError::NotServed { .. })) => None,
        Some(fleet) => required(fleet)?.filter(|fleet| fleet.owns(&pod.metadata)),
    };

    let kind = if operated.is_some() { Kind::CelldFleet } else { parent.kind };
    let fleet = FleetRef::new(kind, api.namespace, parent.name);
    let annotations = match (fleet.owners(api.objects), operated) {
        (_, Some(operated)) if operated.workload_kind() != Some(parent.kind) => return Ok(None),
        (Ok(owners), _) if owners.workload.metadata.uid != parent.uid => return Ok(None),
        (Ok(owners), None) if !owners.workload.is_guarded() => return Ok(None),
        (Ok(owners), _) => owners.annotations(),
        // The Pod is the CelldFleet's by its label, so the request is judged, and will be denied.
        (Err(ListError::Owner(error)), Some(operated)) if error.is_failure() => {
            Annotations { fleet: Some(&operated.metadata.annotations), workload: None }
        }
        (Err(ListError::Owner(error)), _) => return required(Err(error)),
        (Err(_), _) => return Ok(None),
    };
    Ok(Some(Intent {
        fleet,
        removal: Some(Removal::Eviction { pod: name.into(), uid: pod.metadata.uid.clone() }),
        overrides: annotations.override_until().into_iter().map(String::from).collect(),
        lowers: false,
        pod: Some(pod.member(annotations.container())),
    }))
}

fn parent<'a>(pod: &'a Pod, api: Api<'a, '_>) -> Result<Option<Parent<'a>>, Undecided> {
    let (kind, owner) = match pod.metadata.controller() {
        Some(owner) if owner.kind == "StatefulSet" => (Kind::StatefulSet, Some(owner)),
        Some(owner) if owner.kind == "ReplicaSet" => {
            let set = required(api.replica_set(&owner.name))?;
            let set = set.filter(|set| set.controls(&pod.metadata)).map(|set| &set.metadata);
            let owner = set.filter(|set| !set.is_deleting()).and_then(Metadata::controller);
            (Kind::Deployment, owner.filter(|owner| owner.kind == "Deployment"))
        }
        _ => return Ok(None),
    };
    Ok(owner.map(|owner| Parent { kind, name: &owner.name, uid: &owner.uid }))
}
