//! Keeps foreign text safe and lists short, in any message.

use core::fmt::{self, Display, Write};

use crate::prelude::*;

/// Shows text from a node or a user with its control and invisible characters escaped, so that it
/// stays text in a terminal, a log or a header.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl Printable<'_> {
    /// Whether `c` could move the cursor, break a line, hide itself or reorder its neighbours.
    pub fn escapes(c: char) -> bool {
        c.is_control()
            || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
    }
}

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match Self::escapes(c) {
            true => c.escape_default().fmt(f),
            false => f.write_char(c),
        })
    }
}

/// Foreign text in backticks, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", clipped(text, 96))
}

/// `text` made printable, in at most `max` bytes.
pub(crate) fn clipped(text: &str, max: usize) -> String {
    let mut text = Printable(text).to_string();
    if text.len() > max {
        text.truncate(text.floor_char_boundary(max.saturating_sub(3)));
        text.push_str("...");
    }
    text
}

/// "1 cell", "2 cells".
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// The first few of `items`, and how many more there are: a fleet can have thousands of members.
pub(crate) fn listed(items: &[String], separator: &str) -> String {
    const SHOWN: usize = 8;
    match items.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{}{separator}and {} more", shown.join(separator), rest.len())
        }
        _ => items.join(separator),
    }
}

/// Implements `Display` for enums without fields, by the name that each variant has in JSON.
macro_rules! display_as_json_name {
    ($($name:ty),*) => {$(
        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

pub(crate) use display_as_json_name;
