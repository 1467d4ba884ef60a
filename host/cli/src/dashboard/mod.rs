//! `dashboard`: a page that judges the fleet in the browser, and the same verdicts for Prometheus.

mod access;
mod document;
mod export;
mod history;
mod metrics;
mod outbox;
mod page;
mod poller;
mod prefix;
mod relay;
mod responses;
mod round;
mod server;
mod subject;
mod token;

use std::{future::ready, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use axum::http::uri::Authority;
use celld_state_host::Fleet;
use tokio::sync::watch;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use self::{
    access::Access,
    poller::{IDLE_INTERVAL, Poller},
    subject::Subject,
    token::Token,
};
use crate::{
    args::{AllArgs, Common, ExpectArgs, FleetArgs},
    output::{self, Exit},
    serve, signal,
};

pub(crate) const DEFAULT_LISTEN: &str = "127.0.0.1:8090";

/// A viewer who is cut off loses nothing, so Ctrl-C needn't wait for a slow one.
const LIMITS: serve::Limits = serve::Limits {
    connections: 256,
    grace: Duration::from_millis(250),
    drain: Duration::from_secs(1),
};

#[derive(clap::Args)]
#[command(mut_group("members", |group| group.arg("export")))]
pub(crate) struct Args {
    /// Where to serve; any address but loopback needs --token-file
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// A token for every request to carry: as a bearer token, or in a browser as the password
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// A name that the server is reached by, besides localhost; repeat it, or separate with commas
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    allow_host: Vec<String>,
    /// The pause between polls while someone looks, up to 30s
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = interval)]
    interval: Duration,
    /// Write a static copy of the page, which decodes dropped files, and exit
    #[arg(long, value_name = "DIR", conflicts_with_all = ["listen", "token_file", "allow_host", "interval", "expect"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    all: AllArgs,
    #[command(flatten)]
    expect: ExpectArgs,
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    if let Some(folder) = args.export {
        export::write(&folder)?;
        return Ok(Exit::True);
    }
    let log = tracing_subscriber::fmt().without_time().with_target(false);
    // The bucket's client would log each retry.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    log.with_writer(std::io::stderr).log_internal_errors(false).finish().with(ours).init();
    let token = match args.token_file {
        Some(path) => Some(Token::follow(path).await?),
        None => None,
    };
    let access = Access::new(args.listen, args.allow_host, token)?;
    let expect = args.expect.expect().await?;
    let subject = if args.all.is_given() {
        Subject::All(args.all.fleets(&args.fleet, expect, common).await?.into())
    } else {
        Subject::One(watch::channel(args.fleet.fleet(common).await?.expecting(expect)).1)
    };
    listen(args.listen, subject, args.interval, access).await
}

/// Shows a fleet whose expected version changes, with no token.
pub(crate) async fn show(
    fleet: watch::Receiver<Fleet>,
    address: SocketAddr,
    interval: Duration,
) -> anyhow::Result<Exit> {
    let access = Access::new(address, Vec::new(), None)
        .map_err(|_| anyhow::anyhow!("the demo listens only on a loopback address"))?;
    listen(address, Subject::One(fleet), interval, access).await
}

async fn listen(
    address: SocketAddr,
    subject: Subject,
    interval: Duration,
    access: Access,
) -> anyhow::Result<Exit> {
    let (stop, listener) = (signal::stop()?, serve::listen(address).await?);
    output::line(format_args!("The dashboard is at http://{}/", listener.local_addr()?))?;
    let poller = Arc::new(Poller::new(interval));
    let router = server::router(Arc::clone(&poller), access);
    tokio::select! {
        () = serve::until(stop, LIMITS, listener, |stream| ready(Ok(stream)), router) => Ok(Exit::True),
        polling = tokio::spawn(async move { poller.run(subject).await }) => match polling? {},
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let authority =
        text.trim().parse::<Authority>().map_err(|_| "give a host's name, not a URL")?;
    Ok(authority.host().into())
}

fn interval(text: &str) -> anyhow::Result<Duration> {
    let interval = humantime::parse_duration(text)?;
    anyhow::ensure!(
        !interval.is_zero() && interval <= IDLE_INTERVAL,
        "give more than 0s, up to 30s"
    );
    Ok(interval)
}
