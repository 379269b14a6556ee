//! The coordinator's secrets, and the access files made from them.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use knightwork_proto::{Access, SERVER_NAME, random_id, write_private};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use tonic::transport::Identity;
use tonic::{Request, Status};

use crate::address::{DEFAULT_PORT, with_port};
use crate::{Error, create_private_directory};

/// The access file that allows everything.
pub const ACCESS_FILE: &str = "access.json";
/// The access file that only lets its holder work.
pub const WORKER_ACCESS_FILE: &str = "worker-access.json";
/// The file with the token that only lets its holder look.
pub const STATUS_TOKEN_FILE: &str = "status-token";
const CERTIFICATE_FILE: &str = "certificate.pem";
const FILE: &str = "credentials.json";
const VERSION: u32 = 1;
pub(crate) const SHORTEST_TOKEN: usize = 32;

/// A key, its certificate, and a token for each role.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    version: u32,
    /// The address that they were made for, if they were made ahead of time.
    pub(crate) advertise: Option<String>,
    pub(crate) certificate: String,
    pub(crate) key: String,
    operator_token: String,
    worker_token: String,
}

/// Who may call a service.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Worker,
    Operator,
}

fn new_token() -> String {
    (0..4).map(|_| format!("{:016x}", random_id())).collect()
}

impl Credentials {
    /// Makes credentials and access files in `directory` for a coordinator that will be at `address`.
    /// Credentials that are there already are kept.
    pub fn prepare(directory: &Path, address: &str) -> Result<(), Error> {
        let address = with_port(address, DEFAULT_PORT)?;
        let credentials = Self { advertise: Some(address.clone()), ..Self::load_or_create(directory)? };
        credentials.save(directory)?;
        credentials.write_for_watchers(directory)?;
        credentials.write_access(directory, &address)
    }

    pub(crate) fn load(directory: &Path) -> Result<Self, Error> {
        let path = directory.join(FILE);
        let text = std::fs::read(&path).map_err(Error::in_file(&path))?;
        match serde_json::from_slice::<Self>(&text) {
            Ok(loaded) if loaded.version > VERSION => Err(Error::Newer(path)),
            Ok(loaded) if loaded.operator_token.len().min(loaded.worker_token.len()) >= SHORTEST_TOKEN => {
                Ok(loaded)
            }
            _ => Err(Error::Damaged { path, cause: "it does not hold credentials".into() }),
        }
    }

    pub(crate) fn load_or_create(directory: &Path) -> Result<Self, Error> {
        match Self::load(directory) {
            Err(Error::File { source, .. }) if source.kind() == ErrorKind::NotFound => {}
            loaded => return loaded,
        }
        let made = rcgen::generate_simple_self_signed([SERVER_NAME.into()])
            .map_err(|error| Error::Tls(error.to_string()))?;
        let credentials = Self {
            version: VERSION,
            advertise: None,
            certificate: made.cert.pem(),
            key: made.signing_key.serialize_pem(),
            operator_token: new_token(),
            worker_token: new_token(),
        };
        create_private_directory(directory)?;
        credentials.save(directory).map(|()| credentials)
    }

    fn save(&self, directory: &Path) -> Result<(), Error> {
        let path = directory.join(FILE);
        write_private(&path, self).map_err(Error::in_file(&path))
    }

    pub(crate) fn write_access(&self, directory: &Path, address: &str) -> Result<(), Error> {
        for (name, token) in [(WORKER_ACCESS_FILE, &self.worker_token), (ACCESS_FILE, &self.operator_token)] {
            let (access, path) =
                (Access::new(address.into(), self.certificate.clone(), token.clone()), directory.join(name));
            access.save(&path).map_err(Error::in_file(&path))?;
        }
        Ok(())
    }

    /// Writes the two files that a scraper needs into `directory`. A token that is there is kept.
    pub(crate) fn write_for_watchers(&self, directory: &Path) -> Result<(), Error> {
        let (certificate, token) = (directory.join(CERTIFICATE_FILE), directory.join(STATUS_TOKEN_FILE));
        std::fs::write(&certificate, &self.certificate).map_err(Error::in_file(&certificate))?;
        if token.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        let file =
            std::fs::OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&token);
        file.and_then(|mut file| file.write_all((new_token() + "\n").as_bytes()))
            .map_err(Error::in_file(&token))
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity::from_pem(&self.certificate, &self.key)
    }

    /// Lets a call through if it shows a token for `role`. The operator's serves for both.
    pub(crate) fn admit(&self, role: Role, request: Request<()>) -> Result<Request<()>, Status> {
        let header = request.metadata().get("authorization").map(|value| value.as_bytes());
        let shown = header.and_then(|header| header.strip_prefix(b"Bearer ")).unwrap_or_default();
        let shows = |token: &str| bool::from(shown.ct_eq(token.as_bytes()));
        match (shows(&self.operator_token), shows(&self.worker_token)) {
            (true, _) => Ok(request),
            (_, true) if role == Role::Worker => Ok(request),
            (_, true) => Err(Status::permission_denied("these credentials are for workers only")),
            _ => Err(Status::unauthenticated("the coordinator does not accept these credentials")),
        }
    }
}
