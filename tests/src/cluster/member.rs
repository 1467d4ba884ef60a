//! A Pod with a simulated node on its IP, and the statuses that a kubelet would write for it.

use std::{net::IpAddr, time::Duration};

use celld_state_sim::{Fault, Model, Node};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::Namespace;
use crate::net::fresh_loopback;

/// A running Pod.
pub struct Member {
    /// The Pod's name, which is also its label `pod`.
    pub name: String,
    /// The Pod's UID.
    pub uid: String,
    /// The Pod's URL.
    pub path: String,
    /// What listens on the Pod's IP.
    pub node: Node,
    namespace: Namespace,
}

impl Member {
    /// Makes `pod` Ready, with containers that started ten minutes ago. celld listens on the first
    /// port that a container declares, or on 8081.
    pub async fn start(namespace: &Namespace, pod: &Value, model: Model) -> Self {
        let text = |field| pod["metadata"][field].as_str().unwrap().to_owned();
        let (name, uid, ip) = (text("name"), text("uid"), fresh_loopback());
        let containers = pod["spec"]["containers"].as_array().unwrap();
        let port = containers.iter().find_map(|spec| spec["ports"][0]["containerPort"].as_u64());
        let node = Node::bind((ip, port.unwrap_or(8081).try_into().unwrap()), model).unwrap();
        namespace.kubelet.route(&name, ip);

        let status = |spec: &Value| {
            json!({
                "name": spec["name"], "image": spec["image"], "imageID": "", "ready": true,
                "restartCount": 0, "containerID": container_id(),
                "state": {"running": {"startedAt": Timestamp::now() - Duration::from_secs(600)}},
            })
        };
        let patch = json!({
            "metadata": {"labels": {"pod": name}},
            "status": {
                "phase": "Running", "podIP": ip, "podIPs": [{"ip": ip}],
                "conditions": [{"type": "Ready", "status": "True"}],
                "containerStatuses": containers.iter().map(status).collect::<Vec<_>>(),
            },
        });
        let path = namespace.path("v1", &format!("pods/{name}"));
        namespace.api.patch(&format!("{path}/status"), patch).await;
        Self { name, uid, path, node, namespace: namespace.clone() }
    }

    /// Changes the Pod's status.
    pub async fn edit_status(&self, edit: impl FnOnce(&mut Value)) {
        let api = &self.namespace.api;
        let mut pod = api.get(&self.path).await;
        edit(&mut pod["status"]);
        pod["metadata"]["resourceVersion"].take();
        api.send("PUT", &format!("{}/status", self.path), &pod).await.unwrap();
    }

    /// The Pod has another IP. Its node stays where it is.
    pub async fn set_ip(&self, ip: IpAddr) {
        self.edit_status(|status| {
            status["podIP"] = json!(ip);
            status["podIPs"] = json!([{"ip": ip}]);
        })
        .await;
    }

    /// celld listens only on the Pod's IP, where no port-forward leads.
    pub fn listen_only_on_pod_ip(&self) {
        self.namespace.kubelet.route(&self.name, fresh_loopback());
    }

    /// celld listens only on the Pod's `localhost`, where only a port-forward leads.
    pub async fn listen_only_on_localhost(&self) {
        self.set_ip(fresh_loopback()).await;
    }

    /// The first container has just restarted, and is Ready again.
    pub async fn restart(&self) {
        self.node.update(Model::restart);
        self.edit_status(|status| {
            set_ready(status, true);
            let container = &mut status["containerStatuses"][0];
            container["restartCount"] = (container["restartCount"].as_u64().unwrap() + 1).into();
            container["containerID"] = container_id().into();
            container["state"] = json!({"running": {"startedAt": Timestamp::now()}});
        })
        .await;
    }

    /// The Pod keeps running, but is no longer Ready.
    pub async fn lose_readiness(&self) {
        self.edit_status(|status| set_ready(status, false)).await;
    }

    /// The Pod keeps running, and hasn't been Ready for this long.
    pub async fn unready_for(&self, time: Duration) {
        self.edit_status(|status| {
            set_ready(status, false);
            status["conditions"][0]["lastTransitionTime"] = json!(Timestamp::now() - time);
        })
        .await;
    }

    /// The first container is in a crash loop, and nothing listens.
    pub async fn crash(&self) {
        self.node.set_fault(Fault::Refuse);
        self.edit_status(|status| {
            set_ready(status, false);
            let state = json!({"waiting": {"reason": "CrashLoopBackOff"}});
            status["containerStatuses"][0]["state"] = state;
        })
        .await;
    }

    /// Deletes the Pod, which stays terminating until the fleet [settles](super::Fleet::settle).
    pub async fn terminate(&self) {
        self.namespace.api.delete(&self.path).await;
    }

    /// Asks to evict the Pod, once.
    pub async fn evict(&self) -> kube::Result<()> {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": self.name}});
        let path = format!("{}/eviction", self.path);
        self.namespace.api.send("POST", &path, &eviction).await.map(drop)
    }
}

fn set_ready(status: &mut Value, ready: bool) {
    status["conditions"] =
        json!([{"type": "Ready", "status": if ready { "True" } else { "False" }}]);
    status["containerStatuses"][0]["ready"] = ready.into();
}

fn container_id() -> String {
    format!("containerd://{:032x}", fastrand::u128(..))
}
