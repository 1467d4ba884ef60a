//! The annotation that sets the policy aside for a while.

use core::time::Duration;

use super::{Rule, Ruling};
use crate::{
    time::Timestamp,
    verdict::{Finding, OverrideFault},
};

/// An override can't be left in a manifest for good.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// Row 2 if `value` is an override that is in force, and otherwise why it isn't.
pub(crate) fn check(value: &str, now: Timestamp) -> Result<Ruling, Finding> {
    let fault = match value.parse::<Timestamp>() {
        Err(_) => OverrideFault::Malformed,
        Ok(until) if until <= now => OverrideFault::Passed,
        Ok(until) if until > now.plus(LONGEST) => OverrideFault::TooFar,
        Ok(until) => return Ok(Rule::Overridden.with([Finding::Overridden { until }])),
    };
    Err(Finding::BadOverride { value: value.into(), fault })
}
