//! Finds a repeated key without building a map.

use alloc::borrow::Cow;
use core::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::prelude::*;

/// The keys of every object that is open, innermost last.
#[derive(Default)]
pub(super) struct Keys<'de> {
    stack: Vec<Cow<'de, [u8]>>,
    hashes: Vec<u64>,
}

/// Where an open object's keys start.
pub(super) struct Mark(usize);

impl<'de> Keys<'de> {
    #[inline]
    pub(super) fn open(&self) -> Mark {
        Mark(self.stack.len())
    }

    #[inline]
    pub(super) fn push(&mut self, key: Cow<'de, [u8]>) {
        self.stack.push(key);
    }

    /// Forgets the object's keys, and tells whether they were all different.
    #[inline]
    pub(super) fn close(&mut self, Mark(start): Mark) -> bool {
        let keys = self.stack.get_mut(start..).unwrap_or_default();
        // Each test is cheaper than the next, and the last is O(n log n) whatever the hashes do.
        let distinct = ascend(keys) || hashes_differ(keys, &mut self.hashes) || {
            keys.sort_unstable();
            ascend(keys)
        };
        self.stack.truncate(start);
        distinct
    }
}

#[inline]
fn hashes_differ(keys: &[Cow<'_, [u8]>], hashes: &mut Vec<u64>) -> bool {
    hashes.clear();
    hashes.extend(keys.iter().map(|key| FixedState::default().hash_one(key)));
    hashes.sort_unstable();
    ascend(hashes)
}

#[inline]
fn ascend<T: Ord>(items: &[T]) -> bool {
    items.is_sorted_by(|a, b| a < b)
}
