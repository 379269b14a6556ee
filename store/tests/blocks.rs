//! Blocks on their way from one lease to another, through a directory.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use knightwork_proto::wire::{Folder, Piece};
use knightwork_search::job::{Blocks, Cancel, RunError};
use knightwork_store::{Bucket, Location, Options, Store};
use tempfile::TempDir;

const UNITS: u64 = 20;

fn store(memory: u64) -> (TempDir, Store) {
    let directory = tempfile::tempdir().unwrap();
    let bucket = Bucket::create(&Location::Directory(directory.path().into())).unwrap();
    (directory, Store::with_memory(Arc::new(bucket), memory, false))
}

fn options(buffer: u64) -> Options {
    Options { buffer, digest: false, keep: true, is_durable: false }
}

/// In sorted order.
fn blocks_of(unit: u64) -> Vec<Vec<u8>> {
    (0..unit % 4).map(|index| vec![(4 * unit + index) as u8; 1 + 37 * unit as usize]).collect()
}

fn write_all(store: &Store, buffer: u64) -> Result<Vec<Piece>, RunError> {
    let cancel = Cancel::default();
    let mut blocks = store.open(Folder { run: 1, stage: 0 }, &[], options(buffer), &cancel);
    for unit in (0..UNITS).map(|unit| unit * 7 % UNITS) {
        blocks_of(unit).into_iter().try_for_each(|block| blocks.write(1, unit, block))?;
    }
    blocks.finish()
}

#[test]
fn each_unit_gets_its_blocks_whatever_the_window_and_the_order() {
    for (memory, buffer) in [(0, 1), (0, 2000), (0, 1 << 20), (3000, 1), (3000, 2000)] {
        let ((_directory, store), cancel) = (store(memory), Cancel::default());
        let mut pieces = write_all(&store, buffer).unwrap();
        pieces.sort_by_key(|piece| piece.unit);
        let mut blocks = store.open(Folder { run: 1, stage: 1 }, &pieces, options(buffer), &cancel);
        for unit in (0..UNITS).chain([3, 3, 17, 5, 6, 7]) {
            let mut read = Vec::new();
            let mut keep = |block: bytes::Bytes| {
                read.push(block.to_vec());
                Ok(())
            };
            blocks.read(unit, &mut keep).unwrap();
            read.sort();
            assert_eq!(read, blocks_of(unit), "unit {unit}, with a buffer of {buffer}");
        }
    }
}

#[test]
fn a_write_that_fails_in_the_background_fails_its_lease() {
    for buffer in [1, 1 << 20] {
        let (directory, store) = store(0);
        std::fs::write(directory.path().join(format!("{:016x}", 1)), "not a directory").unwrap();
        assert!(matches!(write_all(&store, buffer), Err(RunError::Store(_))));
    }
}
