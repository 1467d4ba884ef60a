//! Who the members are at one moment, as the host found out.

use super::{
    Address, Host, Members, Target, Unlisted,
    bucket::Leases,
    count,
    kubernetes::{FleetRef, Objects},
};
use crate::prelude::*;

/// A list of members, or the objects to derive it from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Inventory {
    /// Nodes at known addresses.
    Addresses {
        /// The nodes.
        members: Vec<Address>,
        /// How many there should be.
        expected: u32,
        /// DNS gave them, so a new address is a new node. A list that someone typed may leave one out.
        #[serde(default, skip_serializing_if = "core::ops::Not::not")]
        resolved: bool,
    },
    /// Nodes that the user named, with where each name leads.
    Hosts(Vec<Host>),
    /// The nodes that hold a lease in celld's bucket.
    Bucket(Leases),
    /// The Pods of a CelldFleet or a workload.
    Kubernetes {
        /// The fleet.
        fleet: FleetRef,
        /// The answers to its queries.
        objects: Box<Objects>,
    },
    /// Why the members couldn't be listed.
    Unavailable(String),
}

impl Inventory {
    /// A fleet of exactly these nodes.
    pub fn of(members: impl IntoIterator<Item = Address>) -> Self {
        let members: Vec<_> = members.into_iter().collect();
        let expected = count(members.len());
        Self::Addresses { members, expected, resolved: false }
    }

    /// A fleet of `expected` nodes, from what DNS answered. A machine with both kinds of address
    /// must count once, so only the family with more addresses counts, and IPv4 on a tie.
    pub fn resolved(mut addresses: Vec<Address>, expected: u32) -> Self {
        addresses.sort_unstable();
        addresses.dedup();
        let (v4, v6): (Vec<_>, _) = addresses.into_iter().partition(|a| a.socket().is_ipv4());
        let members = if v6.len() > v4.len() { v6 } else { v4 };
        Self::Addresses { members, expected, resolved: true }
    }

    /// The kind, namespace and name of a fleet on Kubernetes.
    pub fn fleet(&self) -> Option<FleetRef> {
        let Self::Kubernetes { fleet, .. } = self else { return None };
        Some(FleetRef { port: None, container: None, ..fleet.clone() })
    }

    /// The members to read: on Kubernetes, only current, owned, Ready Pods.
    pub fn targets(&self) -> Vec<Target> {
        self.members().and_then(Members::trusted).map(|it| it.targets()).unwrap_or_default()
    }

    /// The most members seen at once so far, for the next listing's [`Leases::most_seen`].
    pub fn most_seen(&self) -> u32 {
        self.members().map_or(0, |members| members.expected)
    }

    pub(crate) fn members(&self) -> Result<Members<'_>, Unlisted> {
        match self {
            Self::Addresses { members, expected, resolved } => {
                Ok(Members { is_fixed: !resolved, ..Members::at(members, *expected) })
            }
            Self::Hosts(hosts) => Ok(Members::on(hosts)),
            Self::Bucket(leases) => Ok(leases.members()),
            Self::Kubernetes { fleet, objects } => Members::of(fleet, objects),
            Self::Unavailable(cause) => Err(Unlisted::Other(cause.clone())),
        }
    }
}
