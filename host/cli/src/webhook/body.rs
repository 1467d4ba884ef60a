//! Reads reviews, within a bound on the bytes of all of them together.

use std::time::Duration;

use axum::{
    body::{Body, HttpBody},
    http::StatusCode,
};
use celld_state::admission::{MAX_REVIEW_BYTES, MAX_REVIEW_TIME};
use http_body_util::{BodyExt, Limited};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::validate::Failed;

/// A review up to this size never waits behind large ones. The cap on connections bounds these.
const SMALL_BYTES: usize = 128 << 10;
/// For all the larger reviews in progress.
const BUDGET_BYTES: usize = 3 * MAX_REVIEW_BYTES;
/// How long a review may take to arrive once it is being read.
const READ_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Bodies(Semaphore);

pub(super) struct Review<'a> {
    pub(super) bytes: Vec<u8>,
    _share: SemaphorePermit<'a>,
}

impl Bodies {
    pub(super) fn new() -> Self {
        Self(Semaphore::new(BUDGET_BYTES))
    }

    /// Leaves a part of `allowed`, the time that the API server will wait, for the decision.
    pub(super) async fn read(&self, body: Body, allowed: Duration) -> Result<Review<'_>, Failed> {
        let allowed = allowed.min(MAX_REVIEW_TIME);
        let declared = body.size_hint().exact().map(|it| it.try_into().unwrap_or(usize::MAX));
        let share = match declared {
            Some(..=SMALL_BYTES) => 0,
            Some(length @ ..=MAX_REVIEW_BYTES) => length,
            Some(_) => return Err(too_large(body).await),
            None => MAX_REVIEW_BYTES,
        };
        let _share = timeout(allowed * 3 / 4, self.0.acquire_many(share as u32)).await;
        let _share = _share
            .map_err(|_| {
                (StatusCode::SERVICE_UNAVAILABLE, "too many large reviews at once".into())
            })?
            .expect("the semaphore is never closed");
        let bytes = timeout(READ_TIMEOUT.min(allowed / 2), collect(body, declared)).await;
        let bytes = bytes
            .map_err(|_| (StatusCode::REQUEST_TIMEOUT, "the review came too slowly".into()))??;
        Ok(Review { bytes, _share })
    }
}

/// Copies each piece as it comes, so that a review is never in memory twice.
async fn collect(mut body: Body, declared: Option<usize>) -> Result<Vec<u8>, Failed> {
    let mut bytes = Vec::with_capacity(declared.unwrap_or(0));
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| {
            (StatusCode::BAD_REQUEST, format!("can't read the review: {error}"))
        })?;
        let Some(data) = frame.data_ref() else { continue };
        if bytes.len() + data.len() > MAX_REVIEW_BYTES {
            return Err(too_large(body).await);
        }
        bytes.extend_from_slice(data);
    }
    Ok(bytes)
}

/// Discards the rest first: a client that is still sending would see a reset in place of the answer.
async fn too_large(body: Body) -> Failed {
    let mut rest = Limited::new(body, 4 * MAX_REVIEW_BYTES);
    let _ = timeout(READ_TIMEOUT, async { while let Some(Ok(_)) = rest.frame().await {} }).await;
    (StatusCode::PAYLOAD_TOO_LARGE, "the review is over 7 MiB".into())
}
