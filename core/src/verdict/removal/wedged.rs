//! Members that have been unready for so long that waiting won't help.

use core::time::Duration;

use crate::{fleet::Member, time::Timestamp, verdict::Finding};

/// Until then, a member that isn't Ready may be recovering its cells.
const RECOVERY: Duration = Duration::from_secs(5 * 60);

/// `Wedged` or `Recovering` for a member that isn't Ready, if its Pod tells since when.
pub(super) fn unready(member: &Member<'_>, now: Timestamp) -> Option<Finding> {
    let since = member.pod?.unready_since()?;
    let until = since.plus(RECOVERY);
    Some(if until <= now { Finding::Wedged { since } } else { Finding::Recovering { until } })
}

pub(super) fn is_wedged(member: &Member<'_>, now: Timestamp) -> bool {
    matches!(unready(member, now), Some(Finding::Wedged { .. }))
}
