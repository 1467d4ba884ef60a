//! `inspect`: decodes saved responses, and compares them.

use std::path::PathBuf;

use celld_state::{
    RefusalKind, State,
    json::Answer,
    saved::{self, Agreement, FileError, Mishap, SavedResponse},
};
use celld_state_host::Client;

use crate::{
    args::Common,
    input,
    output::{self, Exit, Format},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Bodies of `GET /state`, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(crate) async fn run(args: Args, common: &Common) -> anyhow::Result<Exit> {
    let client = common.client().await?;
    let (mut exit, mut responses) = (Exit::True, Vec::new());
    for path in &args.files {
        let name = input::name(path);
        let (own, state) = match input::read(path, common.max_bytes) {
            Ok(body) => inspect(&name, &body, &client, common).await?,
            Err(error) => {
                output::error(&error);
                (Exit::WrongCall, None)
            }
        };
        exit = exit.max(own);
        responses
            .push(SavedResponse { name, application: state.and_then(|it| it.application.ok()) });
    }
    if responses.len() > 1 {
        let Agreement { message, .. } = saved::agreement(&responses);
        match common.output {
            Format::Table => output::line(format_args!("\nTogether: {message}"))?,
            Format::Json => output::note(format_args!("Together: {message}")),
        }
    }
    Ok(exit)
}

/// Prints what one file holds.
async fn inspect(
    name: &str,
    body: &[u8],
    client: &Client,
    common: &Common,
) -> anyhow::Result<(Exit, Option<State>)> {
    let state = client.engine().decode(body, common.max_bytes).await?;
    let is_sound = state.as_ref().is_ok_and(State::is_sound);
    // Any other refusal is the decoder's to explain.
    let is_puzzling =
        state.as_ref().map_or_else(|it| it.kind == RefusalKind::Malformed, |_| !is_sound);
    if let Some(mishap) = is_puzzling.then(|| Mishap::of(body)).flatten() {
        let error = FileError::from(mishap);
        common
            .output
            .print(&Answer::<(), _>::Err { error: &error }, |_| render::mishap(name, &error))?;
        return Ok((Exit::False, None));
    }
    common.output.print(&Answer::from(&state), |_| render::state(name, &state))?;
    Ok((if is_sound { Exit::True } else { Exit::False }, state.ok()))
}
