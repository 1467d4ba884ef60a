//! A running `celld-state webhook`, and a client for it.

use std::{
    ffi::OsStr,
    fs::{self, File},
    net::SocketAddr,
    os::unix::fs::symlink,
    path::Path,
    process::{Child, Command, ExitStatus},
};

use anyhow::Result;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{Request, StatusCode, client::conn::http1};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tokio_rustls::client::TlsStream;

use crate::{
    celld_state,
    pki::{Authority, Pair, connector},
    run::{eventually, signal},
    with_kubeconfig,
};

const OPEN_PATH: &str = "/validate";

/// The process, which is killed on drop.
pub struct Webhook {
    /// Where it serves reviews.
    pub address: SocketAddr,
    /// Where it serves `/metrics` and the probes.
    pub metrics: SocketAddr,
    /// The path at which it takes reviews.
    pub path: String,
    /// What issued its first certificate.
    pub authority: Authority,
    process: Child,
    folder: TempDir,
}

impl Webhook {
    /// Starts it on free ports, with a new certificate for 127.0.0.1 and the further `args`.
    pub async fn start(kubeconfig: &Path, args: &[impl AsRef<OsStr>]) -> Self {
        Self::start_as(celld_state(), kubeconfig, args).await
    }

    /// The same, where `program` runs the binary.
    pub async fn start_as(program: Command, kubeconfig: &Path, args: &[impl AsRef<OsStr>]) -> Self {
        let folder = TempDir::new().unwrap();
        let authority = Authority::default();
        mount(folder.path(), &authority.issue("127.0.0.1"));
        let mut command = with_kubeconfig(program, kubeconfig);
        command.args(["webhook", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]);
        command.args(["--tls-cert=tls/tls.crt", "--tls-key=tls/tls.key"]).args(args);
        command.current_dir(&folder).stderr(File::create(folder.path().join("log")).unwrap());

        let secret =
            args.iter().find_map(|it| it.as_ref().to_str()?.strip_prefix("--secret-path-file="));
        let path = secret.map_or(OPEN_PATH.into(), |file| {
            format!("{OPEN_PATH}/{}", fs::read_to_string(file).unwrap().trim())
        });

        let unknown = SocketAddr::from(([127, 0, 0, 1], 0));
        let process = command.spawn().unwrap();
        let mut webhook =
            Self { address: unknown, metrics: unknown, path, authority, process, folder };
        let listening = eventually(async || {
            assert!(webhook.process.try_wait().unwrap().is_none(), "{}", webhook.log_text());
            webhook.log().into_iter().next().ok_or("no first log line")
        })
        .await;
        webhook.address = listening["address"].as_str().unwrap().parse().unwrap();
        webhook.metrics = listening["metrics"].as_str().unwrap().parse().unwrap();
        webhook
    }

    /// Replaces its certificate as the kubelet does, by swapping a symlink.
    pub fn mount(&self, pair: &Pair) {
        mount(self.folder.path(), pair);
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Sends it SIGTERM.
    pub fn terminate(&self) {
        signal("TERM", self.pid());
    }

    /// Waits for it to end.
    pub async fn exit(&mut self) -> ExitStatus {
        eventually(async || self.process.try_wait().unwrap().ok_or("still running")).await
    }

    /// The lines that it has logged, each of which must be JSON.
    pub fn log(&self) -> Vec<Value> {
        let text = self.log_text();
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{text}"))).collect()
    }

    fn log_text(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// A TLS stream to it, from a client that trusts `authority` (PEM) and expects `host`.
    pub async fn handshake(&self, authority: &str, host: &str) -> Result<TlsStream<TcpStream>> {
        let stream = TcpStream::connect(self.address).await?;
        stream.set_nodelay(true)?;
        let host = ServerName::try_from(host.to_owned())?;
        Ok(connector(authority).connect(host, stream).await?)
    }

    /// A new connection to it.
    pub async fn connect(&self) -> Result<Connection> {
        let stream = self.handshake(&self.authority.pem(), "127.0.0.1").await?;
        Ok(Connection { path: self.path.clone(), ..Connection::over(stream).await? })
    }

    /// A GET on the plain port.
    pub async fn get(&self, path: &str) -> (StatusCode, String) {
        let stream = TcpStream::connect(self.metrics).await.unwrap();
        Connection::over(stream).await.unwrap().send("GET", path, "").await.unwrap()
    }

    /// The sum of the series of the metric `name` that have all the `labels`, such as `kind="Scale"`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let (_, text) = self.get("/metrics").await;
        text.lines()
            .filter(|line| line.split(['{', ' ']).next() == Some(name))
            .filter(|line| labels.iter().all(|label| line.contains(label)))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn mount(folder: &Path, pair: &Pair) {
    let data = TempDir::new_in(folder).unwrap().keep();
    pair.write(&data);
    symlink(data, folder.join("next")).unwrap();
    fs::rename(folder.join("next"), folder.join("tls")).unwrap();
}

/// One HTTP/1.1 connection.
pub struct Connection {
    sender: http1::SendRequest<Full<Bytes>>,
    path: String,
}

impl Connection {
    /// Speaks HTTP over `stream`.
    pub async fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<Self> {
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self { sender, path: OPEN_PATH.into() })
    }

    /// Sends a request, and gives the response's status and body.
    pub async fn send(
        &mut self,
        method: &str,
        path: &str,
        body: impl Into<Bytes>,
    ) -> Result<(StatusCode, String)> {
        let request = Request::builder().method(method).uri(path).header("host", "127.0.0.1");
        let request = request.header("content-type", "application/json");
        self.sender.ready().await?;
        let response = self.sender.send_request(request.body(Full::new(body.into()))?).await?;
        let status = response.status();
        Ok((status, String::from_utf8(response.collect().await?.to_bytes().into())?))
    }

    /// Posts a review as the API server does, and gives the answer's `response`.
    pub async fn review(&mut self, review: &Value) -> Result<Value> {
        self.review_within("10s", review).await
    }

    /// The same from an API server that will wait only for `timeout`.
    pub async fn review_within(&mut self, timeout: &str, review: &Value) -> Result<Value> {
        let url = format!("{}?timeout={timeout}", self.path);
        let (status, body) = self.send("POST", &url, review.to_string()).await?;
        anyhow::ensure!(status == StatusCode::OK, "{status}: {body}");
        Ok(serde_json::from_str::<Value>(&body)?["response"].take())
    }
}
