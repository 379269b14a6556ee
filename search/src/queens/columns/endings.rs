//! The ways to fill a board's last columns, in order.

use super::Partial;
use super::batches::{self, Batches, ROW_BITS};
use crate::Simd;
use crate::job::{Cancel, RunError};
use crate::queens::board::Masks;

pub struct Endings<'a> {
    size: usize,
    batches: Batches<'a, { batches::LISTING }>,
}

impl<'a> Endings<'a> {
    /// The most columns that an ending has.
    pub const LONGEST: usize = u64::BITS as usize / ROW_BITS;

    pub fn new(masks: &'a Masks, simd: Simd, cancel: &'a Cancel) -> Self {
        Self { size: masks.size, batches: Batches::new(masks, simd, cancel) }
    }

    /// The endings of `board`, which has `col` columns filled, and the number of boards on the way to them.
    /// An ending has [`ROW_BITS`] for each row, the last lowest.
    pub fn of(&mut self, col: usize, board: Partial) -> Result<(&[u64], u128), RunError> {
        if col == self.size {
            return Ok((&[0], 0));
        }
        self.batches.paths.clear();
        self.batches.push(col, board)?;
        let census = self.batches.finish(col)?;
        self.batches.paths.sort_unstable();
        Ok((&self.batches.paths, census.iter().sum()))
    }
}
