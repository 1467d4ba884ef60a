//! Where `ssh` logs in.

use std::{num::NonZeroU16, str::FromStr};

use celld_state::Endpoint;

/// A host to log in to, written `ssh://[USER@]HOST[:PORT]`. No part of it can be an option of `ssh`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    user: Option<String>,
    host: String,
    port: Option<NonZeroU16>,
}

/// Text that is not `ssh://[USER@]HOST[:PORT]`. It isn't quoted, as it may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a jump host is ssh://[USER@]HOST[:PORT]")]
pub struct DestinationError;

impl Destination {
    /// A member's host. The user and the port are for the user's config to give.
    pub(super) fn of(member: &Endpoint) -> Self {
        Self { user: None, host: member.host(), port: None }
    }

    /// The last arguments of `ssh`.
    pub(super) fn arguments(&self) -> Vec<String> {
        let user = self.user.iter().flat_map(|user| ["-l".into(), user.clone()]);
        let port = self.port.iter().flat_map(|port| ["-p".into(), port.to_string()]);
        user.chain(port).chain(["--".into(), self.host.clone()]).collect()
    }
}

impl FromStr for Destination {
    type Err = DestinationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rest = text.strip_prefix("ssh://").ok_or(DestinationError)?;
        let (user, server) =
            rest.rsplit_once('@').map_or((None, rest), |(user, it)| (Some(user), it));
        let is_user = |user: &str| {
            user.starts_with(|c| c != '-')
                && user.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c))
        };
        let endpoint = server.parse::<Endpoint>().ok().filter(|_| user.is_none_or(is_user));
        let endpoint = endpoint.ok_or(DestinationError)?;
        // An endpoint's own default port is celld's.
        let has_port = server.contains("]:") || server.matches(':').count() == 1;
        let port = NonZeroU16::new(endpoint.port()).filter(|_| has_port);
        Ok(Self { user: user.map(Into::into), host: endpoint.host(), port })
    }
}
