//! The page's token, which can only look, and its certificate.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::Encryption;
use crate::credentials::{SHORTEST_TOKEN, STATUS_TOKEN_FILE};
use crate::{Credentials, Error, ServerOptions};

/// The token and its file: the one made ahead of time, or else one in the state directory.
pub(super) fn token(options: &ServerOptions, credentials: &Credentials) -> Result<(String, PathBuf), Error> {
    let given = options.credentials.as_ref().map(|directory| directory.join(STATUS_TOKEN_FILE));
    let path = match given.filter(|path| path.exists()) {
        Some(path) => path,
        None => {
            credentials.write_for_watchers(&options.state).map(|()| options.state.join(STATUS_TOKEN_FILE))?
        }
    };
    let text = std::fs::read_to_string(&path).map_err(Error::in_file(&path))?;
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let cause = format!("a token is one word of at least {SHORTEST_TOKEN} ASCII characters");
        return Err(Error::in_file(&path)(io::Error::other(cause)));
    }
    Ok((token.into(), path))
}

pub(super) struct Tls {
    pub acceptor: TlsAcceptor,
    /// As browsers show it, so that a user can tell whom the token goes to.
    pub fingerprint: String,
}

pub(super) fn tls(encryption: &Encryption, credentials: &Credentials) -> Result<Option<Tls>, Error> {
    let tls = match encryption {
        Encryption::Off => return Ok(None),
        Encryption::Own => from_pem(&format!("{}\n{}", credentials.certificate, credentials.key))
            .map_err(|cause| Error::Tls(cause.to_string())),
        Encryption::Certificate(path) => {
            std::fs::read_to_string(path).and_then(|text| from_pem(&text)).map_err(Error::in_file(path))
        }
    };
    tls.map(Some)
}

/// No error quotes the text, which holds a key.
fn from_pem(text: &str) -> io::Result<Tls> {
    let pem = text.trim_start_matches('\u{feff}').as_bytes();
    let chain: Vec<_> = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().unwrap_or_default();
    let first = chain.first().ok_or_else(|| io::Error::other("it holds no PEM certificate"))?;
    let fingerprint = digest(&SHA256, first).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let key = PrivateKeyDer::from_pem_slice(pem)
        .map_err(|_| io::Error::other("it holds no unencrypted PEM private key"))?;
    let config = ServerConfig::builder_with_provider(Arc::new(crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(io::Error::other)?;
    Ok(Tls { acceptor: Arc::new(config).into(), fingerprint })
}
