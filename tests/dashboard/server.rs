//! A running `celld-state dashboard`, and a client for it.

use std::{net::SocketAddr, process::Command};

use bytes::Bytes;
use celld_state_sim::Fleet;
use celld_state_tests::{
    celld_state,
    run::{eventually, spawn},
};
use http_body_util::{BodyExt, Empty};
use hyper::{Request, Response, client::conn::http1, header::HOST, http::request::Builder};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpStream,
    process::Child,
};

pub(crate) struct Dashboard {
    pub(crate) address: SocketAddr,
    pub(crate) process: Child,
}

pub(crate) fn command(fleet: &Fleet, args: &[&str]) -> Command {
    let mut command = celld_state();
    command.args(["dashboard", "--listen=127.0.0.1:0", "--node", &fleet.address_list()]).args(args);
    command
}

pub(crate) fn get(path: &str) -> Builder {
    Request::get(path)
}

impl Dashboard {
    pub(crate) async fn start(fleet: &Fleet, args: &[&str]) -> Self {
        let mut process = spawn(command(fleet, args));
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).await.unwrap();
        let (_, url) = line.split_once("http://").expect("it prints its URL");
        Self { address: url.trim_end_matches(['/', '\n']).parse().unwrap(), process }
    }

    /// Sends a request on a connection of its own, with our address as the Host unless it has one.
    pub(crate) async fn send(&self, request: Builder) -> Response<Bytes> {
        let mut request = request.body(Empty::<Bytes>::new()).unwrap();
        request.headers_mut().entry(HOST).or_insert(self.address.to_string().parse().unwrap());
        let stream = TcpStream::connect(self.address).await.unwrap();
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(connection);
        let (head, body) = sender.send_request(request).await.unwrap().into_parts();
        Response::from_parts(head, body.collect().await.unwrap().to_bytes())
    }

    pub(crate) async fn text(&self, path: &str) -> String {
        let response = self.send(get(path)).await;
        assert_eq!(response.status(), 200, "{path}");
        String::from_utf8(response.into_body().into()).unwrap()
    }

    /// What the page gets next, after as many heartbeats as it takes.
    pub(crate) async fn poll(&self, query: &str) -> Value {
        let answer = eventually(async || {
            let response = self.send(get(&format!("/api/poll?{query}"))).await;
            if response.status() == 200 { Ok(response) } else { Err(response) }
        });
        serde_json::from_slice(answer.await.body()).unwrap()
    }

    pub(crate) async fn report(&self) -> Value {
        serde_json::from_str(&self.text("/api/report").await).unwrap()
    }
}
