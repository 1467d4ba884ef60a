//! `--bucket`, against a real MinIO and under the manual's policy.

use std::{fs, process::Command, time::Duration};

use celld_state_sim::{Fault, Fleet, Model, Object, WORKER};
use celld_state_tests::{
    browser::Page,
    dashboard::{Dashboard, get},
    minio::Bucket,
    net::accept,
    run::Ran,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::support::{NEW, OLD, Running, column, command, report, run, stock_fleet};

const POINTER: &str = "deploy/current.json";
/// Longer than any test, so that no lease needs renewing.
pub(crate) const LONG: i64 = 600;

/// Stock nodes on [`OLD`], each with a live lease, and a pointer that agrees.
async fn settled(nodes: usize) -> (Bucket, Fleet) {
    let (bucket, fleet) = (Bucket::new().await, stock_fleet(nodes));
    for node in fleet.iter() {
        bucket.lease(node, &node.address().to_string(), LONG).await;
    }
    bucket.put(Object::pointer(WORKER, OLD)).await;
    (bucket, fleet)
}

fn on(bucket: &Bucket, line: &str) -> Command {
    let mut command = command(&format!("{line} --read-timeout 1m"));
    bucket.configure(&mut command);
    command
}

async fn status(bucket: &Bucket, flags: &str) -> Ran {
    Ran::of(on(bucket, &format!("status -o json {flags}"))).await
}

fn object(key: &str, content: impl Into<String>) -> Object {
    Object { key: key.into(), content: content.into() }
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn status_sees_a_fleet_stuck_on_the_old_code_and_its_evidence_replays() {
    let (bucket, fleet) = settled(3).await;
    let converged = report(&status(&bucket, "").await, 0, "Converged");
    assert_eq!(converged["expected"]["version"], OLD);
    let mut processes: Vec<_> = fleet.iter().map(|it| it.model().runtime_generation()).collect();
    let mut uids = column(&converged, "uid");
    (_, _) = (uids.sort(), processes.sort());
    assert_eq!(uids, processes);

    bucket.put(Object::pointer(WORKER, NEW)).await;
    let record = tempfile::NamedTempFile::new().unwrap();
    let path = record.path().display();
    let stuck = report(&status(&bucket, &format!("--record {path}")).await, 1, "UnexpectedVersion");
    for engine in ["native", "wasm"] {
        assert_eq!(run(&format!("replay {path} -o json --engine {engine}")).await.json(), stuck);
    }
    let saved = fs::read_to_string(record.path()).unwrap();
    assert!(!saved.contains(&bucket.key) && !saved.contains(&bucket.secret), "{saved}");
    report(&status(&bucket, "--any-version").await, 0, "Converged");

    let dashboard = Dashboard::run(on(&bucket, "dashboard --listen 127.0.0.1:0")).await;
    let metrics = dashboard.send(get("/metrics")).await.into_body();
    let metrics = String::from_utf8_lossy(&metrics);
    let is_stuck = |line: &str| line.contains("UnexpectedVersion") && line.ends_with(" 1");
    assert!(metrics.lines().any(is_stuck), "{metrics}");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn the_page_sees_a_deploy_as_soon_as_the_pointer_moves() {
    let (bucket, fleet) = settled(2).await;
    let line = "dashboard --listen 127.0.0.1:0 --interval 200ms";
    let dashboard = Dashboard::run(on(&bucket, line)).await;
    let mut page = Page::open(&format!("http://{}/", dashboard.address), "");
    page.shows("h1", "The deploy is done").await;
    bucket.put(Object::pointer(WORKER, NEW)).await;
    page.shows("h1", "Waiting for nodes to adopt").await;

    let address = fleet[1].address().to_string();
    page.click(".tile", &address).await;
    page.has_value("#address", &address).await;
    page.shows("#response", &format!("decoded here: {OLD}")).await;
    page.close().await;
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn it_only_lists_the_leases_and_gets_the_recent_ones_and_the_pointer() {
    let (bucket, fleet) = settled(3).await;
    let requests = async || {
        report(&status(&bucket, "").await, 0, "Converged");
        let mut requests = bucket.take_requests();
        requests.sort();
        requests.into_iter().partition::<Vec<_>, _>(|line| line.starts_with("GET ?"))
    };
    let (lists, gets) = requests().await;
    assert_eq!(lists, ["GET ?list-type=2&prefix=prod%2Fnodes%2F"; 2]);
    let leases = fleet.iter().map(|node| node.model().lease("", 0).key);
    let keys = leases.chain([POINTER.into()]).map(|key| format!("GET /prod/{key}"));
    let mut twice: Vec<_> = keys.flat_map(|line| [line.clone(), line]).collect();
    twice.sort();
    assert_eq!(gets, twice);

    let dead = (1000..3000).map(|seed| Model::new(seed).lease("127.0.0.1:1", 0));
    bucket.put_all(dead, Duration::from_secs(86_400)).await;
    let (lists, among_the_dead) = requests().await;
    assert_eq!((lists.len(), among_the_dead), (6, gets));
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn the_variable_stands_in_for_a_fleet_and_beside_one_the_flag_gives_only_the_version() {
    let (bucket, fleet) = settled(2).await;
    bucket.put(Object::pointer(WORKER, NEW)).await;
    let node = format!("--node {}", fleet[0].address());
    report(&status(&bucket, &node).await, 0, "Converged");
    Ran::of(on(&bucket, &format!("wait {node}"))).await.exits(2).says("--expect-version");
    assert_eq!(bucket.take_requests(), [""; 0]);

    let ran = status(&bucket, &format!("{node} --bucket {}", bucket.url)).await;
    assert_eq!(report(&ran, 1, "UnexpectedVersion")["application"]["expectedNodes"], 1);
    assert_eq!(bucket.take_requests(), ["GET /prod/deploy/current.json"; 2]);

    // Flags beat the variables, the scheme is optional, and a blank variable is none.
    let bare = bucket.url.trim_start_matches("s3://");
    let flags = format!("--bucket {bare}/ --endpoint {} --region us-east-1", bucket.endpoint);
    let mut flagged = on(&bucket, &format!("status -o json {flags}"));
    flagged.envs([("CELLD_BUCKET", "other"), ("S3_ENDPOINT", "?"), ("AWS_REGION", "?")]);
    flagged.envs([("AWS_SESSION_TOKEN", ""), ("AWS_ENDPOINT_URL_S3", "?")]);
    report(&Ran::of(flagged).await, 1, "UnexpectedVersion");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn each_fault_of_the_pointer_has_its_own_reason() {
    let (bucket, fleet) = settled(1).await;
    let overtaken = status(&bucket, &format!("--expect-version {NEW}")).await;
    report(overtaken.says("has overtaken the expected version"), 1, "Overtaken");

    let gate = fleet[0].hold();
    let (ran, ()) = tokio::join!(status(&bucket, ""), async {
        gate.reached().await;
        bucket.put(Object::pointer(WORKER, NEW)).await;
        gate.release();
    });
    report(&ran, 3, "PointerChanged");

    for (content, cause) in [("<html>".into(), "not a JSON object"), (" ".repeat(65_537), "64 KiB")]
    {
        bucket.put(object(POINTER, content)).await;
        report(status(&bucket, "").await.says(cause), 3, "PointerUnreadable");
    }
    bucket.delete(POINTER).await;
    report(&status(&bucket, "").await, 3, "PointerMissing");
    report(&status(&bucket, &format!("--expect-version {OLD}")).await, 3, "PointerMissing");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn a_restart_during_a_poll_shows_on_stock_celld() {
    let (bucket, fleet) = settled(2).await;
    let (node, gate) = (&fleet[0], fleet[0].hold());
    let (ran, ()) = tokio::join!(status(&bucket, ""), async {
        gate.reached().await;
        bucket.lease(node, &node.address().to_string(), -6).await;
        node.update(Model::restart);
        bucket.lease(node, &node.address().to_string(), LONG).await;
        gate.release();
    });
    report(ran.says("restarted during the reads"), 3, "MembershipChanged");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn a_deploy_that_kills_two_of_three_nodes_does_not_pass() {
    let (bucket, fleet) = settled(3).await;
    bucket.put(Object::pointer(WORKER, NEW)).await;
    let mut wait = Running::start(on(&bucket, "wait --interval 50ms"));
    wait.until_it_says("UnexpectedVersion").await;
    for node in &fleet[1..] {
        node.set_fault(Fault::Refuse);
        bucket.lease(node, &node.address().to_string(), -6).await;
    }
    fleet.deploy(NEW);
    fleet.settle();
    wait.until_it_says("the fleet has 1 member and expects 3").await;
    report(&status(&bucket, "").await, 0, "Converged");
    report(&status(&bucket, "--expect-nodes 3").await, 3, "IncompleteCoverage");
    assert_eq!(wait.child.try_wait().unwrap(), None);

    for node in &fleet[1..] {
        node.clear_fault();
        bucket.lease(node, &node.address().to_string(), LONG).await;
    }
    wait.finish().await.exits(0).says("3 members");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn with_co_hosted_workers_a_wait_on_the_pointer_needs_the_deploy_piped_in() {
    let (bucket, fleet) = settled(2).await;
    fleet.update(|node| *node = node.clone().with_co_hosted("api", "v1"));
    Ran::of(on(&bucket, "wait")).await.exits(2).says("--deploy-json -");

    let mut wait = Running::start(on(&bucket, "wait --interval 50ms --deploy-json -"));
    let output = format!("Current Version ID: {OLD}\n");
    wait.child.stdin.take().unwrap().write_all(output.as_bytes()).await.unwrap();
    wait.until_it_says("AdoptionUnseen").await;
    // One reloads. The other restarts at generation 1, which only its lease shows.
    fleet[0].update(Model::reload);
    let (node, address) = (&fleet[1], fleet[1].address().to_string());
    bucket.lease(node, &address, -6).await;
    node.restart();
    bucket.lease(node, &address, LONG).await;
    fleet.settle();
    wait.finish().await.exits(0).says("since the baseline");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn can_remove_needs_the_count_and_the_pointer() {
    let (bucket, fleet) = settled(3).await;
    let can_remove = async |flags| {
        Ran::of(on(&bucket, &format!("can-remove {} {flags}", fleet[0].address()))).await
    };
    can_remove("").await.exits(2).says("--expect-nodes");
    can_remove("--expect-nodes 3").await.exits(0);
    bucket.delete(POINTER).await;
    can_remove("--expect-nodes 3").await.exits(3).says("pointer");
    bucket.put(Object::pointer(WORKER, OLD)).await;
    bucket.lease(&fleet[2], &fleet[2].address().to_string(), -6).await;
    let ran = can_remove("--expect-nodes 3").await;
    assert!(matches!(ran.says("2 should stay").code, Some(1 | 3)), "{ran:?}");
}

#[tokio::test]
#[ignore = "needs MinIO: run tests/run"]
async fn a_bucket_that_cannot_be_read_gives_the_cause_and_no_credential() {
    let (bucket, _fleet) = settled(1).await;
    let elsewhere = bucket.url.replace("/prod", "/other");
    for (name, value, cause) in [
        ("AWS_SECRET_ACCESS_KEY", "hush", "SignatureDoesNotMatch"),
        ("AWS_ACCESS_KEY_ID", "hush", "InvalidAccessKeyId"),
        ("CELLD_BUCKET", &elsewhere, "AccessDenied"),
    ] {
        let mut status = on(&bucket, "status -o json");
        status.env(name, value);
        let ran = Ran::of(status).await;
        report(ran.says(cause).says("can't list `nodes/`"), 3, "MembershipUnavailable");
        let said = ran.stdout + &ran.stderr;
        assert!(
            ["hush", &bucket.key, &bucket.secret].iter().all(|it| !said.contains(it)),
            "{said}"
        );
    }
    for (content, cause) in [("{".into(), "`broken.json`"), (" ".repeat(65_537), "64 KiB")] {
        bucket.put(object("nodes/broken.json", content)).await;
        report(status(&bucket, "").await.says(cause), 3, "MembershipUnavailable");
    }
}

/// A call with made-up credentials, which reaches no further than `endpoint`.
fn without_minio(line: &str, endpoint: &str) -> Command {
    let mut command = command(line);
    command.env_clear().env("S3_ENDPOINT", endpoint).env("AWS_SESSION_TOKEN", "hush-token");
    command.env("AWS_ACCESS_KEY_ID", "hush-key").env("AWS_SECRET_ACCESS_KEY", "hush-secret");
    command
}

#[tokio::test]
async fn a_server_that_repeats_the_request_floods_or_hangs_costs_only_the_verdict() {
    let status = async |answer: &'static str| {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let _server = accept(listener, move |mut client| async move {
            let mut request = vec![0; 8192];
            let length = client.read(&mut request).await?;
            client.write_all(answer.as_bytes()).await?;
            match answer {
                "" => std::future::pending().await,
                _ if answer.contains("403") => Ok(client.write_all(&request[..length]).await?),
                _ => loop {
                    client.write_all(&[b' '; 1 << 16]).await?;
                },
            }
        });
        let ran = Ran::of(without_minio("status -o json --bucket it", &endpoint)).await;
        report(&ran, 3, "MembershipUnavailable");
        assert!(!ran.stdout.contains("hush"), "{ran:?}");
        ran
    };
    let (echo, flood, silence) = tokio::join!(
        status("HTTP/1.1 403 No\r\n\r\n<Code>Denied</Code>"),
        status("HTTP/1.1 200 OK\r\n\r\n"),
        status(""),
    );
    echo.says("HTTP 403 (Denied)");
    flood.says("limit");
    silence.says("didn't answer in");

    let closed = stock_fleet(1);
    closed[0].set_fault(Fault::Refuse);
    let status = without_minio("status --bucket it", &format!("http://{}", closed[0].address()));
    Ran::of(status).await.exits(3).says(&format!("can't reach {}", closed[0].address()));
}

#[tokio::test]
async fn a_wrong_call_is_refused_before_any_request() {
    let stand_in = stock_fleet(1);
    let endpoint = format!("http://{}", stand_in[0].address());
    for (line, cause) in [
        ("status", "--bucket"),
        ("status --bucket ftp://it", "NAME[/PREFIX]"),
        ("status --bucket s3://", "NAME[/PREFIX]"),
        ("status --bucket s3://me:hush@it", "NAME[/PREFIX]"),
        ("status --bucket it/../other", "NAME[/PREFIX]"),
        ("status --bucket gs://it", "takes no --endpoint"),
        ("status --bucket az://it", "takes no --endpoint"),
        ("status --bucket it --region a/b", "region"),
        ("status --bucket it --endpoint localhost:1", "http://"),
        (
            &format!("status --bucket it --endpoint {}", endpoint.replace("//", "//me:hush@")),
            "user",
        ),
        ("status --bucket it --namespace shop", "--namespace"),
        (&format!("status --node {} --region here", stand_in[0].address()), "--bucket"),
        (
            &format!("status --node {} --bucket it --expect-nodes 1", stand_in[0].address()),
            "--expect-nodes",
        ),
    ] {
        let ran = Ran::of(without_minio(line, &endpoint)).await;
        assert!(!ran.exits(2).says(cause).stderr.contains("hush"), "{ran:?}");
    }
    assert_eq!(stand_in[0].traffic().connections, 0);
}
