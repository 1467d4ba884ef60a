//! `inspect`: decodes saved responses.

use std::path::PathBuf;

use celld_state::{RefusalKind, json::Answer};

use crate::{
    args::Common,
    input,
    output::{self, Exit},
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
    let mut exit = Exit::True;
    for path in &args.files {
        let body = match input::read(path, common.max_bytes) {
            Ok(body) => body,
            Err(error) => {
                output::error(&error);
                exit = exit.max(Exit::WrongCall);
                continue;
            }
        };
        let mut state = client.engine().decode(&body, common.max_bytes).await?;
        if let (Err(refusal), Some(mishap)) = (&mut state, input::mishap(&body))
            && refusal.kind == RefusalKind::Malformed
        {
            refusal.message = mishap.into();
        }
        common
            .output
            .print(&Answer::from(&state), |_| render::state(&input::name(path), &state))?;
        if !state.is_ok_and(|state| state.is_sound()) {
            exit = exit.max(Exit::False);
        }
    }
    Ok(exit)
}
