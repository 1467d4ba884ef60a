//! A real MinIO on loopback, and buckets in it that are read under the manual's policy.
//!
//! `minio` and `mc` must be on `PATH` (`need minio` in `tests/tools.sh`).

use std::{
    env, fs,
    net::SocketAddr,
    process::Command,
    sync::{Arc, Mutex},
    time::Duration,
};

use celld_state_sim::{Node, Object};
use futures_util::{StreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use object_store::{
    ClientOptions, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3Builder},
};
use tempfile::TempDir;
use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::OnceCell,
    task::JoinSet,
};

use crate::{
    daemon::Daemon,
    net::{accept, fresh_loopback},
    run::{Ran, eventually},
};

const MANUAL: &str = include_str!("../../docs/fleets.md");
/// The fleet's prefix, as in the manual.
const PREFIX: &str = "prod";
const ROOT: &str = "administrator";

struct Minio {
    address: SocketAddr,
    password: String,
    _daemon: Daemon,
    folder: TempDir,
}

impl Minio {
    async fn shared() -> &'static Self {
        static SHARED: OnceCell<Minio> = OnceCell::const_new();
        SHARED.get_or_init(Self::start).await
    }

    async fn start() -> Self {
        // Nothing else uses this address, so its port stays free until it is taken.
        let address =
            std::net::TcpListener::bind((fresh_loopback(), 0)).unwrap().local_addr().unwrap();
        let (folder, password) = (TempDir::new().unwrap(), random());
        let mut minio = Command::new("minio");
        minio.args(["server", "data", "--certs-dir", "certs", "--address", &address.to_string()]);
        minio.envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off"), ("MINIO_ROOT_USER", ROOT)]);
        let _daemon =
            Daemon::start(minio.env("MINIO_ROOT_PASSWORD", &password), folder.path(), "log");
        let minio = Self { address, password, _daemon, folder };
        eventually(async || TcpStream::connect(address).await).await;
        minio.mc("admin policy list it").await;
        minio
    }

    /// Repeats a command until it works, as it doesn't while the server starts.
    async fn mc(&self, line: &str) {
        eventually(async || {
            let mut mc = Command::new("mc");
            mc.args(["--config-dir", "mc"]).args(line.split(' ')).current_dir(&self.folder);
            mc.env("MC_HOST_it", format!("http://{ROOT}:{}@{}", self.password, self.address));
            let ran = Ran::of(mc).await;
            if ran.code == Some(0) { Ok(()) } else { Err(ran) }
        })
        .await;
    }
}

/// One test's bucket, with a user who holds only the manual's policy.
pub struct Bucket {
    /// As `--bucket` takes it.
    pub url: String,
    /// A relay to the server, which notes each request.
    pub endpoint: String,
    /// The user's access key.
    pub key: String,
    /// The user's secret key.
    pub secret: String,
    name: String,
    minio: &'static Minio,
    requests: Arc<Mutex<Vec<String>>>,
    _relay: JoinSet<()>,
}

impl Bucket {
    /// A new one, which holds only the fleet's secret.
    pub async fn new() -> Self {
        let (minio, name) = (Minio::shared().await, format!("fleet-{}", random()));
        let (key, secret) = (random(), random());
        let policy = MANUAL.split("```json").nth(1).unwrap().split("```").next().unwrap();
        fs::write(minio.folder.path().join(&name), policy.replace("my-bucket", &name)).unwrap();
        minio.mc(&format!("mb it/{name}")).await;
        minio.mc(&format!("admin policy create it {name} {name}")).await;
        minio.mc(&format!("admin user add it {key} {secret}")).await;
        minio.mc(&format!("admin policy attach it {name} --user {key}")).await;

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let noted = Arc::clone(&requests);
        let _relay = accept(listener, move |client| relay(client, minio.address, noted.clone()));
        let url = format!("s3://{name}/{PREFIX}");
        let bucket = Self { url, endpoint, key, secret, name, minio, requests, _relay };
        bucket.put(Object { key: "fleet/peer-auth.json".into(), content: "{}".into() }).await;
        bucket
    }

