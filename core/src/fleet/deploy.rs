//! Finds the deploys in whatever a pipeline printed.

use serde::de::IgnoredAny;

use super::{Expect, Expected};
use crate::{prelude::*, text::quoted};

const VERSION_LINE: &str = "Current Version ID:";
/// A pretty-printed row of `celld deploy --json` has six lines.
const MAX_ROW_LINES: usize = 32;

/// Reads the output of `celld deploy` line by line, with or without `--json`, among any other output.
///
/// ```
/// let mut log = celld_state::DeployLog::default();
/// "built in 2 s\nCurrent Version ID: 5d41402abc4b2a76".lines().for_each(|line| log.read(line));
/// assert_eq!(log.finish()?.expect, celld_state::Expect::version("5d41402abc4b2a76"));
/// # Ok::<(), celld_state::DeployError>(())
/// ```
#[derive(Debug, Default)]
pub struct DeployLog {
    real: Deploys,
    /// Set if what came last looks like a deploy and can't count as one.
    fault: Option<DeployError>,
    /// Some other tool's JSON could look like a row without `dry_run` and `location`, so such a row
    /// counts only when there is no other.
    bare_rows: Deploys,
    /// `<worker>/<version>` from the latest line that told where a deploy was uploaded.
    location: String,
    /// The lines so far of an object that is printed on several.
    open_row: Vec<String>,
}

#[derive(Debug, Default)]
struct Deploys {
    last: Option<Expected>,
    several: bool,
}

/// What a pipeline deployed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deployed {
    /// The last deploy, which is the fleet's primary.
    pub expect: Expect,
    /// There were others before it, whose versions `/state` doesn't show.
    pub several: bool,
}

/// Why a pipeline's output names no version to wait for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeployError {
    /// It has no deploy.
    #[error(
        "it holds no deploy: no `{VERSION_LINE}` line, and no row of `--json` with a `worker` and a \
         `version`. Did `celld deploy` fail?"
    )]
    NoDeploy,
    /// Its last deploy was a dry run.
    #[error("it is from a dry run, which deploys nothing")]
    DryRun,
    /// Its last row has an empty `worker` or `version`.
    #[error("its `worker` or `version` is empty")]
    Empty,
    /// Its last row has characters that were lost in decoding.
    #[error("its `worker` or `version` is not UTF-8")]
    Garbled,
    /// Unknown text follows its last version, as a dry run's note does.
    #[error("its version is followed by {}, so it may be from a dry run", quoted(.0))]
    Qualified(String),
    /// After its last deploy, JSON that isn't a whole row gives that Worker another version.
    #[error(
        "after its last deploy it names another version of that Worker: pass the rows unedited"
    )]
    Contradicted,
}

#[derive(Deserialize)]
struct Row {
    worker: String,
    version: String,
    dry_run: Option<bool>,
    location: Option<IgnoredAny>,
}

impl DeployLog {
    /// Takes in the next line, without its colour codes.
    pub fn read(&mut self, line: &str) {
        let line = line.trim();
        if let Some((_, location)) = line.rsplit_once("/deploy/") {
            location.clone_into(&mut self.location);
        }
        if let Some((_, rest)) = line.split_once(VERSION_LINE) {
            self.version_line(rest.trim_start());
        }
        // A row may follow a log's prefix, or a build's output that lacked its line break.
        let rest = self.rows(from(line, line.find('{')));
        // Others may lie among more text, or inside a list or an object.
        for piece in rest.split_inclusive('}') {
            self.rows(from(piece, piece.rfind('{')));
        }
        self.pretty_row(line);
    }

    /// Whether a real deploy has appeared so far.
    pub fn has_deploy(&self) -> bool {
        self.real.last.is_some() || self.bare_rows.last.is_some()
    }

    /// What was deployed, now that the output has ended.
    pub fn finish(self) -> Result<Deployed, DeployError> {
        let Deploys { last, several } =
            if self.real.last.is_some() { self.real } else { self.bare_rows };
        let last = self.fault.map_or(last.ok_or(DeployError::NoDeploy), Err)?;
        Ok(Deployed { expect: Expect::Release(last), several })
    }

    fn version_line(&mut self, rest: &str) {
        let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "-._".contains(c));
        let (version, note) = (rest.strip_suffix(after).unwrap_or_default(), after.trim_start());
        // A script's trace may quote the line. But one that quotes a new version may be the only
        // sign of a later deploy.
        let is_quoted = after.starts_with(|c: char| !c.is_whitespace());
        let is_news = self.real.last.as_ref().is_some_and(|last| last.version != version);
        if !version.starts_with(char::is_alphanumeric) || (is_quoted && !is_news) {
            return;
        }
        match self.location.split_once('/') {
            _ if note.contains("dry run") => self.fault = Some(DeployError::DryRun),
            Some((worker, uploaded)) if uploaded == version => {
                self.deployed(Expected::deploy(worker, version));
            }
            _ => self.deployed(Expected { version: version.into(), prefix: None }),
        }
        if !note.is_empty() {
            self.fault.get_or_insert(DeployError::Qualified(note.into()));
        }
    }

    /// Takes in the rows at the start of `json`, and gives the text after them.
    fn rows<'a>(&mut self, json: &'a str) -> &'a str {
        let mut rows = serde_json::Deserializer::from_str(json).into_iter();
        rows.by_ref().map_while(Result::ok).for_each(|row| self.row(row));
        from(json, Some(rows.byte_offset()))
    }

    fn row(&mut self, Row { worker, version, dry_run, location }: Row) {
        let (deploy, empty) =
            (Expected::deploy(&worker, &version), worker.is_empty() || version.is_empty());
        let contradicts =
            |last: &Expected| last.worker() == Some(&worker) && last.version != version;
        match (dry_run, location) {
            (None, None) if empty => self.bare_rows.last = None,
            (None, None) if self.real.last.as_ref().is_some_and(contradicts) => {
                self.fault = Some(DeployError::Contradicted);
            }
            (None, None) => self.bare_rows.add(deploy),
            (Some(true), _) => self.fault = Some(DeployError::DryRun),
            _ if empty => self.fault = Some(DeployError::Empty),
            _ if [worker, version].iter().any(|it| it.contains(char::REPLACEMENT_CHARACTER)) => {
                self.fault = Some(DeployError::Garbled);
            }
            _ => self.deployed(deploy),
        }
    }

    fn pretty_row(&mut self, line: &str) {
        if line == "{" || self.open_row.len() == MAX_ROW_LINES {
            self.open_row.clear();
        }
        if line == "{" || !(self.open_row.is_empty() || line.is_empty()) {
            self.open_row.push(line.into());
        }
        if line.starts_with('}') && !self.rows(&self.open_row.concat()).starts_with('{') {
            self.open_row.clear();
        }
    }

    fn deployed(&mut self, deploy: Expected) {
        self.real.add(deploy);
        self.fault = None;
    }
}

impl Deploys {
    fn add(&mut self, mut deploy: Expected) {
        if let Some(Expected { version, prefix }) = self.last.take() {
            // One deploy may be printed twice, as by `tee`, or in two forms of which one has no Worker.
            let prefixes = prefix.as_ref().zip(deploy.prefix.as_ref());
            match version == deploy.version && prefixes.is_none_or(|(a, b)| a == b) {
                true => deploy.prefix = deploy.prefix.or(prefix),
                false => self.several = true,
            }
        }
        self.last = Some(deploy);
    }
}

/// The rest of `text` from `start`, or nothing.
fn from(text: &str, start: Option<usize>) -> &str {
    start.and_then(|start| text.get(start..)).unwrap_or_default()
}
