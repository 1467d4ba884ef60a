//! The chart's objects.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::ControlPlane;
use crate::run::Ran;

/// What the chart renders.
pub struct Chart {
    /// The objects.
    pub objects: Vec<Value>,
}

impl Chart {
    /// The chart's folder.
    pub const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../host/chart");

    /// Runs `helm template` with the words of `line` as further arguments.
    pub async fn render(plane: &ControlPlane, line: &str) -> Self {
        let mut helm = plane.command("helm", &plane.admin, &format!("template {line}"));
        helm.arg(Self::PATH);
        let yaml = Ran::of(helm).await;
        Self { objects: serde_saphyr::from_multiple(&yaml.exits(0).stdout).unwrap() }
    }

    /// Its objects of one kind.
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.objects.iter().filter(|object| object["kind"] == kind).collect()
    }

    /// Its only object of one kind.
    #[track_caller]
    pub fn one(&self, kind: &str) -> &Value {
        let [object] = self.all(kind)[..] else { panic!("not exactly one {kind}") };
        object
    }

    /// The container's arguments, less its addresses and its certificate. The other files that they
    /// name are copied out of their Secrets.
    pub fn settings(&self, plane: &ControlPlane) -> Vec<String> {
        let args = self.pod()["containers"][0]["args"].as_array().unwrap();
        let local = ["webhook", "--listen=", "--metrics-listen=", "--tls-cert=", "--tls-key="];
        (args.iter().map(|arg| arg.as_str().unwrap()))
            .filter(|arg| !local.iter().any(|start| arg.starts_with(start)))
            .map(|arg| match arg.split_once('=') {
                Some((flag, path)) if path.starts_with('/') => {
                    format!("{flag}={}", plane.file(&self.file(path)).display())
                }
                _ => arg.into(),
            })
            .collect()
    }

    /// What the container finds in a file of a mounted Secret.
    pub fn file(&self, path: &str) -> String {
        let find = |list: &Value, key: &str, value: Value| {
            list.as_array().unwrap().iter().find(|it| it[key] == value).unwrap().clone()
        };
        let (folder, key) = path.rsplit_once('/').unwrap();
        let mount = find(&self.pod()["containers"][0]["volumeMounts"], "mountPath", folder.into());
        let volume = find(&self.pod()["volumes"], "name", mount["name"].clone());
        let mut secrets = self.all("Secret").into_iter();
        let secret = secrets.find(|it| it["metadata"]["name"] == volume["secret"]["secretName"]);
        let data = secret.unwrap()["data"][key].as_str().unwrap();
        String::from_utf8(BASE64_STANDARD.decode(data).unwrap()).unwrap()
    }

    /// The spec of the webhook's Pods.
    pub fn pod(&self) -> &Value {
        &self.one("Deployment")["spec"]["template"]["spec"]
    }
}
