//! The command on the output of real celld. `tests/captures/run` runs these, and they fail without the files.

mod bucket;
mod deploys;
mod responses;
mod simulator;

const ENGINES: [&str; 2] = ["native", "wasm"];

/// The command with these arguments, which are split at spaces.
fn command(line: &str) -> std::process::Command {
    let mut command = celld_state_tests::celld_state();
    command.args(line.split(' '));
    command
}

fn read(path: &str) -> String {
    std::fs::read_to_string(celld_state_tests::captures(path)).unwrap()
}
