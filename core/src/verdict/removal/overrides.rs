//! The annotation that sets the policy aside for a while.

use core::time::Duration;

use super::{Rule, Ruling};
use crate::{
    time::Timestamp,
    verdict::{Finding, OverrideFault},
};

/// An override can't be left in a manifest for good.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// Row 2 if one of `values` is an override that is in force, and otherwise what `judge` rules.
pub(crate) fn or_else<'a, E>(
    values: impl IntoIterator<Item = &'a str>,
    now: Timestamp,
    judge: impl FnOnce() -> Result<Ruling, E>,
) -> Result<Ruling, E> {
    let mut fault = None;
    for value in values {
        match check(value, now) {
            Ok(until) => return Ok(Rule::Overridden.with([Finding::Overridden { until }])),
            Err(finding) => fault = Some(finding.into()),
        }
    }
    let mut ruling = judge()?;
    ruling.findings.extend(fault.filter(|_| ruling.rule.denies()));
    Ok(ruling)
}

/// When the override ends, or why `value` is none.
fn check(value: &str, now: Timestamp) -> Result<Timestamp, Finding> {
    let fault = match value.trim().parse::<Timestamp>() {
        Err(_) => OverrideFault::Malformed,
        Ok(until) if until <= now => OverrideFault::Passed,
        Ok(until) if until > now.plus(LONGEST) => OverrideFault::TooFar,
        Ok(until) => return Ok(until),
    };
    Err(Finding::BadOverride { value: value.into(), fault })
}
