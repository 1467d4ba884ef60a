//! A node's listener, as people and leases name it.

use core::{fmt, num::NonZeroU16, str::FromStr};

use super::{Address, AddressError, DEFAULT_PORT};
use crate::prelude::*;

/// An IP address or a host name, with a port: `HOST[:PORT]`.
///
/// A name has only letters, digits, `-`, `_` and `.`, and doesn't begin with `-`. So it can be no
/// URL, no second header and no option of a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(into = "String", try_from = "String")]
pub struct Endpoint(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Address(Address),
    /// As it was written.
    Name(String, Option<NonZeroU16>),
}

impl Endpoint {
    /// The name, or the IP address without brackets.
    pub fn host(&self) -> String {
        match &self.0 {
            Form::Address(address) => address.socket().ip().to_string(),
            Form::Name(name, _) => name.clone(),
        }
    }

    /// The port, which is 8081 unless it was given.
    pub fn port(&self) -> u16 {
        match &self.0 {
            Form::Address(address) => address.socket().port(),
            Form::Name(_, port) => port.map_or(DEFAULT_PORT, NonZeroU16::get),
        }
    }

    /// The address, unless there is a name to resolve.
    pub fn address(&self) -> Option<Address> {
        if let Form::Address(address) = self.0 { Some(address) } else { None }
    }

    /// Whether it means "this machine" to whichever machine reads it.
    pub fn is_loopback(&self) -> bool {
        match &self.0 {
            Form::Address(address) => address.socket().ip().is_loopback(),
            Form::Name(name, _) => plain(name).rsplit('.').next() == Some("localhost"),
        }
    }

    /// One spelling for all the ways to write it.
    pub fn canonical(&self) -> String {
        match &self.0 {
            Form::Address(address) => address.to_string(),
            Form::Name(name, _) => format!("{}:{}", plain(name), self.port()),
        }
    }
}

fn plain(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

fn is_name(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && !label.starts_with('-')
            && label.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c))
    };
    // A resolver would take `10.1` or `0x7f000001` for an IP address.
    let is_number = |label: &str| {
        label.bytes().all(|c| c.is_ascii_digit()) || label.to_ascii_lowercase().starts_with("0x")
    };
    let mut labels = text.strip_suffix('.').unwrap_or(text).split('.');
    text.len() <= 254 && labels.clone().all(is_label) && !labels.all(is_number)
}

impl From<Address> for Endpoint {
    fn from(address: Address) -> Self {
        Self(Form::Address(address))
    }
}

impl FromStr for Endpoint {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) =
            text.split_once(':').map_or((text, None), |(host, port)| (host, Some(port)));
        if text.contains('/') {
            Err(AddressError::new(text, "is a URL or has a path: give only HOST[:PORT]"))
        } else if is_name(host) && !port.is_some_and(|port| port.contains(':')) {
            let port = port.map(str::parse).transpose();
            let port = port.map_err(|_| AddressError::new(text, "needs a port from 1 to 65535"))?;
            Ok(Self(Form::Name(host.into(), port)))
        } else if host.contains(|c: char| c.is_ascii_alphabetic()) && text.matches(':').count() < 2
        {
            Err(AddressError::new(text, "is neither a host name nor an IP address"))
        } else {
            text.parse::<Address>().map(Self::from)
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Address(address) => address.fmt(f),
            Form::Name(name, None) => f.write_str(name),
            Form::Name(name, Some(port)) => write!(f, "{name}:{port}"),
        }
    }
}

impl TryFrom<String> for Endpoint {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.to_string()
    }
}
