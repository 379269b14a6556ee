//! What neighbouring units share: the quarters of their tile's sets of far rows.

use super::grow::Grower;
use super::lists::Lists;
use super::program::Program;
use super::quarter::{Lines, Quarter, Set};
use super::unit::{Far, Unit};
use super::vector::Vector;
use crate::job::{Cancel, RunError};
use crate::queens::board::Masks;

/// What a set of far rows gives.
#[derive(Default)]
pub struct Quarters {
    /// The major colour's far quarter and its twin, if they are to be grown.
    pub twins: Vec<Quarter>,
    /// The same, if they are to be joined.
    pub programs: Vec<Program>,
    /// The minor colour's near quarter.
    pub minor: Lists,
}

#[derive(Default)]
pub struct Tile {
    /// The board, the near lines, and the sets of far rows, near columns and far columns that it was built for.
    built_for: Option<(Masks, Lines, [Vec<Set>; 3])>,
    quarters: Vec<Option<Quarters>>,
}

impl Tile {
    /// The quarters for each of the unit's sets of far rows. Those that no earlier unit needed are built now.
    pub fn quarters<V: Vector>(
        &mut self,
        masks: &Masks,
        unit: &Unit,
        grower: &mut Grower,
        cancel: &Cancel,
    ) -> Result<Vec<(Far, &Quarters)>, RunError> {
        let sets = [unit.tile, unit.lane_block, unit.block].map(Vec::from);
        let built_for = Some((*masks, unit.near_lines, sets));
        if self.built_for != built_for {
            (self.built_for, self.quarters) = (built_for, unit.tile.iter().map(|_| None).collect());
        }
        for far in &unit.fars {
            if self.quarters[far.place].is_none() {
                self.quarters[far.place] = Some(Quarters::build::<V>(masks, unit, far.rows, grower, cancel)?);
            }
        }
        Ok(unit.fars.iter().filter_map(|far| Some((*far, self.quarters[far.place].as_ref()?))).collect())
    }
}

impl Quarters {
    fn build<V: Vector>(
        masks: &Masks,
        unit: &Unit,
        rows: Set,
        grower: &mut Grower,
        cancel: &Cancel,
    ) -> Result<Self, RunError> {
        let (lines, mut quarters) = (unit.near_lines.other(), Self::default());
        let twins = Quarter::twins(masks, unit.is_folded, lines, rows, 1);
        if unit.shape().is_tight() {
            quarters.twins = twins;
        } else {
            quarters.programs = Program::build_each::<V>(twins, unit.block, cancel)?;
        }
        let twins = Quarter::twins(masks, unit.is_folded, lines, lines.complement(rows), 0);
        let wanted = Lines { parity: 0, ..lines }.complements(unit.lane_block);
        quarters.minor.build::<V>(&twins, &wanted, grower, cancel)?;
        Ok(quarters)
    }
}
