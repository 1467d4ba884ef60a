//! Whatever its clients do, it stays within its memory and descriptors, and keeps answering.

use std::{net::SocketAddr, time::Instant};

use bytes::Bytes;
use celld_state_tests::{celld_state_under, run::PATIENCE, soak::peak_mib, webhook::Webhook};
use futures_util::{StreamExt, future::join_all, stream};
use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use crate::{SilentApi, review_of, scale_up, still_works};

/// Half of the chart's limit.
const MAX_MIB: usize = 256;

async fn with_1024_descriptors(api: &SilentApi) -> Webhook {
    assert!(rlimit::increase_nofile_limit(8192).unwrap() > 4096, "these tests need descriptors");
    let program = celld_state_under("-n 1024");
    Webhook::start_as(program, api.kubeconfig.path(), &["--engine=native"]).await
}

async fn silent_connections(address: SocketAddr, count: usize) -> Vec<TcpStream> {
    stream::iter(0..count)
        .then(async |_| TcpStream::connect(address).await.unwrap())
        .collect()
        .await
}

#[tokio::test]
async fn eighty_reviews_of_seven_mebibytes_take_turns_and_let_a_small_one_pass() {
    let api = SilentApi::start().await;
    let webhook = api.webhook().await;
    let body = Bytes::from(review_of(7 << 20));
    let connections = join_all((0..80).map(|_| webhook.connect())).await;
    let large = connections.into_iter().map(async |connection| {
        // On a busy machine the last of them may run out of time, and be cut off.
        let answer = connection.unwrap().send("POST", "/validate?timeout=30s", body.clone()).await;
        answer.is_ok_and(|(status, _)| status == 200).then(Instant::now)
    });
    let (large, small) = tokio::join!(join_all(large), async {
        still_works(&webhook).await;
        Instant::now()
    });
    let later = large.iter().flatten().filter(|answered| **answered > small).count();
    assert!(later >= 5, "the small review overtook only {later}");
    let peak = peak_mib(webhook.pid());
    println!("peak: {peak} MiB; answered: {}", large.iter().flatten().count());
    assert!(peak < MAX_MIB);
}

#[tokio::test]
async fn a_roll_of_a_template_with_very_many_fields_fits_too() {
    let api = SilentApi::start().await;
    let webhook = api.webhook().await;
    let mut review = scale_up();
    for (object, value) in [("object", 1), ("oldObject", 2)] {
        let fields = vec![json!({"a": value}); 400_000];
        review["request"][object]["spec"]["template"] = json!({"env": fields});
    }
    // The override spares it the look-ups that would follow.
    let until = Timestamp::now() + PATIENCE;
    review["request"]["object"]["metadata"]["annotations"] =
        json!({"celld-state/override-until": until});
    let response = webhook.connect().await.unwrap().review_within("30s", &review).await.unwrap();
    assert_eq!(response["auditAnnotations"]["rule"], "2");
    let peak = peak_mib(webhook.pid());
    println!("peak: {peak} MiB");
    assert!(peak < MAX_MIB);
}

#[tokio::test]
async fn unfinished_headers_of_390_kb_on_1500_connections_are_cut_off() {
    let api = SilentApi::start().await;
    let webhook = with_1024_descriptors(&api).await;
    let head = format!("POST /validate HTTP/1.1\r\nx: {}", "x".repeat(390_000));
    let authority = webhook.authority.pem();
    let flood = stream::iter(0..1500).map(async |_| {
        let mut stream = webhook.handshake(&authority, "127.0.0.1").await.unwrap();
        stream.write_all(head.as_bytes()).await.ok();
        stream
    });
    let (mut streams, ()) =
        tokio::join!(flood.buffer_unordered(50).collect::<Vec<_>>(), still_works(&webhook));
    still_works(&webhook).await;
    let mut answer = Vec::new();
    // The reset may overtake the answer.
    timeout(PATIENCE, streams[0].read_to_end(&mut answer)).await.unwrap().ok();
    assert!(answer.is_empty() || answer.starts_with(b"HTTP/1.1 431"));
    let peak = peak_mib(webhook.pid());
    println!("peak: {peak} MiB");
    assert!(peak < MAX_MIB);
}

#[tokio::test]
async fn idle_connections_on_both_ports_lock_nobody_out() {
    let api = SilentApi::start().await;
    let webhook = with_1024_descriptors(&api).await;
    let mut api_server = webhook.connect().await.unwrap();
    api_server.review(&scale_up()).await.unwrap();

    let _held = tokio::join!(
        silent_connections(webhook.metrics, 1050),
        silent_connections(webhook.address, 1050)
    );
    assert_eq!(webhook.get("/readyz").await.0, 200);
    still_works(&webhook).await;
    let open = std::fs::read_dir(format!("/proc/{}/fd", webhook.pid())).unwrap().count();
    assert!(open < 512, "{open} descriptors leave too few for polls");
    // A connection that has been served outlasts those that haven't.
    api_server.review(&scale_up()).await.unwrap();
}

#[tokio::test]
async fn a_client_that_stops_sending_or_reading_is_dropped() {
    let api = SilentApi::start().await;
    let webhook = with_1024_descriptors(&api).await;
    let silent = async |address, sent: &str| {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(sent.as_bytes()).await.unwrap();
        stream.read_to_end(&mut Vec::new()).await.ok();
    };
    let half_a_body = async {
        let mut stream = webhook.handshake(&webhook.authority.pem(), "127.0.0.1").await.unwrap();
        stream.write_all(b"POST /validate HTTP/1.1\r\ncontent-length: 9\r\n\r\n{").await.unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).await.ok();
        assert!(answer.starts_with(b"HTTP/1.1 408"));
    };
    let never_reads = async {
        let mut stream = TcpStream::connect(webhook.metrics).await.unwrap();
        let requests = "GET /metrics HTTP/1.1\r\n\r\n".repeat(1000);
        while stream.write_all(requests.as_bytes()).await.is_ok() {}
    };
    let all = async {
        tokio::join!(
            silent(webhook.address, ""),
            silent(webhook.metrics, "GET /metrics HTTP/1.1\r\nx:"),
            half_a_body,
            never_reads
        )
    };
    timeout(PATIENCE / 2, all).await.expect("each is dropped after ten seconds");
}

#[tokio::test]
async fn the_sandbox_works_with_two_gigabytes_of_addresses() {
    let api = SilentApi::start().await;
    let program = celld_state_under("-v 2000000");
    let webhook = Webhook::start_as(program, api.kubeconfig.path(), &["--engine=wasm"]).await;
    let answer =
        webhook.connect().await.unwrap().send("POST", "/validate", review_of(7 << 20)).await;
    assert_eq!(answer.unwrap().0, 200);
}
