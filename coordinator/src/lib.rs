//! The coordinator: it leases out units, merges their tallies, and knows nothing of chess.
//!
//! The [`ledger`] decides, the [`Journal`] remembers, the [`Hub`] joins them to clocks and threads, and the
//! [`Server`] puts the hub on the network. Local mode uses the hub alone.

mod address;
mod clerk;
mod credentials;
mod http;
mod hub;
mod journal;
pub mod ledger;
mod planning;
mod server;
mod services;

pub use credentials::{ACCESS_FILE, Credentials, STATUS_TOKEN_FILE, WORKER_ACCESS_FILE};
pub use http::{Encryption, HttpOptions};
pub use hub::{Hub, HubLink};
pub use journal::Journal;
pub use planning::{Room, plan_within};
pub use server::{Server, ServerOptions, allow_many_connections};

use std::io;
use std::path::{Path, PathBuf};

use address::DEFAULT_PORT;

/// Why a coordinator, or a state directory, cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the state directory {} is in use by another process", .0.display())]
    InUse(PathBuf),
    #[error("{} is damaged ({cause}): restore it, or start afresh in another state directory", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} was written by a newer Knightwork", .0.display())]
    Newer(PathBuf),
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("cannot use {}: {source}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("`{}` is not an address such as host:{DEFAULT_PORT}", .0.escape_debug())]
    Address(String),
    #[error("cannot listen on {address}: {source}")]
    Listen { address: String, source: io::Error },
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    #[error(transparent)]
    Store(#[from] knightwork_store::StoreError),
}

impl Error {
    /// For `map_err`.
    fn in_file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::File { path: path.into(), source }
    }
}

/// Makes a directory that only its owner can enter, unless it is there.
fn create_private_directory(path: &Path) -> Result<(), Error> {
    use std::os::unix::fs::DirBuilderExt;
    let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
    made.map_err(Error::in_file(path))
}
