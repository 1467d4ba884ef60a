//! Polls that are short of memory or of descriptors.

use std::{fs, process::Command, time::Duration};

use bytes::Bytes;
use celld_state::FailureKind;
use celld_state_host::{Address, Client};
use celld_state_sim::{Fault, Fleet};
use celld_state_tests::{
    binary,
    net::accept,
    run::{Ran, spawn},
};
use futures_util::future::join_all;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    task::JoinSet,
    time::sleep,
};

use crate::support::command;

/// Nodes whose bodies have `length` bytes, of which the last comes `late`. The bodies aren't UTF-8,
/// which a debug build sees at once: `Malformed` tells that one was read to its end.
async fn late_nodes(count: usize, length: usize, late: Duration) -> Vec<(Address, JoinSet<()>)> {
    let body = Bytes::from(vec![0xff; length - 1]);
    let node = async |body: Bytes| {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().try_into().unwrap();
        let serve = move |mut stream: tokio::net::TcpStream| {
            let body = body.clone();
            async move {
                _ = stream.read(&mut [0; 1024]).await?;
                let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n");
                stream.write_all(head.as_bytes()).await?;
                stream.write_all(&body).await?;
                sleep(late).await;
                Ok(stream.write_all(b" ").await?)
            }
        };
        (address, accept(listener, serve))
    };
    join_all((0..count).map(|_| node(body.clone()))).await
}

#[tokio::test]
async fn large_bodies_take_turns_within_200_mib() {
    let nodes = late_nodes(46, 10_000_000, Duration::from_millis(500)).await;
    let list: Vec<_> = nodes.iter().map(|(address, _)| address.to_string()).collect();
    let mut wait = spawn(command(&format!(
        "wait --any-version --interval 1h --timeout 1h --read-timeout 1m --max-bytes 10000000 --node {}",
        list.join(",")
    )));
    let mut progress = BufReader::new(wait.stderr.take().unwrap()).lines();
    let verdict = progress.next_line().await.unwrap().unwrap();
    assert!(verdict.contains("UTF-8") && !verdict.contains("timed out"), "{verdict}");

    let status = fs::read_to_string(format!("/proc/{}/status", wait.id().unwrap())).unwrap();
    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(peak.parse::<u32>().unwrap() < 200 << 10, "{peak} KiB");
}

#[tokio::test]
async fn polls_share_one_budget_and_members_that_stall_in_it_cost_the_others_only_time() {
    let client = Client::new().with_max_bytes(64 << 20);
    let poll = async |nodes: &[(Address, JoinSet<()>)]| {
        let fleet = celld_state_host::Fleet::nodes(nodes.iter().map(|(address, _)| *address));
        fleet.with_client(client.clone()).poll().await.readings
    };
    // Only one of these fits at a time, whichever poll it is in.
    let stalled = late_nodes(2, 49 << 20, Duration::from_secs(3600)).await;
    let sound = late_nodes(3, 1 << 20, Duration::ZERO).await;
    let (first, second, third) =
        tokio::join!(poll(&stalled[..1]), poll(&stalled[1..]), poll(&sound));

    let apart = first[0].received_at.as_millis().abs_diff(second[0].received_at.as_millis());
    assert!(apart >= 1000, "both bodies were held at once: they timed out {apart} ms apart");
    let kinds = [first, second, third].concat().into_iter().map(|it| it.state.unwrap_err().kind);
    let [timeout, whole] = [FailureKind::Timeout, FailureKind::Malformed];
    assert_eq!(kinds.collect::<Vec<_>>(), [timeout, timeout, whole, whole, whole]);
}

#[tokio::test]
async fn with_few_descriptors_a_poll_slows_down_and_loses_no_member() {
    let fleet = Fleet::start(60, 0).unwrap();
    fleet.iter().for_each(|node| node.set_fault(Fault::Delay(Duration::from_millis(250))));
    // In the second, most of the poll's own half is taken too.
    let scripts =
        ["ulimit -n 32", "ulimit -n 64; for _ in {1..48}; do exec {spent}</dev/null; done"];
    let status = async |script| {
        let mut shell = Command::new("bash");
        shell.arg("-c").arg(format!(r#"{script}; exec "$0" "$@""#)).arg(binary());
        shell.args(["status", "--node", &fleet.address_list()]);
        Ran::of(shell).await.exits(0);
    };
    join_all(scripts.map(status)).await;
}
