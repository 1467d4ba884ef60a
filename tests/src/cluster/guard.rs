//! The webhook in front of a namespace, under the chart's own rules, RBAC and arguments.

use std::{net::SocketAddr, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::{Chart, FaultyApi, Namespace, User};
use crate::{run::until, webhook::Webhook};

const CONFIGURATIONS: &str =
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

/// One replica of the webhook, which the API server calls for one namespace.
pub struct Guard {
    /// The process.
    pub webhook: Webhook,
    /// The chart's ServiceAccount, which it runs as.
    pub account: User,
    /// What was rendered.
    pub chart: Chart,
    namespace: Namespace,
}

impl Guard {
    /// Renders the chart with `values`, each as for `--set`, and puts its RBAC and its rules in force.
    /// Only `clientConfig` is changed, to the URL and the authority of a local process.
    pub async fn install(namespace: &Namespace, values: &[&str]) -> Self {
        let (chart, account) = Self::prepare(namespace, values).await;
        Self::start(namespace, chart, &account.kubeconfig.clone(), account).await
    }

    /// The same, with a faulty relay on the webhook's way to the API server.
    pub async fn behind_faults(namespace: &Namespace, values: &[&str]) -> (Self, FaultyApi) {
        let (chart, account) = Self::prepare(namespace, values).await;
        let api = FaultyApi::start(&namespace.plane, &account).await;
        (Self::start(namespace, chart, &api.kubeconfig, account).await, api)
    }

    async fn prepare(namespace: &Namespace, values: &[&str]) -> (Chart, User) {
        let (api, name) = (&namespace.api, &namespace.name);
        let home = Namespace::on(namespace.plane.clone()).await;
        // A label value of its own keeps this release away from the other tests' namespaces.
        let label = format!("namespaceLabels.celld-state/guard={name}");
        let line =
            format!("{name} -n {} --set {}", home.name, [&[&*label], values].concat().join(","));
        let chart = Chart::render(&namespace.plane, &line).await;
        let labels = json!({"metadata": {"labels": {"celld-state/guard": name}}});
        api.patch(&format!("/api/v1/namespaces/{name}"), labels).await;

        let [account, role, binding] = ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"]
            .map(|kind| chart.one(kind).clone());
        let account = api.create(&home.path("v1", "serviceaccounts"), account).await;
        let role = api.create("/apis/rbac.authorization.k8s.io/v1/clusterroles", role).await;
        api.create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding).await;
        let account = home.service_account(account["metadata"]["name"].as_str().unwrap()).await;
        namespace.await_rules(&account, &role).await;
        (chart, account)
    }

    async fn start(namespace: &Namespace, chart: Chart, kubeconfig: &Path, account: User) -> Self {
        let webhook = Webhook::start(kubeconfig, &chart.settings(&namespace.plane)).await;
        let guard = Self { webhook, account, chart, namespace: namespace.clone() };
        guard.route(guard.webhook.address, &[&guard.webhook]).await;
        guard
    }

    /// Starts another replica, under `kubeconfig`.
    pub async fn replica(&self, kubeconfig: &Path) -> Webhook {
        Webhook::start(kubeconfig, &self.chart.settings(&self.namespace.plane)).await
    }

    /// Sends the namespace's reviews to `address`, behind which are these `replicas`.
    pub async fn route(&self, address: SocketAddr, replicas: &[&Webhook]) {
        let authorities: String = replicas.iter().map(|replica| replica.authority.pem()).collect();
        self.configure_at(address, None, &authorities).await;
        self.namespace.await_calls_to(replicas[0]).await;
    }

    /// The same for `/validate` on any server that `authorities` (PEM) vouch for, without waiting
    /// for the effect.
    pub async fn configure(&self, address: SocketAddr, authorities: &str) {
        self.configure_at(address, Some("/validate"), authorities).await;
    }

    async fn configure_at(&self, address: SocketAddr, path: Option<&str>, authorities: &str) {
        let mut configuration = self.chart.one("ValidatingWebhookConfiguration").clone();
        for rules in configuration["webhooks"].as_array_mut().unwrap() {
            let path = path.or(rules["clientConfig"]["service"]["path"].as_str()).unwrap();
            rules["clientConfig"] = json!({
                "url": format!("https://{address}{path}"),
                "caBundle": BASE64_STANDARD.encode(authorities),
            });
        }
        let api = &self.namespace.api;
        let path =
            format!("{CONFIGURATIONS}/{}", configuration["metadata"]["name"].as_str().unwrap());
        if api.send("PATCH", &path, &configuration).await.is_err() {
            api.create(CONFIGURATIONS, configuration).await;
        }
    }
}

impl Namespace {
    /// Waits until the API server, which reads its rules from a cache, calls `webhook` for the namespace.
    pub async fn await_calls_to(&self, webhook: &Webhook) {
        until("the API server calls the webhook", async || self.calls(webhook).await).await;
    }

    /// Whether a harmless request in the namespace reaches `webhook`.
    pub async fn calls(&self, webhook: &Webhook) -> bool {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "probe"}});
        let path = self.path("v1", "pods/probe/eviction?dryRun=All");
        let before = webhook.log().len();
        // Admission comes before the API server finds that there is no such Pod.
        self.api.send("POST", &path, &eviction).await.unwrap_err();
        webhook.log().len() > before
    }
}
