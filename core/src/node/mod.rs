//! One response of `GET /state`: how it is decoded, and what it says.

mod decode;
mod load;
mod state;

pub use decode::{DEFAULT_MAX_BYTES, MAX_BYTES_CEILING, decode};
pub(crate) use load::MAX_FIGURE;
pub use load::{Capacity, Load, Shortage, Strain};
pub use state::{Application, PartError, PartErrorKind, Refusal, RefusalKind, State};
pub(crate) use state::{decimal, worker_of};
