//! The strict, one-pass decoder of `GET /state`.
//!
//! `walk` checks every value of the document, `document` picks out the fields as they pass, and
//! `parts` holds the rules for those fields.

mod document;
mod keys;
mod parts;
mod strings;
mod walk;

use self::document::{Document, Field};
use super::{Refusal, RefusalKind, State};
use crate::prelude::*;

/// The default limit on a body: 1 MiB, or about 4,700 resident cells.
pub const DEFAULT_MAX_BYTES: usize = 1 << 20;

/// The most that the limit can be raised to: 64 MiB.
pub const MAX_BYTES_CEILING: usize = 64 << 20;

/// Decodes a body of at most `max_bytes`, which is itself held to [`MAX_BYTES_CEILING`].
// Inlined, the loop is compiled with its caller, so the rest of this crate can be built for size.
#[inline]
pub fn decode(body: &[u8], max_bytes: usize) -> Result<State, Refusal> {
    let max_bytes = max_bytes.min(MAX_BYTES_CEILING);
    if body.len() > max_bytes {
        return Err(Refusal::too_large(max_bytes));
    }
    let text = simdutf8::basic::from_utf8(body).map_err(|_| malformed("it is not UTF-8"))?;

    let document: Document = walk::read(text)?;
    if document.shape != Field::Object {
        return Err(malformed("it is another kind of JSON value"));
    }
    if let (Field::Text(error), Field::Absent) = (&document.error, &document.deployment.shape) {
        // Any other text could hold the application's data.
        let message = match error.as_str() {
            "actor_stopped" => "the node's actor has stopped (`actor_stopped`)",
            _ => "the node sent an `error` in place of its state",
        };
        return Err(Refusal { kind: RefusalKind::NodeError, message: message.into() });
    }
    Ok(parts::state(document))
}

fn malformed(cause: &str) -> Refusal {
    Refusal { kind: RefusalKind::Malformed, message: format!("not one JSON object: {cause}") }
}

impl Refusal {
    /// The refusal of a body over `max_bytes`, for a reader that stops before the end.
    pub fn too_large(max_bytes: usize) -> Self {
        let message = format!("the body is over the limit of {max_bytes} bytes");
        Self { kind: RefusalKind::TooLarge, message }
    }
}
