//! One test's share of a control plane.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use serde_json::{Value, json};

use super::{Api, ControlPlane, Fleet, Layout, kubelet::Kubelet};
use crate::{
    celld_state,
    run::{Ran, eventually, until},
    with_kubeconfig,
};

/// A namespace with a stand-in kubelet of its own, so that tests run side by side.
#[derive(Clone)]
pub struct Namespace {
    /// Its name, which no other has.
    pub name: String,
    /// The control plane that holds it.
    pub plane: Arc<ControlPlane>,
    /// A client that may do anything.
    pub api: Api,
    pub(super) kubelet: Arc<Kubelet>,
}

impl Namespace {
    /// A new one in the shared control plane.
    pub async fn new() -> Self {
        Self::on(ControlPlane::shared().await).await
    }

    /// A new one in `plane`.
    pub async fn on(plane: Arc<ControlPlane>) -> Self {
        let name = format!("test-{:08x}", fastrand::u32(..));
        let api = Api::new(&plane.admin).await;
        api.create("/api/v1/namespaces", json!({"metadata": {"name": name}})).await;
        let this = Self { name, plane, api, kubelet: Arc::new(Kubelet::start().await) };
        // Pods are refused until the controller has made this account.
        let account = this.path("v1", "serviceaccounts/default");
        eventually(async || this.api.send("GET", &account, &Value::Null).await).await;
        this
    }

    /// A converged fleet.
    pub async fn fleet(&self, name: &str, layout: Layout, replicas: usize) -> Fleet {
        Fleet::start(self, name, layout, replicas, |_| {}).await
    }

    /// The kubelet takes this long to open each port-forward.
    pub fn delay_port_forwards(&self, delay: std::time::Duration) {
        *self.kubelet.delay.lock().unwrap() = delay;
    }

    /// The URL of something in the namespace, such as `path("apps/v1", "deployments/chat")`.
    pub fn path(&self, api_version: &str, rest: &str) -> String {
        let root = if api_version == "v1" { "api" } else { "apis" };
        format!("/{root}/{api_version}/namespaces/{}/{rest}", self.name)
    }

    /// kubectl for an administrator in the namespace, with the words of `line` as its arguments.
    pub fn kubectl_command(&self, line: &str) -> Command {
        self.plane.command("kubectl", &self.plane.admin, &format!("-n {} {line}", self.name))
    }

    /// Runs [`kubectl_command`](Self::kubectl_command).
    pub async fn kubectl(&self, line: &str) -> Ran {
        Ran::of(self.kubectl_command(line)).await
    }

    /// Runs `kubectl apply` on YAML or JSON.
    pub async fn apply(&self, objects: &str) -> Ran {
        Ran::with_input(self.kubectl_command("apply -f -"), objects).await
    }

    /// A user who holds only `role`, a Role of the namespace.
    pub async fn user(&self, role: &str) -> User {
        let name = format!("user-{:08x}", fastrand::u32(..));
        let metadata = json!({"name": name});
        self.api.create(&self.path("v1", "serviceaccounts"), json!({"metadata": metadata})).await;
        let binding = json!({
            "metadata": metadata,
            "roleRef": {"kind": "Role", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": self.name}],
        });
        self.api.create(&self.path("rbac.authorization.k8s.io/v1", "rolebindings"), binding).await;
        let user = self.service_account(&name).await;
        let role = self.path("rbac.authorization.k8s.io/v1", &format!("roles/{role}"));
        self.await_rules(&user, &self.api.get(&role).await).await;
        user
    }

    /// The user that is this ServiceAccount of the namespace.
    pub async fn service_account(&self, name: &str) -> User {
        let path = self.path("v1", &format!("serviceaccounts/{name}/token"));
        let request = self.api.create(&path, json!({"spec": {"expirationSeconds": 86400}})).await;
        let token = request["status"]["token"].as_str().unwrap().to_owned();
        User {
            name: format!("system:serviceaccount:{}:{name}", self.name),
            kubeconfig: self.plane.kubeconfig(self.plane.address, &token, &self.name),
            token,
            plane: self.plane.clone(),
        }
    }

    /// Waits until the authorizer, which reads a cache, has seen that `user` is bound to `role`.
    pub(super) async fn await_rules(&self, user: &User, role: &Value) {
        let rule = &role["rules"][0];
        let review = json!({"spec": {"user": user.name, "resourceAttributes": {
            "namespace": self.name, "group": rule["apiGroups"][0],
            "resource": rule["resources"][0], "verb": rule["verbs"][0]}}});
        until("the binding takes effect", async || {
            let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
            self.api.create(path, review.clone()).await["status"]["allowed"] == true
        })
        .await;
    }
}

/// Someone with few rights, whose calls the audit log shows.
pub struct User {
    /// The name that the API server knows.
    pub name: String,
    /// The bearer token.
    pub token: String,
    /// A kubeconfig whose current context has the user's namespace.
    pub kubeconfig: PathBuf,
    plane: Arc<ControlPlane>,
}

impl User {
    /// `celld-state` as this user, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        Self::command_with(&self.kubeconfig, line)
    }

    /// The same under another `KUBECONFIG`.
    pub fn command_with(kubeconfig: &Path, line: &str) -> Command {
        let mut command = with_kubeconfig(celld_state(), kubeconfig);
        command.args(line.split_whitespace());
        command
    }

    /// Runs [`command`](Self::command).
    pub async fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(line)).await
    }

    /// Writes its credentials as the kubelet mounts them in a Pod.
    pub fn mount(&self, folder: &Path) {
        fs::write(folder.join("token"), &self.token).unwrap();
        fs::write(folder.join("namespace"), self.name.split(':').nth(2).unwrap()).unwrap();
        fs::copy(self.plane.authority(), folder.join("ca.crt")).unwrap();
    }

    /// Every call that the user has made, allowed or not, as `VERB URL`.
    pub fn calls(&self) -> Vec<String> {
        let events = self.plane.audit(&format!("\"username\":\"{}\"", self.name));
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        events
            .iter()
            .map(|event| text(&event["verb"]) + " " + &text(&event["requestURI"]))
            .collect()
    }
}
