//! Which proxy leads to the API server, by the rules of kubectl and Go.

use std::{env, net::IpAddr};

use hyper::Uri;
use hyper_util::client::proxy::matcher::Matcher;

/// `proxy-url` always counts. Without it, the variable for the server's scheme does, unless the
/// server is on loopback or in `NO_PROXY`.
pub(super) fn choose(server: &Uri, proxy_url: Option<String>) -> Result<Option<Uri>, String> {
    let name = if server.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let (name, proxy) = match (proxy_url, variable(name)) {
        (Some(proxy), _) => ("proxy-url", proxy),
        (None, Some(proxy)) if !is_exempt(server, &variable("NO_PROXY").unwrap_or_default()) => {
            (name, if proxy.contains("://") { proxy } else { format!("http://{proxy}") })
        }
        (None, _) => return Ok(None),
    };
    let is_known =
        |url: &Uri| matches!(url.scheme_str(), Some("http" | "https" | "socks5" | "socks5h"));
    // The value may hold a password.
    let url = proxy.parse().ok().filter(is_known);
    url.map(Some).ok_or_else(|| format!("`{name}` must be an http://, https:// or socks5:// URL"))
}

fn variable(name: &str) -> Option<String> {
    [name, &name.to_lowercase()].into_iter().flat_map(env::var).find(|value| !value.is_empty())
}

fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let host = unbracketed(server.host().unwrap_or_default());
    if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback()) {
        return true;
    }
    // hyper's matcher has no ports and no `*.`, and takes `.example` to cover `example` itself.
    let default_port = if server.scheme_str() == Some("https") { 443 } else { 80 };
    let port = format!(":{}", server.port_u16().unwrap_or(default_port));
    let entries = no_proxy.split(',').map(str::trim);
    let entries = entries.map(|entry| unbracketed(entry.strip_suffix(&port).unwrap_or(entry)));
    let entries: Vec<_> = entries
        .map(|entry| entry.strip_prefix('*').filter(|rest| rest.starts_with('.')).unwrap_or(entry))
        .filter(|entry| !entry.strip_prefix('.').is_some_and(|it| it.eq_ignore_ascii_case(host)))
        .collect();
    let matcher = Matcher::builder().all("http://proxy").no(entries.join(",")).build_lossy();
    matcher.intercept(server).is_none()
}

fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}
