//! A stand-in for the kubelet's port-forwarding, which the real API server dials.

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::{
    Message,
    handshake::server::{Request, Response},
};

use crate::{net::accept, pki::Authority};

const DATA: u8 = 0;
const ERROR: u8 = 1;

type Pods = Arc<Mutex<HashMap<String, IpAddr>>>;

pub(super) struct Kubelet {
    pub(super) address: SocketAddr,
    /// How long it takes to open a port-forward.
    pub(super) delay: Arc<Mutex<Duration>>,
    pods: Pods,
    _task: JoinSet<()>,
}

impl Kubelet {
    pub(super) async fn start() -> Self {
        let tls = Authority::default().issue("127.0.0.1").acceptor();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (pods, delay) = (Pods::default(), Arc::<Mutex<Duration>>::default());
        let shared = (pods.clone(), delay.clone());
        let _task = accept(listener, move |stream| {
            let forward = forward(stream, tls.clone(), shared.0.clone());
            tokio::time::sleep(*shared.1.lock().unwrap()).then(|()| forward)
        });
        Self { address, delay, pods, _task }
    }

    /// A real kubelet dials `localhost` inside the Pod `name`. Here, `ip` stands for that.
    pub(super) fn route(&self, name: &str, ip: IpAddr) {
        self.pods.lock().unwrap().insert(name.to_owned(), ip);
    }
}

/// Serves `GET /portForward/NAMESPACE/POD?port=N`: a WebSocket whose messages begin with a channel.
async fn forward(stream: TcpStream, tls: TlsAcceptor, pods: Pods) -> Result<()> {
    let mut uri = String::new();
    let upgrade = |request: &Request, mut response: Response| {
        uri = request.uri().to_string();
        let protocol = "v4.channel.k8s.io".parse().unwrap();
        response.headers_mut().insert("sec-websocket-protocol", protocol);
        Ok(response)
    };
    let mut socket =
        tokio_tungstenite::accept_hdr_async(tls.accept(stream).await?, upgrade).await?;
    let target = uri.rsplit('/').next().and_then(|last| last.split_once("?port="));
    let (pod, port) = target.context("no Pod and port")?;
    let (ip, port) = (pods.lock().unwrap().get(pod).copied(), port.parse::<u16>()?);

    let message = |channel, bytes: &[u8]| Message::binary([&[channel], bytes].concat());
    for channel in [DATA, ERROR] {
        socket.send(message(channel, &port.to_le_bytes())).await?;
    }
    let relay = async {
        let node = TcpStream::connect((ip.context("no such Pod")?, port)).await;
        // containerd's words.
        let mut node = node.map_err(|error| {
            anyhow!("failed to connect to localhost:{port} inside namespace: {}", error.kind())
        })?;
        let mut buffer = vec![0; 32 << 10];
        loop {
            tokio::select! {
                length = node.read(&mut buffer) => match length? {
                    0 => return anyhow::Ok(()),
                    length => socket.send(message(DATA, &buffer[..length])).await?,
                },
                received = socket.next() => match received.transpose()? {
                    Some(Message::Binary(bytes)) => node.write_all(&bytes[1..]).await?,
                    Some(Message::Close(_)) | None => return Ok(()),
                    Some(_) => {}
                },
            }
        }
    };
    if let Err(error) = relay.await {
        let error = format!("error forwarding port {port} to pod {pod}: {error}");
        socket.send(message(ERROR, error.as_bytes())).await?;
    }
    Ok(socket.close(None).await?)
}
