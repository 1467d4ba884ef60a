//! Results for people. Text from nodes goes through `Printable`; the core's messages already have.

mod capacity;
mod convergence;
mod decision;
mod fleets;
mod hints;
mod progress;
mod removal;
mod state;
mod table;

use celld_state::{CapacityReport, Condition, FleetFinding, RemovalReport, Report, Status};
use console::{StyledObject, style};

use serde::Serialize;

pub(crate) use self::{
    decision::decision,
    fleets::fleets,
    hints::failed_adoption,
    progress::{Changes, Progress},
    state::{mishap, state},
};
use crate::output::{self, Exit, Format};

/// A report on a fleet, whatever its question.
pub(crate) trait Verdict: Serialize {
    fn condition(&self) -> &Condition;
    fn hints(&self) -> Vec<&'static str>;
    fn table(&self) -> String;
}

impl Verdict for Report {
    fn condition(&self) -> &Condition {
        &self.condition
    }

    fn hints(&self) -> Vec<&'static str> {
        hints::for_findings(&self.all_findings())
    }

    fn table(&self) -> String {
        convergence::convergence(self)
    }
}

impl Verdict for CapacityReport {
    fn condition(&self) -> &Condition {
        &self.condition
    }

    fn hints(&self) -> Vec<&'static str> {
        hints::for_findings(&self.all_findings())
    }

    fn table(&self) -> String {
        capacity::capacity(self)
    }
}

impl Verdict for RemovalReport {
    fn condition(&self) -> &Condition {
        &self.condition
    }

    fn hints(&self) -> Vec<&'static str> {
        hints::for_removal(self)
    }

    fn table(&self) -> String {
        removal::removal(self)
    }
}

/// Prints a report and the hints that go with it, and gives its exit status.
pub(crate) fn verdict(report: &impl Verdict, format: Format) -> anyhow::Result<Exit> {
    format.print(report, Verdict::table)?;
    write_hints(report.hints(), format)?;
    Ok(report.condition().status.into())
}

pub(crate) fn print_hints(findings: &[FleetFinding], format: Format) -> anyhow::Result<()> {
    write_hints(hints::for_findings(findings), format)
}

/// Under a table, or where they can't spoil the JSON.
fn write_hints(hints: Vec<&'static str>, format: Format) -> anyhow::Result<()> {
    for hint in hints {
        match format {
            Format::Table => output::line(format_args!("hint: {hint}"))?,
            Format::Json => output::note(format_args!("hint: {hint}")),
        }
    }
    Ok(())
}

/// A verdict in words: a colour only repeats it.
pub(crate) fn headline(condition: &Condition) -> String {
    let Condition { kind, status, reason, message } = condition;
    format!("{} ({kind}={status}): {message}", painted(*status, reason))
}

fn painted<T>(status: Status, text: T) -> StyledObject<T> {
    match status {
        Status::True => style(text).bold().green(),
        Status::False => style(text).bold().red(),
        Status::Unknown => style(text).bold().yellow(),
    }
}
