//! What the webhook's and the dashboard's servers share.

use std::{io, net::SocketAddr, pin::pin, time::Duration};

use anyhow::Context;
use axum::{
    Router,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
    serve::Listener,
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use prometheus_client::{encoding::text::encode, registry::Registry};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::timeout,
};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than Go's clients keep an idle connection, so that none closes under a request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("can't listen on {address}"))
}

/// Serves `router` over each stream that `handshake` gives until told to stop, and then gives the
/// requests in flight `drain` to finish.
pub(crate) async fn until<S, H>(
    stop: impl Future<Output = ()>,
    drain: Duration,
    mut listener: TcpListener,
    handshake: impl Fn(TcpStream) -> H,
    router: Router,
) where
    S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    H: Future<Output = io::Result<S>> + Send + 'static,
{
    let (mut stop, connections) = (pin!(stop), GracefulShutdown::new());
    loop {
        // axum's `accept` rides out a shortage of descriptors.
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        // A connection that fails is its client's to report.
        let _ = stream.set_nodelay(true);
        let (stream, watcher) = (handshake(stream), connections.watcher());
        let service = TowerToHyperService::new(router.clone());
        tokio::spawn(async move {
            let stream = timeout(HANDSHAKE_TIMEOUT, stream).await.ok()?.ok()?;
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
            watcher.watch(http.serve_connection(TokioIo::new(stream), service)).await.ok()
        });
    }
    drop(listener);
    if timeout(drain, connections.shutdown()).await.is_err() {
        tracing::warn!("leaving connections that didn't finish");
    }
}

/// The answer to a Prometheus scrape.
pub(crate) fn metrics(registry: &Registry) -> Response {
    let mut text = String::new();
    encode(&mut text, registry).expect("a string takes any write");
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response()
}
