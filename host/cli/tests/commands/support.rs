//! Runs the binary and collects what it says.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use celld_state_sim::{Fleet, Node};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_celld-state");
pub(crate) const ENGINES: [&str; 2] = ["native", "wasm"];
pub(crate) const OLD: &str = celld_state_sim::FIRST_VERSION;
pub(crate) const NEW: &str = "0e1738ed65659e75";

/// Ends a broken test, and never a working one on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A call that is being put together.
pub(crate) struct Call {
    command: Command,
    input: Box<dyn Read + Send>,
}

/// `celld-state` with these arguments, which are split at spaces.
pub(crate) fn call(arguments: &str) -> Call {
    Call::of(BINARY).args(arguments.split_whitespace())
}

/// [`call`] with the fleet's nodes as `--node`.
pub(crate) fn on(fleet: &Fleet, arguments: &str) -> Call {
    let (command, flags) = arguments.split_once(' ').unwrap_or((arguments, ""));
    call(&format!("{command} --node {} {flags}", fleet.address_list()))
}

impl Call {
    pub(crate) fn of(program: &str) -> Self {
        let mut command = Command::new(program);
        // Neither the machine's colours nor its cluster.
        for name in
            ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "KUBERNETES_SERVICE_HOST", "CELLD_BUCKET"]
        {
            command.env_remove(name);
        }
        command.env("KUBECONFIG", "/nonexistent");
        Self { command, input: Box::new(std::io::empty()) }
    }

    pub(crate) fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub(crate) fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input_from(std::io::Cursor::new(bytes.into()))
    }

    pub(crate) fn input_from(self, reader: impl Read + Send + 'static) -> Self {
        Self { input: Box::new(reader), ..self }
    }

    /// Starts with a pipe for an input, which stays open until the test drops it.
    pub(crate) fn start_piped(self) -> (Running, std::io::PipeWriter) {
        let (reader, writer) = std::io::pipe().unwrap();
        (self.input_from(reader).start(), writer)
    }

    pub(crate) fn run(self) -> Outcome {
        self.start().finish()
    }

    /// Runs with a standard output whose reader has gone.
    pub(crate) fn run_unheard(self) -> Outcome {
        let (_, writer) = std::io::pipe().unwrap();
        self.start_with(writer.into()).finish()
    }

    pub(crate) fn into_command(self) -> Command {
        self.command
    }

    pub(crate) fn start(self) -> Running {
        self.start_with(Stdio::piped())
    }

    fn start_with(mut self, stdout: Stdio) -> Running {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(stdout)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, stdout, stderr) =
            (child.stdin.take().unwrap(), child.stdout.take(), child.stderr.take());
        thread::spawn(move || {
            std::io::copy(&mut self.input, &mut stdin).and_then(|_| stdin.flush())
        });
        let stdout = stdout.map(|pipe| thread::spawn(|| std::io::read_to_string(pipe).unwrap()));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(stderr.unwrap()).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Running { child, stdout, lines, stderr: String::new() }
    }
}

/// A call in progress, which is killed if the test fails.
pub(crate) struct Running {
    child: Child,
    stdout: Option<JoinHandle<String>>,
    lines: Receiver<String>,
    stderr: String,
}

impl Running {
    /// Waits for the next line of standard error that holds `text`.
    #[track_caller]
    pub(crate) fn until_it_says(&mut self, text: &str) {
        while let Some(line) = self.next_line() {
            if line.contains(text) {
                return;
            }
        }
        panic!("it ended without saying {text:?}:\n{}", self.stderr);
    }

    /// Waits for `count` more polls, which it would not make had it already decided.
    #[track_caller]
    pub(crate) fn outlasts_polls(&mut self, node: &Node, count: u64) {
        let target = node.traffic().requests + count;
        let start = Instant::now();
        while node.traffic().requests < target {
            assert_eq!(self.child.try_wait().unwrap(), None, "it stopped polling");
            assert!(start.elapsed() < PATIENCE, "it hangs");
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// What Ctrl-C does.
    pub(crate) fn interrupt(&self) {
        self.signal("INT");
    }

    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn finish(mut self) -> Outcome {
        while self.next_line().is_some() {}
        Outcome {
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout.take().map(|reader| reader.join().unwrap()).unwrap_or_default(),
            stderr: std::mem::take(&mut self.stderr),
        }
    }

    fn next_line(&mut self) -> Option<String> {
        let line = self.lines.recv_timeout(PATIENCE);
        assert_ne!(line, Err(RecvTimeoutError::Timeout), "it hangs after:\n{}", self.stderr);
        line.ok().inspect(|line| self.stderr += &format!("{line}\n"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output holds `text`.
    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Standard error holds `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    /// A wrong call: exit 2, no result, and a message that holds `text`.
    #[track_caller]
    pub(crate) fn refuses(self, text: &str) {
        assert_eq!(self.exits(2).says(text).stdout, "");
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// The JSON report, whose condition has this reason.
    #[track_caller]
    pub(crate) fn reports(&self, reason: &str) -> Value {
        let report = self.json();
        assert_eq!(report["condition"]["reason"], reason, "{report:#}");
        report
    }
}

/// A folder that goes with the test.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }
}

/// What `celld deploy --json` prints.
pub(crate) fn deploy_json(worker: &str, version: &str, dry_run: bool) -> String {
    let location = format!("s3://bucket/deploy/{worker}/{version}");
    format!(
        "{}\n",
        serde_json::json!({"worker": worker, "version": version, "location": location, "dry_run": dry_run})
    )
}

/// The row of a report's `nodes` for this node.
#[track_caller]
pub(crate) fn row<'a>(nodes: &'a Value, node: &Node) -> &'a Value {
    let name = node.address().to_string();
    nodes.as_array().unwrap().iter().find(|row| row["name"] == name).expect("a row for each node")
}
