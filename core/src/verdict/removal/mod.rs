//! May a member leave? These are rows 4 to 9 of the policy in `docs/webhook.md`.

pub(crate) mod budget;
pub(crate) mod overrides;
mod plan;
mod rivals;
mod rule;
mod survivors;

use self::survivors::Survivors;
pub(crate) use self::{plan::Plan, rule::Ruling};
pub use self::{plan::Removal, rule::Rule};
use super::Finding;
use crate::fleet::{Change, Poll, Unlisted};

/// What the judgement needs besides the members.
pub(crate) struct Terms {
    /// How many cells a survivor may be restoring.
    pub(crate) max_restoring: u64,
    /// Another removal that holds the fleet, though no inventory shows it yet.
    pub(crate) reserved: Option<Finding>,
    /// The request lowers a CelldFleet's own count, whatever its workload has.
    pub(crate) lowers: bool,
}

impl Plan<'_> {
    /// Rows 4 to 7, as far as the inventory settles them. Otherwise the nodes must be read.
    pub(crate) fn judge_unread(&self, terms: &Terms) -> Option<Ruling> {
        Some(if self.casualties() == 0 {
            Rule::NothingRuns.into()
        } else if self.is_for_good() && self.quorum() == 0 {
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
    pub(crate) fn judge(&self, poll: &Poll<'_>, terms: &Terms) -> Ruling {
        // A scale-in may have started while we read the nodes. The Pod lists wouldn't show it yet.
        if let Some(rival) = poll.owners.and_then(|owners| rivals::scale_in(owners, terms)) {
            return Rule::OneAtATime.with([rival]);
        }
        let survivors = Survivors::new(self, poll);
        let unsettled = survivors.unsettled(terms.max_restoring);
        if !unsettled.is_empty() {
            return Rule::Unsettled.with(unsettled);
        }
        if !self.is_for_good() {
            return Rule::Safe.into();
        }
        let short = survivors.short_of_room();
        if !short.is_empty() {
            return Rule::NoRoom.with(short);
        }
        Rule::Safe.with(survivors.scale_in_warnings())
    }
}

impl Ruling {
    /// Without a list of members, nobody may leave.
    pub(crate) fn unlisted(unlisted: &Unlisted) -> Self {
        Rule::Unsettled.with([Finding::from(unlisted)])
    }
}
