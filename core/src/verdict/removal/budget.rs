//! What the PodDisruptionBudgets will make of an eviction.

use crate::{
    fleet::kubernetes::{Budget, LookupError, Metadata},
    prelude::*,
    verdict::Finding,
};

/// Replicas of the webhook share nothing, so only a budget orders evictions among them.
pub(crate) fn warning(
    pod: &Metadata,
    budgets: Result<&Vec<Budget>, LookupError>,
) -> Option<Finding> {
    match budgets {
        Ok(budgets) if budgets.iter().any(|budget| budget.covers(pod)) => None,
        Err(error) if !error.is_absence() => {
            Some(Finding::BudgetUnknown { message: error.to_string() })
        }
        _ => Some(Finding::NoBudget),
    }
}
