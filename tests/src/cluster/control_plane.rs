//! The processes of a control plane.

use std::{
    fs,
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use tokio::sync::OnceCell;

use super::Api;
use crate::{
    daemon::Daemon,
    net::fresh_loopback,
    pki::Authority,
    run::{Ran, eventually},
    with_kubeconfig,
};

const CONTROLLERS: &str =
    "statefulset,deployment,replicaset,serviceaccount,namespace,garbagecollector,disruption";

/// etcd, kube-apiserver and kube-controller-manager, which end with this value or this process.
pub struct ControlPlane {
    /// Where the API server listens.
    pub address: SocketAddr,
    /// The kubeconfig of a user who may do anything.
    pub admin: PathBuf,
    etcd: SocketAddr,
    api_server: Mutex<Option<Daemon>>,
    others: Vec<Daemon>,
    folder: TempDir,
}

impl ControlPlane {
    /// The one that this process shares, with both stand-in CRDs.
    pub async fn shared() -> Arc<Self> {
        static SHARED: OnceCell<Arc<ControlPlane>> = OnceCell::const_new();
        let start = async || {
            let plane = Self::start().await;
            plane.define_fleets().await;
            plane.define(include_str!("pod-metrics-crd.yaml")).await;
            plane
        };
        SHARED.get_or_init(start).await.clone()
    }

    /// A new, empty one, for a test that disturbs it.
    pub async fn start() -> Arc<Self> {
        // Nothing else uses this address, so its ports stay free until they are taken.
        let ip = fresh_loopback();
        let ports = [(); 3].map(|()| TcpListener::bind((ip, 0)).unwrap());
        let [address, etcd, peer] = ports.map(|listener| listener.local_addr().unwrap());

        let folder = TempDir::new().unwrap();
        let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let authority = Authority::default();
        authority.issue(ip).write(folder.path());
        write("ca.crt", &authority.pem());
        write("ca.key", &authority.key());
        write("audit-policy.yaml", include_str!("audit-policy.yaml"));
        let [admin, controller] = [(); 2].map(|()| fastrand::u128(..).to_string());
        let users = format!("{admin},admin,1,system:masters\n{controller},kcm,2,system:masters\n");
        write("tokens.csv", &users);

        let (api_server, others) = Default::default();
        let mut plane = Self { address, admin: PathBuf::new(), etcd, api_server, others, folder };
        plane.admin = plane.kubeconfig(address, &admin, "default");
        plane.others.push(plane.daemon(&format!(
            "etcd --data-dir=etcd --logger=zap --initial-cluster=default=http://{peer}
             --listen-client-urls=http://{etcd} --advertise-client-urls=http://{etcd}
             --listen-peer-urls=http://{peer} --initial-advertise-peer-urls=http://{peer}"
        )));
        plane.start_api_server().await;
        let kubeconfig = plane.kubeconfig(address, &controller, "default");
        plane.others.push(plane.daemon(&format!(
            "kube-controller-manager --kubeconfig={} --controllers={CONTROLLERS} --secure-port=0
             --leader-elect=false --kube-api-qps=500 --kube-api-burst=500",
            kubeconfig.file_name().unwrap().display()
        )));
        Arc::new(plane)
    }

    /// Starts the API server, and waits until it is ready.
    pub async fn start_api_server(&self) {
        let (ip, port, etcd) = (self.address.ip(), self.address.port(), self.etcd);
        // Endpoints may not hold a loopback address, so their reconciler is off.
        *self.api_server.lock().unwrap() = Some(self.daemon(&format!(
            "kube-apiserver --etcd-servers=http://{etcd} --bind-address={ip} --secure-port={port}
             --advertise-address={ip} --endpoint-reconciler-type=none
             --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=ca.crt
             --token-auth-file=tokens.csv --anonymous-auth=false --authorization-mode=RBAC
             --service-account-issuer=https://{ip}:{port} --service-cluster-ip-range=10.0.0.0/24
             --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key
             --audit-policy-file=audit-policy.yaml --audit-log-path=audit.log"
        )));
        let api = Api::new(&self.admin).await;
        eventually(async || {
            let log = || fs::read_to_string(self.folder.path().join("kube-apiserver.log"));
            api.send("GET", "/readyz", &Value::Null).await.map_err(|error| (error, log()))
        })
        .await;
    }

    /// Kills the API server.
    pub fn stop_api_server(&self) {
        self.api_server.lock().unwrap().take();
    }

    /// Installs the stand-in for celld-operator's CRD.
    pub async fn define_fleets(&self) {
        self.define(include_str!("celldfleet-crd.yaml")).await;
    }

    /// Installs CRDs, and waits until they are served.
    pub async fn define(&self, yaml: &str) {
        for line in ["apply -f -", "wait --for=condition=Established -f -"] {
            // `wait` fails at once on a CRD that has no conditions yet.
            eventually(async || {
                let ran = Ran::with_input(self.command("kubectl", &self.admin, line), yaml).await;
                if ran.code == Some(0) { Ok(()) } else { Err(ran) }
            })
            .await;
        }
    }

    /// kubectl or helm as the user of `kubeconfig`, with the words of `line` as its arguments.
    pub fn command(&self, program: &str, kubeconfig: &Path, line: &str) -> Command {
        let mut command = with_kubeconfig(Command::new(program), kubeconfig);
        command.env("KUBECACHEDIR", self.folder.path().join("cache")).args(line.split_whitespace());
        command
    }

    /// Writes a kubeconfig that reaches the API server at `server`, which may be a relay on its IP.
    pub fn kubeconfig(&self, server: SocketAddr, token: &str, namespace: &str) -> PathBuf {
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": format!("https://{server}"), "certificate-authority": self.authority()}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {
                "cluster": "test", "user": "test", "namespace": namespace}}],
        });
        self.file(&config.to_string())
    }

    /// Writes a file that lasts as long as the control plane.
    pub fn file(&self, content: &str) -> PathBuf {
        let (_, path) = NamedTempFile::new_in(&self.folder).unwrap().keep().unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The file of the authority that issued the API server's certificate, and whose clients it
    /// trusts. Its key is beside it.
    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("ca.crt")
    }

    /// The audit events so far that mention `text`. `audit-policy.yaml` says what is logged.
    pub fn audit(&self, text: &str) -> Vec<Value> {
        let log = fs::read_to_string(self.folder.path().join("audit.log")).unwrap();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.filter(|line| line.contains(text)).map(|line| line.parse().unwrap()).collect()
    }

    fn daemon(&self, line: &str) -> Daemon {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        Daemon::start(
            Command::new(program).args(words),
            self.folder.path(),
            &format!("{program}.log"),
        )
    }
}
