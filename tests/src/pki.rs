//! Throwaway certificates, and both ends of TLS with them.

use std::{fs, path::Path, sync::Arc};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    ClientConfig, ConfigBuilder, RootCertStore, ServerConfig,
    client::WantsClientCert,
    crypto::{CryptoProvider, ring::kx_group},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio_rustls::{TlsAcceptor, TlsConnector};

/// A certificate authority.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its key, as PEM.
#[derive(Clone)]
pub struct Pair {
    /// The certificate.
    pub certificate: String,
    /// The private key.
    pub key: String,
}

impl Default for Authority {
    fn default() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "test authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }
}

impl Authority {
    /// Its own certificate, as PEM.
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// Its private key, as PEM.
    pub fn key(&self) -> String {
        self.0.key().serialize_pem()
    }

    /// A new server certificate for a name or an IP address.
    pub fn issue(&self, host: impl ToString) -> Pair {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([host.to_string()]).unwrap();
        let certificate = params.signed_by(&key, &self.0).unwrap().pem();
        Pair { certificate, key: key.serialize_pem() }
    }
}

impl Pair {
    /// Writes `tls.crt` and `tls.key`, as a mounted Secret names them.
    pub fn write(&self, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("tls.crt"), &self.certificate).unwrap();
        fs::write(folder.join("tls.key"), &self.key).unwrap();
    }

    /// The certificate as it crosses the wire.
    pub fn der(&self) -> CertificateDer<'static> {
        CertificateDer::from_pem_slice(self.certificate.as_bytes()).unwrap()
    }

    fn private_key(&self) -> PrivateKeyDer<'static> {
        PrivateKeyDer::from_pem_slice(self.key.as_bytes()).unwrap()
    }

    /// A client that presents it, and trusts only this authority, given as PEM.
    pub fn connector(&self, authority: &str) -> TlsConnector {
        let config =
            trusting(authority).with_client_auth_cert(vec![self.der()], self.private_key());
        Arc::new(config.unwrap()).into()
    }

    /// A server that presents it.
    pub fn acceptor(&self) -> TlsAcceptor {
        let key = self.private_key();
        let config =
            ServerConfig::builder_with_provider(ring()).with_safe_default_protocol_versions();
        let config = config.unwrap().with_no_client_auth().with_single_cert(vec![self.der()], key);
        Arc::new(config.unwrap()).into()
    }
}

/// A client that trusts only this authority, given as PEM.
pub fn connector(authority: &str) -> TlsConnector {
    Arc::new(trusting(authority).with_no_client_auth()).into()
}

fn trusting(authority: &str) -> ConfigBuilder<ClientConfig, WantsClientCert> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(authority.as_bytes()).unwrap()).unwrap();
    let config = ClientConfig::builder_with_provider(ring()).with_safe_default_protocol_versions();
    config.unwrap().with_root_certificates(roots)
}

/// With X25519 first, like the Go programs that tests stand in for.
#[expect(deprecated, reason = "loopback tests need no post-quantum key exchange")]
pub(crate) fn ring() -> Arc<CryptoProvider> {
    let kx_groups = vec![kx_group::X25519, kx_group::SECP256R1];
    CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() }.into()
}
