//! A relay in front of the real API server that fails as load balancers and overloaded servers do.

use std::{
    future::pending,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::bail;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, Full, StreamBody, combinators::BoxBody};
use hyper::{Request, Response, body::Frame, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet, time::sleep};

use super::{Api, ControlPlane, User};
use crate::{net::accept, plain_kubeconfig};

type Answer = Response<BoxBody<Bytes, std::convert::Infallible>>;
type Plan = Box<dyn FnMut(&str) -> Option<ApiFault> + Send>;

/// What becomes of one call.
#[derive(Clone, Copy, Debug)]
pub enum ApiFault {
    /// The real answer, from the moment of the call, comes this much later.
    Delay(Duration),
    /// 429, with `Retry-After: 1`.
    Throttle,
    /// This status, with no body.
    Status(u16),
    /// 200, with JSON that isn't the API server's.
    Foreign,
    /// The connection is reset.
    Reset,
    /// No answer, ever.
    Hang,
    /// Half of the answer, and then nothing.
    HangHalfway,
}

/// Relays calls, as one user, until it is dropped.
pub struct FaultyApi {
    /// A kubeconfig that leads through the relay.
    pub kubeconfig: PathBuf,
    state: Arc<Mutex<State>>,
    _task: JoinSet<()>,
}

#[derive(Default)]
struct State {
    plan: Option<Plan>,
    connections: usize,
    /// Connections numbered below this have gone silent.
    silent_below: usize,
    calls: Vec<String>,
    /// The longest chain of calls in which each began after the one before was answered.
    round_trips: usize,
}

impl FaultyApi {
    /// Starts with no faults.
    pub async fn start(plane: &ControlPlane, user: &User) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let config = plain_kubeconfig(listener.local_addr().unwrap());
        let (api, state) = (Api::new(&user.kubeconfig).await, Arc::<Mutex<State>>::default());
        let shared = state.clone();
        let _task = accept(listener, move |stream| {
            let (api, state) = (api.clone(), shared.clone());
            let connection = state.lock().unwrap().connections;
            state.lock().unwrap().connections += 1;
            async move {
                // Closing it is then a reset.
                stream.set_zero_linger()?;
                let service = service_fn(|request| {
                    relay(&api, &state, connection, request.uri().to_string())
                });
                Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
            }
        });
        Self { kubeconfig: plane.file(&config), state, _task }
    }

    /// From now on, `plan` picks the fault for each URL. It forgets the calls so far.
    pub fn plan(&self, plan: impl FnMut(&str) -> Option<ApiFault> + Send + 'static) {
        let mut state = self.state.lock().unwrap();
        state.plan = Some(Box::new(plan));
        (state.calls, state.round_trips) = (Vec::new(), 0);
    }

    /// The next calls meet these faults, and the rest none.
    pub fn fail_next(&self, faults: &[ApiFault]) {
        let mut faults = Vec::from(faults).into_iter();
        self.plan(move |_| faults.next());
    }

    /// The connections that are open now never answer again. New ones work.
    pub fn silence(&self) {
        let mut state = self.state.lock().unwrap();
        state.silent_below = state.connections;
    }

    /// The URLs that were asked for.
    pub fn calls(&self) -> Vec<String> {
        self.state.lock().unwrap().calls.clone()
    }

    /// How many calls were made one after the other.
    pub fn round_trips(&self) -> usize {
        self.state.lock().unwrap().round_trips
    }
}

async fn relay(
    api: &Api,
    state: &Mutex<State>,
    connection: usize,
    url: String,
) -> anyhow::Result<Answer> {
    let (fault, round_trip) = {
        let mut state = state.lock().unwrap();
        state.calls.push(url.clone());
        let fault = match connection < state.silent_below {
            true => Some(ApiFault::Hang),
            false => state.plan.as_mut().and_then(|plan| plan(&url)),
        };
        (fault, state.round_trips + 1)
    };
    let (head, empty) = (Response::builder(), Full::default().boxed());
    match fault {
        Some(ApiFault::Throttle) => {
            return Ok(head.status(429).header("retry-after", 1).body(empty)?);
        }
        Some(ApiFault::Status(status)) => return Ok(head.status(status).body(empty)?),
        Some(ApiFault::Foreign) => {
            return Ok(head.body(Full::from(r#"{"message":"please log in"}"#).boxed())?);
        }
        Some(ApiFault::Reset) => bail!("reset"),
        Some(ApiFault::Hang) => pending().await,
        _ => {}
    }
    let response = api.0.send(Request::get(url).body(kube::client::Body::empty())?).await?;
    let head = head.status(response.status());
    let body = response.into_body().collect_bytes().await?;
    if let Some(ApiFault::Delay(delay)) = fault {
        sleep(delay).await;
    }
    let mut state = state.lock().unwrap();
    state.round_trips = state.round_trips.max(round_trip);
    if let Some(ApiFault::HangHalfway) = fault {
        let half = stream::iter([Ok(Frame::data(body.slice(..body.len() / 2)))]);
        return Ok(head.body(BoxBody::new(StreamBody::new(half.chain(stream::pending()))))?);
    }
    Ok(head.body(Full::new(body).boxed())?)
}
