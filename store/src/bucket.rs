//! Objects in a directory or an S3 bucket, named `RUN/STAGE/OBJECT`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use knightwork_proto::wire::{Folder, Span};
use knightwork_search::job::{Cancel, RunError};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, PutPayload, RetryConfig};
use tokio::runtime::{Builder, Runtime};

use crate::{Object, Objects};

/// The coordinator leaves this in a shared store, so that a worker can tell that it sees the same one.
const MARKER: &str = "knightwork-blocks-v1";
const PARALLEL_READS: usize = 16;

/// Where a store is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// An absolute path.
    Directory(PathBuf),
    /// `s3://bucket/prefix`. The endpoint and the credentials come from the usual `AWS_` variables.
    S3 {
        /// The bucket.
        bucket: String,
        /// The folder in it, which may be empty.
        prefix: String,
    },
}

/// Why a store cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The text names no store.
    #[error("a store is a directory, file:///PATH or s3://BUCKET/PREFIX")]
    Location,
    /// The store is out of reach.
    #[error("cannot use the block store {0}: {1}")]
    Unusable(Location, String),
}

impl FromStr for Location {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        let directory =
            |path| std::path::absolute(path).map(Self::Directory).map_err(|_| StoreError::Location);
        match text.split_once("://") {
            None => directory(text),
            Some(("file", path)) if path.starts_with('/') => directory(path),
            Some(("s3", path)) => match path.split_once('/').unwrap_or((path, "")) {
                (bucket, _) if bucket.is_empty() || bucket.contains(['@', ':']) => Err(StoreError::Location),
                (bucket, prefix) => Ok(Self::S3 { bucket: bucket.into(), prefix: prefix.into() }),
            },
            Some(_) => Err(StoreError::Location),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Directory(path) => path.display().fmt(formatter),
            Self::S3 { bucket, prefix } => write!(formatter, "s3://{bucket}/{prefix}"),
        }
    }
}

/// The bytes that are free on the file system of `directory`; 0 if that cannot be told.
pub fn free_space(directory: &Path) -> u64 {
    rustix::fs::statvfs(directory).map_or(0, |space| space.f_bavail.saturating_mul(space.f_frsize))
}

/// A directory or an S3 bucket.
pub struct Bucket {
    location: Location,
    store: Arc<dyn ObjectStore>,
    /// The same store, whose writes do not wait for the disk.
    lazy: Arc<dyn ObjectStore>,
    /// S3 needs one. Files are read and written on the calling thread.
    runtime: Option<Runtime>,
}

impl Bucket {
    /// Opens the store that a coordinator or a resumable run owns, making it if need be.
    pub fn create(location: &Location) -> Result<Self, StoreError> {
        let create = || {
            if let Location::Directory(path) = location {
                std::fs::create_dir_all(path)?;
            }
            let bucket = Self::connect(location)?;
            bucket.wait(bucket.store.put(&MARKER.into(), PutPayload::new()))?;
            Ok(bucket)
        };
        create().map_err(|error: AnyError| StoreError::Unusable(location.clone(), one_line(&error)))
    }

    /// Opens a store that a coordinator has made.
    pub fn open(location: &Location) -> Result<Self, StoreError> {
        let open = || {
            let bucket = Self::connect(location)?;
            match bucket.wait(bucket.store.head(&MARKER.into())) {
                Err(object_store::Error::NotFound { .. }) => {
                    Err("it is not shared with the coordinator".into())
                }
                found => Ok(found.map(|_| bucket)?),
            }
        };
        open().map_err(|error: AnyError| StoreError::Unusable(location.clone(), one_line(&error)))
    }

    pub(crate) fn connect(location: &Location) -> Result<Self, AnyError> {
        let (store, lazy, runtime): (Arc<dyn ObjectStore>, Arc<dyn ObjectStore>, _) = match location {
            Location::Directory(path) => {
                let files = LocalFileSystem::new_with_prefix(path)?;
                (Arc::new(files.clone().with_fsync(true)), Arc::new(files.with_fsync(false)), None)
            }
            Location::S3 { bucket, prefix } => {
                let retry = RetryConfig { retry_timeout: Duration::from_secs(20), ..RetryConfig::default() };
                let s3 = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry).build()?;
                let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
                let s3 = Arc::new(PrefixStore::new(s3, prefix.as_str()));
                (s3.clone(), s3, Some(runtime))
            }
        };
        Ok(Self { location: location.clone(), store, lazy, runtime })
    }

    /// The bytes that may still be stored.
    pub fn free_space(&self) -> u64 {
        match &self.location {
            Location::Directory(path) => free_space(path),
            Location::S3 { .. } => u64::MAX,
        }
    }

    fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        match &self.runtime {
            Some(runtime) => runtime.block_on(future),
            None => pollster::block_on(future),
        }
    }

    async fn read(&self, folder: Folder, span: &Span) -> Result<Bytes, RunError> {
        let (key, end) = (key(folder, span.object), span.offset.saturating_add(span.length));
        let error = match self.store.get_range(&key, span.offset..end).await {
            Ok(data) => return Ok(data),
            Err(error) => error,
        };
        Err(match self.store.head(&key).await {
            Err(object_store::Error::NotFound { .. }) => {
                RunError::Damaged(format!("object {key} is missing"))
            }
            Ok(found) if found.size < end => RunError::Damaged(format!("object {key} is cut short")),
            _ => failed(&error),
        })
    }
}

type AnyError = Box<dyn std::error::Error + Send + Sync>;

fn one_line(error: &dyn fmt::Display) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(crate) fn failed(error: &dyn fmt::Display) -> RunError {
    RunError::Store(one_line(error))
}

fn key(folder: Folder, object: u64) -> Key {
    format!("{:016x}/{}/{object:016x}", folder.run, folder.stage).into()
}

impl Objects for Bucket {
    fn put(&self, object: Object, _: &Cancel) -> Result<(), RunError> {
        let store = if object.is_durable { &self.store } else { &self.lazy };
        let stored =
            self.wait(store.put(&key(object.folder, object.name), PutPayload::from_iter(object.data)));
        stored.map(drop).map_err(|error| failed(&error))
    }

    fn get(&self, folder: Folder, spans: &[Span], _: &Cancel) -> Result<Vec<Bytes>, RunError> {
        let reads = stream::iter(spans).map(|span| self.read(folder, span));
        self.wait(reads.buffered(PARALLEL_READS).try_collect())
    }

    fn discard(&self, run: u64, stage: Option<u32>) -> Result<(), RunError> {
        let folder = stage.map_or_else(|| format!("{run:016x}"), |stage| format!("{run:016x}/{stage}"));
        if let Location::Directory(path) = &self.location {
            // This also takes the half-written files of killed workers, which a listing hides.
            return match std::fs::remove_dir_all(path.join(folder)) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(failed(&error)),
                _ => Ok(()),
            };
        }
        self.wait(async {
            let keys = self.store.list(Some(&folder.into())).map_ok(|object| object.location).boxed();
            self.store.delete_stream(keys).try_for_each(|_| async { Ok(()) }).await
        })
        .map_err(|error| failed(&error))
    }
}
