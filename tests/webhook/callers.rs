//! Who gets a decision.

use std::fs;

use celld_state_tests::{
    celld_state,
    pki::Authority,
    run::{Ran, until},
    webhook::{Connection, Webhook},
    with_kubeconfig,
};
use tempfile::NamedTempFile;
use tokio::net::TcpStream;

use crate::{SilentApi, scale_up, still_works};

const SECRET: &str = "0123456789abcdef";

async fn start(api: &SilentApi, flag: &str, content: &str) -> (Webhook, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let args = ["--engine=native", &format!("{flag}={}", file.path().display())];
    (Webhook::start(api.kubeconfig.path(), &args).await, file)
}

async fn status(webhook: &Webhook, path: &str) -> u16 {
    let mut connection = webhook.connect().await.unwrap();
    connection.send("POST", path, scale_up().to_string()).await.unwrap().0.as_u16()
}

#[tokio::test]
async fn only_the_secret_path_gets_a_decision_and_it_follows_its_file() {
    let api = SilentApi::start().await;
    let (webhook, file) = start(&api, "--secret-path-file", &format!("{SECRET}\n")).await;
    for path in ["", "/", "/0123456789abcde", "/0123456789abcdef0", "/0123456789abcdef/"] {
        assert_eq!(status(&webhook, &format!("/validate{path}")).await, 404, "{path}");
    }
    assert_eq!(webhook.metric("celld_state_admission_decisions_total", &[]).await, 0.0);
    still_works(&webhook).await;

    fs::write(&file, "another-secret-path").unwrap();
    until("it reloads", async || status(&webhook, "/validate/another-secret-path").await == 200)
        .await;
    assert_eq!(status(&webhook, &webhook.path).await, 404);
    let shown = format!("{:?}{}", webhook.log(), webhook.get("/metrics").await.1);
    assert!(!shown.contains(SECRET) && !shown.contains("another-secret"), "{shown}");
}

#[tokio::test]
async fn a_client_ca_admits_only_the_clients_that_it_issued() {
    let (api, clients) = (SilentApi::start().await, Authority::default());
    let (webhook, _file) = start(&api, "--client-ca", &clients.pem()).await;
    let ask_as = async |issuer: &Authority| {
        let connector = issuer.issue("kube-apiserver").connector(&webhook.authority.pem());
        let stream = TcpStream::connect(webhook.address).await?;
        let stream = connector.connect(webhook.address.ip().into(), stream).await?;
        Connection::over(stream).await?.review(&scale_up()).await
    };
    ask_as(&Authority::default()).await.unwrap_err();
    async { webhook.connect().await?.review(&scale_up()).await }.await.unwrap_err();
    assert_eq!(ask_as(&clients).await.unwrap()["allowed"], true);
    assert_eq!(webhook.metric("celld_state_admission_decisions_total", &[]).await, 1.0);
}

#[tokio::test]
async fn it_does_not_start_with_a_weak_secret_or_no_authority() {
    let (api, folder) = (SilentApi::start().await, tempfile::tempdir().unwrap());
    Authority::default().issue("127.0.0.1").write(folder.path());
    for (flag, content, cause) in [
        ("--secret-path-file", "", "16 to 128"),
        ("--secret-path-file", "hunter2", "16 to 128"),
        ("--secret-path-file", "hunter2/hunter2/hunter2", "lower-case letters"),
        ("--client-ca", "", "no PEM certificate"),
    ] {
        fs::write(folder.path().join("setting"), content).unwrap();
        let mut command = with_kubeconfig(celld_state(), api.kubeconfig.path());
        command.args([
            "webhook",
            "--listen=127.0.0.1:0",
            "--tls-cert=tls.crt",
            "--tls-key=tls.key",
        ]);
        command.args([flag, "setting"]).current_dir(&folder);
        let ran = Ran::of(command).await;
        assert!(!ran.exits(2).says("setting").says(cause).stderr.contains("hunter2"));
    }
}
