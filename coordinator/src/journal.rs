//! The ledger's entries in SQLite.
//!
//! Each row's checksum covers its place and the row before it. So whatever loads is a prefix of what was written,
//! and any prefix is a state that the ledger was once in.

use std::path::{Path, PathBuf};
use std::time::Duration;

use knightwork_proto::wire::Entry;
use prost::Message;
use rusqlite::{Connection, ErrorCode, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Error, create_private_directory};

const FILE: &str = "ledger.sqlite";
const VERSION: u32 = 1;

// Exclusive locking keeps a second process out, and lets the write-ahead log do without shared memory,
// which NFS lacks.
const OPEN: &str = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    BEGIN EXCLUSIVE; COMMIT;";
const CREATE: &str = "BEGIN;
    CREATE TABLE entries (place INTEGER PRIMARY KEY, job INTEGER NOT NULL, body BLOB NOT NULL, checksum INTEGER NOT NULL);
    PRAGMA user_version = 1;
    COMMIT;";

/// The place and checksum of a row.
#[derive(Clone, Copy, Default, PartialEq)]
struct Link(i64, i64);

impl Link {
    fn next(self, body: &[u8]) -> Self {
        Self(self.0 + 1, xxh3_64_with_seed(body, (self.0 ^ self.1) as u64) as i64)
    }
}

/// The store of a state directory, which one process holds at a time.
pub struct Journal {
    connection: Connection,
    path: PathBuf,
    last: Link,
}

impl Journal {
    /// Opens or makes the journal in `directory`, and passes its entries to `replay` in order.
    pub fn open(directory: &Path, replay: impl FnMut(&Entry)) -> Result<Self, Error> {
        create_private_directory(directory)?;
        let path = std::path::absolute(directory.join(FILE)).map_err(Error::in_file(directory))?;
        let connect = || {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(Duration::from_millis(300))?;
            connection.execute_batch(OPEN)?;
            let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                connection.execute_batch(CREATE)?;
            }
            Ok((connection, version))
        };
        let (connection, version) = connect().map_err(|source| explain(&path, source))?;
        if version > VERSION {
            return Err(Error::Newer(path));
        }
        let mut journal = Self { connection, path, last: Link::default() };
        match journal.replay(replay).map_err(|source| explain(&journal.path, source))? {
            true => Ok(journal),
            false => Err(Error::Damaged {
                cause: format!("entry {} fails its checksum", journal.last.0 + 1),
                path: journal.path,
            }),
        }
    }

    /// Whether every row was sound.
    fn replay(&mut self, mut replay: impl FnMut(&Entry)) -> rusqlite::Result<bool> {
        let mut statement =
            self.connection.prepare("SELECT place, checksum, body FROM entries ORDER BY place")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (link, body) = (Link(row.get(0)?, row.get(1)?), row.get_ref(2)?.as_blob()?);
            match Entry::decode(body) {
                Ok(entry) if link == self.last.next(body) => replay(&entry),
                _ => return Ok(false),
            }
            self.last = link;
        }
        Ok(true)
    }

    /// Adds entries, all or none, and returns once they are on the disk.
    pub fn append<'a>(&mut self, entries: impl Iterator<Item = &'a Entry>) -> Result<(), Error> {
        let write = || {
            let (transaction, mut last) = (self.connection.unchecked_transaction()?, self.last);
            let mut insert = self.connection.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?)")?;
            for entry in entries {
                let body = entry.encode_to_vec();
                last = last.next(&body);
                insert.execute(params![last.0, entry.job as i64, body, last.1])?;
            }
            transaction.commit().map(|()| last)
        };
        self.last = write().map_err(|source| explain(&self.path, source))?;
        Ok(())
    }

    /// A job's entries among a few thousand after the place `after`, and the place to go on from, if any.
    pub(crate) fn page(&self, job: u64, after: u64) -> Result<(Vec<Entry>, Option<u64>), Error> {
        let after = after.min(self.last.0 as u64) as i64;
        let end = after + 4096;
        let read = || {
            let query = "SELECT body FROM entries WHERE place > ? AND place <= ? AND job = ? ORDER BY place";
            let decode = |row: &rusqlite::Row| {
                let mut entry = Entry::decode(row.get_ref(0)?.as_blob()?)
                    .map_err(|error| rusqlite::types::FromSqlError::Other(error.into()))?;
                if let Some(knightwork_proto::wire::entry::Event::Accepted(accepted)) = &mut entry.event {
                    accepted.outputs = Vec::new();
                }
                Ok(entry)
            };
            self.connection
                .prepare_cached(query)?
                .query_map([after, end, job as i64], decode)?
                .collect::<Result<_, _>>()
        };
        Ok((read().map_err(|source| explain(&self.path, source))?, (end < self.last.0).then_some(end as u64)))
    }
}

fn explain(path: &Path, source: rusqlite::Error) -> Error {
    match source.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => Error::InUse(path.parent().unwrap_or(path).into()),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
            Error::Damaged { path: path.into(), cause: source.to_string() }
        }
        _ => Error::Database { path: path.into(), source },
    }
}
