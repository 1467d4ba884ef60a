//! The members that leases give.

use alloc::collections::BTreeMap;

use crate::{
    fleet::{Endpoint, Location, Member, Members, Obstacle, count},
    prelude::*,
    time::{CLOCK_SKEW, Timestamp},
};

/// A bucket's leases at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Leases {
    /// When the listing began.
    pub listed_at: Timestamp,
    /// The leases. Those that had ended by then play no part.
    pub leases: Vec<Lease>,
    /// How many members there should be. The bucket doesn't know: a node that dies just drops out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<u32>,
    /// The most members that earlier polls saw at once. Without `expected`, none may be missing.
    #[serde(default)]
    pub most_seen: u32,
}

/// One process's claim to be a member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    /// The node's listener, as the lease gives it.
    pub address: String,
    /// A public key that is new with each process.
    pub process: String,
    /// When it ends unless it is renewed, by the node's clock.
    pub expires_at: Timestamp,
    /// Where the address leads.
    pub location: Location,
}

/// Whether a lease makes a member at `now`. If the node's clock is behind, it may still be live.
pub(super) fn counts(expires_at: Timestamp, now: Timestamp) -> bool {
    now <= expires_at.plus(CLOCK_SKEW)
}

impl Leases {
    /// One member for each listener.
    pub(in crate::fleet) fn members(&self) -> Members<'static> {
        let (mut list, mut places) = (Vec::<Member<'_>>::new(), BTreeMap::<String, usize>::new());
        for lease in self.leases.iter().filter(|it| counts(it.expires_at, self.listed_at)) {
            let member = lease.member();
            let listener = member.marks.first().unwrap_or(&member.name).clone();
            let place = *places.entry(listener).or_insert(list.len());
            let Some(known) = list.get_mut(place) else {
                list.push(member);
                continue;
            };
            // The order of a listing must not show as a change.
            if (&member.name, &member.uid) < (&known.name, &known.uid) {
                *known = member;
            }
            (known.address, known.process) = (Err(Obstacle::TwoLeases), None);
        }
        let most_seen = self.most_seen.max(count(list.len()));
        let mut members = Members::new(list, self.expected.unwrap_or(most_seen));
        members.is_count_guessed = self.expected.is_none();
        members
    }
}

impl Lease {
    fn member(&self) -> Member<'static> {
        let place = match self.address.parse::<Endpoint>() {
            Err(error) => Err(Obstacle::Unresolved(error.to_string())),
            Ok(it) if it.is_loopback() && self.location.needs_login() => Err(Obstacle::NoHost),
            Ok(endpoint) => self.location.place(&endpoint),
        };
        let member = Member::new(self.address.clone(), self.process.clone(), place);
        Member { process: Some(self.process.clone()), ..member }
    }
}
