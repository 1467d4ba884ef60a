//! The webhook as a server: what needs no cluster.

mod bodies;
mod bounds;
mod callers;
mod certificates;
mod lifecycle;

use celld_state_tests::{plain_kubeconfig, review, webhook::Webhook};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::net::TcpListener;

/// An API server that says nothing until a test answers for it.
struct SilentApi {
    listener: TcpListener,
    kubeconfig: NamedTempFile,
}

impl SilentApi {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let config = plain_kubeconfig(listener.local_addr().unwrap());
        let kubeconfig = NamedTempFile::new().unwrap();
        std::fs::write(&kubeconfig, config).unwrap();
        Self { listener, kubeconfig }
    }

    async fn webhook(&self) -> Webhook {
        Webhook::start(self.kubeconfig.path(), &["--mode=deny"]).await
    }
}

/// A review that is decided without a look-up: a guarded StatefulSet grows.
fn scale_up() -> Value {
    let old = json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet",
        "metadata": {"name": "chat", "namespace": "shop", "uid": "1", "labels": {"celld-state/guard": "true"}},
        "spec": {"replicas": 3, "selector": {"matchLabels": {"app": "chat"}}, "template": {}},
    });
    review::update(&old, json!({"replicas": 4}))
}

/// A valid review of exactly `size` bytes, most of them in its two objects.
fn review_of(size: usize) -> String {
    let mut review = scale_up();
    let padding = "x".repeat(size / 2 - 1024);
    for object in ["object", "oldObject"] {
        review["request"][object]["spec"]["template"]["padding"] = padding.clone().into();
    }
    let text = review.to_string();
    " ".repeat(size - text.len()) + &text
}

async fn still_works(webhook: &Webhook) {
    let review = scale_up();
    let response = webhook.connect().await.unwrap().review(&review).await.unwrap();
    assert_eq!((&response["allowed"], &response["uid"]), (&true.into(), &review["request"]["uid"]));
}
