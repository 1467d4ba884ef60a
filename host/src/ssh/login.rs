//! One running `ssh`, which forwards Unix sockets in a private folder to listeners behind a server.
//!
//! A forwarded TCP port would open celld's `/shutdown` to every user of this machine.

use std::{
    collections::{BTreeSet, HashMap},
    env,
    fs::{self, File, Permissions},
    io::{self, Read, Seek, SeekFrom},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use celld_state::Endpoint;
use tempfile::TempDir;
use tokio::{
    io::AsyncReadExt, net::UnixStream, process::ChildStdout, sync::Semaphore, time::timeout,
};

use super::Destination;
use crate::transport::Call;

const TIMEOUT: Duration = Duration::from_secs(15);
/// The time for a person to answer.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_LOG_BYTES: u64 = 16 << 10;

/// Runs `ssh` until our end of its input closes, which it does however this process ends.
const KEEPER: &str = r#"ssh "$@" & trap '' HUP INT QUIT TERM; exec >&- 2>&-
read -r _; kill $!; wait; rm -rf -- "$0""#;

/// These override the user's config. The rest of it applies.
const OPTIONS: [&str; 8] = [
    "ClearAllForwardings=yes",
    "ControlMaster=yes",
    "ControlPersist=no",
    // At this level `ssh` says why a tunnel didn't open.
    "LogLevel=INFO",
    "PermitLocalCommand=no",
    "ServerAliveCountMax=3",
    "ServerAliveInterval=5",
    "StreamLocalBindMask=0177",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prompts {
    Never,
    Allowed,
}

/// Why there is no login, in the words of `ssh`.
pub(super) enum LoginError {
    /// The server didn't accept us, or we didn't accept it.
    Refused(String),
    Failed(String),
}

pub(super) struct Login {
    keeper: Child,
    /// The socket for each listener that is forwarded.
    sockets: HashMap<String, PathBuf>,
    folder: TempDir,
}

/// What `ssh` has logged since a stream was opened.
pub(super) struct Tunnel {
    log: PathBuf,
    from: u64,
}

impl Login {
    /// `forks` tells that the user's config would send `ssh` to the background, out of our reach.
    pub(super) async fn start(
        destination: &Destination,
        prompts: Prompts,
        forks: bool,
    ) -> Result<Self, LoginError> {
        let failed = |error| LoginError::Failed(unrunnable(error));
        let mut login = Self::spawn(destination, prompts, forks).map_err(failed)?;
        let output = login.keeper.stdout.take().expect("it is piped");
        let mut output = ChildStdout::from_std(output).map_err(failed)?;
        // `ssh` closes its output when it ends and, from OpenSSH 7.7, when it has logged in.
        let settled = async {
            let closed = async |output: &mut ChildStdout| {
                timeout(Duration::from_millis(100), output.read_u8())
                    .await
                    .is_ok_and(|it| it.is_err())
            };
            while !closed(&mut output).await && !login.control().exists() {}
        };
        let limit = if prompts == Prompts::Never { TIMEOUT } else { PROMPT_TIMEOUT };
        if timeout(limit, settled).await.is_err() {
            return Err(LoginError::Failed(format!("no login within {} s", limit.as_secs())));
        }
        if login.control().exists() {
            return Ok(login);
        }
        let cause = last_words(&read(&login.log(), 0));
        // `ssh` has one exit status for every failure.
        let refusals = ["Permission denied", "Host key verification", "authentication failures"];
        Err(match refusals.iter().any(|words| cause.contains(words)) {
            true => LoginError::Refused(cause),
            false => LoginError::Failed(cause),
        })
    }

    fn spawn(destination: &Destination, prompts: Prompts, forks: bool) -> io::Result<Self> {
        let folder = private_folder()?;
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).arg(folder.path());
        keeper.args(["-N", "-S"]).arg(folder.path().join("control"));
        // An `ssh` that doesn't know this option can't have it in its config.
        let no_fork = forks.then_some("ForkAfterAuthentication=no");
        keeper.args(OPTIONS.into_iter().chain(no_fork).flat_map(|option| ["-o", option]));
        if prompts == Prompts::Never {
            // The variables also reach the `ssh` that a ProxyJump runs.
            keeper.args(["-o", "BatchMode=yes"]);
            keeper.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
        }
        keeper.args(destination.arguments()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let keeper = keeper.stderr(File::create(folder.path().join("log"))?).spawn()?;
        Ok(Self { keeper, sockets: HashMap::new(), folder })
    }

    fn control(&self) -> PathBuf {
        self.folder.path().join("control")
    }

    fn log(&self) -> PathBuf {
        self.folder.path().join("log")
    }

    /// Fails only if this login is of no more use.
    pub(super) async fn open(
        &mut self,
        listener: &Endpoint,
        call: &Call<'_>,
    ) -> Result<(UnixStream, Tunnel), String> {
        let socket = self.forward(format!("[{}]:{}", listener.host(), listener.port())).await?;
        let from = fs::metadata(self.log()).map_or(0, |log| log.len());
        let stream = call.open(|| UnixStream::connect(&socket)).await;
        let stream = stream.map_err(|error| format!("the login has ended: {error}"))?;
        Ok((stream, Tunnel { log: self.log(), from }))
    }

    async fn forward(&mut self, listener: String) -> Result<PathBuf, String> {
        if let Some(socket) = self.sockets.get(&listener) {
            return Ok(socket.clone());
        }
        // A cancelled request may have left a socket that the map doesn't have.
        let mut names =
            (self.sockets.len()..).map(|number| self.folder.path().join(number.to_string()));
        let socket = names.find(|path| !path.exists()).expect("the numbers don't end");
        let (control, forward) = (self.control(), format!("{}:{listener}", socket.display()));
        let control = control.display().to_string();
        run(&["-F", "/dev/null", "-S", &control, "-O", "forward", "-L", &forward, "server"])
            .await?;
        Ok(self.sockets.entry(listener).or_insert(socket).clone())
    }
}

impl Drop for Login {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first, and takes a few milliseconds.
        _ = self.keeper.wait();
    }
}

impl Tunnel {
    /// Why the server didn't connect, if it said so. The log doesn't tell one stream from another,
    /// so streams that failed together share their causes.
    pub(super) fn refusals(&self) -> Option<String> {
        let log = read(&self.log, self.from);
        let causes =
            log.lines().filter_map(|line| Some(line.split_once(": open failed: ")?.1.trim()));
        let causes = Vec::from_iter(causes.collect::<BTreeSet<_>>());
        (!causes.is_empty()).then(|| causes.join(", or "))
    }
}

/// The user's config for `destination`, with its names in lower case. This connects to nothing.
pub(super) async fn settings(destination: &Destination) -> Result<HashMap<String, String>, String> {
    let arguments = destination.arguments();
    let arguments: Vec<_> =
        ["-G"].into_iter().chain(arguments.iter().map(String::as_str)).collect();
    let printed = run(&arguments).await?;
    let pairs = printed.lines().filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|(name, value)| (name.into(), value.into())).collect())
}

