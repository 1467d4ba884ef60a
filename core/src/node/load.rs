//! How busy a node says it is.

use crate::prelude::*;

/// The largest figure that is believed. JavaScript holds it exactly.
pub(crate) const MAX_FIGURE: u64 = 1 << 50;

/// A node's load. Only the fork of celld reports it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    /// The process's identity.
    pub runtime_generation: String,
    /// The node's clock when it answered, in milliseconds since the Unix epoch.
    pub sampled_ms: u64,
    /// Work that waits for room.
    pub capacity_waiting: u64,
    /// Work that waits for an activation.
    pub activation_waiting: u64,
    /// Cells being restored.
    pub restoring: u64,
    /// Occupied cell slots.
    pub occupied: u64,
    /// Cells that the node owns, resident or not.
    pub owned_cells: u64,
    /// Cells in memory.
    pub resident_cells: u64,
    /// The process's resident set.
    pub rss_bytes: u64,
    /// Memory in use, by the node's own account.
    pub in_use_bytes: u64,
    /// The node is handing its cells off.
    pub draining: bool,
    /// The node's rebalancer is paused.
    pub rebalance_paused: bool,
    /// The node is under pressure.
    pub pressured: bool,
    /// The node has memory for more cells.
    pub memory_headroom: bool,
}

/// A sign that a node has no room for more cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Shortage {
    /// It has no memory headroom.
    NoHeadroom,
    /// It is under pressure.
    Pressured,
    /// It is handing its cells off.
    Draining,
    /// Work waits for room.
    CapacityWaiting,
    /// Work waits for an activation.
    ActivationWaiting,
}

impl Capacity {
    /// Each sign that the node has no room. A paused rebalancer and restoring cells are none.
    pub fn shortages(&self) -> Vec<Shortage> {
        let signs = [
            (!self.memory_headroom, Shortage::NoHeadroom),
            (self.pressured, Shortage::Pressured),
            (self.draining, Shortage::Draining),
            (self.capacity_waiting > 0, Shortage::CapacityWaiting),
            (self.activation_waiting > 0, Shortage::ActivationWaiting),
        ];
        signs.into_iter().filter_map(|(shown, sign)| shown.then_some(sign)).collect()
    }
}
