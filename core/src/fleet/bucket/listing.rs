//! Which leases are worth fetching, and what each says.

use core::time::Duration;

use super::{Lease, leases::counts, parse};
use crate::{fleet::Location, prelude::*, text::quoted, time::Timestamp};

/// Like celld, we skip a lease that wasn't written for this long, or for three lifetimes.
const RECENT: Duration = Duration::from_secs(60);
/// Well over what celld writes in any field that we keep.
const MAX_FIELD_BYTES: usize = 300;

/// One object in the folder of the leases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name in that folder.
    pub name: String,
    /// When it was last written, by the bucket's clock.
    pub written_at: Timestamp,
}

/// Turns a listing into the leases that count. Dead leases pile up for good, so it asks only for
/// those that were written lately.
#[derive(Clone, Debug)]
pub struct Listing {
    listed_at: Timestamp,
    /// The newest write. Measuring from it leaves the bucket's clock free to differ from ours.
    newest: Timestamp,
    unfetched: Vec<Entry>,
    /// The longest that a lease was seen to last.
    lifetime: Duration,
    live: Vec<LiveLease>,
}

/// A lease that counts, whose address has yet to be looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveLease {
    /// The node's listener, as the lease gives it.
    pub address: String,
    process: String,
    expires_at: Timestamp,
}

impl LiveLease {
    /// The lease, with where its address leads.
    pub fn at(self, location: Location) -> Lease {
        let Self { address, process, expires_at } = self;
        Lease { address, process, expires_at, location }
    }
}

#[derive(Deserialize)]
struct Record {
    node: String,
    expires_ms: u64,
    #[serde(default)]
    addr: String,
    #[serde(default)]
    probe_public_key: String,
}

impl Listing {
    /// From the `entries` of a listing that began at `listed_at`.
    pub fn new(listed_at: Timestamp, mut entries: Vec<Entry>) -> Self {
        entries.retain(|entry| entry.name.ends_with(".json") && !entry.name.contains('/'));
        let newest = entries.iter().map(|entry| entry.written_at).max().unwrap_or(listed_at);
        let (newest, lifetime) = (newest.min(listed_at), Duration::ZERO);
        Self { listed_at, newest, unfetched: entries, lifetime, live: Vec::new() }
    }

    /// The entries to fetch next. Ask until there are none: a long lifetime makes older ones matter.
    pub fn wanted(&mut self) -> Vec<Entry> {
        let since = self.newest.minus(RECENT.max(self.lifetime.saturating_mul(3)));
        self.unfetched.extract_if(.., |entry| entry.written_at >= since).collect()
    }

    /// Takes in the content of an entry. One that can't be read may be a member's, so an error
    /// leaves the fleet without a list.
    pub fn add(&mut self, entry: &Entry, json: &[u8]) -> Result<(), String> {
        let unreadable =
            |cause: &str| format!("can't read the lease {}: {cause}", quoted(&entry.name));
        let Record { node, expires_ms, addr, probe_public_key } =
            parse(json, "a `node` and an `expires_ms`").map_err(|cause| unreadable(&cause))?;
        let expires_at = Timestamp::from_millis(expires_ms.try_into().unwrap_or(i64::MAX));
        let lasts = expires_at.as_millis().saturating_sub(entry.written_at.as_millis());
        self.lifetime = self.lifetime.max(Duration::from_millis(lasts.try_into().unwrap_or(0)));
        if !counts(expires_at, self.listed_at) {
            return Ok(());
        }
        if entry.name.strip_suffix(".json") != Some(&node) {
            return Err(unreadable("it names another node"));
        }
        if [&addr, &probe_public_key].iter().any(|it| it.is_empty() || it.len() > MAX_FIELD_BYTES) {
            return Err(unreadable("it has no usable `addr` and `probe_public_key`"));
        }
        self.live.push(LiveLease { address: addr, process: probe_public_key, expires_at });
        Ok(())
    }

    /// The leases that count.
    pub fn into_live(self) -> Vec<LiveLease> {
        self.live
    }
}
