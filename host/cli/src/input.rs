//! Reads files as people save them. Only here, never on the wire, may JSON have a byte-order mark
//! or be UTF-16.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, bail, ensure};
use celld_state::saved::Mishap;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A file's text as UTF-8, cut off one byte past `limit`. `-` is standard input.
pub(crate) fn read(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    let mut text = Vec::new();
    let read = open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut text));
    read.map(|_| text).with_context(|| format!("can't read {}", name(path)))
}

/// A file's text as a stream of UTF-8.
pub(crate) fn open(path: &Path) -> io::Result<impl Read + use<>> {
    if path.is_dir() {
        return Err(io::Error::other(Mishap::Folder));
    }
    let source: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source))
}

/// Reads a whole JSON file and hands it to `parse`. Every error names the file.
pub(crate) fn parse<T>(
    path: &Path,
    limit: usize,
    parse: impl FnOnce(&[u8]) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let text = read(path, limit)?;
    let parse = || {
        ensure!(text.len() <= limit, "too large: it is over {} MiB", limit >> 20);
        match Mishap::at_a_glance(&text) {
            Some(mishap) => bail!(mishap),
            None => parse(&text),
        }
    };
    parse().with_context(|| name(path))
}

pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}
