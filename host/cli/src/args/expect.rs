//! EXPECT: the version that the fleet should run.

use std::path::PathBuf;

use celld_state::{Deployed, Expect};
use clap::builder::NonEmptyStringValueParser;

use crate::{deploy::DeployOutput, output::note};

#[derive(clap::Args)]
#[command(next_help_heading = "Expected version")]
#[group(id = "expect", multiple = false)]
pub(crate) struct ExpectArgs {
    /// The version that every member should run
    #[arg(long, value_name = "VERSION", value_parser = NonEmptyStringValueParser::new())]
    expect_version: Option<String>,
    /// What `celld deploy` or a script around it printed, with or without `--json`, or `-` for standard input
    #[arg(long, value_name = "FILE")]
    deploy_json: Option<PathBuf>,
    /// Take any version that the members agree on, even the one from before a deploy
    #[arg(long)]
    any_version: bool,
}

impl ExpectArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.expect_version.is_some() || self.deploy_json.is_some() || self.any_version
    }

    /// Starts to read `--deploy-json`, if it was given.
    pub(crate) fn deploy_output(&self) -> Option<DeployOutput> {
        self.deploy_json.clone().map(DeployOutput::read)
    }

    /// What the other two flags ask for.
    pub(crate) fn named(self) -> Expect {
        match self.expect_version {
            Some(version) => Expect::version(version),
            None if self.any_version => Expect::Any,
            None => Expect::Annotated,
        }
    }

    /// What any of the flags asks for, where there is no proof of a reload to be had.
    pub(crate) async fn expect(self) -> anyhow::Result<Expect> {
        let Some(output) = self.deploy_output() else { return Ok(self.named()) };
        let Deployed { expect, several } = output.end().await?;
        if several {
            note("the output holds several deploys, and only `wait` checks more than the last");
        }
        Ok(expect)
    }
}
