//! Results go to standard output, everything else to standard error, and the verdict to the exit
//! status.

use std::{
    fmt::{Display, Write as _},
    io::{self, Write as _},
};

use celld_state::{
    Printable, Status,
    json::{CallError, CallErrorKind},
};
use celld_state_host::EngineError;
use serde::Serialize;

/// Of several files' statuses, the greatest stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    True = 0,
    False = 1,
    WrongCall = 2,
    Unknown = 3,
    /// What a shell reports for SIGINT.
    Interrupted = 130,
    /// What a shell reports for SIGPIPE.
    PipeClosed = 141,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::True => Self::True,
            Status::False => Self::False,
            Status::Unknown => Self::Unknown,
        }
    }
}

impl Exit {
    /// An engine or a look-up that fails leaves the question open. The rest is the caller's to mend.
    pub(crate) fn for_error(error: &anyhow::Error) -> Self {
        match error.downcast_ref() {
            None
            | Some(EngineError::Call(CallError {
                kind: CallErrorKind::InvalidReview | CallErrorKind::NotAMember,
                ..
            })) => Self::WrongCall,
            Some(_) => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    Table,
    /// For programs: one line for each result
    Json,
}

impl Format {
    pub(crate) fn print<T: Serialize>(
        self,
        result: &T,
        table: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<()> {
        match self {
            Self::Table => line(table(result))?,
            Self::Json => json_text(&serde_json::to_string(result)?)?,
        }
        Ok(())
    }
}

/// Writes JSON that may be on several lines.
pub(crate) fn json_text(json: &str) -> io::Result<()> {
    line(json.lines().map(terminal_safe).collect::<Vec<_>>().join("\n"))
}

/// JSON may hold C1 controls and direction marks raw. Escaped, they mean the same and stay text.
fn terminal_safe(json: &str) -> String {
    json.chars().fold(String::with_capacity(json.len()), |mut safe, c| {
        match Printable::escapes(c) {
            true => write!(safe, "\\u{:04x}", u32::from(c)).expect("a string takes any write"),
            false => safe.push(c),
        }
        safe
    })
}

/// Writes a result. Unlike `println!`, it doesn't panic on a closed pipe.
pub(crate) fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

/// Writes progress, which nobody may be reading.
pub(crate) fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn error(error: &anyhow::Error) {
    let text = console::truncate_str(&Printable(&format!("{error:#}")).to_string(), 1000, "...")
        .into_owned();
    note(format_args!("{} {text}", console::style("error:").for_stderr().red().bold()));
}
