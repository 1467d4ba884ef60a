//! A setting that follows its files.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use tokio::sync::watch;

/// A mounted Secret changes by swapping a symlink, with no write event, so the contents are polled.
const POLL: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
}

/// The last good value.
pub(super) struct Reloaded<T>(watch::Receiver<T>);

impl<T: Clone + Send + Sync + 'static> Reloaded<T> {
    /// Fails unless the files are good now. `what` names the value in the log.
    pub(super) async fn watch(
        what: &'static str,
        paths: Vec<PathBuf>,
        parse: fn(&[File]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Self> {
        let mut in_use = read(&paths).await?;
        let (sender, receiver) = watch::channel(parse(&in_use)?);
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

    pub(super) fn current(&self) -> T {
        self.0.borrow().clone()
    }
}

async fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        let bytes = tokio::fs::read(path).await;
        let bytes = bytes.with_context(|| format!("can't read {}", path.display()))?;
        files.push(File { path: path.clone(), bytes });
    }
    Ok(files)
}
