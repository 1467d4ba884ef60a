//! `demo`: a simulated rollout in which one node lags, watched as a real one would be.

use std::{future, io, net::SocketAddr, time::Duration};

use celld_state::Expect;
use celld_state_host::{Fleet, Wait};
use celld_state_sim::{self as sim, FIRST_VERSION, Node};
use console::style;
use tokio::{sync::watch, time::sleep};

use crate::{
    args::Common,
    dashboard,
    output::{self, Exit, Format},
    record::Record,
    render, signal, wait,
};

const NEW_VERSION: &str = "b7e23ec29af22b0b";
const NODES: usize = 4;
const CELLS: usize = 240;
/// The node that is slow to adopt.
const LAGGARD: usize = 2;
/// The rollout advances in steps of this length, each of which moves this many cells on a node.
const STEP: Duration = Duration::from_millis(400);
const CELLS_PER_STEP: usize = 40;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show a rollout that repeats, on the dashboard
    #[arg(long)]
    dashboard: bool,
    /// The dashboard's loopback address
    #[arg(long, value_name = "ADDR", default_value = dashboard::DEFAULT_LISTEN, requires = "dashboard")]
    listen: SocketAddr,
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    let stop = signal::stop()?;
    let rollout = Rollout::start()?;
    let fleet = rollout.fleet(common).await?;
    if args.dashboard {
        let (deploys, shown) = watch::channel(fleet.expecting(Expect::version(FIRST_VERSION)));
        return tokio::select! {
            exit = dashboard::show(shown, args.listen, STEP) => exit,
            never = rollout.repeat(deploys) => never,
        };
    }
    tokio::select! {
        exit = narrate(&rollout, fleet.expecting(Expect::version(NEW_VERSION)), common) => exit,
        () = stop => Ok(Exit::Interrupted),
    }
}

async fn narrate(rollout: &Rollout, fleet: Fleet, common: &Common) -> anyhow::Result<Exit> {
    say(format!(
        "This fleet is simulated: {NODES} nodes of {CELLS} cells, on this machine, over real HTTP."
    ));
    say("`celld deploy` has just exited 0, but no node runs the new version yet.");
    output::note(format_args!(
        "\n$ celld-state wait --expect-version {NEW_VERSION} --node {}\n",
        rollout.0.address_list()
    ));
    tokio::select! {
        exit = watch_converge(&fleet, common) => return exit,
        () = rollout.leave_one_behind(NEW_VERSION) => {}
    }

    say("\nOne node lags, and quietly serves the old code. `status` shows which:\n");
    if common.output == Format::Table {
        render::verdict(&fleet.convergence().await?, Format::Table)?;
    }
    sleep(STEP * 5).await;

    say("\nIt adopts the deploy at last, and the wait ends when its last cell has moved:\n");
    tokio::join!(watch_converge(&fleet, common), rollout.catch_up(NEW_VERSION)).0
}

async fn watch_converge(fleet: &Fleet, common: &Common) -> anyhow::Result<Exit> {
    let wait = Wait { timeout: Duration::from_secs(15), interval: STEP, ..Wait::default() };
    wait::until_converged(fleet, wait, &Record::default(), common, future::pending()).await
}

fn say(text: impl AsRef<str>) {
    output::note(style(text.as_ref()).for_stderr().bold());
}

/// The simulated nodes, and the script that they play.
struct Rollout(sim::Fleet);

impl Rollout {
    fn start() -> io::Result<Self> {
        sim::Fleet::start(NODES, CELLS).map(Self)
    }

    async fn fleet(&self, common: &Common) -> anyhow::Result<Fleet> {
        let addresses = self.0.iter().map(|node| node.address().try_into());
        Ok(Fleet::nodes(addresses.collect::<Result<Vec<_>, _>>()?)
            .with_client(common.client().await?))
    }

    /// Deploys and rolls back for ever, with a rest after each. `fleet` expects each in turn.
    async fn repeat(&self, fleet: watch::Sender<Fleet>) -> ! {
        loop {
            for version in [NEW_VERSION, FIRST_VERSION] {
                sleep(STEP * 8).await;
                fleet.send_modify(|fleet| {
                    *fleet = fleet.clone().expecting(Expect::version(version))
                });
                self.leave_one_behind(version).await;
                sleep(STEP * 8).await;
                self.catch_up(version).await;
            }
        }
    }

    /// Each node reads the deployment pointer in its own time, so they adopt one after another.
    async fn leave_one_behind(&self, version: &str) {
        sleep(STEP * 2).await;
        for (_, node) in self.0.iter().enumerate().filter(|(index, _)| *index != LAGGARD) {
            self.adopt(node, version).await;
        }
        self.settle().await;
    }

    async fn catch_up(&self, version: &str) {
        self.adopt(&self.0[LAGGARD], version).await;
        self.settle().await;
    }

    async fn adopt(&self, node: &Node, version: &str) {
        node.update(|node| node.deploy(version));
        self.step().await;
    }

    async fn settle(&self) {
        while !self.0.iter().all(|node| node.model().is_settled()) {
            self.step().await;
        }
    }

    async fn step(&self) {
        sleep(STEP).await;
        self.0.swap_cells(CELLS_PER_STEP);
    }
}
