//! Counts who runs what, and tells who is out of step.

use alloc::collections::BTreeMap;

use super::{Finding, VersionCount};
use crate::{fleet::Expected, node::Application, prelude::*};

/// A version and its prefix.
pub(super) type Code<'a> = (&'a str, &'a str);

pub(super) fn code(part: &Application) -> Code<'_> {
    (&part.version, &part.prefix)
}

/// How many of some members run each version.
pub(crate) struct Versions<'a> {
    counts: BTreeMap<Code<'a>, u32>,
    expected: Option<&'a Expected>,
    /// The commonest of the versions that are allowed. On a tie there is none.
    usual: Option<Code<'a>>,
}

impl<'a> Versions<'a> {
    pub(crate) fn new(
        parts: impl Iterator<Item = &'a Application>,
        expected: Option<&'a Expected>,
    ) -> Self {
        let mut counts = BTreeMap::<_, u32>::new();
        for part in parts {
            let members = counts.entry(code(part)).or_default();
            *members = members.saturating_add(1);
        }
        let allowed = counts.iter().filter(|((version, prefix), _)| {
            expected.is_none_or(|expected| expected.matches(version, prefix))
        });
        let most = allowed.clone().map(|(_, members)| members).max();
        let mut commonest = allowed.filter(|(_, members)| Some(*members) == most);
        let usual = commonest.next().filter(|_| commonest.next().is_none()).map(|(code, _)| *code);
        Self { counts, expected, usual }
    }

    /// Sorted by version and prefix.
    pub(crate) fn counts(&self) -> Vec<VersionCount> {
        let row = |((version, prefix), nodes): (&Code<'_>, &u32)| VersionCount {
            version: (*version).into(),
            prefix: (*prefix).into(),
            nodes: *nodes,
        };
        self.counts.iter().map(row).collect()
    }

    /// How many versions there are.
    pub(super) fn len(&self) -> usize {
        self.counts.len()
    }

    /// How many members run the commonest version.
    pub(super) fn most(&self) -> u32 {
        self.counts.values().copied().max().unwrap_or(0)
    }

    /// Tells whether a member's version isn't the right one. That is the expected version if any
    /// member runs it, and otherwise the one that over half of a fleet of `size` runs.
    pub(super) fn wrong(&self, size: u32) -> impl Fn(&Application) -> bool {
        let is_run = |it: &&Expected| self.counts.keys().any(|code| it.matches(code.0, code.1));
        let expected = self.expected.filter(is_run);
        let majority = self.counts.iter().find(|(_, members)| **members > size / 2);
        move |part| match (expected, majority) {
            (Some(expected), _) => !expected.matches(&part.version, &part.prefix),
            (None, Some((usual, _))) => *usual != code(part),
            // No version here is right, and only an expected one makes them all wrong.
            (None, None) => self.expected.is_some(),
        }
    }

    /// How a member differs from the expected version, or else from the usual one.
    pub(crate) fn off_version(&self, part: &Application) -> Option<Finding> {
        let Application { version, prefix, .. } = part;
        let (runs, expected) = match self.expected {
            _ if self.usual == Some(code(part)) => return None,
            Some(expected) if expected.version != *version => (version, Some(&expected.version)),
            Some(expected) if !expected.matches(version, prefix) => {
                (prefix, expected.prefix.as_ref())
            }
            _ if self.has_two_prefixes(version) => (prefix, None),
            _ => (version, None),
        };
        Some(Finding::OffVersion { runs: runs.clone(), expected: expected.cloned() })
    }

    fn has_two_prefixes(&self, version: &str) -> bool {
        let second = self.counts.range((version, "")..).nth(1);
        second.is_some_and(|((other, _), _)| *other == version)
    }
}

/// What a member's cells are doing, unless they are at rest.
pub(crate) fn cells_moving(part: &Application) -> Option<Finding> {
    let (pending, swapping) = (part.pending_cells, part.swapping_cells);
    (pending > 0 || swapping > 0).then_some(Finding::CellsMoving { pending, swapping })
}
