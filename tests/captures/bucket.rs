//! What real nodes and real deploys wrote to their buckets.

use celld_state::{
    Evidence, Finding, Inventory, Location, Timestamp,
    bucket::{Entry, Leases, Listing, POINTER, Pointer},
};
use serde_json::Value;

fn capture(name: &str) -> Value {
    crate::read(&format!("bucket/{name}.json")).parse().unwrap()
}

/// Each member's name, with a `!` if it has two leases.
fn members(capture: &Value) -> String {
    let listed_at = Timestamp::from_millis(capture["readAtMs"].as_i64().unwrap());
    let mut listing = Listing::new(listed_at, Vec::new());
    for (key, content) in capture["objects"].as_object().unwrap() {
        if let Some(name) = key.strip_prefix("nodes/") {
            let entry = Entry { name: name.into(), written_at: listed_at };
            listing.add(&entry, content.as_str().unwrap().as_bytes()).unwrap();
        }
    }
    let leases = listing.into_live().into_iter().map(|it| it.at(Location::JumpHost)).collect();
    let inventory = Inventory::Bucket(Leases { listed_at, leases, expected: None, most_seen: 0 });
    let report = Evidence::new(inventory.clone(), Vec::new(), inventory, listed_at).convergence();
    let rows = report.application.nodes.into_iter().map(|row| {
        assert_eq!(row.uid.len(), 64, "{row:?}");
        row.name + if row.findings == [Finding::TwoLeases] { "!" } else { "" }
    });
    rows.collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
fn real_listings_give_their_members_and_their_version() {
    for (name, expected) in [
        ("0.3.0-steady", "127.0.41.1:19981 127.0.41.2:19981 localhost:19981"),
        ("0.3.0-just-stopped", "127.0.41.1:19981 127.0.41.2:19981 localhost:19981"),
        ("0.3.0-restarted", "127.0.41.1:19981 127.0.41.2:19981! localhost:19981"),
        // The lease of the node that was killed expired 3.7 s ago.
        ("0.3.0-one-killed", "127.0.41.1:19981 127.0.41.2:19981 localhost:19981"),
        ("0.3.0-one-killed-later", "127.0.41.2:19981 localhost:19981"),
        ("0.5.0-after-graceful", "b:8081 c:8081"),
        ("0.5.0-same-name-restarted", "b:8081 c:8081"),
    ] {
        assert_eq!(members(&capture(name)), expected, "{name}");
    }
    let steady = capture("0.3.0-steady");
    let pointer = Pointer::from_json(steady["objects"][POINTER].as_str().unwrap().as_bytes());
    let Pointer::At(release) = pointer else { panic!("{pointer:?}") };
    assert_eq!((release.worker(), &*release.version), (Some("site"), "3f09383fb5298c54"));
}
