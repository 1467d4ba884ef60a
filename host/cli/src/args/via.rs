//! `--via`: the way to the members.

use anyhow::bail;
use celld_state_host::Fleet;
#[cfg(unix)]
use celld_state_host::{Destination, Ssh};

use super::Route;

#[derive(Clone)]
pub(super) enum Via {
    Route(Route),
    /// Through this jump host, or else to each member's own host.
    #[cfg(unix)]
    Ssh(Option<Destination>),
}

impl Via {
    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        Ok(match text {
            "direct" => Self::Route(Route::Direct),
            "port-forward" => Self::Route(Route::PortForward),
            #[cfg(unix)]
            "ssh" => Self::Ssh(None),
            #[cfg(unix)]
            _ if let Ok(jump_host) = text.parse() => Self::Ssh(Some(jump_host)),
            _ => bail!("give direct, port-forward or, on Unix, ssh or ssh://[USER@]HOST[:PORT]"),
        })
    }

    /// The way into a cluster, unless SSH takes its place.
    pub(super) fn route(&self) -> Option<Route> {
        if let Self::Route(route) = self { Some(*route) } else { None }
    }

    /// Refuses a way that doesn't lead to this kind of member.
    pub(super) fn check(&self, to_pods: bool) -> anyhow::Result<()> {
        match (self, to_pods) {
            (Self::Route(Route::PortForward), false) => {
                bail!("--via port-forward leads only to Pods")
            }
            #[cfg(unix)]
            (Self::Ssh(None), true) => {
                bail!("a Pod is no host to log in to: give --via ssh://HOST")
            }
            _ => Ok(()),
        }
    }

    /// Sends the fleet's reads through SSH, if that is the way.
    pub(super) fn apply(self, fleet: Fleet) -> Fleet {
        match self {
            Self::Route(_) => fleet,
            #[cfg(unix)]
            Self::Ssh(jump_host) => {
                let ssh = jump_host.map_or_else(Ssh::to_each_host, Ssh::through);
                fleet.via_ssh(ssh.with_prompts(console::user_attended_stderr()))
            }
        }
    }
}
