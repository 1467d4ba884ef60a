//! Files that people save: what each one is, and whether several responses agree.

mod agreement;
mod mishap;

pub use agreement::{Agreement, SavedResponse, agreement};
pub use mishap::{FileError, FileErrorKind, Mishap};
