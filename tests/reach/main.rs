//! Naming and reaching a fleet. `tests/reach/run` installs the tools that the ignored tests need.

mod limits;
mod slow_link;

use std::process::Command;

use celld_state_tests::{celld_state, run::Ran};

/// `celld-state` with the words of `line` as its arguments.
fn command(line: &str) -> Command {
    let mut command = celld_state();
    command.args(line.split_whitespace());
    command
}

async fn run(line: &str) -> Ran {
    Ran::of(command(line)).await
}
