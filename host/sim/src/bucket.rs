//! What nodes and `celld deploy` write to the bucket.

use serde_json::json;

use crate::Model;

/// How long celld's leases last by default.
pub const LEASE_MS: u64 = 10_000;

/// One object in the bucket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its key under the fleet's prefix.
    pub key: String,
    /// Its content.
    pub content: String,
}

impl Object {
    /// The deployment pointer, as a deploy of this version of this Worker leaves it.
    pub fn pointer(worker: &str, version: &str) -> Self {
        let pointer = json!({
            "script_name": worker,
            "version": version,
            "prefix": format!("deploy/{worker}/{version}"),
            "rollout": {"percent": 100},
        });
        Self { key: "deploy/current.json".into(), content: format!("{pointer:#}") }
    }
}

impl Model {
    /// The lease of this process, which listens at `address`. After a [restart](Self::restart) it has
    /// another key, and the old lease stays.
    pub fn lease(&self, address: &str, expires_ms: u64) -> Object {
        let process = self.runtime_generation();
        self.lease_as(&format!("node_{}", &process[..32]), address, expires_ms)
    }

    /// The same for a node whose `CELLD_NODE` is `node`: each process takes the lease over.
    pub fn lease_as(&self, node: &str, address: &str, expires_ms: u64) -> Object {
        let process = self.runtime_generation();
        let lease = json!({
            "node": node,
            "expires_ms": expires_ms,
            "addr": address,
            "probe_public_key": process,
            "ownership_index_generation": process,
            "peer_protocol": 5,
            "log": {"state": "open", "epoch": 1, "ensemble": [], "tiered": 0, "active": false},
            "load": {
                "sampled_ms": expires_ms.saturating_sub(LEASE_MS),
                "resident_cells": self.cells.len(),
                "pressured": self.load.pressured,
                "restoring": self.load.restoring,
            },
        });
        Object { key: format!("nodes/{node}.json"), content: lease.to_string() }
    }
}
