//! Serves a simulated fleet to try `celld-state` on, steered by lines on standard input.
//!
//! ```text
//! cargo run -p celld-state-sim --example sim -- [NODES [CELLS]]
//! ```
//!
//! It prints `{"nodes":["127.0.0.1:PORT",…],"version":"…"}`, answers each line with `ok` or `error: …` once it has
//! taken effect, and exits at the end of its input.

use std::{
    env,
    error::Error,
    io::{self, Write},
    process::ExitCode,
    str::FromStr,
    time::Duration,
};

use celld_state_sim::{FIRST_VERSION, Fault, Fleet, Model, Node, Runtime};
use serde_json::json;

const HELP: &str = "\
usage: sim [NODES [CELLS]]    3 nodes of 100 cells by default

Each line is a command for every node, or for one if it begins with the node's index, as in `2 fault hang`.

  deploy VERSION     the rest of the line, or a JSON string
  cohost WORKER V    deploy a Worker that the primary binds; nodes load it when they next adopt
  reload             adopt, as on `POST /reload`
  swap COUNT         move that many cells to the running version
  settle             move all of them
  rollback
  restart
  adoption fails|works
  runtime fork|stock|legacy
  load idle|pressured|low-memory|draining|waiting|restoring
  skew MILLISECONDS
  fault hang|hang-up|slow|trickle|endless|oversize|short-body|recovering|actor-stopped|control-only|STATUS|none
  stop               refuse connections
  start              accept them again, with no fault
  requests           answer with how many requests have arrived, in place of `ok`";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    serve().map_or_else(
        |error| {
            eprintln!("error: {error}\n\n{HELP}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve() -> Result<()> {
    let argument =
        |index, default| env::args().nth(index).map_or(Ok(default), |text| number(&text));
    let fleet = Fleet::start(argument(1, 3)?, argument(2, 100)?)?;
    let mut out = io::stdout();
    writeln!(out, "{}", json!({"nodes": fleet.addresses(), "version": FIRST_VERSION}))?;
    for line in io::stdin().lines() {
        writeln!(
            out,
            "{}",
            obey(&fleet, line?.trim()).unwrap_or_else(|error| format!("error: {error}"))
        )?;
    }
    Ok(())
}

fn obey(fleet: &Fleet, line: &str) -> Result<String> {
    let (first, rest) = first_word(line);
    let (nodes, (command, argument)) = match first.parse::<usize>() {
        Ok(index) => (fleet.get(index..=index).ok_or("no such node")?, first_word(rest)),
        Err(_) => (&fleet[..], (first, rest)),
    };
    match command {
        "help" => eprintln!("{HELP}"),
        "requests" => {
            return Ok(nodes.iter().map(|node| node.traffic().requests).sum::<u64>().to_string());
        }
        _ => nodes.iter().try_for_each(|node| steer(node, command, argument))?,
    }
    Ok("ok".into())
}

fn steer(node: &Node, command: &str, argument: &str) -> Result<()> {
    match (command, argument) {
        ("restart", "") => node.restart(),
        ("stop", "") => node.set_fault(Fault::Refuse),
        ("start", "") | ("fault", "none") => node.clear_fault(),
        ("fault", name) => node.set_fault(fault(name)?),
        _ => node.update(|model| change(model, command, argument))?,
    }
    Ok(())
}

fn change(model: &mut Model, command: &str, argument: &str) -> Result<()> {
    match (command, argument) {
        ("deploy", quoted) if quoted.starts_with('"') => {
            model.deploy(&serde_json::from_str::<String>(quoted)?)
        }
        ("deploy", version) if !version.is_empty() => model.deploy(version),
        ("cohost", argument) if argument.contains(' ') => {
            let (worker, version) = first_word(argument);
            model.deploy_co_hosted(worker, version);
        }
        ("reload", "") => model.reload(),
        ("swap", count) => model.swap_cells(number(count)?),
        ("settle", "") => model.settle(),
        ("rollback", "") => model.roll_back(),
        ("adoption", "fails") => model.fails_to_adopt = true,
        ("adoption", "works") => {
            model.fails_to_adopt = false;
            model.adopt();
        }
        ("runtime", "fork") => model.runtime = Runtime::Fork,
        ("runtime", "stock") => model.runtime = Runtime::Stock,
        ("runtime", "legacy") => model.runtime = Runtime::Legacy,
        ("load", "idle") => model.load = Default::default(),
        ("load", "pressured") => model.load.pressured = true,
        ("load", "low-memory") => model.load.low_memory = true,
        ("load", "draining") => model.load.draining = true,
        ("load", "waiting") => model.load.capacity_waiting = 5,
        ("load", "restoring") => model.load.restoring = 5,
        ("skew", milliseconds) => model.clock_skew_ms = number(milliseconds)?,
        _ => return Err("no such command: try `help`".into()),
    }
    Ok(())
}

fn fault(name: &str) -> Result<Fault> {
    Ok(match name {
        "hang" => Fault::Hang,
        "hang-up" => Fault::HangUp,
        "slow" => Fault::Delay(Duration::from_secs(1)),
        "trickle" => Fault::Trickle,
        "endless" => Fault::Endless,
        "oversize" => Fault::PadTo((1 << 20) + 1),
        "short-body" => Fault::ShortBody,
        "recovering" => Fault::Recovering,
        "actor-stopped" => Fault::ActorStopped,
        "control-only" => Fault::ControlOnly,
        status => Fault::Status(status.parse().map_err(|_| "no such fault: try `help`")?),
    })
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| format!("`{text}` is not a number").into())
}
