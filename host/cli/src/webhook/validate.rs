//! `POST /validate`.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Body,
    extract::{Query, State},
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::post,
};
use celld_state::{
    admission::Decision,
    json::{CallError, CallErrorKind},
};
use celld_state_host::{EngineError, Guard};
use serde::Deserialize;
use tokio::time::Instant;

use super::{DEFAULT_TIMEOUT, Metrics, SecretPath, body::Bodies};

struct Webhook {
    guard: Guard,
    secret: SecretPath,
    bodies: Bodies,
    metrics: Arc<Metrics>,
}

#[derive(Deserialize)]
struct Parameters {
    /// How long the API server will wait, such as `10s`.
    timeout: Option<String>,
}

/// A failed call, which leaves the request to the webhook's `failurePolicy`.
pub(super) type Failed = (StatusCode, String);

pub(super) fn router(guard: Guard, secret: SecretPath, metrics: Arc<Metrics>) -> Router {
    Router::new()
        .route("/validate", post(validate))
        .route("/validate/{secret}", post(validate))
        .with_state(Arc::new(Webhook { guard, secret, bodies: Bodies::new(), metrics }))
}

async fn validate(
    State(webhook): State<Arc<Webhook>>,
    Query(parameters): Query<Parameters>,
    uri: Uri,
    body: Body,
) -> Response {
    if !webhook.secret.admits(uri.path()) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let began = Instant::now();
    let allowed = parameters.timeout.and_then(|text| humantime::parse_duration(&text).ok());
    let result = decide(&webhook, body, began, allowed.unwrap_or(DEFAULT_TIMEOUT)).await;

    let elapsed = began.elapsed();
    let duration_us = elapsed.as_micros() as u64;
    webhook.metrics.decided(result.as_ref().ok(), elapsed);
    match result {
        Ok(Decision { review, kind, outcome, rule, object, .. }) => {
            let (uid, cause) = (&review.response.uid, &review.response.audit_annotations.message);
            let rule = u8::from(rule);
            tracing::info!(uid, %kind, object, %outcome, rule, cause, duration_us, "decision");
            Json(review).into_response()
        }
        Err((status, cause)) => {
            tracing::warn!(
                outcome = "failed",
                status = status.as_u16(),
                cause,
                duration_us,
                "decision"
            );
            (status, cause).into_response()
        }
    }
}

async fn decide(
    webhook: &Webhook,
    body: Body,
    began: Instant,
    allowed: Duration,
) -> Result<Decision, Failed> {
    let review = webhook.bodies.read(body, allowed).await?;
    let left = allowed.saturating_sub(began.elapsed());
    webhook.guard.review(&review.bytes, left).await.map_err(|error| {
        let status = match error {
            EngineError::Call(CallError { kind: CallErrorKind::InvalidReview, .. }) => {
                StatusCode::BAD_REQUEST
            }
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, error.to_string())
    })
}
