//! Tells the API server from other callers.
//!
//! An API server shows no client certificate by default, but it calls whatever path the webhook's
//! configuration gives, and few may read that.

use std::{ops::RangeInclusive, path::PathBuf, sync::Arc};

use anyhow::ensure;
use subtle::ConstantTimeEq;

use crate::serve::reload::{File, Reloaded};

const OPEN_PATH: &str = "/validate";
const LENGTH: RangeInclusive<usize> = 16..=128;

/// It has no `Debug`, so the secret can't end up in a log.
pub(super) struct SecretPath(Option<Reloaded<Arc<str>>>);

impl SecretPath {
    /// Without a file, anyone may call `/validate`.
    pub(super) async fn watch(file: Option<PathBuf>) -> anyhow::Result<Self> {
        let Some(file) = file else { return Ok(Self(None)) };
        Ok(Self(Some(Reloaded::watch("secret path", vec![file], |files| parse(&files[0])).await?)))
    }

    pub(super) fn admits(&self, path: &str) -> bool {
        match &self.0 {
            Some(secret) => secret.current().as_bytes().ct_eq(path.as_bytes()).into(),
            None => path == OPEN_PATH,
        }
    }
}

/// Kubernetes allows a Service's path no other characters.
fn parse(file: &File) -> anyhow::Result<Arc<str>> {
    let secret = file.bytes.trim_ascii();
    ensure!(
        LENGTH.contains(&secret.len())
            && secret.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
        "{} must hold one secret: {} to {} lower-case letters, digits and hyphens",
        file.path.display(),
        LENGTH.start(),
        LENGTH.end(),
    );
    Ok(format!("{OPEN_PATH}/{}", secret.escape_ascii()).into())
}
