//! A running `celld-state dashboard`, and a client for it.

use std::{net::SocketAddr, process::Command};

use bytes::Bytes;
use celld_state_sim::Fleet;
use http_body_util::{BodyExt, Empty};
use hyper::{Request, Response, client::conn::http1, header::HOST, http::request::Builder};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
    process::Child,
};

use crate::{
    celld_state,
    run::{eventually, spawn},
};

/// The process, which ends with this value.
pub struct Dashboard {
    /// Where it listens.
    pub address: SocketAddr,
    /// Its standard output has been read up to its URL.
    pub process: Child,
}

/// The command for a dashboard of these nodes, on a free port.
pub fn command(fleet: &Fleet, args: &[&str]) -> Command {
    let mut command = celld_state();
    command.args(["dashboard", "--listen=127.0.0.1:0", "--node", &fleet.address_list()]).args(args);
    command
}

/// A request to [send](Dashboard::send).
pub fn get(path: &str) -> Builder {
    Request::get(path)
}

impl Dashboard {
    /// Runs [`command`].
    pub async fn start(fleet: &Fleet, args: &[&str]) -> Self {
        Self::run(command(fleet, args)).await
    }

    /// Runs any command that serves a dashboard.
    pub async fn run(command: Command) -> Self {
        let mut process = spawn(command);
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).await.unwrap();
        let (_, url) = line.split_once("http://").expect("it prints its URL");
        Self { address: url.trim_end_matches(['/', '\n']).parse().unwrap(), process }
    }

    /// Sends a request on a connection of its own, with our address as the Host unless it has one.
    pub async fn send(&self, request: Builder) -> Response<Bytes> {
        let mut request = request.body(Empty::<Bytes>::new()).unwrap();
        request.headers_mut().entry(HOST).or_insert(self.address.to_string().parse().unwrap());
        let stream = TcpStream::connect(self.address).await.unwrap();
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(connection);
        let (head, body) = sender.send_request(request).await.unwrap().into_parts();
        Response::from_parts(head, body.collect().await.unwrap().to_bytes())
    }

    /// A viewer who asks for `path`, and stops reading once the answer has begun.
    pub async fn stall(&self, path: &str) -> TcpStream {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(4096).unwrap();
        let mut viewer = socket.connect(self.address).await.unwrap();
        let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n");
        viewer.write_all(request.as_bytes()).await.unwrap();
        viewer.readable().await.unwrap();
        viewer
    }

    /// The body of an answer that must be 200.
    pub async fn text(&self, path: &str) -> String {
        let response = self.send(get(path)).await;
        assert_eq!(response.status(), 200, "{path}");
        String::from_utf8(response.into_body().into()).unwrap()
    }

    /// What the page gets next, after as many heartbeats as it takes.
    pub async fn poll(&self, query: &str) -> Value {
        let answer = eventually(async || {
            let response = self.send(get(&format!("/api/poll?{query}"))).await;
            if response.status() == 200 { Ok(response) } else { Err(response) }
        });
        serde_json::from_slice(answer.await.body()).unwrap()
    }

    /// The report on its one fleet.
    pub async fn report(&self) -> Value {
        serde_json::from_str(&self.text("/api/report").await).unwrap()
    }
}
