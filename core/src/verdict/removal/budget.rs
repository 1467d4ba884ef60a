//! What the PodDisruptionBudgets will make of an eviction.

use super::{Plan, Rule, Ruling, wedged};
use crate::{
    fleet::kubernetes::{Budget, LookupError, Metadata},
    prelude::*,
    time::Timestamp,
    verdict::Finding,
};

impl Plan<'_> {
    /// No override gets a wedged Pod past a budget that is short of healthy ones.
    pub(crate) fn budget_refusal(&self, budgets: &[Budget], now: Timestamp) -> Option<Finding> {
        let leaver = self.leavers.first().filter(|member| wedged::is_wedged(member, now))?;
        let pod = leaver.pod?.metadata();
        let refuses = budgets.iter().any(|it| it.covers(pod) && it.keeps_unready_pods());
        refuses.then(|| Finding::BudgetRefuses {
            namespace: pod.namespace.clone(),
            pod: pod.name.clone(),
        })
    }
}

/// Replicas of the webhook share nothing, so only a budget orders the evictions that they allow.
pub(crate) fn gap(
    pod: &Metadata,
    budgets: Result<&Vec<Budget>, LookupError>,
    ruling: &Ruling,
) -> Option<Finding> {
    match budgets {
        _ if ruling.rule != Rule::Safe => None,
        Ok(budgets) => (!budgets.iter().any(|it| it.covers(pod))).then_some(Finding::NoBudget),
        Err(error) => Some(Finding::BudgetUnknown { message: error.to_string() }),
    }
}
