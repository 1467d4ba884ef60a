//! What celld's bucket knows: who the members are, and which version they should run.
//!
//! The host lists [`LEASES`], and fetches the leases that a [`Listing`] asks for and the [`POINTER`].
//! Nothing else in the bucket is ever read.

mod leases;
mod listing;
mod pointer;

use serde::de::DeserializeOwned;

pub use self::{
    leases::{Lease, Leases},
    listing::{Entry, Listing, LiveLease},
    pointer::{Pointer, Pointers},
};
use crate::prelude::*;

/// The folder of the leases, under the fleet's prefix.
pub const LEASES: &str = "nodes";
/// The key of the deployment pointer, under the fleet's prefix.
pub const POINTER: &str = "deploy/current.json";
/// The limit on a lease or the pointer. celld writes about 1 KiB.
pub const MAX_OBJECT_BYTES: usize = 64 << 10;

/// Reads a JSON object. The error says where it goes wrong, and quotes none of it.
fn parse<T: DeserializeOwned>(json: &[u8], needs: &str) -> Result<T, String> {
    if json.len() > MAX_OBJECT_BYTES {
        return Err("it is over 64 KiB".into());
    }
    let text = simdutf8::basic::from_utf8(json).ok();
    let object = text.filter(|text| text.trim_ascii_start().starts_with('{'));
    serde_json::from_str(object.ok_or("it is not a JSON object")?).map_err(|error| {
        match error.is_data() {
            true => format!("it needs {needs}, once each"),
            false => format!("its JSON breaks at line {}, column {}", error.line(), error.column()),
        }
    })
}
