//! Where celld's bucket is.

use std::env;

use anyhow::{Context, ensure};
use celld_state_host::Bucket;

#[derive(clap::Args)]
#[command(next_help_heading = "Bucket")]
pub(super) struct BucketArgs {
    /// celld's bucket, as [s3://|gs://|az://]NAME[/PREFIX]. Its leases are the members, unless others are named, and its pointer is the expected version [default: $CELLD_BUCKET, if no members are named]
    #[arg(long, value_name = "BUCKET")]
    bucket: Option<String>,
    /// An S3 server other than AWS [default: $S3_ENDPOINT]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The S3 region [default: $AWS_REGION, $AWS_DEFAULT_REGION or us-east-1]
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
}

impl BucketArgs {
    /// The flag, or else the variable if the bucket is to list the members.
    pub(super) fn url(&self, lists_members: bool) -> Option<String> {
        let variable = env::var("CELLD_BUCKET").ok().filter(|url| !url.trim().is_empty());
        self.bucket.clone().or(variable.filter(|_| lists_members))
    }

    pub(super) fn open(&self, lists_members: bool) -> anyhow::Result<Option<Bucket>> {
        let (endpoint, region) = (self.endpoint.as_deref(), self.region.as_deref());
        let Some(url) = self.url(lists_members) else {
            ensure!(endpoint.or(region).is_none(), "--endpoint and --region need --bucket");
            return Ok(None);
        };
        Bucket::open(&url, endpoint, region).map(Some).context("can't use the bucket")
    }
}
