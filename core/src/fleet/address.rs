//! Where a node listens.

use core::{
    fmt,
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use crate::{prelude::*, text::quoted};

/// The conventional port of celld's internal listener.
pub const DEFAULT_PORT: u16 = 8081;

/// One node's exact IP address and port, written `IP[:PORT]`.
///
/// There is no name and no path here: a name may lead to any node, and the port that serves
/// `/state` also serves `/shutdown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(into = "String", try_from = "String")]
pub struct Address(SocketAddr);

/// Why text or a socket address doesn't name exactly one node.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{input} {problem}")]
pub struct AddressError {
    input: String,
    problem: &'static str,
}

impl AddressError {
    pub(super) fn new(input: &str, problem: &'static str) -> Self {
        Self { input: quoted(input), problem }
    }
}

impl Address {
    /// The socket address to connect to.
    pub fn socket(self) -> SocketAddr {
        self.0
    }
}

impl TryFrom<SocketAddr> for Address {
    type Error = AddressError;

    fn try_from(mut socket: SocketAddr) -> Result<Self, Self::Error> {
        // `::ffff:a.b.c.d` and `a.b.c.d` are one node.
        socket.set_ip(socket.ip().to_canonical());
        let problem = if socket.ip().is_unspecified() || socket.ip().is_multicast() {
            "is not the address of one node"
        } else if socket.port() == 0 {
            "needs a port from 1 to 65535"
        } else {
            return Ok(Self(socket));
        };
        Err(AddressError::new(&socket.to_string(), problem))
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let unbracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let socket = match unbracketed.unwrap_or(text).parse::<IpAddr>() {
            Ok(ip) => Ok(SocketAddr::new(ip, DEFAULT_PORT)),
            Err(_) => text.parse(),
        };
        socket.map_err(|_| AddressError::new(text, problem(text)))?.try_into()
    }
}

fn problem(text: &str) -> &'static str {
    let host = text.rsplit_once(':').map_or(text, |(host, _)| host);
    if text.contains('/') {
        "is a URL or has a path: give only IP[:PORT]"
    } else if host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
        "needs a port from 1 to 65535"
    } else if !host.contains(':') && host.contains(|c: char| c.is_ascii_alphabetic()) {
        "is a host name, which may lead to any node or to a load balancer: give each node's IP \
         address"
    } else {
        "is not IP[:PORT]"
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for Address {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}
