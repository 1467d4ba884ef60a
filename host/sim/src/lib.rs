//! A simulated celld fleet, for demos and for tests of anything that reads `GET /state`.
//!
//! - A [`Model`] is one node as a plain value: no socket, no clock, and the same bytes for the same seed.
//! - A [`Node`] serves a model over real HTTP, and can misbehave in each way that [`Fault`] lists.
//! - A [`Fleet`] is several nodes that take a deploy together.
//! - An [`Object`] is a lease or the deployment pointer, for a bucket.
//!
//! Nodes run on threads of their own, so they serve plain and `async` tests alike, and stop when dropped.
//! The crate shares no code with the decoder that it is used to test, so the two can't share a mistake.
//!
//! ```
//! use celld_state_sim::{Fault, Fleet};
//!
//! let fleet = Fleet::start(3, 100)?;
//! fleet[2].update(|node| node.fails_to_adopt = true);
//! fleet.deploy("v2");
//! fleet.swap_cells(60);
//! assert_eq!(fleet[0].model().pending(), 40);
//! assert_eq!(fleet[2].model().version(), celld_state_sim::FIRST_VERSION);
//!
//! fleet[1].set_fault(Fault::Hang);
//! println!("celld-state status --node {}", fleet.address_list());
//! # Ok::<(), std::io::Error>(())
//! ```

mod body;
mod bucket;
mod fault;
mod fleet;
mod gate;
mod model;
mod node;
mod server;

pub use bucket::{LEASE_MS, Object};
pub use fault::Fault;
pub use fleet::Fleet;
pub use gate::Gate;
pub use model::{FIRST_VERSION, Load, Model, Runtime, WORKER};
pub use node::{Node, Traffic};
