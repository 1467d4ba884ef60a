//! Any bytes as a pointer, and each of their lines as a lease: what is read is what serde_json
//! reads, messages stay text, and no name that is to be dialled could be anything but a host.

#![no_main]

use std::collections::BTreeSet;

use celld_state::{
    Evidence, Inventory, Location, Printable, Timestamp,
    bucket::{Entry, Leases, Listing, Pointer, Pointers},
};
use serde_json::Value;

const NOW_MS: i64 = 1_800_000_000_000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let pointer = Pointer::from_json(bytes);
    if let (Pointer::At(release), Ok(value)) = (&pointer, serde_json::from_slice::<Value>(bytes)) {
        assert!(!release.version.is_empty() && value["version"] == release.version);
        assert_eq!(value["prefix"].as_str(), release.prefix.as_deref());
    }

    let now = Timestamp::from_millis(NOW_MS);
    let mut listing = Listing::new(now, Vec::new());
    for (line, name) in bytes.split(|byte| *byte == b'\n').zip('a'..='z') {
        let entry = Entry { name: format!("{name}.json"), written_at: now };
        let before = listing.clone().into_live().len();
        match (listing.add(&entry, line), serde_json::from_slice::<Value>(line)) {
            (Err(message), _) => assert_is_text(&message),
            (Ok(()), Ok(value)) => {
                let counts = value["expires_ms"].as_u64().unwrap() >= NOW_MS as u64 - 5000;
                assert_eq!(listing.clone().into_live().len(), before + usize::from(counts));
            }
            // In a field that we skip, serde_json's tree is stricter about depth and numbers.
            (Ok(()), Err(_)) => {}
        }
    }

    let leases = listing.into_live().into_iter().map(|it| it.at(Location::JumpHost)).collect();
    let inventory =
        Inventory::Bucket(Leases { listed_at: now, leases, expected: None, most_seen: 0 });
    let mut listeners = BTreeSet::new();
    for target in inventory.targets() {
        let host = target.address.host();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
        assert!(host.starts_with(|c| c != '-') && host.chars().all(is_plain), "{host:?}");
        assert!(listeners.insert(target.address.canonical()), "{target:?} is two members");
    }

    let mut evidence = Evidence::new(inventory.clone(), Vec::new(), inventory, now);
    evidence.pointer = Some(Pointers { opening: pointer.clone(), closing: pointer });
    let saved = serde_json::to_vec(&evidence).unwrap();
    assert_eq!(Evidence::from_json(&saved).as_ref(), Ok(&evidence));
    let report = evidence.convergence();
    assert!(!report.is_converged(), "no node was read");
    assert_is_text(&report.condition.message);
});

fn assert_is_text(message: &str) {
    assert!(!message.contains(Printable::escapes), "{message:?}");
}
