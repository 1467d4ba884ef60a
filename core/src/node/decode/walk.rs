//! Visits every value of a document once, and enforces what holds for all of them: bounded depth
//! and no repeated key. serde's `IgnoredAny` checks neither, so even unread values come this way.

use core::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{
    keys::Keys,
    malformed,
    strings::{Strings, Unread},
};
use crate::{
    node::{Refusal, RefusalKind},
    prelude::*,
};

const MAX_DEPTH: u8 = 64;

/// A value, as far as a [`Reader`] cares.
pub(super) enum Token<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Text(&'a str),
    /// An object, whose members follow.
    Object,
    /// An array, a negative number, or one with a fraction or an exponent.
    Other,
}

/// Takes what it wants from one value. It can't fail, so a wrong field spoils one part at most.
pub(super) trait Reader {
    fn token(&mut self, token: Token<'_>);

    #[inline]
    fn member<'de, A: MapAccess<'de>>(
        &mut self,
        _key: &[u8],
        value: Member<'_, 'de, A>,
    ) -> Result<(), A::Error> {
        value.skip()
    }
}

#[derive(Default)]
struct Skip {
    was_text: bool,
}

impl Reader for Skip {
    #[inline]
    fn token(&mut self, token: Token<'_>) {
        self.was_text = matches!(token, Token::Text(_));
    }
}

/// Walks `text`, which must hold exactly one JSON value.
pub(super) fn read<R: Reader + Default>(text: &str) -> Result<R, Refusal> {
    let strings = Strings::fastest_for(text);
    match pass(text, strings) {
        // The fast way may have guessed wrong, and its errors may quote the document.
        Err(_) if strings == Strings::Unchecked => pass(text, Strings::Checked),
        result => result,
    }
}

#[inline(never)]
fn pass<R: Reader + Default>(text: &str, strings: Strings) -> Result<R, Refusal> {
    let mut walk = Walk { strings, keys: Keys::default(), depth: 0, fault: None };
    let (mut json, mut reader) = (serde_json::Deserializer::from_str(text), R::default());
    let result = Value { walk: &mut walk, reader: &mut reader }.deserialize(&mut json);
    match (result.and_then(|()| json.end()), walk.fault) {
        (Ok(()), _) => Ok(reader),
        (Err(error), Some(kind)) => Err(Refusal { kind, message: error.to_string() }),
        (Err(error), None) => Err(malformed(&error.to_string())),
    }
}

struct Walk<'de> {
    strings: Strings,
    keys: Keys<'de>,
    /// How many containers are open.
    depth: u8,
    fault: Option<RefusalKind>,
}

impl Walk<'_> {
    #[cold]
    fn refuse<E: de::Error>(&mut self, kind: RefusalKind, message: &str) -> E {
        self.fault = Some(kind);
        E::custom(message)
    }

    #[inline]
    fn inside<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.depth;
        self.depth = outer.saturating_add(1);
        let result = contents(self);
        self.depth = outer;
        result
    }
}

/// The value of an object's member, not yet read.
pub(super) struct Member<'a, 'de, A> {
    walk: &'a mut Walk<'de>,
    object: &'a mut A,
}

impl<'de, A: MapAccess<'de>> Member<'_, 'de, A> {
    #[inline]
    pub(super) fn read(self, reader: &mut impl Reader) -> Result<(), A::Error> {
        self.object.next_value_seed(Value { walk: self.walk, reader })
    }

    #[inline]
    pub(super) fn skip(self) -> Result<(), A::Error> {
        self.read(&mut Skip::default())
    }
}

struct Value<'a, 'de, R> {
    walk: &'a mut Walk<'de>,
    reader: &'a mut R,
}

impl<R: Reader> Value<'_, '_, R> {
    #[inline]
    fn scalar<E>(self, token: Token<'_>) -> Result<(), E> {
        self.reader.token(token);
        Ok(())
    }
}

impl<'de, R: Reader> DeserializeSeed<'de> for Value<'_, 'de, R> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if self.walk.depth > MAX_DEPTH {
            let message = "a value lies inside more than 64 containers";
            return Err(self.walk.refuse(RefusalKind::TooDeep, message));
        }
        from.deserialize_any(self)
    }
}

impl<'de, R: Reader> Visitor<'de> for Value<'_, 'de, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.scalar(Token::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(Token::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.scalar(Token::Unsigned(value))
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        self.scalar(Token::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        self.scalar(Token::Other)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.scalar(Token::Text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, array: A) -> Result<(), A::Error> {
        self.reader.token(Token::Other);
        self.walk.inside(|walk| elements(walk, array))
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<(), A::Error> {
        self.reader.token(Token::Object);
        self.walk.inside(|walk| members(walk, object, self.reader))
    }
}

fn elements<'de, A: SeqAccess<'de>>(walk: &mut Walk<'de>, mut array: A) -> Result<(), A::Error> {
    let mut element = Skip::default();
    while array.next_element_seed(Value { walk, reader: &mut element })?.is_some() {
        // Guess that a list which has a string has only strings from there on, like those of cell ids.
        if element.was_text && walk.strings == Strings::Unchecked {
            while array.next_element_seed(Unread)?.is_some() {}
            break;
        }
    }
    Ok(())
}

fn members<'de, A: MapAccess<'de>>(
    walk: &mut Walk<'de>,
    mut object: A,
    reader: &mut impl Reader,
) -> Result<(), A::Error> {
    let mark = walk.keys.open();
    while let Some(key) = object.next_key_seed(walk.strings)? {
        reader.member(&key, Member { walk, object: &mut object })?;
        walk.keys.push(key);
    }
    match walk.keys.close(mark) {
        true => Ok(()),
        // The key may be a cell's id, so only its place is told.
        false => Err(walk.refuse(RefusalKind::DuplicateKey, "a key repeats in the object ending")),
    }
}
