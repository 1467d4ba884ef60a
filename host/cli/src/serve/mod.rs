//! The server behind every listener. No client can take unbounded memory, descriptors or time from it.

mod connections;
pub(crate) mod reload;

use std::{convert::Infallible, io, net::SocketAddr, time::Duration};

use anyhow::Context;
use axum::{Router, serve::Listener};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::TokioIo,
    server::graceful::{GracefulShutdown, Watcher},
    service::TowerToHyperService,
};
use prometheus_client::{encoding::text::encode, registry::Registry};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpSocket, TcpStream},
    time::{interval, timeout},
};
use tokio_io_timeout::TimeoutWriter;

use self::connections::{Activity, Connections, FIRST_REQUEST};

const MAX_HEADER_BYTES: usize = 32 << 10;
/// For each direction of a connection.
const MAX_BUFFER_BYTES: usize = 64 << 10;
/// How long a client may go without reading any of its answer.
const WRITE_STALL: Duration = Duration::from_secs(10);
/// Connections that the kernel holds until they are accepted. One that doesn't fit waits a second.
const BACKLOG: u32 = 1024;
/// With this `ulimit -n`, full listeners leave half of it to polls, and some to the API server.
const ENOUGH_DESCRIPTORS: u64 = 1536;

/// What differs between listeners.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How many may be open. A process with few descriptors takes fewer, in proportion.
    pub(crate) connections: u64,
    /// How long a connection with no request keeps its place when the listener is full.
    pub(crate) grace: Duration,
    /// How long the requests in flight may take once the server is told to stop.
    pub(crate) drain: Duration,
}

impl Limits {
    fn cap(self) -> usize {
        let descriptors = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(ENOUGH_DESCRIPTORS);
        (self.connections * descriptors.min(ENOUGH_DESCRIPTORS) / ENOUGH_DESCRIPTORS).max(2)
            as usize
    }
}

pub(crate) async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let another process take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bind().with_context(|| format!("can't listen on {address}"))
}

/// Serves `router` over each stream that `handshake` gives, until told to stop.
///
/// A handler that reads a body must bound its size and its time.
pub(crate) async fn until<S, H>(
    stop: impl Future<Output = ()>,
    limits: Limits,
    mut listener: TcpListener,
    handshake: impl Fn(TcpStream) -> H,
    router: Router,
) where
    S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    H: Future<Output = io::Result<S>> + Send + 'static,
{
    let (mut connections, shutdown) =
        (Connections::new(limits.cap(), limits.grace), GracefulShutdown::new());
    let accept = async {
        let mut every_second = interval(Duration::from_secs(1));
        loop {
            tokio::select! {
                // axum's `accept` rides out a shortage of descriptors.
                (stream, _) = Listener::accept(&mut listener) => {
                    connections.make_room().await;
                    let _ = stream.set_nodelay(true);
                    let activity = Activity::new();
                    let task = serve(handshake(stream), router.clone(), activity.clone(), shutdown.watcher());
                    connections.add(tokio::spawn(task), activity);
                }
                _ = every_second.tick() => connections.close_overdue(),
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    if timeout(limits.drain, shutdown.shutdown()).await.is_err() {
        tracing::warn!("leaving connections that didn't finish");
    }
}

/// A connection that fails is its client's to report.
async fn serve<S: AsyncRead + AsyncWrite + 'static>(
    handshake: impl Future<Output = io::Result<S>>,
    router: Router,
    activity: Activity,
    shutdown: Watcher,
) {
    let Ok(Ok(stream)) = timeout(FIRST_REQUEST, handshake).await else { return };
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(WRITE_STALL));

    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        activity.begin_request();
        let (response, activity) = (router.call(request), activity.clone());
        async move {
            let Ok(response) = response.await;
            activity.end_request(response.status().is_success());
            Ok::<_, Infallible>(response)
        }
    });
    let mut http = http1::Builder::new();
    http.max_header_size(MAX_HEADER_BYTES).max_buf_size(MAX_BUFFER_BYTES);
    let _ = shutdown.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service)).await;
}

pub(crate) const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The body of the answer to a Prometheus scrape.
pub(crate) fn metrics(registry: &Registry) -> String {
    let mut text = String::new();
    encode(&mut text, registry).expect("a string takes any write");
    text
}
