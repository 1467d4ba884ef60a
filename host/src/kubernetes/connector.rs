//! Makes a client for the API server, from kube's layers and a connector of our own choosing.
//!
//! kube's own refuses an X.509 v1 client certificate, as MicroK8s issues, and sends a SOCKS proxy
//! no password.

use std::{error::Error, io, iter, sync::Arc};

use hyper::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::{
        legacy::{
            self,
            connect::{
                HttpConnector,
                proxy::{SocksV5, Tunnel},
            },
        },
        proxy::matcher::Matcher,
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use k8s_openapi::jiff::Timestamp;
use kube::{
    Config,
    client::{AuthError, ConfigExt},
    config::AuthInfo,
};
use rustls::{
    CertificateError, ClientConfig, InconsistentKeys,
    pki_types::{PrivateKeyDer, ServerName, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use secrecy::ExposeSecret;
use tokio::net::TcpStream;
use tower::{BoxError, ServiceBuilder, ServiceExt, util::BoxCloneSyncService};

use super::kubeconfig::{certificates, content};

/// Gives a stream to the server, on which TLS has yet to start.
type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

const WAY_ROUND: &str = "run `kubectl proxy` and make its address the `server`";

/// A client with no connections yet. It blocks while the kubeconfig's exec plugin runs.
pub(super) fn client(config: &Config) -> Result<kube::Client, String> {
    let token = config.auth_layer().map_err(text)?;
    // A plugin that gives no token gives a certificate.
    let plugin = config.auth_info.exec.clone().filter(|_| token.is_none());
    // kube needs the rest to verify the server, and is kept from the kubeconfig's certificate.
    let mut bare = config.clone();
    (bare.auth_info, bare.proxy_url) = (AuthInfo { exec: plugin, ..AuthInfo::default() }, None);
    let valid_until = plugin_expiry(&bare)?;
    let mut tls = bare.rustls_client_config().map_err(text)?;
    if let Some(identity) = identity(&config.auth_info, &tls)? {
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    }

    let dialer = dialer(config, &tls);
    let mut connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        let name = ServerName::try_from(name).map_err(|_| "`tls-server-name` is no host name")?;
        connector = connector.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let connector = connector.enable_http1().wrap_connector(dialer).map_err(explain);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(token)
        .layer(config.extra_headers_layer().map_err(text)?)
        .map_err(BoxError::from)
        .service(
            legacy::Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .build(connector),
        );
    Ok(kube::Client::new(service, &config.default_namespace).with_valid_until(valid_until))
}

/// When an exec plugin's certificate ends. kube tells that only through a client of its own.
fn plugin_expiry(bare: &Config) -> Result<Option<Timestamp>, String> {
    if bare.auth_info.exec.is_none() {
        return Ok(None);
    }
    Ok(*kube::Client::try_from(bare.clone()).map_err(text)?.valid_until())
}

fn identity(user: &AuthInfo, tls: &ClientConfig) -> Result<Option<CertifiedKey>, String> {
    let (data, file) = (user.client_certificate_data.as_deref(), &user.client_certificate);
    let Some(chain) = content("client-certificate", data, file.as_deref())? else {
        return Ok(None);
    };
    let data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
    let key = content("client-key", data, user.client_key.as_deref())?;
    let key = PrivateKeyDer::from_pem_slice(&key.ok_or("`client-certificate` needs `client-key`")?)
        .map_err(|_| "`client-key` holds no unencrypted PEM key")?;
    let key = tls.crypto_provider().key_provider.load_private_key(key).map_err(|_| {
        format!(
            "`client-key` must be RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519: issue such a \
             key, or {WAY_ROUND}"
        )
    })?;
    let identity = CertifiedKey::new(certificates("client-certificate", &chain)?, key);
    match identity.keys_match() {
        Err(rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
            Err("`client-key` is not the key of `client-certificate`".into())
        }
        // A certificate that rustls can't parse is for the server to judge.
        _ => Ok(Some(identity)),
    }
}

fn dialer(config: &Config, tls: &ClientConfig) -> Dialer {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let proxy = config.proxy_url.as_ref().and_then(|url| {
        Matcher::builder().all(url.to_string()).build_lossy().intercept(&config.cluster_url)
    });
    let Some(proxy) = proxy else {
        return Dialer::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from));
    };
    let (url, name) = (proxy.uri().clone(), proxy.uri().to_string());
    let blame = move |error: BoxError| {
        format!("the proxy {name} failed: {}", crate::transport::root_cause(&*error)).into()
    };
    if url.scheme_str().is_some_and(|scheme| scheme.starts_with("socks")) {
        let mut socks = SocksV5::new(url, tcp);
        if let Some((user, password)) = proxy.raw_auth() {
            socks = socks.with_auth(user.into(), password.into());
        }
        let socks = socks.map_response(MaybeHttpsStream::Http);
        Dialer::new(socks.map_err(BoxError::from).map_err(blame))
    } else {
        let to_proxy = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
        let mut tunnel = Tunnel::new(url, to_proxy.enable_http1().wrap_connector(tcp));
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        Dialer::new(tunnel.map_err(BoxError::from).map_err(blame))
    }
}

/// Names the setting that bears on a refusal of the server's certificate.
fn explain(error: BoxError) -> BoxError {
    // An `io::Error` doesn't give what it wraps as its source.
    let causes = iter::successors(Some(&*error as &(dyn Error + 'static)), |&error| {
        Some(error.downcast_ref::<io::Error>()?.get_ref()?)
    });
    let Some(refusal @ rustls::Error::InvalidCertificate(fault)) =
        causes.last().and_then(|cause| cause.downcast_ref())
    else {
        return error;
    };
    match fault {
        CertificateError::UnknownIssuer | CertificateError::BadSignature => {
            "its certificate is not from the kubeconfig's `certificate-authority`".into()
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            format!("set `tls-server-name` to a name in its certificate ({refusal})").into()
        }
        CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. } => {
            error
        }
        _ => format!(
            "this TLS library can't verify its certificate against `certificate-authority` \
             ({fault}): {WAY_ROUND}"
        )
        .into(),
    }
}

fn text(error: kube::Error) -> String {
    match error {
        // kube would quote the plugin's arguments, variables and output.
        kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => {
            let said = String::from_utf8_lossy(&out.stderr);
            format!("the `exec` plugin ended with {}. {}", out.status, said.trim())
        }
        error => error.to_string(),
    }
}
