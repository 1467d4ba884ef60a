//! Sets `object_store` up from celld's own flags and variables.

use std::{env, str::FromStr, sync::Arc, time::Duration};

use celld_state::Printable;
use hyper::Uri;
use object_store::{
    ClientOptions, ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    azure::MicrosoftAzureBuilder,
    gcp::GoogleCloudStorageBuilder,
    path::Path,
};

use super::{Bucket, http::Connector};

const FORM: &str = "give the bucket as [s3://|gs://|az://]NAME[/PREFIX]";
/// For one request. Two more are tried if it fails in passing.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn open(
    url: &str,
    endpoint: Option<&str>,
    region: Option<&str>,
) -> Result<Bucket, String> {
    let (scheme, rest) = url.trim().split_once("://").unwrap_or(("s3", url.trim()));
    let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
    // What is refused isn't quoted: it may be a URL with a password.
    let prefix =
        Path::parse(prefix).ok().filter(|it| it.parts().all(|part| is_plain(part.as_ref())));
    let Some(prefix) = prefix.filter(|_| is_plain(name)) else {
        return Err(format!("{FORM}, with only letters, digits and `-_./`"));
    };
    let (scheme, endpoint) = (scheme.to_ascii_lowercase(), given(endpoint, &["S3_ENDPOINT"]));
    let retry = RetryConfig { max_retries: 2, ..RetryConfig::default() };
    let options = ClientOptions::new().with_timeout(TIMEOUT).with_allow_http(true);

    macro_rules! build {
        ($builder:expr) => {{
            let builder = $builder.with_retry(retry).with_client_options(options);
            let store = builder.with_http_connector(Connector).build();
            Arc::new(store.map_err(|error| error.to_string())?) as Arc<dyn ObjectStore>
        }};
    }
    let store = match (scheme.as_str(), endpoint) {
        ("s3", endpoint) => build!(s3(endpoint, region)?.with_bucket_name(name)),
        ("gs" | "az", Some(_)) => {
            return Err(format!("a {scheme}:// bucket takes no --endpoint or S3_ENDPOINT"));
        }
        ("gs", None) => build!(GoogleCloudStorageBuilder::from_env().with_bucket_name(name)),
        ("az", None) => build!(MicrosoftAzureBuilder::from_env().with_container_name(name)),
        _ => return Err(FORM.into()),
    };
    let url = format!("{scheme}://{name}/{prefix}").trim_end_matches('/').into();
    Ok(Bucket { store, prefix, url })
}

fn s3(endpoint: Option<String>, region: Option<&str>) -> Result<AmazonS3Builder, String> {
    let mut builder = AmazonS3Builder::new();
    // `from_env` would take an empty variable, which is how CI spells one that isn't set.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if let Some(value) = given(None, &[&name]).filter(|_| name.starts_with("AWS_"))
            && let Ok(key) = AmazonS3ConfigKey::from_str(&name.to_ascii_lowercase())
        {
            if value.contains(char::is_control) {
                return Err(format!("{name} has a control character in it"));
            }
            builder = builder.with_config(key, value);
        }
    }
    let region = given(region, &["AWS_REGION", "AWS_DEFAULT_REGION"]).unwrap_or("us-east-1".into());
    if !is_plain(&region) {
        return Err(format!("`{}` is not the name of a region", Printable(&region)));
    }
    let others = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT", "AWS_ENDPOINT_URL_S3"];
    let endpoint = given(endpoint.as_deref(), &others);
    builder = builder.with_region(region).with_virtual_hosted_style_request(endpoint.is_none());
    match endpoint {
        Some(url) if is_endpoint(&url) => {
            Ok(builder.with_config(AmazonS3ConfigKey::S3Endpoint, url))
        }
        Some(_) => {
            Err("the endpoint must be an http:// or https:// URL, with no user or query".into())
        }
        None => Ok(builder),
    }
}

/// The flag, or else the first of the variables that isn't blank.
fn given(flag: Option<&str>, variables: &[&str]) -> Option<String> {
    let values = flag.map(String::from).into_iter().chain(variables.iter().flat_map(env::var));
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_endpoint(url: &str) -> bool {
    let is_web = |url: Uri| matches!(url.scheme_str(), Some("http" | "https"));
    url.parse().is_ok_and(is_web)
        && reqwest::Url::parse(url).is_ok()
        && !url.contains(['@', '?', '#'])
}
