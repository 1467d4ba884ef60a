//! What `std`'s prelude would bring, and serde's two traits.

pub(crate) use alloc::{
    borrow::ToOwned,
    boxed::Box,
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};

pub(crate) use serde::{Deserialize, Serialize};
