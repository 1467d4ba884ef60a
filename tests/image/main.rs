//! The image, run by buildah as its own user. `tests/image/run` builds it and runs these.

use std::{fs, net::SocketAddr, os::unix::fs::PermissionsExt, path::Path, process::Command};

use celld_state_sim::{FIRST_VERSION, Fleet};
use celld_state_tests::{
    cluster::{Chart, Guard, Layout, Namespace},
    manual,
    net::fresh_loopback,
    pki::connector,
    review,
    run::{Ran, eventually, signal, spawn},
    webhook::Connection,
};
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpStream;

async fn buildah(line: &str) -> String {
    let mut buildah = Command::new("buildah");
    buildah.args(line.split(' '));
    Ran::of(buildah).await.exits(0).stdout.trim().into()
}

async fn config() -> Value {
    let mut image: Value = buildah("inspect --type image celld-state").await.parse().unwrap();
    image["OCIv1"]["config"].take()
}

/// A container of the image, and the files that are mounted in it.
struct Container {
    name: String,
    mounts: Vec<String>,
    files: TempDir,
}

impl Container {
    async fn new() -> Self {
        let name = buildah("from --pull-never celld-state").await;
        Self { name, mounts: Vec::new(), files: TempDir::new().unwrap() }
    }

    fn mount(&mut self, path: &str, content: &str) {
        let file = self.files.path().join(self.mounts.len().to_string());
        fs::write(&file, content).unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
        self.mounts.push(format!("--volume={}:{path}:ro", file.display()));
    }

    /// Runs the image's entry point with `args`.
    async fn command(&self, args: impl IntoIterator<Item: AsRef<str>>) -> Command {
        let entry_point: Vec<String> =
            serde_json::from_value(config().await["Entrypoint"].take()).unwrap();
        let mut buildah = Command::new("buildah");
        buildah
            .args(["run", "--no-hosts"])
            .args(&self.mounts)
            .args([&self.name, "--"])
            .args(entry_point);
        buildah.args(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        buildah
    }
}

#[tokio::test]
#[ignore = "needs the image: run tests/run"]
async fn it_holds_the_binary_and_the_roots_and_plays_the_demo() {
    let container = Container::new().await;
    let root = buildah(&format!("mount {}", container.name)).await;
    let mut find = Command::new("find");
    find.args([".", "-type", "f"]).current_dir(Path::new(&root));
    let mut files: Vec<_> = Ran::of(find).await.stdout.lines().map(String::from).collect();
    files.sort();
    assert_eq!(files, ["./etc/ssl/certs/ca-certificates.crt", "./usr/local/bin/celld-state"]);

    Ran::of(container.command(["demo"]).await).await.exits(0).says("Converged");
}

#[tokio::test]
#[ignore = "needs the image: run tests/run"]
async fn the_manuals_compose_service_resolves_a_name_and_records_its_evidence() {
    let fleet = Fleet::bind((0..3).map(|_| (fresh_loopback(), 8081)), 5).unwrap();
    let mut container = Container::new().await;
    let hosts: String =
        fleet.iter().map(|node| format!("{} celld\n", node.address().ip())).collect();
    container.mount("/etc/hosts", &hosts);
    // Without these glibc gives only a name's first line, and would ask DNS before it.
    container.mount("/etc/host.conf", "multi on\n");
    container.mount("/etc/nsswitch.conf", "hosts: files\n");

    let compose: Value = serde_saphyr::from_str(manual::task("Gate a deploy in Compose")).unwrap();
    let args: Vec<String> =
        serde_json::from_value(compose["services"]["gate"]["command"].clone()).unwrap();
    let deploy = format!("Current Version ID: {FIRST_VERSION}\n");
    let evidence = Ran::with_input(container.command(args).await, &deploy)
        .await
        .exits(0)
        .says("3 members run")
        .json();
    assert_eq!(evidence["readings"].as_array().unwrap().len(), 3);
}

/// Posts a review as the API server would: to the chart's path, trusting the chart's authority.
async fn ask(chart: &Chart, address: SocketAddr, review: &Value) -> Value {
    let client = &chart.one("ValidatingWebhookConfiguration")["webhooks"][0]["clientConfig"];
    let [name, namespace, path] =
        ["name", "namespace", "path"].map(|key| client["service"][key].as_str().unwrap());
    let host = format!("{name}.{namespace}.svc").try_into().unwrap();
    let stream = eventually(async || TcpStream::connect(address).await).await;
    let stream = connector(&chart.file("/tls/ca.crt")).connect(host, stream).await.unwrap();
    let mut connection = Connection::over(stream).await.unwrap();
    let (_, answer) = connection.send("POST", path, review.to_string()).await.unwrap();
    serde_json::from_str::<Value>(&answer).unwrap()["response"].take()
}

#[tokio::test]
#[ignore = "needs the image: run tests/run"]
async fn it_serves_a_review_as_the_charts_user_under_the_charts_arguments() {
    let (namespace, ip) = (Namespace::new().await, fresh_loopback());
    let Guard { chart, account, .. } =
        Guard::install(&namespace, &[&format!("bindAddress={ip}")]).await;
    let security = &chart.pod()["securityContext"];
    assert_eq!(
        config().await["User"],
        format!("{}:{}", security["runAsUser"], security["runAsGroup"])
    );
    let fleet = namespace.fleet("chat", Layout::Persistent, 3).await;
    fleet.deploy("v2");

    let mut container = Container::new().await;
    let args: Vec<String> =
        serde_json::from_value(chart.pod()["containers"][0]["args"].clone()).unwrap();
    for path in
        args.iter().filter_map(|arg| Some(arg.split_once('=')?.1)).filter(|it| it.starts_with('/'))
    {
        container.mount(path, &chart.file(path));
    }
    for file in [&account.kubeconfig, &namespace.plane.authority()] {
        container.mount(file.to_str().unwrap(), &fs::read_to_string(file).unwrap());
    }
    let kubeconfig = format!("--kubeconfig={}", account.kubeconfig.display());
    let server = spawn(container.command(args.iter().chain([&kubeconfig])).await);

    let response =
        ask(&chart, (ip, 10250).into(), &review::eviction(&namespace.name, &fleet[0].name)).await;
    // On SIGTERM buildah ends the server, while SIGKILL would leave that running.
    signal("TERM", server.id().unwrap());
    Ran::finish(server).await;

    assert_eq!(response["status"]["code"], 429, "{response}");
    assert!(response["status"]["message"].to_string().contains("5 cells pending"), "{response}");
}
