//! The dashboard's server. Its page is tested in a browser, by tests/web.

mod access;
mod cost;
mod export;
mod polls;
mod soak;
