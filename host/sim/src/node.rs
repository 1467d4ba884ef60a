//! A model behind a real socket.

use std::{
    collections::BTreeMap,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{SystemTime, UNIX_EPOCH},
};

use hyper::header::{CONNECTION, HeaderValue};

use crate::{
    Fault, Gate, Model,
    body::Template,
    fault::{self, Response},
    gate::Latch,
    server::{Order, Server},
};

/// How many different request lines a node remembers.
const REQUEST_LINES: usize = 64;

/// A [`Model`] served over HTTP/1.1 until it is dropped. It answers `GET /state` and `POST /reload`.
///
/// Every method may be called from any thread, inside or outside an async runtime, and has taken effect when it
/// returns.
#[derive(Debug)]
pub struct Node {
    shared: Arc<Shared>,
    server: Server,
}

/// What a node has seen of its clients.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many requests have arrived, answered or not.
    pub requests: u64,
    /// The count for each method and target, such as `GET /state`. Only the first 64 different ones are kept.
    pub request_lines: BTreeMap<String, u64>,
    /// How many connections it has accepted.
    pub connections: u64,
    /// How many of those are still open.
    pub open_connections: u64,
}

impl Node {
    /// Serves on a free port of 127.0.0.1.
    pub fn start(model: Model) -> io::Result<Self> {
        Self::bind((Ipv4Addr::LOCALHOST, 0), model)
    }

    /// Serves on this address. Port 0 picks a free one.
    pub fn bind(address: impl Into<SocketAddr>, model: Model) -> io::Result<Self> {
        let template = model.template();
        let state = State {
            model: Arc::new(model),
            template,
            fault: None,
            latch: None,
            traffic: Traffic::default(),
        };
        let shared = Arc::new(Shared(Mutex::new(state)));
        Ok(Self { server: Server::start(address.into(), Arc::clone(&shared))?, shared })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    /// A copy of its present state.
    pub fn model(&self) -> Model {
        Model::clone(&self.shared.lock().model)
    }

    /// Changes its state in one step: no response shows half of the change.
    pub fn update<T>(&self, change: impl FnOnce(&mut Model) -> T) -> T {
        self.shared.update(change)
    }

    /// [Restarts](Model::restart) the model and closes the connections.
    pub fn restart(&self) {
        self.update(Model::restart);
        self.close_connections();
    }

    /// Misbehaves from the next request on.
    pub fn set_fault(&self, fault: Fault) {
        self.order(if fault == Fault::Refuse { Order::Refuse } else { Order::Listen });
        self.shared.lock().fault = Some(fault);
    }

    /// Behaves again from the next request on.
    pub fn clear_fault(&self) {
        self.shared.lock().fault = None;
        self.order(Order::Listen);
    }

    /// Closes every open connection, as celld does with idle ones after 30 s.
    pub fn close_connections(&self) {
        self.order(Order::Disconnect);
    }

    /// Holds the responses to all further requests until the gate is dropped.
    pub fn hold(&self) -> Gate {
        let (gate, latch) = Gate::new();
        self.shared.lock().latch = Some(latch);
        gate
    }

    /// The requests and connections that it has seen so far.
    pub fn traffic(&self) -> Traffic {
        self.shared.lock().traffic.clone()
    }

    fn order(&self, order: Order) {
        assert!(self.server.order(order), "the simulated node lost its port {}", self.address());
    }
}

/// What the node's owner and its connections both reach.
#[derive(Debug)]
pub(crate) struct Shared(Mutex<State>);

#[derive(Debug)]
struct State {
    model: Arc<Model>,
    template: Template,
    fault: Option<Fault>,
    latch: Option<Latch>,
    traffic: Traffic,
}

/// Counts as an open connection while it lives.
pub(crate) struct Connection<'a>(&'a Shared);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Model) -> T) -> T {
        let mut state = self.lock();
        let result = change(Arc::make_mut(&mut state.model));
        state.template = state.model.template();
        result
    }

    pub(crate) fn connection(&self) -> Connection<'_> {
        let traffic = &mut self.lock().traffic;
        traffic.connections += 1;
        traffic.open_connections += 1;
        Connection(self)
    }

    pub(crate) async fn respond(&self, request_line: String) -> io::Result<Response> {
        let (known, reload) = (request_line == "GET /state", request_line == "POST /reload");
        if let Some(latch) = self.record(request_line) {
            latch.pass().await;
        }
        if reload {
            self.update(Model::reload);
            return fault::whole(fault::json(), ["{}".into()]);
        }
        if !known {
            return fault::whole(fault::text(404), []);
        }

        let (model, template, fault) = {
            let state = self.lock();
            (Arc::clone(&state.model), state.template.clone(), state.fault.clone())
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let body = template.stamped(now.as_millis() as u64);
        let mut response = match fault {
            Some(fault) => fault.respond(&model, body).await?,
            None => fault::whole(fault::json(), body)?,
        };
        if model.load.draining {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    /// Counts a request, and gives the latch that it must pass.
    fn record(&self, request_line: String) -> Option<Latch> {
        let State { traffic, latch, .. } = &mut *self.lock();
        traffic.requests += 1;
        if traffic.request_lines.len() < REQUEST_LINES
            || traffic.request_lines.contains_key(&request_line)
        {
            *traffic.request_lines.entry(request_line).or_default() += 1;
        }
        latch.clone()
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.0.lock().traffic.open_connections -= 1;
    }
}
