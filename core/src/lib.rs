//! Is the new code really running on every celld node, and is it safe to disturb the fleet now?
//!
//! Bytes and facts go in and verdicts come out. There is no I/O and no clock here, so the answer
//! is the same natively, under wasmtime and in a browser. `celld-state-host` does the fetching.
//!
//! | Question | Function |
//! | --- | --- |
//! | What does this `GET /state` body say? | [`decode()`] |
//! | Has the fleet converged? | [`Evidence::convergence`] |
//! | Can it lose a member? | [`Evidence::capacity`] |
//! | May this member go? | [`Evidence::removal`] |
//! | May this Kubernetes request go ahead? | [`admission::admit`] |
//!
//! ```
//! use celld_state::{Evidence, Expect, Inventory, Reading, Reason, Timestamp};
//!
//! let body = br#"{"deployment": {"version": "v2", "prefix": "deploy/chat/v2", "generation": 2,
//!                                "swapping": 0, "cells": {"Room:a": 1, "Room:b": 2}}}"#;
//! let state = celld_state::decode(body, celld_state::DEFAULT_MAX_BYTES)?;
//!
//! let now = Timestamp::from_millis(1_800_000_000_000);
//! let inventory = Inventory::of(["127.0.0.1:8081".parse()?]);
//! let reading = Reading { member: "127.0.0.1:8081".into(), received_at: now, state: Ok(state) };
//! let evidence = Evidence::new(inventory.clone(), vec![reading], inventory, now);
//!
//! let report = evidence.expecting(Expect::version("v2")).convergence();
//! assert_eq!(report.condition.reason, Reason::Converging);
//! assert_eq!(report.application.pending_cells, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(
        clippy::arithmetic_side_effects,
        clippy::expect_used,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::string_slice,
        clippy::unwrap_used
    )
)]

extern crate alloc;

// The folders follow the data. Each module uses only those above it.
mod prelude;

mod text;

mod time;

mod answer;

mod node;

mod fleet;

mod verdict;

pub mod saved;

pub mod admission;

pub mod json;

pub use fleet::{
    Address, AddressError, Baseline, Change, DEFAULT_PORT, Departure, DeployError, DeployLog,
    Deployed, Endpoint, Evidence, Expect, Expected, Failure, FailureKind, Host, Inventory,
    Location, Proof, Question, Reading, Target, bucket, kubernetes,
};
pub use node::{
    Application, Capacity, DEFAULT_MAX_BYTES, Load, MAX_BYTES_CEILING, PartError, PartErrorKind,
    Refusal, RefusalKind, Shortage, State, Strain, decode,
};
pub use text::Printable;
pub use time::{Staleness, Timestamp, TimestampError};
pub use verdict::{
    ApplicationStatus, CapacityReport, CapacityRow, Condition, ConditionType,
    DEFAULT_MAX_RESTORING, Finding, FleetFinding, MemberReason, NoSample, NodeRow, OverrideFault,
    Reason, Release, Removal, RemovalReport, RemovalRow, Report, Rule, Sample, Status,
    VersionCount,
};
