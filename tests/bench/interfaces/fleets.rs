//! `status -A` on a real control plane. `FLEETS=50,500` gives the sizes.

use std::{env, process::Command, time::Instant};

use celld_state_tests::{
    binary,
    cluster::{ControlPlane, Layout, Namespace},
    run::Ran,
    with_kubeconfig,
};
use futures_util::{StreamExt, stream};

use crate::row;

const MEMBERS: usize = 10;
/// The loop is timed at the first size only.
const SIZES: &str = "50,150,500";
const ROUNDS: usize = 5;

pub(crate) async fn run() {
    let plane = ControlPlane::start().await;
    plane.define_fleets().await;
    let namespace = Namespace::on(plane.clone()).await;
    let best = async |script: &str| {
        let mut best = f64::INFINITY;
        for _ in 0..ROUNDS {
            let mut shell = with_kubeconfig(Command::new("sh"), &plane.admin);
            shell.args(["-ec", script]).arg(binary());
            let began = Instant::now();
            Ran::of(shell).await.exits(0);
            best = best.min(began.elapsed().as_secs_f64() * 1000.0);
        }
        best
    };

    let mut fleets = Vec::new();
    for size in env::var("FLEETS").as_deref().unwrap_or(SIZES).split(',') {
        let (size, is_first) = (size.parse::<usize>().unwrap(), fleets.is_empty());
        let start =
            async |index| namespace.fleet(&format!("f{index}"), Layout::Persistent, MEMBERS).await;
        fleets.extend(
            stream::iter(fleets.len()..size).map(start).buffered(8).collect::<Vec<_>>().await,
        );

        let input = format!("{size} fleets of {MEMBERS} members");
        let all = |via| format!(r#""$0" status -A --via {via}"#);
        row(
            "status -A, for each fleet",
            &input,
            best(&all("direct")).await / size as f64,
            None,
            "ms",
        );
        for via in ["direct", "port-forward"].into_iter().filter(|_| is_first) {
            let (last, name) = (size - 1, &namespace.name);
            let each = format!(
                r#"for i in $(seq 0 {last}); do "$0" status -n {name} --fleet f$i --via {via}; done"#
            );
            let (ours, peer) = (best(&all(via)).await, best(&each).await);
            row(
                &format!("status -A --via {via}, against a shell loop"),
                &input,
                ours,
                Some(peer),
                "ms",
            );
        }
    }
}