/// The output of a short run of `ssh`.
async fn run(arguments: &[&str]) -> Result<String, String> {
    static AT_ONCE: Semaphore = Semaphore::const_new(8);
    let _turn = AT_ONCE.acquire().await;
    let mut ssh = tokio::process::Command::new("ssh");
    let output =
        timeout(TIMEOUT, ssh.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output());
    let output = output.await.unwrap_or_else(|late| Err(late.into())).map_err(unrunnable)?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(last_words(&String::from_utf8_lossy(&output.stderr))),
    }
}

fn unrunnable(error: io::Error) -> String {
    format!("can't run `ssh`: {error}")
}

/// A socket's path must be short, and `ssh` gives some characters a meaning.
fn private_folder() -> io::Result<TempDir> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/-_.".contains(c);
    let suits =
        |path: &str| path.starts_with('/') && path.len() <= 56 && path.chars().all(is_plain);
    let parent = Some(env::temp_dir()).filter(|path| path.to_str().is_some_and(suits));
    let mut folder = tempfile::Builder::new();
    folder.prefix("celld-state-").permissions(Permissions::from_mode(0o700));
    folder.tempdir_in(parent.unwrap_or_else(|| "/tmp".into()))
}

/// The end of a log, going back no further than `from`.
fn read(log: &Path, from: u64) -> String {
    let mut bytes = Vec::new();
    _ = File::open(log).and_then(|mut file| {
        let start = file.metadata()?.len().saturating_sub(MAX_LOG_BYTES);
        file.seek(SeekFrom::Start(start.max(from)))?;
        file.take(MAX_LOG_BYTES).read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into()
}

/// The cause is in the last lines, after any banner.
fn last_words(log: &str) -> String {
    // That is how `ssh` names a proxy that has ended, after the proxy has said why.
    let tells = |line: &&str| !line.is_empty() && !line.ends_with("UNKNOWN port 65535");
    let lines: Vec<_> = log.lines().map(str::trim).filter(tells).collect();
    match &lines[lines.len().saturating_sub(2)..] {
        [] => "it ended, and didn't say why".into(),
        last => last.join(" "),
    }
}
