//! One bounded `GET /state`.
//!
//! Each call has a connection of its own, driven by the caller's future. So dropping the future
//! closes the socket, and a connection that the node closed while idle can't be met. There is no
//! proxy, redirect or decompression to turn off, because nothing here has any.

use std::{
    error::Error,
    future::poll_fn,
    io,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use bytes::Bytes;
use celld_state::{Endpoint, Failure, FailureKind, Refusal, Timestamp};
use futures_util::{FutureExt, future::FusedFuture};
use http_body_util::{BodyExt, Empty};
use hyper::{
    Request, StatusCode,
    body::{Body, Incoming},
    client::conn::http1,
    header,
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::{Instant, timeout},
};

use crate::{
    budget::{Budget, Buffer, lacks_descriptors},
    clock,
    link::{LANE_TIME, Link, Timer},
};

/// hyper's buffer starts at 8 KiB, which is all that a waiting call holds, and grows to this.
const READ_BUFFER: usize = 64 << 10;
/// How long past the time limit a call waits for another to give up a descriptor.
const DESCRIPTOR_PATIENCE: Duration = Duration::from_secs(3);

/// What one call may cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) max_bytes: usize,
    pub(crate) timeout: Duration,
}

/// One call to one node.
pub(crate) struct Call<'a> {
    pub(crate) bounds: Bounds,
    budget: &'a Budget,
    link: &'a Link,
    timer: Timer<'a>,
    answered: AtomicBool,
}

/// A whole body that came with HTTP 200.
pub(crate) struct Answer<'a> {
    pub(crate) body: Buffer<'a>,
    /// When its head came. The body may have waited, and is no fresher for that.
    pub(crate) received_at: Timestamp,
}

impl<'a> Call<'a> {
    pub(crate) fn new(bounds: Bounds, budget: &'a Budget, link: &'a Link) -> Self {
        Self {
            bounds,
            budget,
            link,
            timer: Timer::start(link, bounds.timeout),
            answered: false.into(),
        }
    }

