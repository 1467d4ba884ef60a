//! Fleets of Pods, read from the API server's own JSON.
//!
//! The host asks [`FleetRef::next_query`] what to fetch, puts the answer into [`Objects`], and
//! asks again until there is nothing left. Which Pods are members is decided here.

mod annotations;
mod budget;
mod fleet;
mod metrics;
mod objects;
mod owners;
mod pod;
mod quantity;
mod query;
mod search;
mod selector;
mod shared;

pub(crate) use annotations::{Annotations, OVERRIDE_ANNOTATION};
pub use budget::Budget;
pub use fleet::FleetRef;
pub(crate) use fleet::ListError;
pub(crate) use metrics::Metrics;
pub use metrics::{PodMetrics, Usage};
pub use objects::{CelldFleet, Kind, Workload};
pub(crate) use objects::{FLEET_LABEL, GUARD_LABEL, Metadata};
pub(crate) use owners::Owners;
pub use pod::Pod;
pub(crate) use pod::PodMember;
pub(crate) use query::{Api, LookupError};
pub use query::{Lookup, Objects, Query, Slot, is_name};
pub use search::{Found, Search};
pub use shared::{List, SharedInventory};
