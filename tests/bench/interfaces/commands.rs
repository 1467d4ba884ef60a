//! The commands, as whole processes.

use std::{
    env, fs,
    path::Path,
    process::{Command, Stdio},
};

use celld_state_sim::{Fleet, Node};
use celld_state_tests::{binary, celld_state};
use futures_util::{StreamExt, stream};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{bodies, race, row};

/// What a careful script would check: one version, and no cell behind or in motion.
pub(crate) const JQ_VERDICT: &str = "map(.deployment | .generation as $g | {version, prefix, busy: (.swapping > 0 or any(.cells[]; . < $g))}) | unique | length == 1 and (.[0].busy | not)";
/// The same for the members that stay, which must also be neither draining nor starting many cells.
const JQ_SURVIVORS: &str = "map(.deployment.generation as $g | {version: .deployment.version, prefix: .deployment.prefix, busy: (.deployment.swapping > 0 or any(.deployment.cells[]; . < $g) or .restoring > 8 or .activation_waiting > 0 or .node_load.draining)}) | unique | length == 1 and (.[0].busy | not)";
const JQ_PENDING: &str = ".deployment | .generation as $g | [.cells[] | select(. < $g)] | length";

pub(crate) fn run(folder: &Path) {
    for cells in [100, 4500] {
        let file = folder.join(format!("{cells}-sorted-compact-long.json"));
        let mut jq = Command::new("jq");
        let [ours, peer] =
            milliseconds([celld_state().arg("inspect").arg(&file), jq.arg(JQ_PENDING).arg(&file)]);
        row("inspect, against jq", &format!("{cells} cells"), ours, Some(peer), "ms");
    }
    for (members, cells) in [(3, 0), (3, 1000), (100, 100), (100, 1000), (1000, 1000)] {
        let fleet: Fleet = (0..members)
            .map(|_| Node::start(bodies::model(fastrand::u64(..), cells)).unwrap())
            .collect();
        fleet.settle();
        let (input, nodes) = (format!("{members} members of {cells} cells"), fleet.address_list());
        let command = |words: &str| {
            let mut command = celld_state();
            command.args(words.split(' ')).args(["--node", &nodes]);
            command
        };

        let mut discard = Command::new(env::current_exe().unwrap());
        let [status, capacity, wait, fetch] = milliseconds([
            &mut command("status"),
            &mut command("capacity"),
            &mut command("wait --any-version"),
            discard.args(["discard", &nodes]),
        ]);
        for (name, ours) in [("status", status), ("capacity", capacity), ("wait", wait)] {
            row(
                &format!("{name}, against fetching and discarding"),
                &input,
                ours,
                Some(fetch),
                "ms",
            );
        }
        row("status, peak memory", &input, peak_mib(&["--node", &nodes]), None, "MiB");

        let urls: Vec<_> =
            fleet.addresses().iter().map(|node| format!("http://{node}/state")).collect();
        if members <= 100 && cells == 1000 {
            let script =
                format!("curl -sf --noproxy '*' {} | jq -se '{JQ_SURVIVORS}'", urls[1..].join(" "));
            let mut can_remove = command(&format!("can-remove {}", fleet[0].address()));
            let [ours, peer] =
                milliseconds([&mut can_remove, Command::new("sh").args(["-c", &script])]);
            row("can-remove, against curl and jq", &input, ours, Some(peer), "ms");
        }
        if members == 3 {
            let script =
                format!("curl -sf --noproxy '*' {} | jq -se '{JQ_VERDICT}'", urls.join(" "));
            let [ours, peer] =
                milliseconds([&mut command("status"), Command::new("sh").args(["-c", &script])]);
            row("status, against curl and jq", &input, ours, Some(peer), "ms");
        }
        if cells == 1000 {
            let record = tempfile::NamedTempFile::new().unwrap();
            succeed(command("status").arg("--record").arg(record.path()));
            let [replay, sandboxed] = milliseconds([
                celld_state().arg("replay").arg(record.path()),
                &mut command("status --engine wasm"),
            ]);
            row("replay", &input, replay, None, "ms");
            row("status --engine wasm, with compiling", &input, sandboxed, None, "ms");
        }
    }
}

/// The least that reading a fleet can cost: no HTTP parser, one small buffer for each node.
pub(crate) async fn discard(nodes: &str) {
    let fetch = |node: String| async move {
        let mut stream = TcpStream::connect(node).await.unwrap();
        stream
            .write_all(b"GET /state HTTP/1.1\r\nHost: node\r\nConnection: close\r\n\r\n")
            .await
            .unwrap();
        let (mut buffer, mut total) = (Vec::with_capacity(64 << 10), 0);
        while let read @ 1.. = stream.read_buf(&mut buffer).await.unwrap() {
            total += read;
            buffer.clear();
        }
        assert!(total > 1000);
    };
    let fetches = stream::iter(nodes.split(',')).map(|node| tokio::spawn(fetch(node.into())));
    fetches.buffer_unordered(128).for_each(async |fetched| fetched.unwrap()).await;
}

pub(crate) fn milliseconds<const N: usize>(commands: [&mut Command; N]) -> [f64; N] {
    let mut runs = commands.map(|command| move || succeed(command));
    race::best(runs.each_mut().map(|run| run as &mut dyn FnMut())).map(|micros| micros / 1000.0)
}

pub(crate) fn succeed(command: &mut Command) {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?}: {status}");
}

pub(crate) fn peak_mib(flags: &[&str]) -> f64 {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut time = Command::new("time");
    succeed(
        time.args(["-f", "%M", "-o"]).arg(report.path()).arg(binary()).arg("status").args(flags),
    );
    fs::read_to_string(report).unwrap().trim().parse::<f64>().unwrap() / 1024.0
}
