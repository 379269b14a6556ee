//! The same search on a board whose columns each fit a word. It makes the same choices in the same order.

use std::ops::ControlFlow;

use crate::job::{Cancel, RunError};
use crate::queens::board::bits;

/// The most queens.
pub const MAX_SIZE: usize = u64::BITS as usize;

/// The columns that have no queen yet, from the left, and the squares of the tightest line that are still to try.
#[derive(Clone)]
struct Level {
    len: usize,
    cols: [u8; MAX_SIZE],
    /// The live rows of each of those columns.
    live: [u64; MAX_SIZE],
    free_rows: u64,
    line: Line,
    untried: u64,
}

#[derive(Clone, Copy)]
enum Line {
    /// The column in this slot of the level. Its squares go by their rows.
    Column(usize),
    /// This row. Its squares go by the slots of their columns.
    Row(usize),
}

impl Level {
    /// The slot and row of the next square to try.
    #[inline(always)]
    fn next_square(&mut self) -> Option<(usize, usize)> {
        let next = bits(self.untried).next()?;
        self.untried &= self.untried - 1;
        Some(match self.line {
            Line::Column(slot) => (slot, next),
            Line::Row(row) => (next, row),
        })
    }

    /// Becomes what is left of `parent` after a queen on `row` of the column in `slot`.
    #[inline(always)]
    fn follow(&mut self, parent: &Self, slot: usize, row: usize) {
        let (queen, col) = (1u64 << row, parent.cols[slot]);
        (self.len, self.free_rows) = (parent.len - 1, parent.free_rows ^ queen);
        for to in 0..self.len {
            let from = (to + usize::from(to >= slot)) % MAX_SIZE;
            let distance = parent.cols[from].abs_diff(col);
            self.cols[to % MAX_SIZE] = parent.cols[from];
            self.live[to % MAX_SIZE] = parent.live[from] & !(queen | queen << distance | queen >> distance);
        }
    }

    /// Picks the first line that has the fewest squares, columns before rows. False if one has none.
    #[inline(always)]
    fn choose(&mut self) -> bool {
        let live = &self.live[..self.len];
        // The rows that have at least 1, 2 and 3 squares.
        let (mut tightest, mut at_least) = (usize::MAX, [0u64; 3]);
        for (slot, &rows) in live.iter().enumerate() {
            tightest = tightest.min(rows.count_ones() as usize * MAX_SIZE + slot);
            at_least =
                [at_least[0] | rows, at_least[1] | at_least[0] & rows, at_least[2] | at_least[1] & rows];
        }
        let (fewest, slot) = (tightest / MAX_SIZE, tightest % MAX_SIZE);
        if fewest == 0 || at_least[0] != self.free_rows {
            return false;
        }
        let slots_on = |row: usize| live.iter().rfold(0u64, |slots, rows| slots << 1 | rows >> row & 1);
        let tighter_row = match at_least.map(|rows| self.free_rows & !rows) {
            [_, single, _] if single != 0 && fewest > 1 => bits(single).next(),
            [_, _, double] if double != 0 && fewest > 2 => bits(double).next(),
            _ if fewest > 3 => {
                let counted = bits(self.free_rows).map(|row| (slots_on(row).count_ones() as usize, row));
                counted.min().filter(|&(squares, _)| squares < fewest).map(|(_, row)| row)
            }
            _ => None,
        };
        (self.line, self.untried) = match tighter_row {
            Some(row) => (Line::Row(row), slots_on(row)),
            None => (Line::Column(slot), live[slot]),
        };
        true
    }
}

/// A stack of levels, which serves one search after another.
pub struct Words(Vec<Level>);

impl Words {
    pub fn new(size: usize) -> Self {
        let empty =
            Level { len: 0, cols: [0; _], live: [0; _], free_rows: 0, line: Line::Row(0), untried: 0 };
        Self(vec![empty; size + 1])
    }

    /// Starts from these columns, each with its live rows, and as many free rows. There is at least one.
    pub fn start(&mut self, columns: impl Iterator<Item = (usize, u64)>, free_rows: u64) {
        let root = &mut self.0[0];
        (root.len, root.free_rows, root.untried) = (0, free_rows, 0);
        for (col, live) in columns {
            (root.cols[root.len], root.live[root.len]) = (col as u8, live);
            root.len += 1;
        }
        root.choose();
    }

    /// Fills in `rows` with each solution in turn, and adds up the queens that it places.
    #[inline(always)]
    pub fn explore(
        &mut self,
        rows: &mut [u32],
        placements: &mut u128,
        cancel: &Cancel,
        mut found: impl FnMut(&[u32]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, RunError> {
        let mut depth = 0;
        while let Some([level, next, ..]) = self.0.get_mut(depth..) {
            let Some((slot, row)) = level.next_square() else {
                cancel.check()?;
                depth = depth.wrapping_sub(1);
                continue;
            };
            *placements += 1;
            rows[usize::from(level.cols[slot])] = row as u32;
            if level.len > 1 {
                next.follow(level, slot, row);
                depth += usize::from(next.choose());
            } else if found(rows).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
