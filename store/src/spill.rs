//! A temporary directory for blocks that outgrow memory. It is made only when the first one does.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytes::Bytes;
use knightwork_proto::wire::{Folder, Span};
use knightwork_search::job::{Cancel, RunError};
use parking_lot::{Mutex, RwLock};
use tempfile::TempDir;

use crate::bucket::failed;
use crate::{Bucket, Location, Object, Objects};

/// The directories of this process, for when it ends without unwinding.
static SPILLS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Held by each read and write, and taken for good when the directories are deleted under running threads.
static IN_USE: RwLock<()> = RwLock::new(());

/// Deletes all that this process has spilled, and halts any thread that would use it. For use just before the
/// process exits on a signal.
pub fn remove_spills() {
    std::mem::forget(IN_USE.write());
    SPILLS.lock().iter().for_each(|directory| remove(directory));
}

fn remove(directory: &Path) {
    // Threads that still write may add a file while the directory is emptied.
    let _ = (0..10).any(|_| std::fs::remove_dir_all(directory).is_ok());
}

/// Objects in a directory that is deleted with this value.
pub struct Spill {
    parent: PathBuf,
    made: OnceLock<Result<(Bucket, TempDir), RunError>>,
}

impl Spill {
    /// Spills into a new directory under `parent`.
    pub fn new(parent: PathBuf) -> Self {
        Self { parent, made: OnceLock::new() }
    }

    /// Deletes the directory now, though threads that are winding down may still hold this value.
    pub fn remove(&self) {
        if let Ok((_, directory)) = self.made.get_or_init(|| Err(RunError::Cancelled)) {
            SPILLS.lock().retain(|other| other != directory.path());
            remove(directory.path());
        }
    }

    fn bucket(&self) -> Result<&Bucket, RunError> {
        let make = || {
            let directory = tempfile::Builder::new().prefix("knightwork-").tempdir_in(&self.parent);
            let directory = directory.map_err(|error| failed(&error))?;
            tracing::info!("the blocks outgrow memory, so some go to {}", directory.path().display());
            SPILLS.lock().push(directory.path().into());
            let bucket = Bucket::connect(&Location::Directory(directory.path().into()));
            Ok((bucket.map_err(|error| failed(&error))?, directory))
        };
        self.made.get_or_init(make).as_ref().map(|(bucket, _)| bucket).map_err(Clone::clone)
    }
}

impl Objects for Spill {
    fn put(&self, object: Object, cancel: &Cancel) -> Result<(), RunError> {
        let _in_use = IN_USE.read();
        self.bucket()?.put(Object { is_durable: false, ..object }, cancel)
    }

    fn get(&self, folder: Folder, spans: &[Span], cancel: &Cancel) -> Result<Vec<Bytes>, RunError> {
        let _in_use = IN_USE.read();
        self.bucket()?.get(folder, spans, cancel)
    }

    fn discard(&self, run: u64, stage: Option<u32>) -> Result<(), RunError> {
        match self.made.get() {
            Some(Ok((bucket, _))) => bucket.discard(run, stage),
            _ => Ok(()),
        }
    }
}
