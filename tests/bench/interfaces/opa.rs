//! An OPA server with `policy.rego`, over TLS.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    net::{SocketAddr, TcpListener},
};

use celld_state_tests::{
    pki::{Authority, connector},
    run::eventually,
    webhook::Connection,
};
use tempfile::TempDir;
use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

pub(crate) struct Opa {
    address: SocketAddr,
    authority: Authority,
    process: Child,
    folder: TempDir,
}

impl Opa {
    /// Logs no decisions, which is in its favour: the webhook logs each one.
    pub(crate) fn silent() -> Self {
        Self::start(&[])
    }

    /// Logs a line of JSON for each decision to a file, as the webhook does.
    pub(crate) fn logging() -> Self {
        Self::start(&["--set=decision_logs.console=true"])
    }

    fn start(args: &[&str]) -> Self {
        let (folder, authority) = (TempDir::new().unwrap(), Authority::default());
        authority.issue("127.0.0.1").write(folder.path());
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new("opa");
        command.args(["run", "--server", "--skip-version-check", "--log-level=error"]).args(args);
        command.args([
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            &format!("--addr={address}"),
        ]);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/bench/policy.rego")).current_dir(&folder);
        command.stderr(File::create(folder.path().join("log")).unwrap());
        let process = command.kill_on_drop(true).spawn().unwrap();
        Self { address, authority, process, folder }
    }

    pub(crate) fn has_logged_a_decision(&self) -> bool {
        let log = BufReader::new(File::open(self.folder.path().join("log")).unwrap());
        log.lines().any(|line| line.unwrap().contains("decision_id"))
    }

    pub(crate) fn pid(&self) -> u32 {
        self.process.id().unwrap()
    }

    pub(crate) async fn connect(&self) -> Connection {
        let stream = eventually(async || TcpStream::connect(self.address).await).await;
        stream.set_nodelay(true).unwrap();
        let stream = connector(&self.authority.pem()).connect(self.address.ip().into(), stream);
        Connection::over(stream.await.unwrap()).await.unwrap()
    }
}
