//! What the dashboard's server sends, and what it holds.

use celld_state_sim::{Fleet, Node};
use celld_state_tests::{
    dashboard::{Dashboard, get},
    soak::peak_mib,
};

use crate::{bodies, row};

const CELLS: usize = 1000;
const POLLS: usize = 40;

fn fleet(members: usize) -> Fleet {
    let node = |_| Node::start(bodies::model(fastrand::u64(..), CELLS)).unwrap();
    (0..members).map(node).collect()
}

pub(crate) async fn run() {
    let hundred = fleet(100);
    let dashboard = Dashboard::start(&hundred, &["--interval=30s"]).await;
    dashboard.report().await;
    let poll = dashboard.send(get("/api/poll").header("accept-encoding", "gzip")).await;
    let input = format!("100 members of {CELLS} cells");
    row("dashboard: one poll", &input, poll.body().len() as f64 / 1000.0, None, "KB");

    // At each poll, more viewers ask for the largest answers uncompressed, and stop reading.
    let thousand = fleet(1000);
    let (dashboard, mut stalled) =
        (Dashboard::start(&thousand, &["--interval=200ms"]).await, Vec::new());
    for node in thousand.iter().take(POLLS) {
        let member = format!("member={}", node.address());
        dashboard.poll(&member).await;
        for path in ["/metrics", "/api/report", "/api/poll", &format!("/api/response?{member}")] {
            stalled.push(dashboard.stall(path).await);
        }
    }
    let input = format!("1000 members of {CELLS} cells, {} stalled viewers", stalled.len());
    let peak = peak_mib(dashboard.process.id().unwrap());
    row("dashboard: the server's peak memory", &input, peak as f64, None, "MiB");
}
