//! Who a fleet's members are, and what one poll saw of each.
//!
//! The host hands in [`Evidence`]: an [`Inventory`], a [`Reading`] of each member, and a second
//! inventory. Each inventory gives `Members`, and `Poll` joins the three, member by member.

mod address;
mod baseline;
pub mod bucket;
mod change;
mod deploy;
mod endpoint;
mod evidence;
mod expect;
mod inventory;
pub mod kubernetes;
mod location;
mod members;
mod obstacle;
mod poll;
mod reading;

pub use address::{Address, AddressError, DEFAULT_PORT};
pub use baseline::{Baseline, Proof};
pub use change::Change;
pub use deploy::{DeployError, DeployLog, Deployed};
pub use endpoint::Endpoint;
pub use evidence::{Departure, Evidence, Question};
pub use expect::{Expect, Expected};
pub use inventory::Inventory;
pub use location::{Host, Location};
pub use members::Target;
pub(crate) use members::{Member, Members, Unlisted, count};
pub(crate) use obstacle::Obstacle;
pub(crate) use poll::{Observation, Poll, Unanswered};
pub use reading::{Failure, FailureKind, Reading};
