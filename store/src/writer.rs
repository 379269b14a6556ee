//! Gathers a lease's blocks by destination. In an object, each block follows its length in four bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use knightwork_proto::wire::{Folder, Piece};
use knightwork_proto::{MAX_OBJECT, random_id};
use knightwork_search::job::{Cancel, RunError};

use crate::memory::{Bundle, footprint};
use crate::transfer::Transfer;
use crate::{Object, Options, Store, checksum};

/// A piece is read whole, so it takes no further block once it is this long.
const PIECE_BYTES: usize = 1 << 20;

/// Blocks with their stage and unit.
type Addressed = BTreeMap<(u32, u64), Bundle>;

pub(crate) struct Writer<'a> {
    store: &'a Store,
    run: u64,
    cancel: &'a Cancel,
    /// What stays in memory.
    kept: Addressed,
    /// What goes into the next objects, one for each stage.
    buffered: Addressed,
    buffered_bytes: u64,
    options: Options,
    pieces: Vec<Piece>,
    /// The last object, on its way.
    storing: Option<Transfer<()>>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(store: &'a Store, run: u64, options: Options, cancel: &'a Cancel) -> Self {
        let (kept, buffered) = Default::default();
        Self {
            store,
            run,
            cancel,
            kept,
            buffered,
            buffered_bytes: 0,
            options,
            pieces: Vec::new(),
            storing: None,
        }
    }

    pub(crate) fn write(&mut self, stage: u32, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
        if self.store.memory.reserve(&block) {
            self.kept.entry((stage, unit)).or_default().push(block);
            return Ok(());
        }
        if block.len() as u64 > MAX_OBJECT / 2 {
            return Err(RunError::Memory { needed: block.len() as u64, allowed: MAX_OBJECT / 2 });
        }
        self.buffered_bytes += footprint(&block);
        self.buffered.entry((stage, unit)).or_default().push(block);
        if self.buffered_bytes >= self.options.buffer { self.flush() } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Piece>, RunError> {
        self.flush()?;
        self.settle()?;
        for ((stage, unit), bundle) in self.kept {
            let length = bundle.iter().map(|block| block.len() as u64).sum();
            let offset = self.store.memory.keep(Folder { run: self.run, stage }, bundle);
            self.pieces.push(Piece { stage, unit, object: 0, offset, length, checksum: 0 });
        }
        Ok(self.pieces)
    }

    fn flush(&mut self) -> Result<(), RunError> {
        while let Some((&(stage, _), _)) = self.buffered.last_key_value() {
            let blocks = self.buffered.split_off(&(stage, 0));
            self.put(stage, blocks)?;
        }
        self.buffered_bytes = 0;
        Ok(())
    }

    fn settle(&mut self) -> Result<(), RunError> {
        self.storing.take().map_or(Ok(()), Transfer::wait)
    }

    fn put(&mut self, stage: u32, blocks: Addressed) -> Result<(), RunError> {
        self.settle()?;
        let object = random_id();
        let mut data = Vec::with_capacity(blocks.values().flatten().map(|block| block.len() + 4).sum());
        for ((_, unit), bundle) in blocks {
            let (mut start, last) = (data.len(), bundle.len() - 1);
            for (index, block) in bundle.into_iter().enumerate() {
                data.extend_from_slice(&(block.len() as u32).to_le_bytes());
                data.extend_from_slice(&block);
                let piece = &data[start..];
                if index == last || piece.len() >= PIECE_BYTES {
                    let (offset, length) = (start as u64, piece.len() as u64);
                    let checksum = checksum(stage, unit, piece);
                    self.pieces.push(Piece { stage, unit, object, offset, length, checksum });
                    start = data.len();
                }
            }
        }
        let (folder, is_durable) = (Folder { run: self.run, stage }, self.options.is_durable);
        let object = Object { folder, name: object, data: vec![data.into()], is_durable };
        let (objects, cancel) = (Arc::clone(&self.store.objects), self.cancel.clone());
        self.storing = Some(Transfer::start(move || objects.put(object, &cancel))?);
        Ok(())
    }
}
