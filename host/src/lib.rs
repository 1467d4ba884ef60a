//! Polls a celld fleet, and hands what it finds to [`celld_state`] to judge.
//!
//! ```no_run
//! use celld_state_host::{Expect, Fleet};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let fleet = Fleet::nodes(["127.0.0.2".parse()?, "127.0.0.3".parse()?]);
//! let report = fleet.expecting(Expect::version("5d41402abc4b2a76")).convergence().await?;
//! println!("{}: {}", report.condition.reason, report.condition.message);
//! # Ok(())
//! # }
//! ```
//!
//! The only request that a node ever gets is `GET /state`. Everything here runs on Tokio, and
//! dropping a future cancels its calls.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `bucket` | `Bucket`, whose leases list the members and whose pointer names their version |
//! | `ssh` | `Ssh`, which reads members through the system's `ssh`, on Unix |
//! | `kubernetes` | `Cluster`, `Fleet::pods`, `Fleets` for all of them, and `Guard`, which answers admission reviews |
//! | `wasmtime` | `Engine::wasm`, which runs the core as a WebAssembly module |

#[cfg(feature = "bucket")]
mod bucket;
mod budget;
mod client;
mod clock;
mod engine;
mod fleet;
#[cfg(feature = "kubernetes")]
mod kubernetes;
mod link;
mod members;
mod resolve;
#[cfg(feature = "ssh")]
mod ssh;
mod transport;
mod wait;

#[cfg(feature = "bucket")]
pub use bucket::{Bucket, BucketError};
pub use celld_state::{
    self, Address, CapacityReport, Departure, Endpoint, Evidence, Expect, Proof, RemovalReport,
    Report, State, Status,
};
pub use client::Client;
pub use engine::{Engine, EngineError};
#[cfg(feature = "wasmtime")]
pub use engine::{Limits, MODULE};
pub use fleet::{Fleet, Poll};
#[cfg(feature = "kubernetes")]
pub use kubernetes::{Cluster, ClusterError, Fleets, FleetsPoll, Guard, Via};
#[cfg(feature = "ssh")]
pub use ssh::{Destination, DestinationError, Ssh};
pub use wait::{Wait, WaitEnd, Waited};
