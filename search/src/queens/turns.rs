//! Solutions that a half turn or a quarter turn of the board leaves as they are.
//!
//! No reflection fixes a solution of two queens or more, so these are all the terms of Burnside's lemma.

use std::ops::Range;

use super::board::{Masks, bits};
use super::count::Counter;
use crate::job::{Cancel, Context, RunError, Share, Tally};

/// The slot of the solutions that a half turn fixes.
pub(super) const HALF: usize = 0;
/// The slot of the solutions that a quarter turn fixes.
pub(super) const QUARTER: usize = 1;

/// Counts both kinds, by placing a queen together with its images.
pub(super) struct Turns(pub Masks);

#[derive(Clone, Copy, Default)]
struct Lines {
    cols: u32,
    rows: u32,
    sums: u64,
    differences: u64,
}

impl Lines {
    fn free_rows(self, masks: &Masks, col: usize) -> u32 {
        let attacked = self.rows | (self.sums >> col) as u32 | (self.differences >> (31 - col)) as u32;
        masks.open[col] & !attacked
    }

    fn with(self, masks: &Masks, (col, row): (usize, usize)) -> Option<Self> {
        (self.cols >> col & 1 == 0 && self.free_rows(masks, col) >> row & 1 == 1).then_some(Self {
            cols: self.cols | 1 << col,
            rows: self.rows | 1 << row,
            sums: self.sums | 1 << (row + col),
            differences: self.differences | 1 << (row + 31 - col),
        })
    }
}

struct Search<'a> {
    masks: &'a Masks,
    units: &'a Range<u64>,
    cancel: &'a Cancel,
}

impl Search<'_> {
    /// `ORDER` turns bring a square back: 2 for half turns, 4 for quarter turns.
    fn count<const ORDER: usize>(&self, lines: Lines, share: Share) -> Result<u128, RunError> {
        let last = self.masks.size - 1;
        // The images fill the right half. Central columns go first, since their queens attack the most.
        let Some(col) = (!lines.cols & ((2 << (last / 2)) - 1)).checked_ilog2() else {
            return Ok(self.units.contains(&share.owner()).into());
        };
        self.cancel.check()?;
        let (col, mut found) = (col as usize, 0);
        // Only the centre is its own image, and the middle column's other squares would leave their units empty.
        let free = lines.free_rows(self.masks, col) & if 2 * col == last { 1 << col } else { u32::MAX };
        for (index, row) in bits(free).enumerate() {
            let share = share.child(index, free.count_ones() as usize);
            let orbit = [(col, row), (last - col, last - row), (row, last - col), (last - row, col)];
            let orbit = &orbit[..if orbit[0] == orbit[1] { 1 } else { ORDER }];
            if share.meets(self.units)
                && let Some(lines) =
                    orbit.iter().try_fold(lines, |lines, &queen| lines.with(self.masks, queen))
            {
                found += self.count::<ORDER>(lines, share)?;
            }
        }
        Ok(found)
    }
}

impl Counter for Turns {
    fn units(&self) -> u64 {
        1 << self.0.size.saturating_sub(16)
    }

    fn seconds(&self) -> f64 {
        0.02 * 3f64.powi(self.0.size as i32 - 20)
    }

    fn run(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        let search = Search { masks: &self.0, units, cancel: context.cancel };
        let (mut tally, root) = (Tally::default(), Share::all(self.units()));
        tally.add(HALF, search.count::<2>(Lines::default(), root)?);
        tally.add(QUARTER, search.count::<4>(Lines::default(), root)?);
        Ok(tally)
    }
}
