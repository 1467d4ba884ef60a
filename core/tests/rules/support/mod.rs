//! Nodes, clusters and reviews as plain JSON that a test edits.

mod cluster;
mod node;
mod review;

use celld_state::{FleetFinding, Timestamp};
pub(crate) use cluster::{Cluster, FLEET_LABEL, Layout, Layout::*, owner};
pub(crate) use node::{legacy, node, nodes, on, poll, read, stock};
pub(crate) use review::{Host, eviction};
pub(crate) use serde_json::{Value, json};

/// 2027-01-02T10:00:00Z, the time of judging.
pub(crate) const NOW: i64 = 1_798_884_000_000;

/// The instant that is `millis` after the time of judging.
pub(crate) fn at(millis: i64) -> Timestamp {
    Timestamp::from_millis(NOW + millis)
}

/// Edits JSON by a dotted path, in which a number is an index.
pub(crate) trait Edit {
    fn set(&mut self, path: &str, value: impl serde::Serialize) -> &mut Self;
    fn unset(&mut self, path: &str) -> &mut Self;
    fn annotate(&mut self, name: &str, value: impl serde::Serialize) -> &mut Self;
    fn terminate(&mut self) -> &mut Self;
}

impl Edit for Value {
    fn set(&mut self, path: &str, value: impl serde::Serialize) -> &mut Self {
        *place(self, path) = json!(value);
        self
    }

    fn unset(&mut self, path: &str) -> &mut Self {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        place(self, parent).as_object_mut().unwrap().remove(name).expect("nothing to unset");
        self
    }

    fn annotate(&mut self, name: &str, value: impl serde::Serialize) -> &mut Self {
        self.set(&format!("metadata.annotations.celld-state/{name}"), value)
    }

    fn terminate(&mut self) -> &mut Self {
        self.set("metadata.deletionTimestamp", at(30_000))
    }
}

fn place<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split_terminator('.').fold(value, |value, step| match step.parse::<usize>() {
        Ok(index) => &mut value[index],
        Err(_) => &mut value[step],
    })
}

/// What a test does to a cluster. Closures coerce to it, so they can be the rows of a table.
pub(crate) type Change = fn(&mut Cluster) -> &mut Value;

#[track_caller]
pub(crate) fn assert_says(text: &str, words: &str) {
    assert_ne!(words, "", "any text says nothing");
    assert!(text.contains(words), "{text:?} doesn't say {words:?}");
}

/// Each finding as `member kind`, or as its kind alone if it is about the fleet.
pub(crate) fn kinds(findings: &[FleetFinding]) -> Vec<String> {
    let name = |it: &FleetFinding| {
        let kind = json!(it)["kind"].as_str().unwrap().to_owned();
        it.member.as_ref().map_or(kind.clone(), |member| format!("{member} {kind}"))
    };
    findings.iter().map(name).collect()
}
