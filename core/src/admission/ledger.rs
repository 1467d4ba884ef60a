//! Orders the concurrent reviews of one host: which may share a poll, and which must start again.
//!
//! The one rule is that survivors are never judged on evidence from before the fleet's last removal.
//! "Before" is told by counting removals, so it doesn't depend on any clock.

use alloc::collections::BTreeMap;
use core::{ops::Range, time::Duration};

use super::{Decision, Facts, MAX_REVIEW_TIME, Reservation};
use crate::{
    fleet::kubernetes::{FleetRef, Objects},
    time::Timestamp,
};

/// What a host's reviews share. `P` is the host's handle on a poll, which may still be running.
///
/// It has no lock and no clock: keep it in a mutex, and pass the time in.
#[derive(Debug)]
pub struct Ledger<P> {
    /// How many removals have been allowed, of any fleet.
    count: u64,
    /// The number of the latest removal that has been forgotten.
    forgotten: u64,
    removals: BTreeMap<FleetRef, LastRemoval>,
    polls: BTreeMap<FleetRef, SharedPoll<P>>,
}

#[derive(Debug)]
struct LastRemoval {
    number: u64,
    at: Timestamp,
    reservation: Option<Reservation>,
}

#[derive(Debug)]
struct SharedPoll<P> {
    handle: P,
    opening: Objects,
    /// As in [`OpenReview`], of the review that started it.
    since: u64,
    joinable: Range<Timestamp>,
}

/// A review that has yet to be answered.
#[derive(Debug)]
pub struct OpenReview {
    /// What to pass to [`admit`](super::admit), and where to put what it asks for.
    pub facts: Facts,
    /// How many removals had been allowed when its evidence began to be gathered.
    since: u64,
}

impl<P> Default for Ledger<P> {
    fn default() -> Self {
        Self { count: 0, forgotten: 0, removals: BTreeMap::new(), polls: BTreeMap::new() }
    }
}

impl<P: Clone> Ledger<P> {
    /// A poll serves new reviews until this long after its reads started, finished or not.
    pub const REUSE: Duration = Duration::from_secs(1);

    /// Begins a review. `facts` holds the settings, and nothing has been looked up yet.
    pub fn open(&self, facts: Facts) -> OpenReview {
        OpenReview { facts, since: self.count }
    }

    /// Brings a review's time and reservations up to date. Call it before each `admit`.
    pub fn refresh(&mut self, review: &mut OpenReview, now: Timestamp) {
        self.expire(now);
        review.facts.now = now;
        review.facts.reservations =
            self.removals.values().filter_map(|last| last.reservation.clone()).collect();
    }

    /// The poll that answers a `read` step: the fleet's current one if the review may use it, and
    /// otherwise the one that `start` begins.
    pub fn poll(
        &mut self,
        review: &mut OpenReview,
        fleet: &FleetRef,
        now: Timestamp,
        start: impl FnOnce() -> P,
    ) -> P {
        let opening = &review.facts.opening;
        if let Some(shared) = self.polls.get(fleet)
            && shared.joinable.contains(&now)
            && self.is_current(fleet, shared.since)
            && shared.opening.same_inventory(opening)
        {
            review.since = shared.since;
            return shared.handle.clone();
        }
        let (handle, joinable) = (start(), now..now.plus(Self::REUSE));
        let poll = SharedPoll {
            handle: handle.clone(),
            opening: opening.clone(),
            since: review.since,
            joinable,
        };
        self.polls.insert(fleet.clone(), poll);
        handle
    }

    /// Records a decision, and tells whether it may be sent.
    ///
    /// It may not if it rests on evidence from before another removal. The review then drops that
    /// evidence, and the host carries on with its steps.
    #[must_use]
    pub fn commit(&mut self, review: &mut OpenReview, decision: &Decision, now: Timestamp) -> bool {
        let Some(fleet) = decision.fleet.as_ref().filter(|_| decision.removes) else { return true };
        if decision.reservation.is_some() && !self.is_current(fleet, review.since) {
            // What shows that the request is about a fleet is kept, so that running out of time now
            // gives a denial and not a failed call.
            let facts = &mut review.facts;
            (facts.opening.pods, facts.opening.replica_sets, facts.readings) = (None, None, None);
            facts.closing = Objects::default();
            review.since = self.count;
            return false;
        }
        // A removal that needed no check reserves nothing, and must not end another's reservation.
        let held = self.removals.remove(fleet).and_then(|last| last.reservation);
        let reservation = decision.reservation.clone().or(held);
        self.count = self.count.saturating_add(1);
        self.removals
            .insert(fleet.clone(), LastRemoval { number: self.count, at: now, reservation });
        true
    }

    /// Drops the polls and the removals that no review can need any more.
    pub fn expire(&mut self, now: Timestamp) {
        self.polls.retain(|_, poll| poll.joinable.contains(&now));
        for (_, old) in self.removals.extract_if(.., |_, last| last.at.plus(MAX_REVIEW_TIME) < now)
        {
            self.forgotten = self.forgotten.max(old.number);
        }
    }

    /// Whether the fleet has surely lost no member since the count of removals was `since`.
    fn is_current(&self, fleet: &FleetRef, since: u64) -> bool {
        self.removals.get(fleet).map_or(self.forgotten, |last| last.number) <= since
    }
}
