//! What keeps a member from being read.

use crate::prelude::*;

/// Why a member has no address to read.
#[derive(Clone, PartialEq)]
pub(crate) enum Obstacle {
    Terminating,
    NotReady,
    /// The Pod runs, but no container has this name.
    NoContainer(String),
    /// The Pod is Ready, but its status doesn't show this container running.
    NotRunning(String),
    NoAddress,
    /// Why its name leads nowhere.
    Unresolved(String),
    SeveralMachines,
    /// Its lease has a loopback address, and the way to it is to log in to its host.
    NoHost,
    TwoLeases,
}
