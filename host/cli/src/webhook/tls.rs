//! A TLS certificate that follows its files.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, RwLock},
    time::Duration,
};

use anyhow::Context;
use rustls::{
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};

/// A mounted Secret changes by swapping a symlink, with no write event, so the contents are polled.
const POLL: Duration = Duration::from_secs(1);

/// The last good pair.
#[derive(Debug)]
pub(super) struct Certificate(RwLock<Arc<CertifiedKey>>);

impl Certificate {
    pub(super) async fn watch(chain: PathBuf, key: PathBuf) -> anyhow::Result<Arc<Self>> {
        let certificate = Arc::new(Self(RwLock::new(load(&chain, &key).await?)));
        tokio::spawn(certificate.clone().follow(chain, key));
        Ok(certificate)
    }

    async fn follow(self: Arc<Self>, chain: PathBuf, key: PathBuf) {
        let mut reported = None;
        loop {
            tokio::time::sleep(POLL).await;
            let result = load(&chain, &key).await.map_err(|error| format!("{error:#}"));
            match &result {
                Ok(pair) if pair.cert != self.current().cert => {
                    *self.0.write().expect("nothing panics under this lock") = pair.clone();
                    tracing::info!("reloaded the certificate");
                }
                Err(error) if reported.as_ref() != Some(error) => {
                    tracing::warn!(error, "keeping the last good certificate");
                }
                _ => {}
            }
            reported = result.err();
        }
    }

    fn current(&self) -> Arc<CertifiedKey> {
        self.0.read().expect("nothing panics under this lock").clone()
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current())
    }
}

#[expect(
    deprecated,
    reason = "kube uses ring too, and the post-quantum provider is a large C build"
)]
pub(super) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

async fn load(chain: &Path, key: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let read = async |path: &Path| {
        tokio::fs::read(path).await.with_context(|| format!("can't read {}", path.display()))
    };
    let (chain_pem, key_pem) = (read(chain).await?, read(key).await?);
    let certificates = CertificateDer::pem_slice_iter(&chain_pem).collect::<Result<Vec<_>, _>>();
    let certificates = (certificates.ok().filter(|found| !found.is_empty()))
        .with_context(|| format!("{} holds no PEM certificate", chain.display()))?;
    let private_key = (PrivateKeyDer::from_pem_slice(&key_pem).ok())
        .with_context(|| format!("{} holds no PEM private key", key.display()))?;
    let pair = CertifiedKey::from_der(certificates, private_key, &provider());
    Ok(Arc::new(pair.with_context(|| {
        format!("{} and {} are not a usable pair", chain.display(), key.display())
    })?))
}
