//! The colour split.
//!
//! Queens on different colours never share a diagonal, so Q(n) = Σ W(R, C) · B(not R, not C) over the sets R of
//! rows and C of columns, where W and B count one colour's placements on exactly those rows and columns. The
//! idea is from ColorSplit and from pnqueens, both of 2026.
//!
//! Each colour is in turn two quarters of the board, which share nothing but diagonals. So W and B count pairs
//! of quarter placements whose diagonals are disjoint. One quarter is held as [`lists`] and the other as a
//! [`program`], and [`join`] counts the pairs. In a crowded colour few are disjoint, and it is quicker to [`grow`]
//! the first quarter's placements through the other's rows. [`sum`] multiplies the colours for each [`unit`] of the
//! [`numbering`].

mod cost;
mod grow;
mod join;
mod lists;
mod numbering;
mod plain;
mod program;
mod quarter;
mod sum;
mod tile;
mod unit;
mod vector;
mod weights;

use std::ops::Range;

use numbering::Numbering;
use unit::Unit;

use super::board::Masks;
use super::count::{Counter, SOLUTIONS};
use crate::job::{Context, RunError, Tally, Work};

/// The slot of the pairs of a row set and a column set that were taken.
const TERMS: usize = 1;

pub(super) struct Split(Numbering);

impl Split {
    pub fn new(masks: Masks) -> Self {
        Self(Numbering::new(masks))
    }

    fn sum(
        &self,
        units: &Range<u64>,
        mut count: impl FnMut(&Unit) -> Result<u128, RunError>,
    ) -> Result<Tally, RunError> {
        let mut tally = Tally::default();
        for unit in units.clone().filter_map(|number| self.0.unit(number)) {
            tally.add(SOLUTIONS, count(&unit)?);
            tally.add(TERMS, unit.terms());
        }
        Ok(tally)
    }
}

impl Counter for Split {
    fn units(&self) -> u64 {
        self.0.units()
    }

    fn seconds(&self) -> f64 {
        let Masks { size, open, is_plain } = self.0.masks;
        let on_plain_board = (0..size).fold(6e-15, |seconds, _| seconds * 5.5);
        // Constraints take away the symmetries, and save less work than they remove squares.
        let kept = open[..size].iter().map(|open| f64::from(open.count_ones()) / size as f64);
        if is_plain { on_plain_board } else { 8.0 * on_plain_board * kept.product::<f64>().sqrt().max(0.02) }
    }

    fn relative_cost(&self, units: &Range<u64>) -> f64 {
        units.clone().filter_map(|number| self.0.unit(number)).map(|unit| cost::nanoseconds(&unit)).sum()
    }

    fn run(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        self.sum(units, |unit| vector::dispatch(context.simd, sum::Sum::new(&self.0.masks, unit, context)))
    }

    fn recheck(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        self.sum(units, |unit| plain::count(&self.0.masks, unit, context.cancel))
    }

    fn work(&self, total: &Tally) -> Option<Work> {
        Some(Work::Total { measure: "terms".into(), amount: total.get(TERMS) })
    }
}
