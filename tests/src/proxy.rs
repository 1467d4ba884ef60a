//! A proxy that speaks both HTTP's CONNECT and SOCKS5, and leads to one server whatever is asked.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::ensure;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::net::accept;

type Client = BufReader<TcpStream>;

/// Serves until it is dropped.
pub struct Proxy {
    /// Where it listens.
    pub address: SocketAddr,
    used: Arc<AtomicBool>,
    _task: JoinSet<()>,
}

impl Proxy {
    /// Leads to `server`. With `login`, written `USER:PASSWORD`, it admits nobody else.
    pub async fn start(server: SocketAddr, login: Option<&'static str>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, used) = (listener.local_addr().unwrap(), Arc::<AtomicBool>::default());
        let flag = Arc::clone(&used);
        let _task = accept(listener, move |client| {
            flag.store(true, Ordering::Relaxed);
            async move {
                let mut client = BufReader::new(client);
                match client.fill_buf().await?.first() {
                    Some(5) => socks(&mut client, login).await?,
                    _ => connect(&mut client, login).await?,
                }
                io::copy_bidirectional(&mut client, &mut TcpStream::connect(server).await?).await?;
                Ok(())
            }
        });
        Self { address, used, _task }
    }

    /// Whether anyone has connected since this was last asked.
    pub fn was_used(&self) -> bool {
        self.used.swap(false, Ordering::Relaxed)
    }
}

async fn connect(client: &mut Client, login: Option<&str>) -> anyhow::Result<()> {
    let mut head = String::new();
    while client.read_line(&mut head).await? > 2 {}
    let admitted = login.is_none_or(|login| head.contains(&BASE64_STANDARD.encode(login)));
    let status = if admitted { "200 OK" } else { "407 Proxy Authentication Required" };
    client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await?;
    ensure!(admitted);
    Ok(())
}

async fn socks(client: &mut Client, login: Option<&str>) -> anyhow::Result<()> {
    let (_version, _methods) = (client.read_u8().await?, counted(client).await?);
    client.write_all(&[5, if login.is_some() { 2 } else { 0 }]).await?;
    if let Some(login) = login {
        let _version = client.read_u8().await?;
        let given = [counted(client).await?, counted(client).await?].join(&b':');
        client.write_all(&[1, (given != login.as_bytes()).into()]).await?;
        ensure!(given == login.as_bytes());
    }
    let [.., address_type] = client.read_u32().await?.to_be_bytes();
    match address_type {
        1 => _ = client.read_u32().await?,
        4 => _ = client.read_u128().await?,
        _ => _ = counted(client).await?,
    }
    let _port = client.read_u16().await?;
    Ok(client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?)
}

async fn counted(client: &mut Client) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}
