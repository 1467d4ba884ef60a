//! `helm install`, `upgrade`, `test` and `uninstall` for real.

use std::process::Command;

use celld_state_tests::{
    cluster::{Chart, Layout, Namespace},
    pki::Pair,
    review,
    run::{Ran, eventually, until},
    webhook::{Connection, Webhook},
    with_kubeconfig,
};
use serde_json::{Value, json};

use crate::scene::refusal;

const MANUAL: &str = include_str!("../../docs/chart.md");
/// The chart as it was before it had a secret path, on port 8443.
const FIRST_CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cluster/first-chart.tgz");

/// A release in a namespace of its own.
struct Release {
    home: Namespace,
    name: String,
}

impl Release {
    async fn new() -> Self {
        let home = Namespace::new().await;
        Self { name: format!("celld-state-{}", home.name), home }
    }

    async fn helm(&self, verb: &str, args: &[&str]) -> Ran {
        let (plane, line) =
            (&self.home.plane, format!("{verb} {} -n {}", self.name, self.home.name));
        let mut helm = plane.command("helm", &plane.admin, &line);
        helm.args(args);
        Ran::of(helm).await
    }

    /// Runs the first `helm` command under a heading of the manual, with this release's names.
    async fn follow(&self, heading: &str) {
        let section = MANUAL.split_once(&format!("# {heading}\n")).unwrap().1.replace("\\\n", "");
        let line = section.lines().find(|line| line.starts_with("helm ")).unwrap();
        let line = (line.replacen("celld-state", &self.name, 1))
            .replace("-n celld-state", &format!("-n {}", self.home.name))
            .replace("{shop}", &format!("{{{}}}", self.home.name));
        let mut shell = with_kubeconfig(Command::new("sh"), &self.home.plane.admin);
        shell.args(["-c", &line]).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
        Ran::of(shell).await.exits(0);
    }

    fn configuration(&self) -> String {
        format!(
            "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{}",
            self.name
        )
    }

    /// What is in the cluster now.
    async fn objects(&self) -> Chart {
        let line = "get deployments,secrets,networkpolicies -o json -l app.kubernetes.io/instance";
        let mut list = self.home.kubectl(line).await.exits(0).json();
        Chart { objects: serde_json::from_value(list["items"].take()).unwrap() }
    }

    /// No Pod runs here, so a local process gets the Deployment's arguments, account and Secrets.
    async fn start_pod(&self) -> Webhook {
        let chart = self.objects().await;
        let account = chart.pod()["serviceAccountName"].as_str().unwrap();
        let account = self.home.service_account(account).await;
        let webhook = Webhook::start(&account.kubeconfig, &chart.settings(&self.home.plane)).await;
        webhook.mount(&Pair {
            certificate: chart.file("/tls/tls.crt"),
            key: chart.file("/tls/tls.key"),
        });
        eventually(async || self.connect(&webhook).await).await;
        webhook
    }

    async fn connect(&self, webhook: &Webhook) -> anyhow::Result<Connection> {
        let host = format!("{}.{}.svc", self.name, self.home.name);
        let authority = self.objects().await.file("/tls/ca.crt");
        Connection::over(webhook.handshake(&authority, &host).await?).await
    }

    /// Changes only where the Service leads. The API server still checks the chart's name against its `caBundle`.
    async fn route_to(&self, webhook: &Webhook) {
        let external =
            json!({"spec": {"type": "ExternalName", "externalName": webhook.address.ip()}});
        self.home
            .api
            .patch(&self.home.path("v1", &format!("services/{}", self.name)), external)
            .await;
        self.edit_webhooks(|webhooks| {
            for rules in webhooks {
                rules["clientConfig"]["service"]["port"] = webhook.address.port().into();
            }
        })
        .await;
    }

    async fn edit_webhooks(&self, edit: impl FnOnce(&mut [Value])) {
        let mut configuration = self.home.api.get(&self.configuration()).await;
        edit(configuration["webhooks"].as_array_mut().unwrap());
        self.home.api.patch(&self.configuration(), configuration).await;
    }

