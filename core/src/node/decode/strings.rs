//! The two ways to have serde_json read a string.
//!
//! Asked for text, it checks every byte for control characters, eight at a time. Asked for bytes,
//! it skips that check and searches with SIMD. A body is nearly all cell ids, so that matters.

use alloc::borrow::Cow;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};
use wide::u8x16;

use crate::prelude::*;

/// Reads a string as its UTF-8, borrowed from the document unless it has escapes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strings {
    /// Right for any document.
    Checked,
    /// Right only where [`Strings::fastest_for`] says so.
    Unchecked,
}

impl Strings {
    /// A document with no control character at all, as celld sends it, has none in a string.
    #[inline]
    pub(super) fn fastest_for(document: &str) -> Self {
        let text = document.as_bytes().trim_ascii();
        // A pretty-printed document is told by its first page.
        if text.chunks(4096).any(has_control) { Self::Checked } else { Self::Unchecked }
    }
}

#[inline]
fn has_control(page: &[u8]) -> bool {
    let (blocks, rest) = page.as_chunks::<64>();
    let (space, vector) = (u8x16::splat(b' '), u8x16::from_array);
    let least = blocks.iter().fold(space, |least, block| match block.as_chunks() {
        ([a, b, c, d], _) => least.min(vector(*a).min(vector(*b)).min(vector(*c).min(vector(*d)))),
        _ => u8x16::splat(0),
    });
    least != space || rest.iter().any(|byte| *byte < b' ')
}

impl<'de> DeserializeSeed<'de> for Strings {
    type Value = Cow<'de, [u8]>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        match self {
            Self::Checked => from.deserialize_str(self),
            Self::Unchecked => from.deserialize_bytes(self),
        }
    }
}

impl<'de> Visitor<'de> for Strings {
    type Value = Cow<'de, [u8]>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.as_bytes().into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.as_bytes().to_owned().into())
    }

    #[inline]
    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(bytes.into())
    }

    /// Escapes that were read as bytes may hold a lone surrogate.
    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        self.visit_str(str::from_utf8(bytes).map_err(|_| E::custom("a lone surrogate"))?)
    }
}

/// Passes over a string as [`Strings::Unchecked`] does. With nothing to return, it is much faster.
pub(super) struct Unread;

impl<'de> DeserializeSeed<'de> for Unread {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_bytes(self)
    }
}

impl<'de> Visitor<'de> for Unread {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Strings::Unchecked.expecting(f)
    }

    #[inline]
    fn visit_borrowed_bytes<E>(self, _: &'de [u8]) -> Result<(), E> {
        Ok(())
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<(), E> {
        Strings::Unchecked.visit_bytes(bytes).map(drop)
    }
}
