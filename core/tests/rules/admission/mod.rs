//! The webhook's policy, through the steps that `admit` asks for.

mod allowed;
mod ledger;
mod overrides;
mod protocol;
mod repairs;
mod survivors;
mod under_way;

use crate::support::*;

/// A fleet of three in which no removal is safe: every node hangs.
fn down(layout: Layout) -> Cluster {
    let mut cluster = Cluster::new(layout, 3);
    cluster.nodes.fill(Value::Null);
    cluster
}
