//! The methods that fill the columns from left to right: `backtrack`, `jump` and `levels`.
//!
//! A board is an N-digit base-N number, and a unit is a prefix of it. Work on a shorter prefix belongs to the
//! unit that continues it with zeros, so the measures of work do not depend on how units are divided.

mod backtrack;
mod batches;
mod endings;
mod jump;
mod plain;
mod prefixes;

use std::ops::Range;

use batches::Batches;
pub(super) use batches::ROW_BITS;
pub(super) use endings::Endings;
pub(super) use prefixes::{Partial, Prefixes};

use super::Method;
use super::board::Masks;
use super::count::{Counter, SOLUTIONS};
use crate::job::{Context, RunError, Tally, Work};

/// The slot of the measure of work; for `levels`, of its first level.
const WORK: usize = 1;

/// The number of valid boards with each number of columns filled.
type Census = [u128; Masks::MAX_SIZE + 1];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kernel {
    /// `backtrack` with its measure of work: one queen at a time.
    Backtrack,
    /// `backtrack` for the count alone: many boards at a time, and only one of two mirror images.
    CountOnly,
    Jump,
    Levels,
}

pub(super) struct Columns {
    prefixes: Prefixes,
    kernel: Kernel,
}

impl Columns {
    pub fn new(masks: Masks, method: Method, stats: bool) -> Self {
        let kernel = match method {
            Method::Jump => Kernel::Jump,
            Method::Levels => Kernel::Levels,
            _ if stats => Kernel::Backtrack,
            _ => Kernel::CountOnly,
        };
        Self { prefixes: Prefixes::new(masks), kernel }
    }

    /// The units in runs, each with the number of boards that one of its boards stands for.
    fn weighted(&self) -> Vec<(Range<u64>, u32)> {
        let (n, all) = (self.prefixes.masks.size as u64, self.prefixes.units());
        if self.kernel != Kernel::CountOnly || !self.prefixes.masks.is_plain || n == 0 {
            return vec![(0..all, 1)];
        }
        let [below_middle, to_middle] = [n / 2, n.div_ceil(2)].map(|rows| all / n * rows);
        vec![(0..below_middle, 2), (below_middle..to_middle, 1)]
    }

    /// Adds up what `census` finds in each run of `units`.
    fn tally(
        &self,
        units: &Range<u64>,
        mut census: impl FnMut(&Range<u64>) -> Result<Census, RunError>,
    ) -> Result<Tally, RunError> {
        let (n, mut tally) = (self.prefixes.masks.size, Tally::default());
        for (run, weight) in self.weighted() {
            let units = units.start.max(run.start)..units.end.min(run.end);
            if units.is_empty() {
                continue;
            }
            let boards = census(&units)?;
            tally.add(SOLUTIONS, boards[n] * u128::from(weight));
            match self.kernel {
                Kernel::Backtrack => tally.add(WORK, boards[..n].iter().sum::<u128>() * n as u128),
                Kernel::Levels => (0..n).for_each(|level| tally.add(WORK + level, boards[level + 1])),
                Kernel::CountOnly | Kernel::Jump => {}
            }
        }
        Ok(tally)
    }

    fn census(&self, units: &Range<u64>, context: &Context) -> Result<Census, RunError> {
        let (masks, depth) = (&self.prefixes.masks, self.prefixes.depth);
        let mut census = [0; _];
        let above = if self.kernel == Kernel::Backtrack {
            self.prefixes
                .walk(units, |_, board| backtrack::below(masks, depth, board, &mut census, context.cancel))?
        } else {
            let mut batches = Batches::<{ batches::COUNTING }>::new(masks, context.simd, context.cancel);
            let above = self.prefixes.walk(units, |_, board| batches.push(depth, board))?;
            census = batches.finish(depth)?;
            above
        };
        Ok(std::array::from_fn(|level| above[level] + census[level]))
    }
}

impl Counter for Columns {
    fn units(&self) -> u64 {
        self.weighted().last().map_or(0, |(run, _)| run.end)
    }

    fn seconds(&self) -> f64 {
        let nanoseconds_a_board = match self.kernel {
            Kernel::CountOnly if self.prefixes.masks.is_plain => 0.5,
            Kernel::CountOnly | Kernel::Levels => 1.0,
            Kernel::Backtrack | Kernel::Jump => 8.0,
        };
        self.prefixes.boards() * nanoseconds_a_board * 1e-9
    }

    fn run(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        if self.kernel == Kernel::Jump {
            return jump::run(&self.prefixes, units, context.cancel).map(Tally::from_iter);
        }
        self.tally(units, |units| self.census(units, context))
    }

    fn recheck(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        let search = |units: &Range<u64>| plain::search(&self.prefixes, units, context.cancel);
        if self.kernel == Kernel::Jump {
            let (census, conflicts) = search(units)?;
            let solutions = census[self.prefixes.masks.size];
            return Ok(Tally::from_iter([solutions, solutions + conflicts]));
        }
        self.tally(units, |units| Ok(search(units)?.0))
    }

    fn work(&self, total: &Tally) -> Option<Work> {
        let levels = WORK..WORK + self.prefixes.masks.size;
        match self.kernel {
            Kernel::CountOnly => None,
            Kernel::Backtrack => Some(Work::Total { measure: "placements".into(), amount: total.get(WORK) }),
            Kernel::Jump => Some(Work::Total { measure: "boards".into(), amount: total.get(WORK) }),
            Kernel::Levels => Some(Work::Levels(levels.map(|slot| total.get(slot)).collect())),
        }
    }
}
