//! Running programs, and waiting for what they bring about.

use std::{
    fmt::Debug,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::{io::AsyncWriteExt, process::Child};

/// Long enough for a loaded machine: only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Repeats `attempt` until it succeeds, and panics with its last error after [`PATIENCE`].
pub async fn eventually<T, E: Debug>(mut attempt: impl AsyncFnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < PATIENCE, "gave up waiting: {error:?}"),
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Waits until `condition` holds. `what` names it if it never does.
pub async fn until(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    eventually(async || condition().await.then_some(()).ok_or(what)).await;
}

/// Starts a program with piped streams. Dropping the child kills it.
pub fn spawn(command: Command) -> Child {
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"))
}

/// Sends a signal, such as `TERM`, to a process that the test started.
#[track_caller]
pub fn signal(name: &str, process: u32) {
    let kill = Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status();
    assert!(kill.unwrap().success());
}

/// Makes `inner` the last arguments of `outer`, and gives `outer` its variables.
pub fn wrap(outer: &mut Command, inner: &Command) {
    outer.arg(inner.get_program()).args(inner.get_args());
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
}

/// How a program ended.
#[derive(Debug)]
pub struct Ran {
    /// Its exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Ran {
    /// Runs a program to its end.
    pub async fn of(command: Command) -> Self {
        Self::with_input(command, "").await
    }

    /// The same, with `input` as its standard input.
    pub async fn with_input(command: Command, input: &str) -> Self {
        let mut child = spawn(command);
        // A program that ends without reading is reported by its exit code.
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.ok();
        Self::finish(child).await
    }

    /// Waits for a child of [`spawn`].
    pub async fn finish(child: Child) -> Self {
        let output = tokio::time::timeout(PATIENCE, child.wait_with_output()).await;
        let output = output.expect("the program ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that one of the two streams holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let Self { stdout, stderr, .. } = self;
        assert!(
            stdout.contains(text) || stderr.contains(text),
            "no `{text}` in:\n{stdout}\n{stderr}"
        );
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
