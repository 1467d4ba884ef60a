//! The API server by URL and JSON, for set-up that kubectl would make slow.

use std::path::Path;

use hyper::Request;
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use serde_json::Value;

/// A client for one user.
#[derive(Clone)]
pub struct Api(pub(super) Client);

impl Api {
    /// Acts as the user of `kubeconfig`.
    pub async fn new(kubeconfig: &Path) -> Self {
        let file = Kubeconfig::read_from(kubeconfig).unwrap();
        let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
        let mut config = config.unwrap();
        config.proxy_url = None;
        // A test wants to see a 429, not to wait it out.
        config.default_retry = false;
        Self(config.try_into().unwrap())
    }

    /// Sends a request, with no body for `null`. A PATCH is a JSON merge patch.
    pub async fn send(&self, method: &str, path: &str, body: &Value) -> kube::Result<String> {
        let kind = if method == "PATCH" { "merge-patch+json" } else { "json" };
        let request = Request::builder().method(method).uri(path);
        let request = request.header("content-type", format!("application/{kind}"));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.0.request_text(request.body(body.into_bytes()).unwrap()).await
    }

    /// Reads an object or a list.
    pub async fn get(&self, path: &str) -> Value {
        self.expect("GET", path, Value::Null).await
    }

    /// Creates an object in a collection.
    pub async fn create(&self, collection: &str, object: Value) -> Value {
        self.expect("POST", collection, object).await
    }

    /// Merges `patch` into an object.
    pub async fn patch(&self, path: &str, patch: Value) -> Value {
        self.expect("PATCH", path, patch).await
    }

    /// Deletes an object.
    pub async fn delete(&self, path: &str) {
        self.expect("DELETE", path, Value::Null).await;
    }

    async fn expect(&self, method: &str, path: &str, body: Value) -> Value {
        let response = self.send(method, path, &body).await;
        response.unwrap_or_else(|error| panic!("{method} {path}: {error}")).parse().unwrap()
    }
}
