//! Finds a kubeconfig and reads it as kubectl does, where kube's own loader differs.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Uri;
use kube::config::{self, AuthInfo, Config, Kubeconfig};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use secrecy::ExposeSecret;

use super::proxy;

/// The files to read, or `None` if there is no sign of a kubeconfig.
pub(super) fn files(named: Option<&Path>) -> Option<Vec<PathBuf>> {
    let listed = env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
    match (named, listed) {
        (Some(path), _) => Some(vec![path.into()]),
        (None, Some(paths)) => Some(env::split_paths(&paths).collect()),
        (None, None) => {
            Some(env::home_dir()?.join(".kube/config")).filter(|it| it.exists()).map(|it| vec![it])
        }
    }
}

/// The settings of `context`, or of the current one. An error never quotes a credential.
pub(super) fn load(files: &[PathBuf], context: Option<&str>) -> Result<Config, String> {
    let file = merge(files)?;
    let name = context.or(file.current_context.as_deref());
    let name = name.ok_or("it has no `current-context`: give --context")?;
    let context = file.contexts.iter().find(|it| it.name == name).and_then(|it| it.context.clone());
    let context = context.ok_or_else(|| format!("it has no context `{name}`"))?;
    let cluster = file.clusters.into_iter().find(|it| it.name == context.cluster);
    let cluster = cluster.and_then(|it| it.cluster);
    let cluster = cluster.ok_or_else(|| format!("it has no cluster `{}`", context.cluster))?;
    let user = file.auth_infos.into_iter().find(|it| Some(&it.name) == context.user.as_ref());

    let mut config = server(&cluster)?;
    config.default_namespace = given(context.namespace).unwrap_or(config.default_namespace);
    // Credentials never travel in the clear.
    if config.cluster_url.scheme_str() == Some("https") {
        config.auth_info = credentials(user.and_then(|it| it.auth_info), &cluster)?;
    }
    Ok(config)
}

/// The first file to set a value wins, and one that is missing is skipped.
fn merge(files: &[PathBuf]) -> Result<Kubeconfig, String> {
    let mut found = files.iter().filter(|path| path.try_exists().unwrap_or(true)).peekable();
    if found.peek().is_none() {
        let names: Vec<_> = files.iter().map(|path| path.display().to_string()).collect();
        return Err(format!("there is no file {}", names.join(" or ")));
    }
    let merged = found.try_fold(Kubeconfig::default(), |merged, path| {
        let file = Kubeconfig::read_from(path)?;
        merged.merge(Kubeconfig { current_context: given(file.current_context.clone()), ..file })
    });
    // The lines after the first quote the file, which holds credentials.
    merged.map_err(|error| error.to_string().lines().next().unwrap_or_default().into())
}

fn server(cluster: &config::Cluster) -> Result<Config, String> {
    let url = cluster.server.as_deref().and_then(|server| server.parse::<Uri>().ok());
    let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    let mut config = Config::new(url.ok_or("`server` must be an https:// or http:// URL")?);
    config.proxy_url = proxy::choose(&config.cluster_url, given(cluster.proxy_url.clone()))?;
    config.tls_server_name = given(cluster.tls_server_name.clone());
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);

    let (data, file) = (&cluster.certificate_authority_data, &cluster.certificate_authority);
    if let Some(pem) = content("certificate-authority", data.as_deref(), file.as_deref())? {
        if config.accept_invalid_certs {
            return Err("it has both `certificate-authority` and `insecure-skip-tls-verify`".into());
        }
        let roots = certificates("certificate-authority", &pem)?;
        config.root_cert = Some(roots.iter().map(|root| root.to_vec()).collect());
    }
    Ok(config)
}

fn credentials(user: Option<AuthInfo>, cluster: &config::Cluster) -> Result<AuthInfo, String> {
    let mut user = user.unwrap_or_default();
    user.token = user.token.filter(|token| !token.expose_secret().is_empty());
    for field in [&mut user.token_file, &mut user.username, &mut user.impersonate] {
        *field = given(field.take());
    }
    // kube reads the file again each minute, but would send a final newline as part of the token.
    let in_file = user.token_file.as_ref().and_then(|file| fs::read_to_string(file).ok());
    if let Some(token) = in_file.filter(|token| token.trim() != token) {
        user.token = Some(token.trim().into());
    }
    if let Some(exec) = user.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some(cluster.try_into().map_err(|error| format!("`exec`: {error}"))?);
    }
    Ok(user)
}

/// The bytes of a setting that is either inline, as `FIELD-data`, or in the file `FIELD`.
pub(super) fn content(
    field: &str,
    data: Option<&str>,
    file: Option<&str>,
) -> Result<Option<Vec<u8>>, String> {
    if let Some(data) = given(data) {
        let decoded = BASE64_STANDARD.decode(data.replace(['\r', '\n'], ""));
        return decoded.map(Some).map_err(|_| format!("`{field}-data` is not base64"));
    }
    // kube has resolved an empty path to the kubeconfig's own folder.
    let Some(file) = given(file).filter(|file| !file.ends_with('/')) else { return Ok(None) };
    fs::read(file).map(Some).map_err(|error| format!("can't read the file in `{field}`: {error}"))
}

pub(super) fn certificates(
    field: &str,
    pem: &[u8],
) -> Result<Vec<CertificateDer<'static>>, String> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().collect();
    if chain.is_empty() { Err(format!("`{field}` holds no PEM certificate")) } else { Ok(chain) }
}

/// To kubectl, an empty value is none.
fn given<T: AsRef<str>>(value: Option<T>) -> Option<T> {
    value.filter(|value| !value.as_ref().is_empty())
}
