//! The native half of `tests/bench/run`. Each part prints a line of JSON for each of its rows.

mod bodies;
mod commands;
mod dashboard;
mod engines;
mod fleets;
mod opa;
mod race;
mod reach;
mod webhook;

use std::{env, path::Path};

use serde_json::json;
use tokio::runtime::Builder;

fn main() {
    let args: Vec<_> = env::args().skip(1).collect();
    let runtime = |mut builder: Builder| builder.enable_all().build().unwrap();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bodies", folder, seed] => bodies::write(Path::new(folder), seed.parse().unwrap()),
        ["engines", folder] => engines::run(Path::new(folder)),
        ["commands", folder] => commands::run(Path::new(folder)),
        // On one thread, the load generator takes the least from the servers that it measures.
        ["webhook"] => runtime(Builder::new_current_thread()).block_on(webhook::run()),
        ["dashboard"] => runtime(Builder::new_multi_thread()).block_on(dashboard::run()),
        ["fleets"] => runtime(Builder::new_multi_thread()).block_on(fleets::run()),
        ["reach"] => runtime(Builder::new_multi_thread()).block_on(reach::run()),
        ["discard", nodes] => {
            runtime(Builder::new_multi_thread()).block_on(commands::discard(nodes))
        }
        _ => eprintln!("run tests/bench/run"),
    }
}

fn row(row: &str, input: &str, ours: f64, peer: Option<f64>, unit: &str) {
    println!("{}", json!({"row": row, "input": input, "ours": ours, "peer": peer, "unit": unit}));
}
