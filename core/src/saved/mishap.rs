//! The usual ways in which something else gets saved in place of a response.

use core::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::{prelude::*, text::display_as_json_name};

/// Why a file is no response of `GET /state`. The message never quotes the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Mishap {
    #[error("it is a directory, not a file: choose the files inside it")]
    Folder,
    #[error("it is empty: did the command that wrote it fail?")]
    Empty,
    #[error("it is an HTML page, such as a proxy's error page, and not JSON")]
    Html,
    #[error("it begins with HTTP headers: save only the body, without curl's -i")]
    HttpHeaders,
    #[error("it begins with a Markdown fence: save only the JSON inside")]
    MarkdownFence,
    #[error("it is neither UTF-8 nor UTF-16 with a byte-order mark")]
    Encoding,
    #[error("it is cut off: it ends before its JSON does")]
    CutOff,
    #[error(
        "it is a report, neither a response nor evidence: record evidence with `celld-state status --record FILE`"
    )]
    Report,
    #[error(
        "it is evidence, not a response: open it alone in the dashboard, or judge it with `celld-state replay`"
    )]
    Evidence,
    #[error("it is JSON, but neither a response of `GET /state` nor recorded evidence")]
    Unrelated,
}

impl Mishap {
    /// Tells what `text` is by its outermost keys. Of several lines of JSON, the first decides.
    /// Without a mishap it is a response, or something that only the decoder can refuse.
    pub fn of(text: &[u8]) -> Option<Self> {
        Self::at_a_glance(text).or_else(|| {
            let text = str::from_utf8(text).ok()?;
            let mut json = serde_json::Deserializer::from_str(text);
            let keys = match text.trim_start().starts_with('[') {
                true => IgnoredAny::deserialize(&mut json)
                    .map(|_| Keys { other: true, ..Keys::default() }),
                false => json.deserialize_map(Keys::default()),
            };
            match keys {
                Err(error) => error.is_eof().then_some(Self::CutOff),
                Ok(Keys { of_response: true, .. }) => None,
                Ok(Keys { readings: true, .. }) => Some(Self::Evidence),
                Ok(Keys { condition: true, .. }) => Some(Self::Report),
                Ok(Keys { other, .. }) => other.then_some(Self::Unrelated),
            }
        })
    }

    /// What shows without parsing, and is wrong with any file that should be JSON.
    pub fn at_a_glance(text: &[u8]) -> Option<Self> {
        match text.trim_ascii_start() {
            [] => Some(Self::Empty),
            [b'<', ..] => Some(Self::Html),
            [b'`', ..] => Some(Self::MarkdownFence),
            text if text.starts_with(b"HTTP/") => Some(Self::HttpHeaders),
            // A cut may fall inside a character.
            text => str::from_utf8(text).err().map(|error| match error.error_len() {
                Some(_) => Self::Encoding,
                None => Self::CutOff,
            }),
        }
    }
}

/// A [`Mishap`] in JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileError {
    /// The kind of fault.
    pub kind: FileErrorKind,
    /// The fault in words.
    pub message: String,
}

/// The ways in which a file is no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FileErrorKind {
    /// It isn't JSON, which the decoder calls the same.
    Malformed,
    /// It is recorded evidence.
    Evidence,
    /// It is some other JSON.
    NotAResponse,
}

display_as_json_name!(FileErrorKind);

impl From<Mishap> for FileError {
    fn from(mishap: Mishap) -> Self {
        let kind = match mishap {
            Mishap::Evidence => FileErrorKind::Evidence,
            Mishap::Report | Mishap::Unrelated => FileErrorKind::NotAResponse,
            _ => FileErrorKind::Malformed,
        };
        Self { kind, message: mishap.to_string() }
    }
}

/// Which keys an object has. A set of them all would cost as much memory as a large file does.
#[derive(Default)]
struct Keys {
    of_response: bool,
    readings: bool,
    condition: bool,
    other: bool,
}

impl<'de> Visitor<'de> for Keys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, IgnoredAny)) = object.next_entry::<String, _>()? {
            match key.as_str() {
                // Every release of celld sends at least one of these.
                "deployment" | "error" | "node_load" | "restoring" | "shutdown" => {
                    self.of_response = true;
                }
                "readings" => self.readings = true,
                "condition" => self.condition = true,
                _ => self.other = true,
            }
        }
        Ok(self)
    }
}
