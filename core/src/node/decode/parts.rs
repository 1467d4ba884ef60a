//! The rules for the parts of a document.

use core::{cmp::Ordering, ops::RangeInclusive};

use super::document::{Cells, Document, Field, MAX_CO_HOSTED};
use crate::{
    node::{
        Application, Capacity, Load, MAX_FIGURE, PartError,
        PartErrorKind::{self, Identity, Invalid, Unsupported},
        State, Strain, worker_of,
    },
    prelude::*,
};

const MAX_IDENTITY_BYTES: usize = 128;

pub(super) fn state(document: Document) -> State {
    let (application, load) = (application(&document), load(&document));
    let stock = matches!(document.shutdown.shape, Field::Absent | Field::Null);
    State {
        capacity: capacity(&document, stock, &load),
        partial_load: load
            .is_err()
            .then(|| strain(&document))
            .filter(|it| *it != Strain::default()),
        co_hosted: co_hosted(document.deployment.isolates.services.workers, &application),
        application,
        load,
        stock,
    }
}

fn application(document: &Document) -> Result<Application, PartError> {
    let deployment = &document.deployment;
    if deployment.shape == Field::Absent {
        return Err(fault(
            Unsupported,
            "deployment",
            "is absent: celld is too old, or runs no code",
        ));
    }
    let runtime_generation = identity(document)?;
    deployment.shape.object("deployment")?;
    let generation = deployment.generation.number("deployment.generation", 1..=u64::MAX)?;
    Ok(Application {
        version: deployment.version.text("deployment.version", 256)?,
        prefix: deployment.prefix.text("deployment.prefix", 1024)?,
        generation,
        resident_cells: deployment.cells.tally.total,
        pending_cells: pending(&deployment.cells, generation)?,
        swapping_cells: deployment.swapping.number("deployment.swapping", 0..=1_000_000_000)?,
        restoring_cells: document.restoring.figure("restoring").ok(),
        runtime_generation,
    })
}

fn pending(Cells { shape, tally }: &Cells, generation: u64) -> Result<u64, PartError> {
    const NAME: &str = "deployment.cells";
    shape.object(NAME)?;
    if tally.wrong_type {
        return Err(fault(Invalid, NAME, "has a generation that is not an unsigned integer"));
    }
    match tally.highest.cmp(&generation) {
        Ordering::Less => Ok(tally.total),
        Ordering::Equal => Ok(tally.total.saturating_sub(tally.at_highest)),
        Ordering::Greater => Err(fault(Invalid, NAME, "has a generation above the node's own")),
    }
}

fn co_hosted(mut workers: Vec<String>, part: &Result<Application, PartError>) -> Vec<String> {
    let Ok(part) = part else { return Vec::new() };
    workers.retain(|worker| Some(worker.as_str()) != worker_of(&part.prefix));
    workers.truncate(MAX_CO_HOSTED);
    workers
}

fn capacity(
    document: &Document,
    stock: bool,
    load: &Result<Load, PartError>,
) -> Result<Capacity, PartError> {
    if stock {
        return Err(fault(Unsupported, "shutdown", "is absent: this celld reports no process id"));
    }
    if document.shutdown.schema_version != Field::Unsigned(1) {
        return Err(fault(Unsupported, "shutdown.schema_version", "is not 1"));
    }
    let runtime_generation = identity(document)?
        .ok_or_else(|| fault(Identity, "shutdown.runtime_generation", "is missing or empty"))?;
    // Every celld with an identity reports its load, so here one that is absent is a fault.
    document.node_load.shape.object("node_load")?;
    Ok(Capacity { runtime_generation, load: load.clone()? })
}

fn load(document: &Document) -> Result<Load, PartError> {
    let load = &document.node_load;
    if load.shape == Field::Absent {
        return Err(fault(Unsupported, "node_load", "is absent: celld reports it from 0.4.1 on"));
    }
    load.shape.object("node_load")?;
    Ok(Load {
        sampled_ms: load.sampled_ms.figure("node_load.sampled_ms")?,
        capacity_waiting: document.capacity_waiting.figure("capacity_waiting")?,
        activation_waiting: document.activation_waiting.figure("activation_waiting")?,
        restoring: document.restoring.figure("restoring")?,
        occupied: document.occupied.figure("occupied")?,
        owned_cells: document.owned_cells.figure("owned_cells")?,
        resident_cells: load.resident_cells.figure("node_load.resident_cells")?,
        rss_bytes: load.rss_bytes.figure("node_load.rss_bytes")?,
        in_use_bytes: load.in_use_bytes.figure("node_load.in_use_bytes")?,
        draining: load.draining.flag("node_load.draining")?,
        rebalance_paused: load.rebalance_paused.flag("node_load.rebalance_paused")?,
        pressured: load.pressured.flag("node_load.pressured")?,
        memory_headroom: load.memory_headroom.flag("node_load.memory_headroom")?,
    })
}

fn strain(document: &Document) -> Strain {
    let load = &document.node_load;
    Strain {
        restoring: document.restoring.figure("restoring").ok(),
        capacity_waiting: document.capacity_waiting.figure("capacity_waiting").ok(),
        activation_waiting: document.activation_waiting.figure("activation_waiting").ok(),
        draining: load.draining.flag("node_load.draining").ok(),
        pressured: load.pressured.flag("node_load.pressured").ok(),
        memory_headroom: load.memory_headroom.flag("node_load.memory_headroom").ok(),
    }
}

fn identity(document: &Document) -> Result<Option<String>, PartError> {
    match &document.shutdown.runtime_generation {
        Field::Text(text) if text.len() > MAX_IDENTITY_BYTES => {
            Err(fault(Identity, "shutdown.runtime_generation", "is over 128 bytes"))
        }
        Field::Text(text) if !text.is_empty() => Ok(Some(text.clone())),
        _ => Ok(None),
    }
}

impl Field {
    fn object(&self, name: &str) -> Result<(), PartError> {
        match self {
            Self::Object => Ok(()),
            _ => Err(self.is_not(name, "an object")),
        }
    }

    fn flag(&self, name: &str) -> Result<bool, PartError> {
        match self {
            Self::Bool(value) => Ok(*value),
            _ => Err(self.is_not(name, "true or false")),
        }
    }

    fn figure(&self, name: &str) -> Result<u64, PartError> {
        self.number(name, 0..=MAX_FIGURE)
    }

    fn number(&self, name: &str, range: RangeInclusive<u64>) -> Result<u64, PartError> {
        match self {
            Self::Unsigned(value) if range.contains(value) => Ok(*value),
            _ => {
                Err(self
                    .is_not(name, &format!("an integer from {} to {}", range.start(), range.end())))
            }
        }
    }

    fn text(&self, name: &str, max_bytes: usize) -> Result<String, PartError> {
        match self {
            Self::Text(text) if (1..=max_bytes).contains(&text.len()) => Ok(text.clone()),
            _ => Err(self.is_not(name, &format!("a string of 1 to {max_bytes} bytes"))),
        }
    }

    fn is_not(&self, name: &str, wanted: &str) -> PartError {
        match self {
            Self::Absent => fault(Invalid, name, "is missing"),
            Self::Null => fault(Invalid, name, "is null"),
            _ => fault(Invalid, name, &format!("is not {wanted}")),
        }
    }
}

#[cold]
fn fault(kind: PartErrorKind, field: &str, problem: &str) -> PartError {
    PartError { kind, message: format!("`{field}` {problem}") }
}
