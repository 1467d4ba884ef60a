//! `--record`: saves the evidence of a verdict, and reads it back.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use celld_state::{Evidence, MAX_BYTES_CEILING, saved::Mishap};

use crate::{
    input,
    output::{self, Exit, Format},
    render::{self, Verdict},
};

#[derive(clap::Args, Default)]
pub(crate) struct Record {
    /// Save the verdict's evidence, for `replay`. It holds no cell id. `-` is standard output
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Record {
    /// Saves the evidence if asked to, and prints the report. Neither is lost when the other fails.
    pub(crate) fn and_print(
        &self,
        report: &impl Verdict,
        evidence: &Evidence,
        format: Format,
    ) -> anyhow::Result<Exit> {
        if self.record.as_deref().is_some_and(input::is_stdin) {
            output::note(render::headline(report.condition()));
            return self.save(evidence).map(|()| report.condition().status.into());
        }
        let saved = self.save(evidence);
        saved.and(render::verdict(report, format))
    }

    /// Saves the evidence if asked to.
    pub(crate) fn save(&self, evidence: &Evidence) -> anyhow::Result<()> {
        let Some(path) = &self.record else { return Ok(()) };
        let json = serde_json::to_string_pretty(evidence)?;
        if input::is_stdin(path) {
            return Ok(output::json_text(&json)?);
        }
        replace(path, (json + "\n").as_bytes())
            .with_context(|| format!("can't record to {}", path.display()))
    }
}

pub(crate) fn read(path: &Path) -> anyhow::Result<Evidence> {
    input::parse(path, MAX_BYTES_CEILING, |json| {
        Evidence::from_json(json).map_err(|error| match Mishap::of(json) {
            None | Some(Mishap::Evidence) => error.into(),
            Some(mishap) => mishap.into(),
        })
    })
}

/// Writes beside the file and then renames, so that a failed write leaves the old one whole.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A pipe or a device has no content to lose, and must stay what it is.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, content);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
    old.map(|old| new.as_file().set_permissions(old.permissions())).transpose()?;
    new.as_file_mut().write_all(content)?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
