//! `/state` bodies, and polls of a fleet that is a list of addresses.

use celld_state::{DEFAULT_MAX_BYTES, Evidence, Inventory, Reading, Target, decode};

use super::{Edit, NOW, Value, at, json};

/// A settled, idle node of the fork on version `v1`. Each `index` is another process.
pub(crate) fn node(index: usize) -> Value {
    json!({
        "activation_waiting": 0,
        "capacity_waiting": 0,
        "deployment": {
            "cells": {"Room:a": 2, "Room:b": 2, "Room:c": 2},
            "draining": [],
            "generation": 2,
            "prefix": "deploy/chat/v1",
            "swapping": 0,
            "version": "v1",
        },
        "node_load": {
            "draining": false,
            "in_use_bytes": 61_000_000,
            "memory_headroom": true,
            "pressured": false,
            "rebalance_paused": false,
            "resident_cells": 3,
            "rss_bytes": 72_000_000,
            "sampled_ms": NOW,
        },
        "occupied": 4,
        "owned_cells": 7,
        "restoring": 0,
        "shutdown": {"runtime_generation": format!("process-{index}"), "schema_version": 1},
    })
}

/// The same node on another version.
pub(crate) fn on(version: &str, mut node: Value) -> Value {
    node.set("deployment.prefix", format!("deploy/chat/{version}"));
    node.set("deployment.version", version).take()
}

/// A node of stock celld, which has no identity.
pub(crate) fn stock() -> Value {
    node(0).unset("shutdown").take()
}

/// An idle node of celld 0.3.
pub(crate) fn legacy() -> Value {
    json!({"occupied": 0, "restoring": 0, "activation_waiting": 0, "capacity_waiting": 0})
}

pub(crate) fn nodes(count: usize) -> Vec<Value> {
    (0..count).map(node).collect()
}

/// A poll of these nodes, at 127.0.0.1, 127.0.0.2 and so on.
pub(crate) fn poll(nodes: &[Value]) -> Evidence {
    let addresses = (1..=nodes.len()).map(|host| format!("127.0.0.{host}").parse().unwrap());
    let inventory = Inventory::of(addresses);
    let readings = read(&inventory.targets(), nodes);
    Evidence::new(inventory.clone(), readings, inventory, at(0))
}

/// Reads the node that each target's IP address stands for. A null node hangs.
pub(crate) fn read(targets: &[Target], nodes: &[Value]) -> Vec<Reading> {
    let read = |target: &Target| {
        let ip = target.address.host();
        let host: usize = ip.rsplit(['.', ':']).next().unwrap().parse().unwrap();
        let state = match &nodes[host - 1] {
            Value::Null => Err(celld_state::Failure {
                kind: celld_state::FailureKind::Timeout,
                message: "no answer".into(),
            }),
            body => decode(body.to_string().as_bytes(), DEFAULT_MAX_BYTES).map_err(Into::into),
        };
        Reading { member: target.uid.clone(), received_at: at(0), state }
    };
    targets.iter().map(read).collect()
}
