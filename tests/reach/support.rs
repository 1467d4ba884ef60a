//! What these tests share.

use std::process::Command;

use celld_state_sim::{Fleet, Node, Runtime};
use celld_state_tests::{
    celld_state,
    run::{PATIENCE, Ran, spawn},
};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStderr},
    time::timeout,
};

pub(crate) const OLD: &str = celld_state_sim::FIRST_VERSION;
pub(crate) const NEW: &str = "0e1738ed65659e75";

/// `celld-state` with the words of `line` as its arguments, and no bucket of this machine's.
pub(crate) fn command(line: &str) -> Command {
    let mut command = celld_state();
    command.args(line.split_whitespace()).env_remove("CELLD_BUCKET");
    command
}

pub(crate) async fn run(line: &str) -> Ran {
    Ran::of(command(line)).await
}

/// Nodes whose answers don't tell one process from another.
pub(crate) fn stock_fleet(nodes: usize) -> Fleet {
    let fleet = Fleet::start(nodes, 10).unwrap();
    fleet.update(|node| node.runtime = Runtime::Stock);
    fleet
}

/// `host`, with the node's port.
pub(crate) fn named(host: &str, node: &Node) -> String {
    format!("{host}:{}", node.address().port())
}

/// The JSON report, whose exit status and reason are these.
#[track_caller]
pub(crate) fn report(ran: &Ran, code: i32, reason: &str) -> Value {
    let report = ran.exits(code).json();
    assert_eq!(report["condition"]["reason"], reason, "{report:#}");
    report
}

/// One field of each row of a report.
pub(crate) fn column<'a>(report: &'a Value, field: &str) -> Vec<&'a str> {
    let rows = report["application"]["nodes"].as_array().unwrap();
    rows.iter().map(|row| row[field].as_str().unwrap_or_default()).collect()
}

/// A program whose progress is being followed.
pub(crate) struct Running {
    pub(crate) child: Child,
    progress: BufReader<ChildStderr>,
    said: String,
}

impl Running {
    pub(crate) fn start(command: Command) -> Self {
        let mut child = spawn(command);
        Self { progress: BufReader::new(child.stderr.take().unwrap()), child, said: String::new() }
    }

    /// Waits for the next line of progress that holds `text`, and gives it.
    pub(crate) async fn until_it_says(&mut self, text: &str) -> String {
        loop {
            let mut line = String::new();
            let read = timeout(PATIENCE, self.progress.read_line(&mut line)).await;
            assert!(matches!(read, Ok(Ok(1..))), "it never said `{text}`:\n{}", self.said);
            self.said += &line;
            if line.contains(text) {
                return line;
            }
        }
    }

    pub(crate) async fn finish(mut self) -> Ran {
        let (ran, _) =
            tokio::join!(Ran::finish(self.child), self.progress.read_to_string(&mut self.said));
        Ran { stderr: self.said, ..ran }
    }
}
