//! The token, which follows its file so that a Secret can be rotated without a restart.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::ensure;
use subtle::ConstantTimeEq;
use tokio::{sync::watch, task::spawn_blocking, time::sleep};

use crate::input;

const MAX_BYTES: usize = 4096;
const REREAD: Duration = Duration::from_secs(1);

/// It has no `Debug`, so it can't end up in a log.
pub(super) struct Token(watch::Receiver<Vec<u8>>);

impl Token {
    /// While the file is missing or holds no token, the last good one stands.
    pub(super) fn follow(path: PathBuf) -> anyhow::Result<Self> {
        let (current, token) = watch::channel(read(&path)?);
        // A pipe can be read only once.
        if path.is_file() {
            tokio::spawn(async move {
                while !current.is_closed() {
                    sleep(REREAD).await;
                    let path = path.clone();
                    if let Ok(Ok(token)) = spawn_blocking(move || read(&path)).await {
                        current.send_replace(token);
                    }
                }
            });
        }
        Ok(Self(token))
    }

    #[cfg(test)]
    pub(super) fn fixed(token: &str) -> Self {
        Self(watch::channel(token.into()).1)
    }

    pub(super) fn is(&self, given: &[u8]) -> bool {
        given.ct_eq(&self.0.borrow()).into()
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let text = input::read(path, MAX_BYTES)?;
    let token = text.trim_ascii();
    ensure!(
        (1..=MAX_BYTES).contains(&token.len()) && token.iter().all(u8::is_ascii_graphic),
        "--token-file must hold one token: 1 to {MAX_BYTES} printable ASCII characters, without spaces"
    );
    Ok(token.into())
}
