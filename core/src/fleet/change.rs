//! What can happen to a member while a poll reads the nodes.

use crate::prelude::*;

/// How the closing inventory shows a member, unless it is as the opening one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Only the closing inventory has it.
    Joined,
    /// Only the opening inventory has it.
    Left,
    /// Another Pod has its name.
    Replaced,
    /// Its Pod began terminating.
    Terminating,
    /// Its process started or stopped.
    Restarted,
    /// Its Pod has another IP address.
    Ip,
    /// Its Pod became Ready, or stopped being Ready.
    Readiness,
    /// Its Pod has another controller.
    Owner,
    /// It is to be read at another address or port.
    Address,
    /// There is no closing inventory to compare with.
    Unconfirmed,
}
