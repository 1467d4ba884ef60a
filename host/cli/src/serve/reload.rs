//! A setting that follows its files.

use std::{path::PathBuf, time::Duration};

use anyhow::ensure;
use tokio::{sync::watch, task::spawn_blocking};

use crate::input;

/// A mounted Secret changes by swapping a symlink, with no write event, so the contents are polled.
const POLL: Duration = Duration::from_secs(1);
/// Several times a system's whole bundle of authorities.
const MAX_BYTES: usize = 1 << 20;

#[derive(PartialEq)]
pub(crate) struct File {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Vec<u8>,
}

/// The last good value.
pub(crate) struct Reloaded<T>(watch::Receiver<T>);

impl<T: Clone + Send + Sync + 'static> Reloaded<T> {
    /// Fails unless the files are good now. `what` names the value in the log.
    pub(crate) async fn watch(
        what: &'static str,
        paths: Vec<PathBuf>,
        parse: fn(&[File]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Self> {
        let mut in_use = read(&paths).await?;
        let (sender, receiver) = watch::channel(parse(&in_use)?);
        // A pipe can be read only once.
        if !paths.iter().all(|path| path.is_file()) {
            return Ok(Self(receiver));
        }
        tokio::spawn(async move {
            let mut reported = None;
            loop {
                tokio::time::sleep(POLL).await;
                let result = read(&paths).await.and_then(|files| {
                    if files != in_use {
                        sender.send_replace(parse(&files)?);
                        in_use = files;
                        tracing::info!("reloaded the {what}");
                    }
                    Ok(())
                });
                let error = result.err().map(|error| format!("{error:#}"));
                if error.is_some() && error != reported {
                    tracing::warn!(error, "keeping the last good {what}");
                }
                reported = error;
            }
        });
        Ok(Self(receiver))
    }

    #[cfg(test)]
    pub(crate) fn fixed(value: T) -> Self {
        Self(watch::channel(value).1)
    }

    pub(crate) fn current(&self) -> T {
        self.0.borrow().clone()
    }
}

async fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    let read = |path: PathBuf| {
        let bytes = input::read(&path, MAX_BYTES)?;
        ensure!(bytes.len() <= MAX_BYTES, "{} is over 1 MiB", path.display());
        Ok(File { path, bytes })
    };
    let paths = paths.to_vec();
    spawn_blocking(move || paths.into_iter().map(read).collect()).await?
}
