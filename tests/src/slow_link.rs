//! A slow link between a client and several nodes, on loopback.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};

use crate::net::accept;

const ROUND_TRIP: Duration = Duration::from_millis(150);
const BITS_PER_SECOND: f64 = 20e6;
/// About what TCP sends at first. Connections take turns to send this much.
const BURST: usize = 16 << 10;

/// 20 Mbit/s for all connections together, and 150 ms there and back.
pub struct SlowLink {
    addresses: Vec<SocketAddr>,
    _tasks: Vec<JoinSet<()>>,
}

impl SlowLink {
    /// Gives each of `nodes` an address at the near end.
    pub async fn to(nodes: Vec<SocketAddr>) -> Self {
        let free_at = Arc::new(Mutex::new(Instant::now()));
        let (mut addresses, mut _tasks) = (Vec::new(), Vec::new());
        for node in nodes {
            let listener = TcpListener::bind((node.ip(), 0)).await.unwrap();
            addresses.push(listener.local_addr().unwrap());
            let free_at = Arc::clone(&free_at);
            _tasks.push(accept(listener, move |client| carry(client, node, Arc::clone(&free_at))));
        }
        Self { addresses, _tasks }
    }

    /// The addresses at the near end, as `--node` takes them.
    pub fn address_list(&self) -> String {
        self.addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
    }

    /// The least time in which any client can connect, ask for `bytes` and get them.
    pub fn own_time(bytes: usize) -> Duration {
        2 * ROUND_TRIP + sending(bytes)
    }
}

fn sending(bytes: usize) -> Duration {
    Duration::from_secs_f64(bytes as f64 * 8.0 / BITS_PER_SECOND)
}

async fn carry(
    client: TcpStream,
    node: SocketAddr,
    free_at: Arc<Mutex<Instant>>,
) -> anyhow::Result<()> {
    // The handshake's round trip and the request's.
    sleep(2 * ROUND_TRIP).await;
    let (mut from_client, mut to_client) = client.into_split();
    let (mut from_node, mut to_node) = TcpStream::connect(node).await?.into_split();
    let answer = async {
        let mut burst = vec![0; BURST];
        while let length @ 1.. = from_node.read(&mut burst).await? {
            let arrives = {
                let mut free_at = free_at.lock().unwrap();
                *free_at = Instant::now().max(*free_at) + sending(length);
                *free_at
            };
            sleep_until(arrives).await;
            to_client.write_all(&burst[..length]).await?;
        }
        Ok(())
    };
    tokio::select! {
        ended = answer => ended,
        ended = io::copy(&mut from_client, &mut to_node) => Ok(ended.map(drop)?),
    }
}
