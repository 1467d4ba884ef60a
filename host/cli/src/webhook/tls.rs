//! The server's certificate, and the authorities that vouch for its clients.

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{WebPkiClientVerifier, danger::ClientCertVerifier},
};
use tokio_rustls::TlsAcceptor;

use crate::{
    crypto,
    serve::reload::{File, Reloaded},
};

pub(super) async fn watch(
    chain: PathBuf,
    key: PathBuf,
    client_ca: Option<PathBuf>,
) -> anyhow::Result<Reloaded<TlsAcceptor>> {
    let paths = [chain, key].into_iter().chain(client_ca).collect();
    Reloaded::watch("certificate", paths, |files| acceptor(&files[0], &files[1], files.get(2)))
        .await
}

fn acceptor(chain: &File, key: &File, client_ca: Option<&File>) -> anyhow::Result<TlsAcceptor> {
    let certificates = certificates(chain)?;
    let private_key = (PrivateKeyDer::from_pem_slice(&key.bytes).ok())
        .with_context(|| format!("{} holds no PEM private key", key.path.display()))?;
    let clients = client_ca.map_or_else(|| Ok(WebPkiClientVerifier::no_client_auth()), verifier)?;
    let config = ServerConfig::builder_with_provider(crypto::provider().into())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(certificates, private_key)
        .with_context(|| {
            format!("{} and {} are not a usable pair", chain.path.display(), key.path.display())
        })?;
    Ok(Arc::new(config).into())
}

fn verifier(authorities: &File) -> anyhow::Result<Arc<dyn ClientCertVerifier>> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates(authorities)? {
        (roots.add(certificate)).with_context(|| {
            format!("{} holds an unusable authority", authorities.path.display())
        })?;
    }
    Ok(WebPkiClientVerifier::builder_with_provider(roots.into(), crypto::provider().into())
        .build()?)
}

fn certificates(file: &File) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(&file.bytes).collect::<Result<Vec<_>, _>>();
    (found.ok().filter(|found| !found.is_empty()))
        .with_context(|| format!("{} holds no PEM certificate", file.path.display()))
}
