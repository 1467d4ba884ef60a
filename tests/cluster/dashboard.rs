//! The dashboard's page and its part of the chart, against a real control plane.

use base64::{Engine, prelude::BASE64_STANDARD};
use celld_state_tests::{
    browser::Page,
    cluster::{Chart, ControlPlane, Layout, Namespace},
    dashboard::{Dashboard, get},
    run::{Ran, until},
};
use serde_json::{Value, json};

use crate::manual::reader;

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_page_follows_a_celldfleet_by_port_forward_while_its_members_change() {
    let namespace = Namespace::new().await;
    let mut fleet = namespace.fleet("chat", Layout::Persistent, 2).await;
    let line = "dashboard --fleet chat --via port-forward --listen 127.0.0.1:0 --interval 200ms";
    let dashboard = Dashboard::run(reader(&namespace).await.command(line)).await;
    let mut page = Page::open(&format!("http://{}/", dashboard.address), "");
    page.shows("#subject", &format!("^CelldFleet {}/chat$", namespace.name)).await;
    page.shows("#condition", "True · Converged").await;

    fleet.resize(3).await;
    page.shows("#held-up-by", "^chat-2$").await;
    fleet.settle().await;
    page.shows("#coverage", "3 of 3 members").await;
    page.shows("#condition", "True · Converged").await;

    page.click(".tile", "chat-2").await;
    page.has_value("#address", &fleet[2].node.address().to_string()).await;
    page.shows("#response", "decoded here: .* with 5 cells").await;
    page.close().await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_poll_of_a_hundred_pods_is_under_50_kb() {
    let namespace = Namespace::new().await;
    let _fleet = namespace.fleet("chat", Layout::Bucket, 100).await;
    let line = "dashboard --fleet chat --via direct --listen 127.0.0.1:0 --interval 30s";
    let dashboard = Dashboard::run(reader(&namespace).await.command(line)).await;
    assert_eq!(dashboard.report().await["application"]["nodes"].as_array().unwrap().len(), 100);
    let poll = dashboard.send(get("/api/poll").header("accept-encoding", "gzip")).await;
    println!("{} bytes", poll.body().len());
    assert!(poll.status() == 200 && poll.body().len() < 50_000);
}

/// Helm installs the chart, and a local process runs with the Deployment's arguments and account.
#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_charts_dashboard_shows_every_fleet_as_they_come_and_go() {
    let plane = ControlPlane::start().await;
    plane.define_fleets().await;
    let (home, shop) = (Namespace::on(plane.clone()).await, Namespace::on(plane.clone()).await);
    let release = async |verb| {
        let values = "--set dashboard.enabled=true,webhook.enabled=false,dashboard.interval=1s";
        let line = format!("{verb} celld-state {} -n {} {values}", Chart::PATH, home.name);
        Ran::of(plane.command("helm", &plane.admin, &line)).await.exits(0);
        let secret = home.api.get(&home.path("v1", "secrets/celld-state-dashboard")).await;
        String::from_utf8(
            BASE64_STANDARD.decode(secret["data"]["token"].as_str().unwrap()).unwrap(),
        )
        .unwrap()
    };
    let token = release("install").await;
    assert_eq!(release("upgrade").await, token);

    let deployment = home.api.get(&home.path("apps/v1", "deployments/celld-state-dashboard")).await;
    let pod = &deployment["spec"]["template"]["spec"];
    let args = pod["containers"][0]["args"].as_array().unwrap().iter().map(|arg| {
        match arg.as_str().unwrap() {
            "--listen=[::]:8090" => "--listen=127.0.0.1:0".into(),
            "--token-file=/token/token" => format!("--token-file={}", plane.file(&token).display()),
            arg => arg.to_owned(),
        }
    });
    let account = home.service_account(pod["serviceAccountName"].as_str().unwrap()).await;
    let dashboard = Dashboard::run(account.command(&args.collect::<Vec<_>>().join(" "))).await;
    let read = async |path| {
        let request = get(path).header("authorization", format!("Bearer {token}"));
        let request = request.header("host", format!("celld-state-dashboard.{}.svc", home.name));
        String::from_utf8(dashboard.send(request).await.into_body().into()).unwrap()
    };
    let converged = |fleet, kind, value| {
        let labels = format!(r#"namespace="{}",fleet="{fleet}",kind="{kind}""#, shop.name);
        format!("celld_state_converged{{{labels}}} {value}\n")
    };
    assert_eq!(dashboard.text("/healthz").await, "ok\n");
    let mut page = Page::open(&format!("http://{}/", dashboard.address), &token);
    page.shows("h1", "No fleet found").await;

    let _cart = shop.fleet("cart", Layout::Deployment, 2).await;
    let chat = shop.fleet("chat", Layout::Bucket, 3).await;
    page.shows("#cause", "2 converged").await;
    page.shows("h1", "Every fleet has converged").await;
    chat[1].node.update(|node| node.deploy("v2"));
    page.shows("h1", "Not done: 1 of 2 fleets").await;
    let metrics = read("/metrics").await;
    assert!(metrics.contains(&converged("cart", "Deployment", 1)), "{metrics}");
    assert!(metrics.contains(&converged("chat", "CelldFleet", 0)), "{metrics}");
    assert_eq!(read("/api/report").await.lines().count(), 2);

    page.click("#fleets li:first-child a", "chat.*mixed versions").await;
    page.shows("#held-up-by", &format!("^{}$", chat[1].name)).await;
    shop.api.delete(&chat.path()).await;
    page.shows("h1", "No such fleet").await;
    assert!(!read("/metrics").await.contains(r#"fleet="chat""#));
    page.click("a", "All fleets").await;
    page.shows("h1", "Every fleet has converged").await;

    // An outage must not look as if the fleets had been deleted, which would end their alerts.
    plane.stop_api_server();
    page.shows("h1", "not every fleet can be listed").await;
    until("the metrics say so", async || {
        let metrics = read("/metrics").await;
        metrics.contains(&converged("cart", "Deployment", 0))
            && metrics.contains("celld_state_all_fleets_listed 0")
    })
    .await;
    page.close().await;
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_dashboard_and_the_webhook_each_have_their_own_objects() {
    let home = Namespace::new().await;
    let render = async |values| {
        let line = format!(
            "{0} -n {0} -a monitoring.coreos.com/v1 --set dashboard.enabled=true,networkPolicy.namespaces={{{0}}},{values}",
            home.name
        );
        Chart::render(&home.plane, &line).await
    };
    let alone = render("webhook.enabled=false").await;
    let pods = &alone.one("Deployment")["spec"]["selector"];
    let policy = &alone.one("NetworkPolicy")["spec"]["ingress"][0]["from"][0];
    let monitor = &alone.one("PodMonitor")["spec"];
    assert_eq!([&policy["podSelector"], &monitor["selector"]], [pods; 2]);
    assert_eq!(alone.one("Service")["spec"]["selector"], pods["matchLabels"]);
    let endpoint = &monitor["podMetricsEndpoints"][0];
    let token = json!({"name": alone.one("Secret")["metadata"]["name"], "key": "token"});
    assert_eq!(
        (&endpoint["authorization"]["credentials"], &endpoint["honorLabels"]),
        (&token, &json!(true))
    );
    let alerts = include_str!("../../host/chart/files/dashboard-alerts.yaml");
    assert_eq!(
        alone.one("PrometheusRule")["spec"],
        serde_saphyr::from_str::<Value>(alerts).unwrap()
    );
    assert!(
        alone.objects.iter().all(|it| it["metadata"]["name"].to_string().contains("dashboard"))
    );

    let theirs = render("webhook.enabled=false,dashboard.existingSecret=theirs").await;
    assert_eq!(theirs.all("Secret").len(), 0);
    assert_eq!(theirs.pod()["volumes"][0]["secret"]["secretName"], "theirs");

    let both = render("monitoring.enabled=false").await;
    let [one, other] = both.all("Service")[..] else { panic!("not two Services") };
    assert_ne!(one["spec"]["selector"], other["spec"]["selector"]);
    let warn = format!("label namespace {} pod-security.kubernetes.io/warn=restricted", home.name);
    home.kubectl(&warn).await.exits(0);
    let list = json!({"apiVersion": "v1", "kind": "List", "items": both.objects});
    let apply = home.kubectl_command("apply --dry-run=server --warnings-as-errors -f -");
    Ran::with_input(apply, &list.to_string()).await.exits(0).says("-dashboard created");
}
