//! The token, which follows its file so that a Secret can be rotated without a restart.

use std::{path::PathBuf, sync::Arc};

use anyhow::ensure;
use subtle::ConstantTimeEq;

use crate::serve::reload::{File, Reloaded};

const MAX_BYTES: usize = 4096;

/// It has no `Debug`, so it can't end up in a log.
pub(super) struct Token(Reloaded<Arc<[u8]>>);

impl Token {
    /// While the file is missing or holds no token, the last good one stands.
    pub(super) async fn follow(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self(Reloaded::watch("token", vec![path], |files| parse(&files[0])).await?))
    }

    #[cfg(test)]
    pub(super) fn fixed(token: &str) -> Self {
        Self(Reloaded::fixed(token.as_bytes().into()))
    }

    pub(super) fn is(&self, given: &[u8]) -> bool {
        given.ct_eq(&self.0.current()).into()
    }
}

fn parse(file: &File) -> anyhow::Result<Arc<[u8]>> {
    let token = file.bytes.trim_ascii();
    ensure!(
        (1..=MAX_BYTES).contains(&token.len()) && token.iter().all(u8::is_ascii_graphic),
        "--token-file must hold one token: 1 to {MAX_BYTES} printable ASCII characters, without spaces"
    );
    Ok(token.into())
}
