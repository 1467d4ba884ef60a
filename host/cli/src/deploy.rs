//! `--deploy-json`: the output of a deploy, from a file or from a pipeline that is still running.

use std::{
    env, fs,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, anyhow, ensure};
use celld_state::{DeployError, DeployLog, Deployed};
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};

use crate::input;

/// Of a longer line, only the end is kept. That is where a row would be.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A larger file is surely something else. A pipe has no limit, since closing it would break the deploy.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A deploy's output, which is being read to its end on another thread.
#[derive(Clone)]
pub(crate) struct DeployOutput {
    /// It comes from a command that may still be running.
    pub(crate) is_piped: bool,
    has_deploy: Arc<AtomicBool>,
    end: Shared<BoxFuture<'static, Result<Deployed, String>>>,
}

impl DeployOutput {
    pub(crate) fn read(path: PathBuf) -> Self {
        let (is_piped, has_deploy) = (file_size(&path).is_none(), Arc::new(AtomicBool::new(false)));
        let seen = has_deploy.clone();
        let reader = tokio::task::spawn_blocking(move || {
            scan(&path, &seen).map_err(|error| format!("{}: {error:#}", input::name(&path)))
        });
        let end = reader.map(|read| read.unwrap_or_else(|panic| Err(panic.to_string())));
        Self { is_piped, has_deploy, end: end.boxed().shared() }
    }

    /// Whether a deploy has appeared so far.
    pub(crate) fn has_deploy(&self) -> bool {
        self.has_deploy.load(Ordering::SeqCst)
    }

    /// What was deployed, once the output has ended.
    pub(crate) async fn end(&self) -> anyhow::Result<Deployed> {
        self.end.clone().await.map_err(|cause| anyhow!("--deploy-json: {cause}"))
    }
}

fn scan(path: &Path, has_deploy: &AtomicBool) -> anyhow::Result<Deployed> {
    ensure!(
        file_size(path) <= Some(MAX_FILE_BYTES),
        "too large: it is over {} MiB",
        MAX_FILE_BYTES >> 20
    );
    let mut source = BufReader::new(input::open(path).context("can't read it")?);
    let (mut log, mut line, mut is_blank) = (DeployLog::default(), Vec::new(), true);
    loop {
        let read = (&mut source).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        if read > 0 && !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(MAX_LINE_BYTES));
            continue;
        }
        let text = String::from_utf8_lossy(&line);
        is_blank &= text.trim().is_empty();
        // A progress bar ends its lines with a carriage return alone.
        console::strip_ansi_codes(&text).split('\r').for_each(|line| log.read(line));
        has_deploy.store(log.has_deploy(), Ordering::SeqCst);
        line.clear();
        if read == 0 {
            return log.finish().map_err(|error| match error {
                DeployError::NoDeploy if is_blank => {
                    anyhow!("it is empty: did `celld deploy` fail?")
                }
                error => error.into(),
            });
        }
    }
}

/// `None` unless it is a regular file.
fn file_size(path: &Path) -> Option<u64> {
    let path = if input::is_stdin(path) { Path::new("/dev/stdin") } else { path };
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| it.len())
}

/// After a wrong call, lets a deploy that is piped in run to its end. Closing the pipe would kill
/// it, perhaps between two Workers.
pub(crate) fn drain_if_piped() {
    let arguments: Vec<_> = env::args_os().collect();
    let is_piped = arguments.iter().any(|it| it == "--deploy-json=-")
        || arguments.windows(2).any(|pair| pair[0] == "--deploy-json" && pair[1] == "-");
    if is_piped && !io::IsTerminal::is_terminal(&io::stdin()) {
        // There is nobody left to tell of a failure.
        _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
}
