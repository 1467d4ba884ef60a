//! Label selectors.

use alloc::collections::{BTreeMap, BTreeSet};

use crate::prelude::*;

/// More values than this would make a URL too long for some proxies.
const MAX_VALUES: usize = 32;

pub(crate) type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Selector {
    #[serde(skip_serializing_if = "Labels::is_empty")]
    match_labels: Labels,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Requirement {
    key: String,
    operator: Operator,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    pub(crate) fn label(key: &str, value: &str) -> Self {
        let mut selector = Self::default();
        selector.match_labels.insert(key.into(), value.into());
        selector
    }

    /// Matches at least what any of `selectors` does, by the labels that they all ask for.
    pub(super) fn covering(selectors: &[Self]) -> Self {
        let requirement = |key: &String| {
            let values = selectors.iter().map(|it| it.match_labels.get(key).cloned());
            let (operator, values) = match values.collect::<Option<BTreeSet<_>>>()? {
                values if values.len() > MAX_VALUES => (Operator::Exists, Vec::new()),
                values => (Operator::In, values.into_iter().collect()),
            };
            Some(Requirement { key: key.clone(), operator, values })
        };
        let keys = selectors.iter().take(1).flat_map(|first| first.match_labels.keys());
        Self { match_expressions: keys.filter_map(requirement).collect(), ..Self::default() }
    }

    /// Labels that every match has.
    pub(super) fn labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.match_labels.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub(crate) fn matches(&self, labels: &Labels) -> bool {
        let holds = |Requirement { key, operator, values }: &Requirement| {
            let value = labels.get(key);
            match operator {
                Operator::In => value.is_some_and(|value| values.contains(value)),
                Operator::NotIn => value.is_none_or(|value| !values.contains(value)),
                Operator::Exists => value.is_some(),
                Operator::DoesNotExist => value.is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }

    /// The form that the `labelSelector` parameter takes.
    pub(crate) fn to_query(&self) -> String {
        let labels = self.match_labels.iter().map(|(key, value)| format!("{key}={value}"));
        let expression = |Requirement { key, operator, values }: &Requirement| match operator {
            Operator::In => format!("{key} in ({})", values.join(",")),
            Operator::NotIn => format!("{key} notin ({})", values.join(",")),
            Operator::Exists => key.clone(),
            Operator::DoesNotExist => format!("!{key}"),
        };
        labels.chain(self.match_expressions.iter().map(expression)).collect::<Vec<_>>().join(",")
    }
}
