//! One decoded response.

use celld_state::{
    Application, Failure, Finding, Load, PartError, Printable, Refusal, Shortage, State, Strain,
    saved::FileError,
};
use console::style;
use indicatif::HumanBytes;

use super::hints;

pub(crate) fn state(name: &str, state: &Result<State, Refusal>) -> String {
    let lines = match state {
        Err(refusal @ Refusal { kind, message }) => {
            let hint = hints::for_failure(Failure::from(refusal.clone()).kind);
            let refused = [("refused", format!("{kind}: {message}"))].into_iter();
            refused.chain(hint.map(|hint| ("hint", hint.into()))).collect()
        }
        Ok(state) => {
            let mut lines = part("application", &state.application, application);
            lines.extend(state.co_hosted.iter().map(|worker| ("co-hosts", worker.clone())));
            // Stock celld lacks only the identity that `capacity` adds to the load.
            match &state.capacity {
                Err(error) if !state.stock && state.load.as_ref().err() != Some(error) => {
                    lines.push(fault("capacity", error));
                }
                _ => {}
            }
            lines.extend(part("load", &state.load, load));
            lines.extend(
                state
                    .partial_load
                    .map(|it| it.shortages())
                    .and_then(no_room)
                    .map(|it| ("room", it)),
            );
            lines.extend(state.runtime_generation().map(|identity| ("process", identity.into())));
            lines
        }
    };
    block(name, &lines)
}

pub(crate) fn mishap(name: &str, FileError { kind, message }: &FileError) -> String {
    block(name, &[("refused", format!("{kind}: {message}"))])
}

fn block(name: &str, lines: &[(&str, String)]) -> String {
    let lines = lines.iter().map(|(label, text)| format!("\n  {label:13}{}", Printable(text)));
    style(Printable(name)).bold().to_string() + &lines.collect::<String>()
}

type Lines = Vec<(&'static str, String)>;

fn part<T>(label: &'static str, part: &Result<T, PartError>, lines: fn(&T) -> Lines) -> Lines {
    part.as_ref().map_or_else(|error| vec![fault(label, error)], lines)
}

fn fault(label: &'static str, error: &PartError) -> (&'static str, String) {
    (label, format!("{}: {}", error.kind, error.message))
}

fn no_room(signs: Vec<Shortage>) -> Option<String> {
    (!signs.is_empty()).then(|| Finding::NoRoom { signs }.to_string())
}

fn application(part: &Application) -> Lines {
    let Application { resident_cells, pending_cells, swapping_cells, .. } = part;
    let restoring =
        part.restoring_cells.map(|cells| format!(", {cells} restoring")).unwrap_or_default();
    vec![
        ("version", part.version.clone()),
        ("prefix", part.prefix.clone()),
        ("generation", part.generation.to_string()),
        (
            "cells",
            format!(
                "{resident_cells} resident, {pending_cells} pending, {swapping_cells} swapping{restoring}"
            ),
        ),
    ]
}

fn load(part: &Load) -> Lines {
    let Load { owned_cells, occupied, .. } = part;
    let (rss, in_use) = (HumanBytes(part.rss_bytes), HumanBytes(part.in_use_bytes));
    let room = no_room(Strain::from(part).shortages()).unwrap_or("has room".into());
    let paused = if part.rebalance_paused { "; rebalancer paused" } else { "" };
    vec![
        ("room", room + paused),
        ("load", format!("{owned_cells} owned, {occupied} occupied; {in_use} in use, {rss} RSS")),
    ]
}
