//! The status page and the metrics: read-only, behind TLS and a token of their own.

mod history;
mod listener;
mod metrics;
mod routes;
mod secrets;
mod status;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use crate::address::with_port;
use crate::{Credentials, Error, Hub, ServerOptions};

const DEFAULT_PORT: u16 = 7422;

/// Where and how the status page and the metrics are served.
#[derive(Clone, Debug)]
pub struct HttpOptions {
    /// `host:port`, a host, or a port on loopback.
    pub listen: String,
    /// How connections are encrypted.
    pub encryption: Encryption,
}

/// How connections to the status page are encrypted.
#[derive(Clone, Debug, PartialEq)]
pub enum Encryption {
    /// With the coordinator's self-signed certificate.
    Own,
    /// With the key and the certificate chain in this PEM file.
    Certificate(PathBuf),
    /// Not at all, for a proxy that does it.
    Off,
}

/// Starts to serve on the current runtime, if `options` ask for it.
pub(crate) fn start(options: &ServerOptions, hub: &Arc<Hub>, credentials: &Credentials) -> Result<(), Error> {
    let Some(http) = &options.http else { return Ok(()) };
    let address = match http.listen.parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) => with_port(&http.listen, DEFAULT_PORT)?,
    };
    let bound = TcpListener::bind(&address).and_then(|socket| {
        socket.set_nonblocking(true)?;
        Ok((socket.local_addr()?, tokio::net::TcpListener::from_std(socket)?))
    });
    let (bound, socket) = bound.map_err(|source| Error::Listen { address, source })?;
    let tls = secrets::tls(&http.encryption, credentials)?;
    let (token, token_file) = secrets::token(options, credentials)?;

    let scheme = if tls.is_some() { "https" } else { "http" };
    tracing::info!("the status page is at {scheme}://{bound}/ and its token is in {}", token_file.display());
    match &tls {
        Some(tls) => tracing::info!("the page's certificate has the SHA-256 fingerprint {}", tls.fingerprint),
        None => tracing::warn!("the status page is not encrypted: let only a proxy or a tunnel reach it"),
    }
    let site = Arc::new(routes::Site::new(Arc::clone(hub), token));
    tokio::spawn(Arc::clone(&site).keep_history());
    tokio::spawn(listener::serve(socket, tls.map(|tls| tls.acceptor), site));
    Ok(())
}
