//! The cryptography behind every TLS client and server of this process.

use rustls::crypto::{
    CryptoProvider,
    ring::{
        self,
        kx_group::{SECP256R1, SECP384R1, X25519},
    },
};

/// Prefers X25519, as Kubernetes does. rustls would begin with P-384, which takes each side
/// milliseconds, and a port-forward needs a handshake for each member.
#[expect(
    deprecated,
    reason = "kube uses ring too, and the post-quantum provider is a large C build"
)]
pub(crate) fn provider() -> CryptoProvider {
    CryptoProvider { kx_groups: vec![X25519, SECP256R1, SECP384R1], ..ring::default_provider() }
}

/// Makes the clients of the API server and of the bucket use it too.
pub(crate) fn install() {
    provider().install_default().expect("nothing has used TLS yet");
}
