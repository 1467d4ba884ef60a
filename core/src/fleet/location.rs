//! Which machine a name leads to. One name must be one machine, and one listener one member.

use alloc::collections::BTreeSet;

use super::{Address, Endpoint, Obstacle};
use crate::prelude::*;

/// A node that is known by its name or its address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Host {
    /// As the user wrote it.
    pub name: Endpoint,
    /// Where that leads.
    pub location: Location,
}

/// What the host found when it looked an endpoint up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Location {
    /// It has these addresses, and is read directly.
    Direct(Vec<Address>),
    /// It is read through the SSH server on its own machine, which has these addresses.
    Ssh(Vec<Address>),
    /// The same, but a proxy resolves the server's name, given here with the proxy's.
    SshByProxy(String),
    /// A jump host resolves it and dials it.
    JumpHost,
    /// Why it couldn't be looked up.
    Unresolved(String),
}

/// The way to one listener.
pub(super) struct Place {
    pub(super) dial: Endpoint,
    /// Each way to tell the listener. Members that share one are the same node.
    pub(super) marks: BTreeSet<String>,
}

impl From<Address> for Place {
    fn from(address: Address) -> Self {
        let mut marks = BTreeSet::new();
        marks.insert(address.to_string());
        Self { dial: address.into(), marks }
    }
}

impl Host {
    /// Whether its name has more addresses than one machine has.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.location.place(&self.name), Err(Obstacle::SeveralMachines))
    }
}

impl Location {
    pub(super) fn place(&self, endpoint: &Endpoint) -> Result<Place, Obstacle> {
        let (mut place, port) =
            (Place { dial: endpoint.clone(), marks: BTreeSet::new() }, endpoint.port());
        let mut mark = |mark: String| _ = place.marks.insert(mark);
        match self {
            Self::Direct(addresses) => {
                addresses.iter().for_each(|address| mark(address.to_string()));
                place.dial = one_machine(addresses)?.into();
            }
            Self::Ssh(servers) => {
                one_machine(servers)?;
                servers.iter().for_each(|server| mark(format!("{port} at {server}")));
            }
            Self::SshByProxy(server) => mark(format!("{port} at {server}")),
            Self::JumpHost if endpoint.is_loopback() && endpoint.address().is_none() => {
                mark(format!("127.0.0.1:{port}"));
                mark(format!("[::1]:{port}"));
            }
            Self::JumpHost => mark(endpoint.canonical()),
            Self::Unresolved(cause) => return Err(Obstacle::Unresolved(cause.clone())),
        }
        Ok(place)
    }

    /// Whether the way to it is to log in to its own machine.
    pub(super) fn needs_login(&self) -> bool {
        matches!(self, Self::Ssh(_) | Self::SshByProxy(_))
    }
}

/// The machine's IPv4 address or else its IPv6 one. Two of a family may be two machines.
fn one_machine(addresses: &[Address]) -> Result<Address, Obstacle> {
    let only = |is_v4: bool| {
        let mut family = addresses.iter().copied().filter(|it| it.socket().is_ipv4() == is_v4);
        let first = family.next();
        if family.all(|other| Some(other) == first) {
            Ok(first)
        } else {
            Err(Obstacle::SeveralMachines)
        }
    };
    only(true)?.or(only(false)?).ok_or_else(|| Obstacle::Unresolved("it has no address".into()))
}