    /// The API server takes a moment to see a change.
    async fn test_until(&self, code: i32, text: &str) {
        eventually(async || {
            let ran = self.helm("test", &[]).await;
            let says = ran.stdout.contains(text) || ran.stderr.contains(text);
            if ran.code == Some(code) && says { Ok(()) } else { Err(ran) }
        })
        .await;
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_manuals_commands_give_a_webhook_that_answers_only_the_api_server() {
    let release = Release::new().await;
    let api = &release.home.api;
    release.follow("Install").await;
    let installed = release.objects().await;
    release.follow("Upgrade").await;
    release.follow("Under Istio").await;
    let upgraded = release.objects().await;
    for file in ["/tls/tls.key", "/callers/path"] {
        assert_eq!(upgraded.file(file), installed.file(file));
    }
    let container = &upgraded.pod()["containers"][0];
    assert!(container["image"].as_str().unwrap().starts_with("REGISTRY/"));
    assert!(container["args"].as_array().unwrap().contains(&"--mode=deny".into()));
    assert_eq!(upgraded.one("NetworkPolicy"), installed.one("NetworkPolicy"));
    until("the Pods are admitted", async || {
        api.get(&release.home.path("v1", "pods")).await["items"].as_array().unwrap().len() >= 2
    })
    .await;

    let webhook = release.start_pod().await;
    release.route_to(&webhook).await;
    release.test_until(0, "Succeeded").await;
    release.follow("Checking that it is on").await;

    let shop = Namespace::new().await;
    let fleet = shop.fleet("chat", Layout::Persistent, 3).await;
    fleet.deploy("v2");
    shop.kubectl("scale celldfleet/chat --replicas=2 --dry-run=server").await.exits(0);
    shop.kubectl(&format!("label namespace {} celld-state/guard=true", shop.name)).await.exits(0);
    shop.await_calls_to(&webhook).await;
    assert_eq!(refusal(fleet[0].evict().await), 429);

    let (mut stranger, reads) = (release.connect(&webhook).await.unwrap(), fleet.reads());
    let refused = stranger.review(&review::eviction(&shop.name, &fleet[0].name)).await;
    assert_eq!(
        (refused.unwrap_err().to_string(), fleet.reads()),
        ("404 Not Found: ".into(), reads)
    );

    // By default, a webhook that is down blocks nothing. The test and the alert's series show it.
    drop(webhook);
    fleet[0].evict().await.unwrap();
    release.helm("test", &[]).await.exits(1).says("connection refused");
    let metrics = api.send("GET", "/metrics", &Value::Null).await.unwrap();
    let series =
        r#"apiserver_admission_webhook_fail_open_count{name="fleets.admission.celld-state""#;
    assert!(metrics.contains(series));

    release.helm("uninstall", &[]).await.exits(0);
    assert_eq!(refusal(api.send("GET", &release.configuration(), &Value::Null).await), 404);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn an_upgrade_from_the_first_chart_works_once_its_pods_are_replaced() {
    let release = Release::new().await;
    // A label of its own keeps this release from the other test's namespaces.
    let values = "--set=namespaceLabels.celld-state/guard=first";
    release.helm("install", &[FIRST_CHART, values]).await.exits(0);
    let (key, old) = (release.objects().await.file("/tls/tls.key"), release.start_pod().await);
    // `--reuse-values` leaves out the defaults of every value that is new.
    release.helm("upgrade", &[Chart::PATH, "--reuse-values"]).await.exits(0);
    assert_eq!(release.objects().await.file("/tls/tls.key"), key);

    release.route_to(&old).await;
    release.test_until(1, "could not find the requested resource").await;
    let new = release.start_pod().await;
    release.route_to(&new).await;
    release.test_until(0, "Succeeded").await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn helm_test_fails_on_a_wrong_authority_and_on_a_configuration_that_is_edited_or_gone() {
    let release = Release::new().await;
    let values = "--set=namespaceLabels.celld-state/guard=tested";
    release.helm("install", &[Chart::PATH, values]).await.exits(0);
    let webhook = release.start_pod().await;
    release.route_to(&webhook).await;
    release.test_until(0, "Succeeded").await;

    // A new process has no connection that was checked already.
    let settings = release.objects().await.settings(&release.home.plane);
    let impostor = Webhook::start(&release.home.plane.admin, &settings).await;
    release.route_to(&impostor).await;
    release.test_until(1, "x509").await;

    release.route_to(&webhook).await;
    release.edit_webhooks(|webhooks| webhooks[0]["clientConfig"]["caBundle"] = Value::Null).await;
    release.test_until(1, "has been edited").await;
    release.home.api.delete(&release.configuration()).await;
    release.test_until(1, "no params found").await;
}
