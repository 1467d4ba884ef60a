//! `webhook`: the server around the host's `Guard`. It only moves bytes.

mod body;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;
mod metrics;
mod secret_path;
mod tls;
mod validate;

use std::{
    future,
    net::SocketAddr,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::{Router, http::StatusCode, routing::get};
use celld_state::admission::MAX_REVIEW_TIME;

use self::{metrics::Metrics, secret_path::SecretPath};
use crate::{
    args::{Common, GuardArgs, Route},
    output::Exit,
    serve::{self, Limits, listen},
    signal,
};

/// How long the API server waits for a webhook that sets no `timeoutSeconds`.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The API server opens a connection for each concurrent review. No review lasts over 30 seconds,
/// and Kubernetes kills the process after that by default.
const REVIEWS: Limits =
    Limits { connections: 512, grace: Duration::from_secs(1), drain: MAX_REVIEW_TIME };
/// A probe waits only a second, so the queue before it must move fast.
const PROBES: Limits =
    Limits { connections: 64, grace: Duration::from_millis(25), drain: Duration::ZERO };

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to serve `POST /validate`, over TLS
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,
    /// The PEM certificate chain, reloaded when it changes
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// Its PEM private key
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    /// Answer only at `/validate/SECRET`, with the secret in this file [default: at `/validate`]
    #[arg(long, value_name = "FILE")]
    secret_path_file: Option<PathBuf>,
    /// Answer only clients with a certificate from one of these PEM authorities
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    /// Where to serve /healthz, /readyz and /metrics, without TLS [default: off]
    #[arg(long, value_name = "ADDR")]
    metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    guard: GuardArgs,
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    let stop = signal::stop()?;
    let tls = tls::watch(args.tls_cert, args.tls_key, args.client_ca).await?;
    let secret = SecretPath::watch(args.secret_path_file).await?;
    let metrics = Arc::new(Metrics::new());
    let client = common.sandboxed_client().await?.with_observer({
        let metrics = metrics.clone();
        move |reading| metrics.node_read(reading)
    });
    let guard = args.guard.guard(client, Some(Route::Direct)).await?;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tokio::spawn(memory::keep_trimmed());

    let listener = listen(args.listen).await?;
    let ready = Arc::new(AtomicBool::new(true));
    let mut metrics_address = None;
    if let Some(address) = args.metrics_listen {
        let listener = listen(address).await?;
        metrics_address = Some(listener.local_addr()?.to_string());
        let (plain, router) = (|it| future::ready(Ok(it)), probes(ready.clone(), metrics.clone()));
        tokio::spawn(serve::until(future::pending(), PROBES, listener, plain, router));
    }

    let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    log.with_writer(std::io::stderr).log_internal_errors(false).init();
    tracing::info!(address = %listener.local_addr()?, metrics = metrics_address, "listening");

    let stop = async {
        stop.await;
        ready.store(false, Ordering::Relaxed);
        tracing::info!("finishing the requests in flight");
    };
    let router = validate::router(guard, secret, metrics);
    serve::until(stop, REVIEWS, listener, |stream| tls.current().accept(stream), router).await;
    Ok(Exit::True)
}

/// Readiness ignores the API server and the nodes: an unready webhook would fail every request,
/// even those that need neither.
fn probes(ready: Arc<AtomicBool>, metrics: Arc<Metrics>) -> Router {
    let readiness = move || async move {
        match ready.load(Ordering::Relaxed) {
            true => (StatusCode::OK, "ok\n"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n"),
        }
    };
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(move || async move { metrics.scrape() }))
}
