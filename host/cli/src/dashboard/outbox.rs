//! Sends documents within one budget of memory, so that viewers who stop reading can't pin a poll
//! each. When the budget is spent, those who wait for the oldest document are cut off.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use axum::{
    body::Body,
    http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, VARY},
    response::Response,
};
use bytes::Bytes;
use futures_util::stream;

use super::document::{Document, Encoding};

const BUDGET: usize = 8 << 20;
/// A stalled connection holds copies of at most 16 chunks, which is the length of hyper's queue.
const CHUNK: usize = 2 << 10;

/// The documents on their way, oldest first. A response holds only a weak reference to its own.
#[derive(Default)]
pub(super) struct Outbox(Mutex<VecDeque<Arc<Bytes>>>);

impl Outbox {
    pub(super) async fn send(
        &self,
        document: &Document,
        encoding: Encoding,
    ) -> anyhow::Result<Response> {
        let bytes = document.encoded(encoding).await?;
        let mut response = Response::builder()
            .header(CONTENT_TYPE, document.media_type)
            .header(CONTENT_LENGTH, bytes.len())
            .header(VARY, "accept-encoding");
        if encoding == Encoding::Gzip {
            response = response.header(CONTENT_ENCODING, "gzip");
        }
        let (length, held) = (bytes.len(), self.hold(bytes));
        let chunks = (0..length).step_by(CHUNK).map(move |start| {
            let bytes = held.upgrade().ok_or(io::ErrorKind::TimedOut)?;
            io::Result::Ok(Bytes::copy_from_slice(&bytes[start..length.min(start + CHUNK)]))
        });
        Ok(response.body(Body::from_stream(stream::iter(chunks)))?)
    }

    fn hold(&self, bytes: &Arc<Bytes>) -> Weak<Bytes> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|other| Arc::weak_count(other) > 0 && !Arc::ptr_eq(other, bytes));
        while held.iter().map(|other| other.len()).sum::<usize>() > BUDGET {
            held.pop_front();
        }
        held.push_back(Arc::clone(bytes));
        Arc::downgrade(bytes)
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    #[tokio::test]
    async fn only_the_oldest_unread_answers_are_cut_off() {
        let (outbox, mut unread) = (Outbox::default(), Vec::new());
        for _ in 0..5 {
            let document = Document::new("text/plain", vec![0; BUDGET / 2]);
            unread.push(outbox.send(&document, Encoding::Plain).await.unwrap());
        }
        let mut arrived = Vec::new();
        for response in unread {
            arrived.push(response.into_body().collect().await.is_ok());
        }
        assert_eq!(arrived, [false, false, true, true, true]);
    }
}
