//! The usual forms of a kubeconfig and of the proxy variables, each tried on kubectl and on us.

use std::{fs, net::SocketAddr, path::Path, process::Command};

use base64::prelude::{BASE64_STANDARD, Engine};
use celld_state_tests::{
    cluster::{Fleet, Layout, Namespace, User},
    hosts::Hosts,
    net::accept,
    pki::{Pair, connector},
    proxy::Proxy,
    run::{Ran, spawn},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::manual::reader;

const NAME: &str = "api.cluster.test";

/// What the two programs make of one form.
#[derive(Clone, Copy, Debug)]
enum Outcome {
    Works,
    /// Both fail, and we say this.
    Fails(&'static str),
    /// kubectl works. We name this field and the way round.
    OnlyKubectl(&'static str),
}
use Outcome::{Fails, OnlyKubectl, Works};

struct Bench {
    namespace: Namespace,
    user: User,
    folder: TempDir,
    hosts: Hosts,
    _fleet: Fleet,
}

impl Bench {
    async fn new() -> Self {
        let namespace = Namespace::new().await;
        let (user, folder) = (reader(&namespace).await, TempDir::new().unwrap());
        user.mount(folder.path());
        let hosts = Hosts::new(&format!("{} {NAME}", namespace.plane.address.ip()));
        let _fleet = namespace.fleet("chat", Layout::Persistent, 1).await;
        Self { namespace, user, folder, hosts, _fleet }
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    fn data(&self, file: &str) -> String {
        BASE64_STANDARD.encode(self.read(file))
    }

    async fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.folder);
        shell.env("CA", self.namespace.plane.authority());
        shell.env("CA_KEY", self.namespace.plane.authority().with_extension("key"));
        shell.env("SUBJECT", format!("/CN={}", self.user.name));
        Ran::of(shell).await.exits(0);
    }

    /// Writes a kubeconfig that works, with these fields in place of its own.
    fn write(&self, cluster: &Value, user: Option<&Value>) {
        let server = format!("https://{}", self.namespace.plane.address);
        let mut fields = json!({"server": server, "certificate-authority": "ca.crt"});
        fields.as_object_mut().unwrap().extend(cluster.as_object().unwrap().clone());
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "it",
            "clusters": [{"name": "it", "cluster": fields}],
            "users": [{"name": "it", "user": user.unwrap_or(&json!({"token": self.user.token}))}],
            "contexts": [{"name": "it", "context": {
                "cluster": "it", "user": "it", "namespace": self.namespace.name}}],
        });
        fs::write(self.folder.path().join("config"), config.to_string()).unwrap();
    }

    /// Runs kubectl and then us, with `variables` as `NAME=VALUE` words, and calls `after` each.
    async fn both(&self, variables: &str, outcome: Outcome, after: impl Fn(&str)) {
        let config = self.folder.path().join("config");
        let case = format!("{variables} {}", self.read("config").replace(&self.user.token, ""));
        let run = async |mut command: Command| {
            for name in ["HTTP_PROXY", "ALL_PROXY", "NO_PROXY"] {
                command.env_remove(name).env_remove(name.to_lowercase());
            }
            command.envs(variables.split_whitespace().map(|it| it.split_once('=').unwrap()));
            let ran = Ran::of(self.hosts.around(&command)).await;
            after(&format!("{command:?} {case}"));
            ran
        };
        let pods = format!("get --raw {}", self.namespace.path("v1", "pods"));
        let kubectl = run(self.namespace.plane.command("kubectl", &config, &pods)).await;
        let ours = run(User::command_with(&config, "status --fleet chat")).await;
        let worked = [&kubectl, &ours].map(|ran| ran.code == Some(0));
        let expected = [!matches!(outcome, Fails(_)), matches!(outcome, Works)];
        assert_eq!(worked, expected, "{case}\n{}\n{ours:?}", kubectl.stderr);
        match outcome {
            Works => {}
            Fails(cause) => _ = ours.says(cause),
            OnlyKubectl(field) => _ = ours.says(field).says("kubectl proxy"),
        }
        let said = ours.stdout + &ours.stderr;
        assert!(!said.contains(&self.user.token) && !said.contains("secret"), "{said}");
    }

    /// Ends TLS with `NAME.crt` and `NAME.key`, and passes the bytes on to `server`.
    async fn front(&self, name: &str, server: SocketAddr, tls: bool) -> (u16, JoinSet<()>) {
        let [certificate, key] = ["crt", "key"].map(|kind| self.read(&format!("{name}.{kind}")));
        let acceptor = Pair { certificate, key }.acceptor();
        let connector = connector(&self.read("ca.crt"));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let serve = move |client| {
            let (acceptor, connector) = (acceptor.clone(), connector.clone());
            async move {
                let mut client = acceptor.accept(client).await?;
                let mut plain = TcpStream::connect(server).await?;
                if tls {
                    let mut secure = connector.connect(server.ip().into(), plain).await?;
                    copy_bidirectional(&mut client, &mut secure).await?;
                } else {
                    copy_bidirectional(&mut client, &mut plain).await?;
                }
                Ok(())
            }
        };
        (port, accept(listener, serve))
    }
}

