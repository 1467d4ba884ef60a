//! May a member leave? These are rows 4 to 9 of the policy in `docs/webhook.md`.
//!
//! The webhook and [`Evidence::removal`](crate::Evidence::removal) both make a `Plan` and judge it.

pub(crate) mod budget;
mod departure;
pub(crate) mod overrides;
mod plan;
mod rivals;
mod rule;
mod survivors;
mod wedged;

use self::survivors::Survivors;
pub use self::{
    departure::{RemovalReport, RemovalRow},
    plan::Removal,
    rule::Rule,
};
pub(crate) use self::{plan::Plan, rule::Ruling};
use super::Finding;
use crate::fleet::{Change, Expect, Poll, Unlisted};

/// How many cells a survivor may be restoring by default. A busy node always has a few cold starts.
pub const DEFAULT_MAX_RESTORING: u64 = 8;

/// What the judgement needs besides the members.
pub(crate) struct Terms<'a> {
    /// Tells which version is the wrong one.
    pub(crate) expect: &'a Expect,
    /// How many cells a survivor may be restoring, whatever the fleet's annotation says.
    pub(crate) max_restoring: Option<u64>,
    /// The same, for a fleet without that annotation.
    pub(crate) default_max_restoring: u64,
    /// Another removal that holds the fleet, though no inventory shows it yet.
    pub(crate) reserved: Option<Finding>,
    /// The request lowers a CelldFleet's own count, whatever its workload has.
    pub(crate) lowers: bool,
}

impl Plan<'_> {
    /// Rows 4 to 7, as far as the inventory settles them. Otherwise the nodes must be read.
    pub(crate) fn judge_unread(&self, terms: &Terms<'_>) -> Option<Ruling> {
        Some(if self.casualties == 0 {
            Rule::NothingRuns.into()
        } else if self.for_good && self.quorum() == 0 {
            Rule::OneAtATime.with([Finding::NobodyStays])
        } else if self.takes_the_only_member() {
            Rule::OnlyMember.with([Finding::OnlyMember])
        } else if let Some(rival) = rivals::find(self, terms) {
            Rule::OneAtATime.with([rival])
        } else if let Some(flaw) = &self.members.flaw {
            // A stray Pod spoils a poll, but not what the workload's own Pods show for the rows above.
            Ruling::unlisted(&flaw.clone().into())
        } else {
            Rule::Unsettled
                .with([Finding::Changed { change: Change::Replaced }.about(self.successor()?)])
        })
    }

    /// Rows 6 to 9, from a poll that began with this plan's members.
    pub(crate) fn judge(&self, poll: &Poll<'_>, terms: &Terms<'_>) -> Ruling {
        // A scale-in may have started while we read the nodes. The Pod lists wouldn't show it yet.
        if let Some(rival) = poll.owners.and_then(|owners| rivals::scale_in(self, owners, terms)) {
            return Rule::OneAtATime.with([rival]);
        }
        let annotated = poll.owners.and_then(|owners| owners.annotations().max_restoring());
        let limit = terms.max_restoring.or(annotated.and_then(Result::ok));
        let expected = poll.expected_version(terms.expect);
        let survivors = Survivors::new(
            self,
            poll,
            expected.as_ref(),
            limit.unwrap_or(terms.default_max_restoring),
        );

        let (unsettled, short) = (survivors.unsettled(), survivors.short_of_room());
        let mut ruling = if !unsettled.is_empty() {
            Rule::Unsettled.with(unsettled)
        } else if self.for_good && !short.is_empty() {
            Rule::NoRoom.with(short)
        } else {
            // A busy node may lack room for good, so that can't hold up a member that comes back.
            Rule::Safe.with(short.into_iter().chain(survivors.warnings()))
        };
        if let Some(Err(value)) = annotated {
            ruling.findings.push(Finding::BadLimit { value: value.into() }.into());
        }
        ruling
    }
}

impl Ruling {
    /// Without a list of members, nobody may leave.
    pub(crate) fn unlisted(unlisted: &Unlisted) -> Self {
        Rule::Unsettled.with([Finding::from(unlisted)])
    }
}
