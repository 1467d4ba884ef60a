//! Who may ask. The relayed bodies hold cell ids, which are the application's data.

use std::net::{IpAddr, SocketAddr};

use anyhow::ensure;
use axum::{
    http::{
        HeaderMap, StatusCode,
        header::{AUTHORIZATION, HOST, WWW_AUTHENTICATE},
        uri::Authority,
    },
    response::{IntoResponse, Response},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use celld_state::Printable;

use super::token::Token;

pub(super) struct Access {
    loopback_only: bool,
    names: Vec<String>,
    token: Option<Token>,
}

impl Access {
    pub(super) fn new(
        listen: SocketAddr,
        names: Vec<String>,
        token: Option<Token>,
    ) -> anyhow::Result<Self> {
        let loopback_only = is_loopback(listen.ip());
        ensure!(
            loopback_only || token.is_some(),
            "listening on {listen} needs --token-file: the dashboard relays cell ids"
        );
        Ok(Self { loopback_only, names, token })
    }

    /// The answer to a request that may go no further.
    pub(super) fn refusal(&self, headers: &HeaderMap) -> Option<Response> {
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let unknown = match host.as_ref().map(Authority::host) {
            Some(host) if self.knows(host) => None,
            Some(host) => {
                let host = Printable(host);
                Some(format!("the Host `{host}` is unknown: add it with `--allow-host {host}`\n"))
            }
            None => Some("the request has no valid Host header\n".into()),
        };
        if let Some(message) = unknown {
            return Some((StatusCode::FORBIDDEN, message).into_response());
        }
        let token = self.token.as_ref()?;
        let is_right = credential(headers).is_some_and(|given| token.is(&given));
        // A browser would hold the page's own request up to ask for a password, and the page could
        // not say what happened.
        let scheme = if headers.contains_key("x-requested-with") { "Bearer" } else { "Basic" };
        let challenge = [(WWW_AUTHENTICATE, format!(r#"{scheme} realm="celld-state""#))];
        let message = "send the token as a bearer token, or as the password of any user\n";
        (!is_right).then(|| (StatusCode::UNAUTHORIZED, challenge, message).into_response())
    }

    /// A foreign site can point a name of its own at this server, but never an address.
    fn knows(&self, host: &str) -> bool {
        let mut names = self.names.iter().map(String::as_str).chain(["localhost"]);
        names.any(|name| name.eq_ignore_ascii_case(host))
            || (host.trim_matches(['[', ']']).parse())
                .is_ok_and(|ip| !self.loopback_only || is_loopback(ip))
    }
}

fn is_loopback(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback()
}

/// Prometheus sends a bearer token. A browser asks for a password, and keeps it out of URLs.
fn credential(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, value) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(value.into()),
        "basic" => {
            let pair = BASE64_STANDARD.decode(value).ok()?;
            pair.splitn(2, |&byte| byte == b':').nth(1).map(Vec::from)
        }
        _ => None,
    }
}

// Nothing here opens a socket. The tests of a running server are in tests/dashboard.
#[cfg(test)]
mod tests {
    use super::*;

    fn access(listen: &str, token: Option<&str>) -> anyhow::Result<Access> {
        Access::new(listen.parse().unwrap(), Vec::new(), token.map(Token::fixed))
    }

    #[test]
    fn only_loopback_may_go_without_a_token() {
        for listen in ["127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
            assert!(access(listen, None).is_ok(), "{listen}");
        }
        for listen in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1"] {
            assert!(access(listen, None).is_err_and(|e| e.to_string().contains("--token-file")));
            assert!(access(listen, Some("secret")).is_ok(), "{listen}");
        }
    }

    #[test]
    fn off_loopback_a_host_may_be_any_address_but_no_unknown_name() {
        let access = access("0.0.0.0:1", Some("secret")).unwrap();
        assert!(access.knows("192.0.2.1") && access.knows("[2001:db8::1]"));
        assert!(!access.knows("other.example"));
    }
}
