//! `status` by the bucket, through SSH, over a slow link and on large bodies.

use std::{process::Command, time::Instant};

use celld_state_sim::{Fleet, Node, Object};
use celld_state_tests::{celld_state, minio::Bucket, run::spawn, slow_link::SlowLink, sshd::Sshd};

use crate::{
    bodies,
    commands::{JQ_VERDICT, milliseconds, peak_mib, succeed},
    row,
};

pub(crate) async fn run() {
    by_bucket().await;
    through_ssh().await;
    over_a_slow_link().await;

    let fleet = settled(128, 45_000);
    let peak = peak_mib(&["--max-bytes", "16000000", "--node", &fleet.address_list()]);
    row("status, peak memory", "128 members of 45000 cells", peak, None, "MiB");
}

fn settled(members: usize, cells: usize) -> Fleet {
    let start = |_| Node::start(bodies::model(fastrand::u64(..), cells)).unwrap();
    let fleet: Fleet = (0..members).map(start).collect();
    fleet.settle();
    fleet
}

/// The script lists once where we list twice, and fetches each kind of thing with one `curl`.
async fn by_bucket() {
    let (bucket, fleet) = (Bucket::new().await, settled(3, 1000));
    for node in fleet.iter() {
        bucket.lease(node, &node.address().to_string(), 3600).await;
    }
    let model = fleet[0].model();
    let worker = model.prefix().split('/').nth(1).unwrap().to_owned();
    bucket.put(Object::pointer(&worker, model.version())).await;

    let [endpoint, root, prefix] = bucket.direct_urls();
    let script = format!(
        r#"set -e
        s3() {{ curl -sf --aws-sigv4 aws:amz:us-east-1:s3 -H x-amz-content-sha256:UNSIGNED-PAYLOAD \
            --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" "$@"; }}
        leases=$(s3 '{root}?list-type=2&prefix=prod%2Fnodes%2F' | jq -Rr 'scan("<Key>([^<]*)") | "{root}/\(.[0])"')
        set -- $(s3 {prefix}/deploy/current.json $leases |
            jq -r '.version // (select(.expires_ms > now * 1000) | "http://\(.addr)/state")')
        version=$1; shift
        curl -sf "$@" | jq -se --arg v $version 'length == 3 and .[0].deployment.version == $v and ({JQ_VERDICT})'"#
    );
    let mut commands = [celld_state(), Command::new("sh")];
    commands.iter_mut().for_each(|command| bucket.configure(command));
    let [ours, peer] = &mut commands;
    let [ours, peer] =
        milliseconds([ours.args(["status", "--endpoint", &endpoint]), peer.args(["-c", &script])]);
    row("status --bucket, against curl and jq", "3 members of 1000 cells", ours, Some(peer), "ms");
}

async fn through_ssh() {
    const POLLS: u64 = 50;
    let (sshd, fleet) = (Sshd::start("").await, settled(1, 1000));
    let port = fleet[0].address().port();
    let mut commands = [celld_state(), Command::new("ssh"), celld_state()];
    commands.iter_mut().for_each(|command| sshd.configure(command));
    let [mut status, mut ssh, mut wait] = commands;
    let fleet_flags = ["--via", "ssh", "--node", &format!("web:{port}")];
    let [first, peer] = milliseconds([
        status.arg("status").args(fleet_flags),
        ssh.args(["web", "curl", "-sf", &format!("localhost:{port}/state")]),
    ]);
    let input = "1 member of 1000 cells";
    row("--via ssh, the first poll, against ssh HOST curl", input, first, Some(peer), "ms");

    // The time from one request to the next includes the pause of 1 ms.
    wait.args(["wait", "--expect-version", "another", "--interval", "1ms"]).args(fleet_flags);
    let (before, _wait) = (fleet[0].traffic().requests, spawn(wait));
    let asked = async |times| {
        while fleet[0].traffic().requests < before + times {
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
        Instant::now()
    };
    let (began, ended) = (asked(1).await, asked(1 + POLLS).await);
    let later = (ended - began).as_secs_f64() * 1000.0 / POLLS as f64;
    row("--via ssh, a later poll, against ssh HOST curl", input, later, Some(peer), "ms");
}

async fn over_a_slow_link() {
    for members in [30, 100] {
        let fleet = settled(members, 1000);
        let bytes = fleet.iter().map(|node| node.model().body(1_800_000_000_000).len()).sum();
        let link = SlowLink::to(fleet.addresses()).await;
        let began = Instant::now();
        succeed(celld_state().args(["status", "--node", &link.address_list()]));
        let [ours, limit] = [began.elapsed(), SlowLink::own_time(bytes)].map(|it| it.as_secs_f64());
        let input = format!("{members} members of 1000 cells");
        row(
            "status at 20 Mbit/s and 150 ms, against the link's own time",
            &input,
            ours,
            Some(limit),
            "s",
        );
    }
}
