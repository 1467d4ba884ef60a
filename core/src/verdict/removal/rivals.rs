//! Finds another removal that is still under way.

use super::{Plan, Terms, plan::is_within};
use crate::{
    fleet::{count, kubernetes::Owners},
    verdict::{Finding, FleetFinding},
};

pub(super) fn find(plan: &Plan<'_>, terms: &Terms<'_>) -> Option<FleetFinding> {
    let owners = plan.members.owners?;
    let unseen = terms.reserved.clone().or_else(|| scale_in(plan, owners, terms));
    unseen.map(FleetFinding::from).or_else(|| surplus(plan, owners))
}

/// A scale-in that the operator is heading for, and that the workload doesn't show yet.
pub(super) fn scale_in(plan: &Plan<'_>, owners: Owners<'_>, terms: &Terms<'_>) -> Option<Finding> {
    let (fleet, from) = (owners.fleet?, owners.workload.spec.replicas);
    let desired = fleet.desired_replicas();
    // Automatic scaling leaves the spec below the workload for good, so there only the status tells.
    // Without it, or while the status lags, a low spec is a scale-in.
    let manual = fleet.spec.capacity.is_none() && (desired.is_none() || terms.lowers);
    let spec = fleet.spec.replicas.filter(|_| manual || fleet.is_reconciled() == Some(false));
    let to = desired.into_iter().chain(spec).min()?;
    // One that the operator has seen and not applied is on hold, perhaps for good.
    let harmless = fleet.is_reconciled() == Some(true) && plan.spares_a_member_of(to);
    (to < from && !harmless).then_some(Finding::ScaleInPending { from, to })
}

/// A scale-in that the workload shows, and whose Pods still serve.
fn surplus(plan: &Plan<'_>, owners: Owners<'_>) -> Option<FleetFinding> {
    let mut serving = plan.members.list.iter().filter(|member| member.is_serving());
    if plan.is_ordered() {
        let dropped = serving.find(|member| !is_within(member, &plan.current_ordinals()))?;
        return Some(Finding::ScalingIn.about(&dropped.name));
    }
    // A Deployment that was paused in a rollout keeps its surge Pods for as long as it is paused.
    let wanted = plan.members.controllers.iter().map(|set| set.spec.replicas);
    let kept = if owners.workload.is_paused() { wanted.fold(0, u32::saturating_add) } else { 0 };
    let (ready, replicas) = (count(serving.count()), plan.replicas().max(kept));
    (ready > replicas).then(|| Finding::Surplus { ready, replicas }.into())
}
