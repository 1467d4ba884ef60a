//! The ways in which a node misbehaves, and the response that each makes.

use std::{io, time::Duration};

use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use http_body_util::StreamBody;
use hyper::{
    body::Frame,
    header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION},
    http,
};
use tokio::time::sleep;

use crate::Model;

pub(crate) type Response =
    hyper::Response<StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>>;

/// The pause between the pieces of a slow body.
const PAUSE: Duration = Duration::from_millis(50);

/// What a [`Node`](crate::Node) does in place of answering properly.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// Refuses connections and closes those it has. The port stays reserved.
    Refuse,
    /// Reads the request and never answers, as when the actor is stuck.
    Hang,
    /// Reads the request and closes the connection.
    HangUp,
    /// Answers properly, this much later.
    Delay(Duration),
    /// Sends the headers, then twenty bytes of the body a second.
    Trickle,
    /// Sends a chunked body that never ends, as fast as it is read.
    Endless,
    /// Pads the proper body with spaces to this many bytes.
    PadTo(usize),
    /// The same, and sends the last byte this much later.
    PadToAndLinger(usize, Duration),
    /// Sends the whole proper body, but closes one byte short of its `Content-Length`.
    ShortBody,
    /// Answers 307 with this `Location`.
    Redirect(String),
    /// Sends the proper body under this status.
    Status(u16),
    /// Answers 503 in plain text, as while recovering at start.
    Recovering,
    /// Answers 200 with [`Model::actor_stopped_body`].
    ActorStopped,
    /// Answers 200 with [`Model::control_only_body`].
    ControlOnly,
    /// Answers 200 with these bytes.
    Body(Vec<u8>),
}

impl Fault {
    /// What becomes of the proper response, whose body is `proper`. An error closes the connection.
    pub(crate) async fn respond(self, model: &Model, proper: [Bytes; 3]) -> io::Result<Response> {
        let length = proper.iter().map(Bytes::len).sum();
        let hang_up = || io::Error::from(io::ErrorKind::ConnectionAborted);
        match self {
            Self::Refuse | Self::HangUp => Err(hang_up()),
            Self::Hang => std::future::pending().await,
            Self::Delay(delay) => {
                sleep(delay).await;
                whole(json(), proper)
            }
            Self::Trickle => {
                let bytes = stream::iter(proper.concat()).then(|byte| async move {
                    sleep(PAUSE).await;
                    Ok(Bytes::from(vec![byte]))
                });
                streamed(json().header(CONTENT_LENGTH, length), bytes.boxed())
            }
            Self::Endless => {
                streamed(json(), stream::repeat(Bytes::from_static(&[b' '; 16384])).map(Ok).boxed())
            }
            Self::PadTo(size) => whole(
                json(),
                [proper.concat().into(), vec![b' '; size.saturating_sub(length)].into()],
            ),
            Self::PadToAndLinger(size, delay) => {
                let padding = Bytes::from(vec![b' '; size.saturating_sub(length + 1)]);
                let head = json().header(CONTENT_LENGTH, length + padding.len() + 1);
                let last = stream::once(async move {
                    sleep(delay).await;
                    Bytes::from_static(b" ")
                });
                let parts = stream::iter(proper.into_iter().chain([padding])).chain(last);
                streamed(head, parts.map(Ok).boxed())
            }
            Self::ShortBody => {
                // The pause lets hyper flush what it has before the error ends the connection.
                let cut = stream::once(sleep(PAUSE)).map(move |()| Err(hang_up()));
                streamed(
                    json().header(CONTENT_LENGTH, length + 1),
                    stream::iter(proper).map(Ok).chain(cut).boxed(),
                )
            }
            Self::Redirect(location) => whole(text(307).header(LOCATION, location), []),
            Self::Status(status) => whole(json().status(status), proper),
            Self::Recovering => whole(text(503), ["node is recovering\n".into()]),
            Self::ActorStopped => whole(json(), [model.actor_stopped_body().into()]),
            Self::ControlOnly => whole(json(), [model.control_only_body().into()]),
            Self::Body(bytes) => whole(json(), [bytes.into()]),
        }
    }
}

pub(crate) fn json() -> http::response::Builder {
    hyper::Response::builder().header(CONTENT_TYPE, "application/json")
}

pub(crate) fn text(status: u16) -> http::response::Builder {
    hyper::Response::builder().status(status).header(CONTENT_TYPE, "text/plain")
}

pub(crate) fn whole<const N: usize>(
    head: http::response::Builder,
    parts: [Bytes; N],
) -> io::Result<Response> {
    let length: usize = parts.iter().map(Bytes::len).sum();
    streamed(head.header(CONTENT_LENGTH, length), stream::iter(parts).map(Ok).boxed())
}

fn streamed(
    head: http::response::Builder,
    parts: BoxStream<'static, io::Result<Bytes>>,
) -> io::Result<Response> {
    head.body(StreamBody::new(parts.map(|part| part.map(Frame::data)).boxed()))
        .map_err(io::Error::other)
}
