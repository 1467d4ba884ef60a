//! What a PodDisruptionBudget will do with an eviction.

use super::{Metadata, selector::Selector};
use crate::prelude::*;

/// A PodDisruptionBudget.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Budget {
    #[serde(default)]
    spec: BudgetSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<BudgetStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct BudgetSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<Selector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unhealthy_pod_eviction_policy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct BudgetStatus {
    current_healthy: u32,
    desired_healthy: u32,
}

impl Budget {
    pub(crate) fn covers(&self, pod: &Metadata) -> bool {
        self.spec.selector.as_ref().is_some_and(|selector| selector.matches(&pod.labels))
    }

    /// Whether the API server will refuse to evict a Pod that runs and isn't Ready. A budget
    /// that wants no healthy Pod still has no disruption to give while there is none.
    pub(crate) fn keeps_unready_pods(&self) -> bool {
        self.spec.unhealthy_pod_eviction_policy.as_deref() != Some("AlwaysAllow")
            && self.status.as_ref().is_some_and(|it| it.current_healthy < it.desired_healthy.max(1))
    }
}