    /// Gives `command` the variables of a deploy job, and none of this machine's.
    pub fn configure(&self, command: &mut Command) {
        for (name, _) in env::vars_os() {
            let name = name.to_string_lossy();
            if name.starts_with("AWS_") || name.to_lowercase().ends_with("_proxy") {
                command.env_remove(&*name);
            }
        }
        command.env("CELLD_BUCKET", &self.url).env("S3_ENDPOINT", &self.endpoint);
        command.env("AWS_ACCESS_KEY_ID", &self.key).env("AWS_SECRET_ACCESS_KEY", &self.secret);
    }

    /// The URLs of the server itself for the bucket and for the fleet's prefix.
    pub fn direct_urls(&self) -> [String; 3] {
        let endpoint = format!("http://{}", self.minio.address);
        let bucket = format!("{endpoint}/{}", self.name);
        let prefix = format!("{bucket}/{PREFIX}");
        [endpoint, bucket, prefix]
    }

    /// `KEY:SECRET` of a user who may write.
    pub fn administrator(&self) -> String {
        format!("{ROOT}:{}", self.minio.password)
    }

    /// The requests since this was last asked, as `METHOD PATH` with the path under the bucket.
    pub fn take_requests(&self) -> Vec<String> {
        let requests = std::mem::take(&mut *self.requests.lock().unwrap());
        requests.iter().map(|line| line.replace(&format!("/{}", self.name), "")).collect()
    }

    /// Writes an object.
    pub async fn put(&self, object: Object) {
        self.put_all([object], Duration::ZERO).await;
    }

    /// Writes objects as if that had been done `ago`.
    pub async fn put_all(&self, objects: impl IntoIterator<Item = Object>, ago: Duration) {
        let writer = &self.writer(ago);
        let put = async |Object { key, content }| {
            writer.put(&format!("{PREFIX}/{key}").into(), content.into()).await.unwrap();
        };
        stream::iter(objects).for_each_concurrent(8, put).await;
    }

    /// Writes the lease of `node`'s process, at `address`, to end this many seconds from now.
    pub async fn lease(&self, node: &Node, address: &str, seconds: i64) {
        let expires_ms = Timestamp::now().as_millisecond() + seconds * 1000;
        self.put(node.model().lease(address, expires_ms.try_into().unwrap())).await;
    }

    /// Deletes an object.
    pub async fn delete(&self, key: &str) {
        let writer = self.writer(Duration::ZERO);
        writer.delete(&format!("{PREFIX}/{key}").into()).await.unwrap();
    }

    fn writer(&self, ago: Duration) -> AmazonS3 {
        _ = crate::pki::ring().as_ref().clone().install_default();
        // MinIO takes an object's time from this header, which its replication uses.
        let written = (Timestamp::now() - ago).to_string().parse().unwrap();
        let headers = [("x-minio-source-mtime".parse().unwrap(), written)].into_iter().collect();
        let options = ClientOptions::new().with_allow_http(true).with_no_system_certificates(true);
        let builder =
            AmazonS3Builder::new().with_client_options(options.with_default_headers(headers));
        let builder = builder.with_access_key_id(ROOT).with_secret_access_key(&self.minio.password);
        let [endpoint, ..] = self.direct_urls();
        builder.with_endpoint(endpoint).with_bucket_name(&self.name).build().unwrap()
    }
}

async fn relay(
    client: TcpStream,
    server: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
) -> anyhow::Result<()> {
    let (from_client, mut to_client) = client.into_split();
    let (mut from_server, mut to_server) = TcpStream::connect(server).await?.into_split();
    let forward = async {
        let (mut from_client, mut head) = (BufReader::new(from_client), String::new());
        while from_client.read_line(&mut head).await? > 0 {
            if head.ends_with("\r\n\r\n") {
                requests.lock().unwrap().extend(head.split(" HTTP/").next().map(String::from));
                to_server.write_all(std::mem::take(&mut head).as_bytes()).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = forward => ended,
        ended = io::copy(&mut from_server, &mut to_client) => Ok(ended.map(drop)?),
    }
}

fn random() -> String {
    format!("{:016x}", fastrand::u64(..))
}
