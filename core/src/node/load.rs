//! How busy a node says it is.

use crate::prelude::*;

/// The largest figure that is believed. JavaScript holds it exactly.
pub(crate) const MAX_FIGURE: u64 = 1 << 50;

/// A node's load together with its process's identity, which only the fork of celld reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    /// The process's identity.
    pub runtime_generation: String,
    /// Its load.
    #[serde(flatten)]
    pub load: Load,
}

/// A node's load, which celld reports from 0.4.1 on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Load {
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

/// The signs of strain that a node reports, each of which counts even when the rest is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Strain {
    /// Cells being restored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restoring: Option<u64>,
    /// Work that waits for room.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity_waiting: Option<u64>,
    /// Work that waits for an activation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activation_waiting: Option<u64>,
    /// The node is handing its cells off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draining: Option<bool>,
    /// The node is under pressure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pressured: Option<bool>,
    /// The node has memory for more cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_headroom: Option<bool>,
}

impl From<&Load> for Strain {
    fn from(load: &Load) -> Self {
        Self {
            restoring: Some(load.restoring),
            capacity_waiting: Some(load.capacity_waiting),
            activation_waiting: Some(load.activation_waiting),
            draining: Some(load.draining),
            pressured: Some(load.pressured),
            memory_headroom: Some(load.memory_headroom),
        }
    }
}

impl Strain {
    /// Each sign that the node has no room. Restoring cells are none.
    pub fn shortages(self) -> Vec<Shortage> {
        let signs = [
            (self.memory_headroom == Some(false), Shortage::NoHeadroom),
            (self.pressured == Some(true), Shortage::Pressured),
            (self.draining == Some(true), Shortage::Draining),
            (self.capacity_waiting > Some(0), Shortage::CapacityWaiting),
            (self.activation_waiting > Some(0), Shortage::ActivationWaiting),
        ];
        signs.into_iter().filter_map(|(shown, sign)| shown.then_some(sign)).collect()
    }
}