    /// Gives `call` a descriptor and the time limit. Running out of time is a failure of `kind`.
    pub(crate) async fn within(
        &self,
        kind: FailureKind,
        call: impl Future<Output = Result<Answer<'a>, Failure>>,
    ) -> Result<Answer<'a>, Failure> {
        let _descriptor = self.untimed(self.budget.descriptor()).await;
        tokio::select! {
            biased;
            result = call => result,
            () = self.timer.expired() => {
                let limit = self.bounds.timeout.as_secs_f32();
                let message = format!("timed out: no whole answer within {limit:.1} s");
                Err(Failure { kind, message })
            }
        }
    }

    /// Whether a response has begun, so that no failure can be a tunnel's refusal.
    #[cfg_attr(not(feature = "ssh"), expect(dead_code))]
    pub(crate) fn was_answered(&self) -> bool {
        self.answered.load(Ordering::Relaxed)
    }

    /// Waits for something that is none of the node's doing.
    pub(crate) async fn untimed<T>(&self, wait: impl Future<Output = T>) -> T {
        self.timer.pause_for(wait).await
    }

    /// Opens a connection, and tries again for as long as it is only short of a descriptor.
    pub(crate) async fn open<T, E: Error + 'static, F: Future<Output = Result<T, E>>>(
        &self,
        open: impl Fn() -> F,
    ) -> Result<T, E> {
        let since = Instant::now();
        let patience = self.bounds.timeout.saturating_add(DESCRIPTOR_PATIENCE);
        loop {
            match open().await {
                Err(error) if lacks_descriptors(&error) => {
                    if !self.untimed(self.budget.may_retry(since, patience)).await {
                        return Err(error);
                    }
                }
                result => {
                    self.budget.opened();
                    return result;
                }
            }
        }
    }

    /// Calls the node at its own address. `other_via` is the way to try if it refuses.
    pub(crate) async fn direct(
        &self,
        node: &Endpoint,
        other_via: &str,
    ) -> Result<Answer<'a>, Failure> {
        let unresolved = || connection_failure(format!("`{node}` wasn't resolved"));
        let address = node.address().ok_or_else(unresolved)?;
        let call = async {
            let stream = self.open(|| TcpStream::connect(address.socket())).await;
            self.get_state(stream.map_err(|error| unconnected(&error, other_via))?, node).await
        };
        self.within(FailureKind::Timeout, call).await
    }

    /// Sends the request down `stream`, which leads to `host`.
    pub(crate) async fn get_state(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        host: &Endpoint,
    ) -> Result<Answer<'a>, Failure> {
        let request = Request::get("/state")
            .header(header::HOST, host.to_string())
            .header(header::USER_AGENT, concat!("celld-state/", env!("CARGO_PKG_VERSION")))
            .header(header::CONNECTION, "close")
            .body(Empty::<Bytes>::new())
            .expect("an endpoint is a valid header value");
        let (mut sender, connection) = http1::Builder::new()
            .max_buf_size(READ_BUFFER)
            .handshake(TokioIo::new(stream))
            .await
            .map_err(broken)?;
        let mut connection = connection.fuse();
        let response =
            drive(&mut connection, sender.send_request(request)).await.map_err(broken)?;
        let received_at = clock::now();
        self.answered.store(true, Ordering::Relaxed);
        if response.status() != StatusCode::OK {
            return Err(Failure::status(response.status().as_u16()));
        }
        Ok(Answer { body: self.collect(&mut connection, response.into_body()).await?, received_at })
    }

    async fn collect(
        &self,
        connection: &mut (impl FusedFuture + Unpin),
        body: Incoming,
    ) -> Result<Buffer<'a>, Failure> {
        let length = match body.size_hint().exact().map(usize::try_from) {
            Some(Ok(announced)) if announced <= self.bounds.max_bytes => announced,
            Some(_) => return Err(Refusal::too_large(self.bounds.max_bytes).into()),
            None => self.bounds.max_bytes,
        };
        let turn = async { (self.link.lane().await, self.budget.buffer(length).await) };
        let (lane, buffer) = self.untimed(turn).await;
        let mut fill = pin!(self.fill(buffer, connection, body));
        let early = timeout(LANE_TIME, &mut fill).await;
        drop(lane);
        match early {
            Ok(filled) => filled,
            Err(_) => fill.await,
        }
    }

    async fn fill(
        &self,
        mut buffer: Buffer<'a>,
        connection: &mut (impl FusedFuture + Unpin),
        mut body: Incoming,
    ) -> Result<Buffer<'a>, Failure> {
        let transfer = self.timer.transfer();
        while let Some(frame) = drive(connection, body.frame()).await {
            let frame = frame.map_err(|error| {
                let (length, cause) = (buffer.len(), root_cause(&error));
                connection_failure(format!("the body was cut off after {length} bytes: {cause}"))
            })?;
            let data = frame.into_data().unwrap_or_default();
            // hyper holds a body to the length that it announced.
            if buffer.len() + data.len() > self.bounds.max_bytes {
                return Err(Refusal::too_large(self.bounds.max_bytes).into());
            }
            buffer.push(&data);
            transfer.received(data.len());
        }
        Ok(buffer)
    }
}

/// Runs the connection just ahead of `step`, which gets what it read or why it failed. What has
/// arrived is thus read in one go, with no trip through the scheduler.
async fn drive<T>(connection: &mut (impl FusedFuture + Unpin), step: impl Future<Output = T>) -> T {
    let mut step = pin!(step);
    poll_fn(|context| {
        if !connection.is_terminated() {
            _ = connection.poll_unpin(context);
        }
        step.as_mut().poll(context)
    })
    .await
}

fn unconnected(error: &io::Error, other_via: &str) -> Failure {
    connection_failure(match error.kind() {
        io::ErrorKind::ConnectionRefused => format!("connection refused: {}", refused(other_via)),
        _ => format!("can't connect: {error}"),
    })
}

/// What to make of a refused connection. Without that flag, celld takes a random loopback port.
pub(crate) fn refused(other_via: &str) -> String {
    format!(
        "is celld running, with --internal-listen on this port? Its listener may be bound to \
         another address: try --via {other_via}"
    )
}

fn broken(error: hyper::Error) -> Failure {
    connection_failure(format!("no HTTP response: {}", root_cause(&error)))
}

fn connection_failure(message: String) -> Failure {
    Failure { kind: FailureKind::Connection, message }
}

/// The outer errors of an HTTP stack name its layers. The innermost says what happened.
pub(crate) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}
