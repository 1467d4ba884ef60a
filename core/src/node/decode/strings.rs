//! The two ways to have serde_json read a string.
//!
//! Asked for text, it checks every byte for control characters, eight at a time. Asked for bytes,
//! it skips that check and searches with SIMD. A body is nearly all cell ids, so that matters.

use alloc::borrow::Cow;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};
use wide::u8x16;

use crate::prelude::*;

/// Whether serde_json looks for control characters in a string.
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

/// Reads a string into `text`: its UTF-8, borrowed from the document unless it has escapes.
///
/// That is faster than returning it, which copies it through each layer of serde.
pub(super) struct ReadInto<'a, 'de> {
    pub(super) strings: Strings,
    pub(super) text: &'a mut Cow<'de, [u8]>,
}

impl<'de> DeserializeSeed<'de> for ReadInto<'_, 'de> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match self.strings {
            Strings::Checked => from.deserialize_str(self),
            Strings::Unchecked => from.deserialize_bytes(self),
        }
    }
}

impl<'de> Visitor<'de> for ReadInto<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<(), E> {
        self.visit_borrowed_bytes(text.as_bytes())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        *self.text = text.as_bytes().to_owned().into();
        Ok(())
    }

    #[inline]
    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<(), E> {
        *self.text = bytes.into();
        Ok(())
    }

    /// Escapes that were read as bytes may hold a lone surrogate.
    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<(), E> {
        self.visit_str(str::from_utf8(bytes).map_err(|_| E::custom("a lone surrogate"))?)
    }
}
