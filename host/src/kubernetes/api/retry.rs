//! One `GET`, carried through stalls, resets and an overloaded API server.

use std::{sync::Arc, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use futures_util::{StreamExt, stream::FuturesUnordered};
use http_body_util::BodyExt;
use hyper::{Request, Response, StatusCode, header};
use kube::client::Body;
use tokio::time::{Instant, timeout, timeout_at};

use super::{cause, pool::Pool, refusal};
use crate::transport::root_cause;

const MAX_BODY_BYTES: usize = 64 << 20;
/// A call with no sign of an answer for this long is sent again on a new connection.
const STALL: Duration = Duration::from_secs(1);
/// The pauses between attempts, unless the API server names its own.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_millis(500))
    .with_jitter();
/// With less time left than this, another attempt would only hide the cause behind a time-out.
pub(crate) const LAST_CALL: Duration = Duration::from_millis(200);

pub(super) const TOO_SLOW: &str = "the API server didn't answer in time";

/// When to give up.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub(super) deadline: Instant,
    pub(super) retries: usize,
}

/// Why an attempt brought no answer to keep.
struct Setback {
    cause: String,
    may_pass: bool,
    retry_after: Option<Duration>,
}

impl Setback {
    fn passing(cause: String) -> Self {
        Self { cause, may_pass: true, retry_after: None }
    }

    fn lasting(cause: String) -> Self {
        Self { cause, may_pass: false, retry_after: None }
    }
}

/// An answer that is neither a 429 nor a 5xx, or why there is none.
pub(super) async fn get(
    pool: &Arc<Pool>,
    url: &str,
    Patience { deadline, retries }: Patience,
) -> Result<(StatusCode, Vec<u8>), String> {
    let attempts = (|| attempt(pool, url))
        .retry(BACKOFF.with_max_times(retries))
        .when(|setback| setback.may_pass)
        .adjust(|setback, backoff| {
            let left = deadline.saturating_duration_since(Instant::now());
            let pause = backoff?.max(setback.retry_after.unwrap_or_default());
            // A pause that would outlast the deadline is cut short, for one more chance.
            (left > LAST_CALL).then(|| pause.min(left / 2))
        });
    match timeout_at(deadline, attempts).await {
        Ok(result) => result.map_err(|setback| setback.cause),
        Err(_) => Err(TOO_SLOW.into()),
    }
}

async fn attempt(pool: &Arc<Pool>, url: &str) -> Result<(StatusCode, Vec<u8>), Setback> {
    let (head, body) = first_response(pool, url).await?.into_parts();
    let body = read(pool, body).await?;
    if head.status != StatusCode::TOO_MANY_REQUESTS && !head.status.is_server_error() {
        return Ok((head.status, body));
    }
    let status: kube::core::Status = serde_json::from_slice(&body).unwrap_or_default();
    let seconds =
        head.headers.get(header::RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    Err(Setback {
        retry_after: seconds.map(Duration::from_secs),
        ..Setback::passing(refusal(head.status.as_u16(), &status.message))
    })
}

/// A slow API server can't be told from a dead connection, so a stalled call stays in the race.
async fn first_response(pool: &Arc<Pool>, url: &str) -> Result<Response<Body>, Setback> {
    let mut calls = FuturesUnordered::new();
    loop {
        let generation = pool.usable().await;
        calls.push(send(generation.client.clone(), url));
        // After 1, 2, 4 and 7 seconds, so as not to pile calls on a server that is only slow.
        let patience = STALL * (calls.len() as u32 - 1).max(1);
        let stall = async {
            tokio::time::sleep(patience).await;
            pool.replace(&generation).await;
        };
        tokio::select! {
            Some(response) = calls.next() => return response,
            () = stall => {}
        }
    }
}

async fn send(client: kube::Client, url: &str) -> Result<Response<Body>, Setback> {
    let request = Request::get(url).header(header::ACCEPT, "application/json").body(Body::empty());
    let request = request.map_err(|error| Setback::lasting(error.to_string()))?;
    client.send(request).await.map_err(|error| match error {
        kube::Error::Service(_) | kube::Error::HyperError(_) => Setback::passing(cause(&error)),
        _ => Setback::lasting(cause(&error)),
    })
}

async fn read(pool: &Arc<Pool>, mut body: Body) -> Result<Vec<u8>, Setback> {
    let (generation, mut bytes) = (pool.current(), Vec::new());
    loop {
        let frame = match timeout(2 * STALL, body.frame()).await {
            Ok(None) => return Ok(bytes),
            Ok(Some(frame)) => frame.map_err(|error| {
                Setback::passing(format!("broken answer: {}", root_cause(&error)))
            })?,
            Err(_) => {
                pool.replace(&generation).await;
                return Err(Setback::passing("the API server's answer stopped halfway".into()));
            }
        };
        bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        if bytes.len() > MAX_BODY_BYTES {
            return Err(Setback::lasting("the answer is over 64 MiB".into()));
        }
    }
}
