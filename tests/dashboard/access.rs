//! Who gets an answer, and what a request can make the server do.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use celld_state_sim::Fleet;
use celld_state_tests::{
    dashboard::{Dashboard, command, get},
    run::{Ran, until},
};
use tempfile::NamedTempFile;

const PATHS: [&str; 7] =
    ["/", "/main.js", "/api/poll", "/api/response", "/under/metrics", "/api/report", "/metrics"];

#[tokio::test]
async fn a_foreign_host_is_refused_by_name() {
    let fleet = Fleet::start(1, 1).unwrap();
    let dashboard = Dashboard::start(&fleet, &["--allow-host", "dash.test:443, second.test"]).await;
    let status = async |path, host| dashboard.send(get(path).header("host", host)).await.status();

    for host in ["other.test", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1", ""] {
        for path in PATHS {
            assert_eq!(status(path, host).await, 403, "{host}{path}");
        }
    }
    let refusal = dashboard.send(get("/").header("host", "other.test:8090")).await;
    assert_eq!(
        refusal.body(),
        "the Host `other.test` is unknown: add it with `--allow-host other.test`\n"
    );
    for host in
        ["localhost:8090", "LOCALHOST", "127.0.0.1:1", "[::1]:8090", "Dash.test", "second.test"]
    {
        assert_eq!(status("/", host).await, 200, "{host}");
    }
}

#[tokio::test]
async fn a_token_guards_every_path_and_is_never_printed() {
    let (fleet, file) = (Fleet::start(1, 1).unwrap(), NamedTempFile::new().unwrap());
    fs::write(&file, "\u{feff}s3:cret\r\n").unwrap();
    let mut dashboard =
        Dashboard::start(&fleet, &["--token-file", file.path().to_str().unwrap()]).await;
    let basic = |pair: &str| format!("Basic {}", BASE64_STANDARD.encode(pair));
    let status = async |path, value: &str| {
        dashboard.send(get(path).header("authorization", value)).await.status()
    };

    for path in PATHS {
        let bare = dashboard.send(get(&format!("{path}?token=s3:cret"))).await;
        assert_eq!(bare.status(), 401);
        assert!(bare.headers()["www-authenticate"].as_bytes().starts_with(b"Basic"));
        for wrong in ["Bearer ", "Bearer s3:cre", "Bearer s3:cret2", "s3:cret", &basic("s3:cret")] {
            assert_eq!(status(path, wrong).await, 401, "{path} {wrong}");
        }
    }
    for path in PATHS {
        for right in ["Bearer s3:cret", "bearer s3:cret", &basic(":s3:cret"), &basic("me:s3:cret")]
        {
            assert!(status(path, right).await.is_success(), "{path} {right}");
        }
    }

    dashboard.process.start_kill().unwrap();
    let Ran { stdout, stderr, .. } = Ran::finish(dashboard.process).await;
    assert!(!stdout.contains("cret") && !stderr.contains("cret"));
}

#[tokio::test]
async fn the_token_follows_its_file_and_the_health_check_needs_none() {
    let (fleet, file) = (Fleet::start(1, 1).unwrap(), NamedTempFile::new().unwrap());
    fs::write(&file, "old").unwrap();
    let dashboard =
        Dashboard::start(&fleet, &["--token-file", file.path().to_str().unwrap()]).await;
    let admits = async |token: &str| {
        let request = get("/").header("authorization", format!("Bearer {token}"));
        dashboard.send(request).await.status() == 200
    };
    assert!(admits("old").await);
    fs::write(&file, "new").unwrap();
    until("the new token counts", async || admits("new").await).await;
    assert!(!admits("old").await);
    assert_eq!(dashboard.text("/healthz").await, "ok\n");
}

#[tokio::test]
async fn bad_settings_are_wrong_calls() {
    let (fleet, file) = (Fleet::start(1, 1).unwrap(), NamedTempFile::new().unwrap());
    for content in ["", " \n", "two secrets", &"secret".repeat(1000)] {
        fs::write(&file, content).unwrap();
        let ran = Ran::of(command(&fleet, &["--token-file", file.path().to_str().unwrap()])).await;
        assert!(!ran.exits(2).says("must hold one token").stderr.contains("secret"));
    }
    for (flag, cause) in [
        ("--interval=0s", "more than 0s"),
        ("--interval=1h", "up to 30s"),
        ("--allow-host=https://dash.test/", "not a URL"),
    ] {
        Ran::of(command(&fleet, &[flag])).await.exits(2).says(cause);
    }
}

#[tokio::test]
async fn no_request_chooses_a_node_or_a_path() {
    let (fleet, outsider) = (Fleet::start(1, 1).unwrap(), Fleet::start(1, 1).unwrap());
    let (dashboard, other) =
        (Dashboard::start(&fleet, &["--interval=10ms"]).await, outsider.address_list());

    let first = dashboard.poll(&format!("member={other}&node={other}&path=/shutdown")).await;
    dashboard.poll(&format!("member={other}&after={}", first["id"].as_str().unwrap())).await;
    assert_eq!(dashboard.send(get(&format!("/api/response?member={other}"))).await.status(), 204);
    dashboard.text(&format!("http://{other}/api/report")).await;
    for path in
        [&format!("/api/poll/{other}"), "/state", "/shutdown", "/../mod.rs", "/tsconfig.json"]
    {
        assert_eq!(dashboard.send(get(path)).await.status(), 404, "{path}");
    }
    assert_eq!(dashboard.send(get("/api/poll").method("POST")).await.status(), 405);

    assert_eq!(Vec::from_iter(fleet[0].traffic().request_lines.into_keys()), ["GET /state"]);
    assert_eq!(outsider[0].traffic().connections, 0);
}

#[tokio::test]
async fn every_answer_has_a_strict_policy_and_is_never_cached() {
    let fleet = Fleet::start(1, 1).unwrap();
    let dashboard = Dashboard::start(&fleet, &[]).await;
    for path in PATHS.into_iter().chain(["/worker/main.js", "/missing"]) {
        let response = dashboard.send(get(path)).await;
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'; script-src 'self' 'wasm-unsafe-eval';"));
        assert!(!policy.contains("inline"));
        assert_eq!(response.headers()["cache-control"], "no-store");
        assert!(!response.headers().contains_key("access-control-allow-origin"));
    }
}
