//! The fields of `/state` that the rules read, as the node sent them.

use core::cmp::Ordering;

use serde::de::MapAccess;

use super::walk::{Member, Reader, Token};
use crate::prelude::*;

pub(super) const MAX_CO_HOSTED: usize = 100;
const MAX_WORKER_BYTES: usize = 256;

/// One field. Absent and null stay apart, and neither is zero or false.
#[derive(Default, PartialEq)]
pub(super) enum Field {
    #[default]
    Absent,
    Null,
    Bool(bool),
    Unsigned(u64),
    Text(String),
    Object,
    Other,
}

impl Reader for Field {
    fn token(&mut self, token: Token<'_>) {
        *self = match token {
            Token::Null => Self::Null,
            Token::Bool(value) => Self::Bool(value),
            Token::Unsigned(value) => Self::Unsigned(value),
            Token::Text(value) => Self::Text(value.to_owned()),
            Token::Object => Self::Object,
            Token::Other => Self::Other,
        };
    }
}

/// Declares an object whose members are read by their exact names. Its `shape` tells whether the
/// value was an object at all.
macro_rules! object {
    ($name:ident { $($member:ident: $reader:ty),* $(,)? }) => {
        #[derive(Default)]
        pub(super) struct $name {
            pub(super) shape: Field,
            $(pub(super) $member: $reader,)*
        }

        impl Reader for $name {
            fn token(&mut self, token: Token<'_>) {
                self.shape.token(token);
            }

            fn member<'de, A: MapAccess<'de>>(
                &mut self,
                key: &[u8],
                value: Member<'_, 'de, A>,
            ) -> Result<(), A::Error> {
                match key {
                    $(_ if key == stringify!($member).as_bytes() => value.read(&mut self.$member),)*
                    _ => value.skip(),
                }
            }
        }
    };
}

object!(Document {
    activation_waiting: Field,
    capacity_waiting: Field,
    deployment: Deployment,
    error: Field,
    node_load: NodeLoad,
    occupied: Field,
    owned_cells: Field,
    restoring: Field,
    shutdown: Shutdown,
});

object!(Deployment {
    cells: Cells,
    generation: Field,
    isolates: Isolates,
    prefix: Field,
    swapping: Field,
    version: Field,
});

object!(Isolates { services: Services });

object!(NodeLoad {
    draining: Field,
    in_use_bytes: Field,
    memory_headroom: Field,
    pressured: Field,
    rebalance_paused: Field,
    resident_cells: Field,
    rss_bytes: Field,
    sampled_ms: Field,
});

object!(Shutdown { runtime_generation: Field, schema_version: Field });

/// `deployment.isolates.services`, whose keys are the Workers that the node has loaded.
#[derive(Default)]
pub(super) struct Services {
    /// The first few in sorted order, so that the order of the keys changes nothing.
    pub(super) workers: Vec<String>,
}

impl Reader for Services {
    fn token(&mut self, _: Token<'_>) {}

    fn member<'de, A: MapAccess<'de>>(
        &mut self,
        key: &[u8],
        value: Member<'_, 'de, A>,
    ) -> Result<(), A::Error> {
        let name = String::from_utf8_lossy(key.get(..MAX_WORKER_BYTES).unwrap_or(key));
        let place = self.workers.partition_point(|other| **other < *name);
        // One more than is reported, since the primary is among them.
        if place <= MAX_CO_HOSTED {
            self.workers.insert(place, name.into());
            self.workers.truncate(MAX_CO_HOSTED + 1);
        }
        value.skip()
    }
}

/// `deployment.cells`, a map from each cell's id to its generation.
#[derive(Default)]
pub(super) struct Cells {
    pub(super) shape: Field,
    pub(super) tally: Tally,
}

impl Reader for Cells {
    fn token(&mut self, token: Token<'_>) {
        self.shape.token(token);
    }

    #[inline]
    fn member<'de, A: MapAccess<'de>>(
        &mut self,
        _: &[u8],
        value: Member<'_, 'de, A>,
    ) -> Result<(), A::Error> {
        value.read(&mut self.tally)
    }
}

/// The cells arrive before the node's own generation. No cell may be above that, so the highest
/// generation and how many cells have it are enough to count the pending ones afterwards.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) total: u64,
    pub(super) highest: u64,
    pub(super) at_highest: u64,
    pub(super) wrong_type: bool,
}

impl Reader for Tally {
    #[inline]
    fn token(&mut self, token: Token<'_>) {
        let Token::Unsigned(generation) = token else {
            self.wrong_type = true;
            return;
        };
        self.total = self.total.saturating_add(1);
        match generation.cmp(&self.highest) {
            Ordering::Greater => (self.highest, self.at_highest) = (generation, 1),
            Ordering::Equal => self.at_highest = self.at_highest.saturating_add(1),
            Ordering::Less => {}
        }
    }
}
