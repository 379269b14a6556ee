//! The blocks that stages hand on: in memory, a directory or S3, or relayed by the coordinator.
//!
//! A lease's blocks are gathered by destination and stored as a few immutable objects. Its report lists their
//! checksummed pieces, and the coordinator passes each piece to the lease that reads it.

mod bucket;
mod memory;
mod reader;
mod relay;
mod spill;
mod transfer;
mod writer;

use std::sync::Arc;

use bytes::Bytes;
use knightwork_proto::wire::{Folder, Piece, Span};
use knightwork_search::job::{Blocks, Cancel, RunError};

pub use bucket::{Bucket, Location, StoreError, free_space};
pub use relay::Relay;
pub use spill::{Spill, remove_spills};

use memory::Memory;
use reader::Reader;
use writer::Writer;

/// An object to be stored.
pub struct Object {
    /// Where it goes.
    pub folder: Folder,
    /// Its name there.
    pub name: u64,
    /// Its bytes.
    pub data: Vec<Bytes>,
    /// Whether it must be on the disk, and not only with the operating system, before it counts as stored.
    pub is_durable: bool,
}

/// Somewhere to keep immutable objects.
pub trait Objects: Send + Sync {
    /// Stores an object, all at once.
    fn put(&self, object: Object, cancel: &Cancel) -> Result<(), RunError>;

    /// Reads each of `spans`.
    fn get(&self, folder: Folder, spans: &[Span], cancel: &Cancel) -> Result<Vec<Bytes>, RunError>;

    /// Deletes the objects that one stage of a run reads, or those of all its stages.
    fn discard(&self, run: u64, stage: Option<u32>) -> Result<(), RunError>;
}

/// The blocks of running jobs.
pub struct Store {
    memory: Memory,
    objects: Arc<dyn Objects>,
}

impl Store {
    /// A store that keeps every block in `objects`.
    pub fn new(objects: Arc<dyn Objects>) -> Self {
        Self::with_memory(objects, 0, false)
    }

    /// A store for one process, which uses `objects` only for what does not fit in `budget` bytes.
    /// With `read_once`, blocks in memory are freed as they are read.
    pub fn with_memory(objects: Arc<dyn Objects>, budget: u64, read_once: bool) -> Self {
        Self { memory: Memory::new(budget, read_once), objects }
    }

    /// Deletes the blocks that one stage of a run reads, or those of all its stages.
    pub fn discard(&self, run: u64, stage: Option<u32>) -> Result<(), RunError> {
        self.memory.discard(run, stage);
        self.objects.discard(run, stage)
    }

    /// The blocks of a lease in `folder`'s stage. `inputs` are in the order of their units.
    pub fn open<'a>(
        &'a self,
        folder: Folder,
        inputs: &'a [Piece],
        options: Options,
        cancel: &'a Cancel,
    ) -> LeaseBlocks<'a> {
        LeaseBlocks {
            reader: Reader::new(self, folder, inputs, options.buffer, cancel),
            writer: Writer::new(self, folder.run, options, cancel),
            options,
            digest: 0,
        }
    }
}

/// How a lease treats its blocks.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Bytes to gather for one object. With its copies and the reading, a lease holds up to four times this.
    pub buffer: u64,
    /// Whether to digest what is written.
    pub digest: bool,
    /// Whether to store what is written. A recheck does not.
    pub keep: bool,
    /// Whether what is written must outlast a power cut at once.
    pub is_durable: bool,
}

/// The input and output of one lease.
pub struct LeaseBlocks<'a> {
    reader: Reader<'a>,
    writer: Writer<'a>,
    options: Options,
    digest: u64,
}

impl LeaseBlocks<'_> {
    /// A digest of the blocks written since the last call, whatever their order.
    pub fn take_digest(&mut self) -> u64 {
        std::mem::take(&mut self.digest)
    }

    /// Stores what is still buffered, and says where everything is.
    pub fn finish(self) -> Result<Vec<Piece>, RunError> {
        drop(self.reader);
        self.writer.finish()
    }
}

impl Blocks for LeaseBlocks<'_> {
    fn read(
        &mut self,
        unit: u64,
        visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        self.reader.read(unit, visit)
    }

    fn write(&mut self, stage: usize, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
        let stage = u32::try_from(stage).map_err(|_| RunError::Overflow("the number of a stage"))?;
        if self.options.digest {
            self.digest = self.digest.wrapping_add(checksum(stage, unit, &block));
        }
        if self.options.keep { self.writer.write(stage, unit, block) } else { Ok(()) }
    }
}

/// Covers the destination too, so that bytes which reach the wrong unit count as damaged.
fn checksum(stage: u32, unit: u64, data: &[u8]) -> u64 {
    use xxhash_rust::xxh3::xxh3_64;
    xxh3_64([xxh3_64(data), stage.into(), unit].map(u64::to_le_bytes).as_flattened())
}
