//! Finds another removal that is still under way.

use super::{Plan, Terms, plan::is_within};
use crate::{
    fleet::kubernetes::Owners,
    verdict::{Finding, FleetFinding, finding::count},
};

pub(super) fn find(plan: &Plan<'_>, terms: &Terms) -> Option<FleetFinding> {
    let owners = plan.members.owners?;
    let unseen = terms.reserved.clone().or_else(|| scale_in(owners, terms));
    unseen.map(FleetFinding::from).or_else(|| surplus(plan))
}

/// A scale-in that the operator is heading for, and that the workload doesn't show yet.
pub(super) fn scale_in(owners: Owners<'_>, terms: &Terms) -> Option<Finding> {
    let (fleet, from) = (owners.fleet?, owners.workload.spec.replicas);
    let desired = fleet.desired_replicas();
    // Automatic scaling leaves the spec below the workload for good, so there only the status tells.
    // Without it, or while the status lags, a low spec is a scale-in.
    let manual = fleet.spec.capacity.is_none() && (desired.is_none() || terms.lowers);
    let spec = fleet.spec.replicas.filter(|_| manual || fleet.is_unreconciled());
    let to = desired.into_iter().chain(spec).min()?;
    (to < from).then_some(Finding::ScaleInPending { from, to })
}

/// A scale-in that the workload shows, and whose Pods still serve.
fn surplus(plan: &Plan<'_>) -> Option<FleetFinding> {
    let mut serving = plan.members.list.iter().filter(|member| member.is_serving());
    if plan.is_ordered() {
        let dropped = serving.find(|member| !is_within(member, &plan.current_ordinals()))?;
        return Some(Finding::ScalingIn.about(&dropped.name));
    }
    let (ready, replicas) = (count(serving.count()), plan.replicas());
    (ready > replicas).then(|| Finding::Surplus { ready, replicas }.into())
}
