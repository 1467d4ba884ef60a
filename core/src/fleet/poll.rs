//! Joins a poll's inventories and readings, member by member. Every verdict starts here.

use alloc::collections::BTreeMap;

use super::{
    Address, Change, Failure, Member, Members, Obstacle, Reading, Unlisted, bucket::Pointers,
    kubernetes::Owners,
};
use crate::{node::State, prelude::*, time::Timestamp};

/// What one poll saw.
pub(crate) struct Poll<'a> {
    /// The time of judging.
    pub(crate) now: Timestamp,
    /// How many members there should be.
    pub(crate) expected: u32,
    /// One for each member of the opening inventory, sorted by name.
    pub(crate) observations: Vec<Observation<'a>>,
    /// Set unless both inventories could be taken.
    pub(crate) unlisted: Option<Unlisted>,
    /// The members that only the closing inventory has.
    pub(crate) joined: Vec<Member<'a>>,
    pub(crate) workload_changed: bool,
    /// From the latest inventory that could be taken.
    pub(crate) owners: Option<Owners<'a>>,
    /// Set if the fleet's bucket was asked for its version.
    pub(crate) pointer: Option<&'a Pointers>,
}

/// What one poll saw of one member.
pub(crate) struct Observation<'a> {
    pub(crate) member: Member<'a>,
    /// Its state, and when that was received.
    pub(crate) answer: Result<(&'a State, Timestamp), Unanswered<'a>>,
    /// Set unless the closing inventory shows the member unchanged.
    pub(crate) change: Option<Change>,
}

/// Why a poll has no state that is surely this member's.
pub(crate) enum Unanswered<'a> {
    NotAsked(Obstacle),
    /// The evidence has no reading of it, or several.
    NoReading,
    Failed(&'a Failure),
    SharedAddress,
    SharedProcess,
}

impl<'a> Poll<'a> {
    pub(crate) fn new(
        opening: Result<Members<'a>, Unlisted>,
        readings: &'a [Reading],
        closing: Result<Members<'a>, Unlisted>,
        now: Timestamp,
    ) -> Self {
        let (opening, closing) = match opening.and_then(Members::trusted) {
            Ok(opening) => (opening, closing.and_then(Members::trusted)),
            Err(unlisted) => (Members::default(), Err(unlisted)),
        };
        let later = closing.as_ref().ok();
        let is_new = |member: &&Member<'_>| {
            later.is_some_and(|it| it.named(&member.name).len() > opening.named(&member.name).len())
        };
        let joined = later.iter().flat_map(|it| &it.list).filter(is_new).cloned().collect();
        let workload_changed = later.is_some_and(|it| it.revision() != opening.revision());
        let owners = later.and_then(|it| it.owners).or(opening.owners);

        let readings = by_member(readings);
        let observe = |member: Member<'a>| Observation {
            answer: answer(&member, readings.get(&member.uid).copied().flatten()),
            change: later.map_or(Some(Change::Unconfirmed), |later| {
                member.change(later.named(&member.name).first())
            }),
            member,
        };
        let mut observations: Vec<_> = opening.list.into_iter().map(observe).collect();
        // One process must never stand for two members, and nothing tells which of the two it is.
        for double in sharing(&mut observations, |it| it.member.marks.iter().cloned().collect()) {
            double.answer = Err(Unanswered::SharedAddress);
        }
        for double in sharing(&mut observations, |it| {
            it.state().and_then(State::runtime_generation).map(String::from).into_iter().collect()
        }) {
            double.answer = Err(Unanswered::SharedProcess);
        }

        let (expected, unlisted) = (opening.expected, closing.err());
        Self {
            now,
            expected,
            observations,
            unlisted,
            joined,
            workload_changed,
            owners,
            pointer: None,
        }
    }
}

impl<'a> Observation<'a> {
    /// What the member answered, however long ago.
    pub(crate) fn state(&self) -> Option<&'a State> {
        self.answer.as_ref().ok().map(|(state, _)| *state)
    }
}

/// Each member's reading by its `uid`, or `None` if it has several.
fn by_member(readings: &[Reading]) -> BTreeMap<String, Option<&Reading>> {
    let mut by_uid = BTreeMap::new();
    for reading in readings {
        // `10.0.0.1` is the member `10.0.0.1:8081`, as it is in an inventory.
        let address = reading.member.parse::<Address>();
        let uid = address.map_or_else(|_| reading.member.clone(), String::from);
        by_uid.entry(uid).and_modify(|only| *only = None).or_insert(Some(reading));
    }
    by_uid
}

fn answer<'a>(
    member: &Member<'_>,
    reading: Option<&'a Reading>,
) -> Result<(&'a State, Timestamp), Unanswered<'a>> {
    member.address.clone().map_err(Unanswered::NotAsked)?;
    let reading = reading.ok_or(Unanswered::NoReading)?;
    Ok((reading.state.as_ref().map_err(Unanswered::Failed)?, reading.received_at))
}

/// The observations that have one of their `identities` in common with another.
fn sharing<'o, 'a>(
    observations: &'o mut [Observation<'a>],
    identities: fn(&Observation<'a>) -> Vec<String>,
) -> impl Iterator<Item = &'o mut Observation<'a>> {
    let mut holders = BTreeMap::<String, usize>::new();
    for identity in observations.iter().flat_map(identities) {
        holders.entry(identity).and_modify(|count| *count = count.saturating_add(1)).or_insert(1);
    }
    let is_shared = move |identity: &String| holders.get(identity) > Some(&1);
    observations.iter_mut().filter(move |it| identities(it).iter().any(&is_shared))
}