/// `issue NAME OPTIONS...` makes `NAME.key` and a certificate for it, of X.509 v1 without options.
const ISSUE: &str = r#"issue() {
    name=$1; shift
    v1=; [ $# = 0 ] && openssl req -help 2>&1 | grep -q x509v1 && v1=-x509v1
    openssl req -x509 $v1 -config /dev/null -CA "$CA" -CAkey "$CA_KEY" -subj "$SUBJECT" \
        -key $name.key -out $name.crt "$@"
}
ec() { openssl ecparam -genkey -name $2 -out $1.key; }
"#;

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_server_is_verified_as_by_kubectl() {
    let bench = Bench::new().await;
    bench
        .shell(&format!(
            "{ISSUE} ec self prime256v1; ec other prime256v1
            openssl req -x509 -key other.key -subj /CN=other -out other.crt
            openssl req -x509 -key self.key -subj /CN=self -out self.crt \
                -addext subjectAltName=IP:127.0.0.1
            (echo A comment; cat other.crt ca.crt) >bundle.crt; sed 's/$/\\r/' ca.crt >crlf.crt"
        ))
        .await;
    let address = bench.namespace.plane.address;
    let (port, _front) = bench.front("self", address, true).await;
    let (named, data) = (format!("https://{NAME}:{}", address.port()), bench.data("ca.crt"));
    let (file, inline) = ("certificate-authority", "certificate-authority-data");
    let insecure = "insecure-skip-tls-verify";
    for (cluster, outcome) in [
        (json!({}), Works),
        (json!({file: null, inline: data}), Works),
        (json!({file: "", inline: format!("{}\n{}\n", &data[..64], &data[64..])}), Works),
        (json!({inline: "", "proxy-url": "", "tls-server-name": ""}), Works),
        (json!({file: "bundle.crt"}), Works),
        (json!({file: "crlf.crt"}), Works),
        (json!({"server": format!("https://{address}/")}), Works),
        (json!({"server": named, "tls-server-name": address.ip()}), Works),
        (json!({"server": named, file: null, insecure: true}), Works),
        (json!({"server": named}), Fails("`tls-server-name`")),
        (json!({insecure: true}), Fails("`insecure-skip-tls-verify`")),
        (json!({file: "other.crt"}), Fails("`certificate-authority`")),
        (json!({file: "absent.crt"}), Fails("`certificate-authority`")),
        (json!({file: "token"}), Fails("`certificate-authority`")),
        (json!({file: null, inline: "%"}), Fails("`certificate-authority-data`")),
        (
            json!({"server": format!("https://127.0.0.1:{port}"), file: "self.crt"}),
            OnlyKubectl("`certificate-authority`"),
        ),
    ] {
        bench.write(&cluster, None);
        bench.both("", outcome, |_| {}).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn credentials_are_presented_as_by_kubectl() {
    let bench = Bench::new().await;
    bench
        .shell(&format!(
            "{ISSUE} openssl genrsa -traditional -out v1.key 2048; issue v1
            openssl x509 -in v1.crt -text | grep -q 'Version: 1'
            openssl pkey -in v1.key -out pkcs8.key; openssl genpkey -algorithm ed25519 -out ed.key
            ec p256 prime256v1; ec p384 secp384r1; ec p521 secp521r1
            for name in pkcs8 ed p256 p384 p521; do issue $name -addext extendedKeyUsage=clientAuth; done
            cat p256.crt ca.crt p256.key >all.pem; (cat token; echo) >token-line"
        ))
        .await;
    let pair = |certificate, key| json!({"client-certificate": certificate, "client-key": key});
    let plugin = |status: Value| {
        let version = "client.authentication.k8s.io/v1";
        let answer = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
        json!({"exec": {"apiVersion": version, "interactiveMode": "Never", "command": "printf",
            "provideClusterInfo": true, "args": ["%s", answer.to_string()]}})
    };
    let mut failing = plugin(json!({"token": "secret"}));
    failing["exec"]["command"] = "false".into();
    let mut inline = pair("", "");
    inline["token"] = "".into();
    inline["client-certificate-data"] = bench.data("v1.crt").into();
    inline["client-key-data"] = bench.data("v1.key").into();
    let [certificate, key] = ["pkcs8.crt", "pkcs8.key"].map(|file| bench.read(file));
    for (user, outcome) in [
        (pair("v1.crt", "v1.key"), Works),
        (inline, Works),
        (pair("pkcs8.crt", "pkcs8.key"), Works),
        (pair("ed.crt", "ed.key"), Works),
        (pair("p256.crt", "p256.key"), Works),
        (pair("p384.crt", "p384.key"), Works),
        (pair("all.pem", "all.pem"), Works),
        (json!({"tokenFile": "token-line"}), Works),
        (plugin(json!({"token": bench.user.token})), Works),
        (plugin(json!({"clientCertificateData": certificate, "clientKeyData": key})), Works),
        (failing, Fails("`exec`")),
        (pair("p256.crt", "p384.key"), Fails("`client-key`")),
        (pair("p256.crt", ""), Fails("`client-key`")),
        (pair("p521.crt", "p521.key"), OnlyKubectl("`client-key`")),
    ] {
        bench.write(&json!({}), Some(&user));
        bench.both("", outcome, |_| {}).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_files_of_kubeconfig_are_merged_as_by_kubectl() {
    let bench = Bench::new().await;
    bench.write(&json!({}), None);
    bench
        .shell(r#": >empty; echo 'current-context: ""' >blank; echo '{token: secret' >broken"#)
        .await;
    for (names, outcome) in [
        ("absent:config", Works),
        ("config:no/such/folder", Works),
        ("empty:blank:config:config", Works),
        ("config:broken", Fails("kubeconfig")),
    ] {
        let paths = names.split(':').map(|name| bench.folder.path().join(name));
        let paths = std::env::join_paths(paths).unwrap();
        bench.both(&format!("KUBECONFIG={}:", Path::new(&paths).display()), outcome, |_| {}).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_proxy_is_used_when_kubectl_uses_it() {
    let bench = Bench::new().await;
    let address = bench.namespace.plane.address;
    let open = Proxy::start(address, None).await;
    let locked = Proxy::start(address, Some("me:secret@")).await;
    bench
        .shell(&format!("{ISSUE} ec tls prime256v1; issue tls -addext subjectAltName=IP:127.0.0.1"))
        .await;
    let (tls, _front) = bench.front("tls", open.address, false).await;

    let (at, port) = (open.address, address.port());
    let named =
        json!({"server": format!("https://{NAME}:{port}"), "tls-server-name": address.ip()});
    let check = async |cluster: &Value, variables: &str, proxied, outcome| {
        bench.write(cluster, None);
        let used = |case: &str| assert_eq!(open.was_used() | locked.was_used(), proxied, "{case}");
        bench.both(variables, outcome, used).await;
    };
    for (url, outcome) in [
        (format!("http://{at}"), Works),
        (format!("https://127.0.0.1:{tls}"), Works),
        (format!("socks5://{at}"), Works),
        (format!("http://me:secret%40@{}", locked.address), Works),
        (format!("socks5://me:secret%40@{}", locked.address), Works),
        (format!("http://me:secret@{}", locked.address), Fails("the proxy")),
        (format!("socks5://me:secret@{}", locked.address), Fails("the proxy")),
    ] {
        check(&json!({"proxy-url": url}), "NO_PROXY=*", true, outcome).await;
    }
    let unknown = json!({"proxy-url": format!("ftp://me:secret@{at}")});
    check(&unknown, "", false, Fails("`proxy-url`")).await;
    check(&json!({}), &format!("HTTPS_PROXY=http://{at}"), false, Works).await;
    for (variables, proxied) in [
        (format!("HTTPS_PROXY= https_proxy={at}"), true),
        (format!("HTTPS_PROXY=socks5://{at}"), true),
        (format!("HTTP_PROXY=http://{at} ALL_PROXY=http://{at}"), false),
    ] {
        check(&named, &variables, proxied, Works).await;
    }
    for (exempt, proxied) in [
        ("*", false),
        ("10.0.0.0/8,,cluster.test,", false),
        (".cluster.test", false),
        ("*.CLUSTER.test", false),
        (&format!("{NAME}:{port}"), false),
        (&format!("{NAME}:1"), true),
        (&format!(".{NAME},luster.test,::1,<local>"), true),
    ] {
        check(&named, &format!("HTTPS_PROXY=http://{at} no_proxy={exempt}"), proxied, Works).await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_way_round_that_the_messages_name_works() {
    let bench = Bench::new().await;
    let kubectl = bench.namespace.plane.command("kubectl", &bench.user.kubeconfig, "proxy -p 0");
    let mut proxy = spawn(kubectl);
    let mut lines = BufReader::new(proxy.stdout.take().unwrap()).lines();
    let line = lines.next_line().await.unwrap().unwrap();
    let server = format!("http://{}", line.rsplit(' ').next().unwrap());
    bench.write(&json!({"server": server, "certificate-authority": null}), None);
    bench.both("", Works, |_| {}).await;
}
