//! The webhook beside OPA, with a real API server behind it.

use std::time::{Duration, Instant};

use bytes::Bytes;
use celld_state_tests::{
    cluster::{Layout, Namespace},
    review,
    webhook::{Connection, Webhook},
};
use futures_util::future::join_all;
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use crate::{opa::Opa, row};

const VALIDATE: &str = "/validate?timeout=10s";
const CONNECTIONS: usize = 16;
const LOAD: Duration = Duration::from_secs(2);
/// Longer than the webhook reuses evidence.
const PAUSE: Duration = Duration::from_millis(1200);
const REST: Duration = Duration::from_secs(6);

pub(crate) async fn run() {
    let namespace = Namespace::new().await;
    let (webhook, opa) = (Webhook::start(&namespace.plane.admin, &[""; 0]).await, Opa::silent());
    scale_up(&webhook, &opa).await;
    for members in [3, 100] {
        eviction(&namespace, members, &webhook, &opa).await;
    }
    sleep(REST).await;
    let peer = resident_mib(opa.pid());
    row(
        "webhook, memory at rest afterwards, against OPA",
        "",
        resident_mib(webhook.pid()),
        Some(peer),
        "MiB",
    );
}

async fn scale_up(webhook: &Webhook, opa: &Opa) {
    let mut review: Value =
        serde_json::from_str(include_str!("../../cases/reviews/statefulset-scale.json")).unwrap();
    review["request"]["object"]["spec"]["replicas"] = 5.into();
    let body = Bytes::from(review.to_string());

    let logging = Opa::logging();
    let load_opa = async |opa: &Opa| {
        let connections = join_all((0..CONNECTIONS).map(|_| opa.connect())).await;
        load(opa.pid(), connections, "/v0/data/celld/scale", &body).await
    };
    let mut rounds = [const { Vec::new() }; 3];
    for _ in 0..3 {
        let connections =
            join_all((0..CONNECTIONS).map(async |_| webhook.connect().await.unwrap())).await;
        rounds[0].push(load(webhook.pid(), connections, VALIDATE, &body).await);
        rounds[1].push(load_opa(opa).await);
        rounds[2].push(load_opa(&logging).await);
    }
    assert!(logging.has_logged_a_decision() && !opa.has_logged_a_decision());
    let [ours, silent, logging] = rounds.map(|it| it.into_iter().reduce(Load::best).unwrap());
    let input = format!("a scale-up, {CONNECTIONS} connections");
    row("webhook throughput, against OPA", &input, ours.rate, Some(silent.rate), "requests/s");
    row("webhook p99, against OPA", &input, ours.p99_ms, Some(silent.p99_ms), "ms");
    for (peer, load) in [("OPA logging each decision", logging), ("OPA logging nothing", silent)] {
        let name = format!("webhook processor time, against {peer}");
        row(&name, &input, ours.processor_us, Some(load.processor_us), "µs");
    }
}

struct Load {
    /// Requests a second.
    rate: f64,
    p99_ms: f64,
    /// The server's own time for each request, which leaves out the load generator's.
    processor_us: f64,
}

impl Load {
    fn best(self, other: Self) -> Self {
        Self {
            rate: self.rate.max(other.rate),
            p99_ms: self.p99_ms.min(other.p99_ms),
            processor_us: self.processor_us.min(other.processor_us),
        }
    }
}

async fn load(server: u32, connections: Vec<Connection>, path: &'static str, body: &Bytes) -> Load {
    let (began, used) = (Instant::now(), processor_us(server));
    let clients = connections.into_iter().map(async |mut connection| {
        let mut times = Vec::new();
        while began.elapsed() < LOAD {
            times.push(allowed(&mut connection, path, body).await);
        }
        times
    });
    let mut times = join_all(clients).await.concat();
    times.sort_by(f64::total_cmp);
    Load {
        rate: times.len() as f64 / began.elapsed().as_secs_f64(),
        p99_ms: times[times.len() * 99 / 100],
        processor_us: (processor_us(server) - used) / times.len() as f64,
    }
}

/// A process's user and system time so far. Linux gives them in hundredths of a second.
fn processor_us(pid: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 1e4).sum()
}

/// The webhook lists the Pods twice and fetches every body. OPA is handed the bodies.
async fn eviction(namespace: &Namespace, members: usize, webhook: &Webhook, opa: &Opa) {
    let mut fleet =
        namespace.fleet(&format!("chat-of-{members}"), Layout::Persistent, members).await;
    fleet
        .members
        .iter_mut()
        .for_each(|member| member.node.update(|model| *model = model.clone().with_cells(1000)));
    fleet.add_budget().await;
    let mut review = review::dry_run(review::eviction(&namespace.name, &fleet.members[0].name));
    let ours_body = Bytes::from(review.to_string());
    let states = fleet.members.iter().map(|member| {
        (member.name.clone(), serde_json::from_slice(&member.node.model().body(0)).unwrap())
    });
    (review["states"], review["expected"]) = (states.collect::<Map<_, _>>().into(), json!(members));
    let peer_body = Bytes::from(review.to_string());

    let (mut to_ours, mut to_peer) = (webhook.connect().await.unwrap(), opa.connect().await);
    let [mut ours, mut peer, mut listings] = [f64::INFINITY; 3];
    let pods = namespace.path("v1", &format!("pods?limit=500&labelSelector=app%3D{}", fleet.name));
    for _ in 0..9 {
        sleep(PAUSE).await;
        let reads = fleet.reads();
        ours = ours.min(allowed(&mut to_ours, VALIDATE, &ours_body).await);
        assert_eq!(fleet.reads() - reads, members as u64, "nothing may be cached");
        peer = peer.min(allowed(&mut to_peer, "/v0/data/celld/eviction", &peer_body).await);

        let began = Instant::now();
        for _ in 0..2 {
            namespace.api.send("GET", &pods, &Value::Null).await.unwrap();
        }
        listings = listings.min(began.elapsed().as_secs_f64() * 1000.0);
    }
    let input = format!("{members} members of 1000 cells");
    row("webhook eviction, against OPA", &input, ours, Some(peer), "ms");
    row("webhook eviction, against listing the Pods twice", &input, ours, Some(listings), "ms");
}

/// Milliseconds until the request was allowed.
async fn allowed(connection: &mut Connection, path: &str, body: &Bytes) -> f64 {
    let began = Instant::now();
    let (_, answer) = connection.send("POST", path, body.clone()).await.unwrap();
    assert!(answer.contains(r#""allowed":true"#), "{answer}");
    began.elapsed().as_secs_f64() * 1000.0
}

fn resident_mib(pid: u32) -> f64 {
    celld_state_tests::soak::resident_kib(pid) as f64 / 1024.0
}
