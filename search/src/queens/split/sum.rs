//! One unit's part of Σ W · B.

use std::array::from_fn;

use bytemuck::cast_slice;

use super::grow::{Grower, Path, TAGS};
use super::join::Join;
use super::lists::{Lists, Words};
use super::program::Program;
use super::quarter::{Lines, Quarter};
use super::tile::{Quarters, Tile};
use super::unit::{Far, Lane, Unit};
use super::vector::{Kernel, MOST_LANES, Vector};
use super::weights::{Factors, LARGEST_COUNT, Weights};
use crate::job::{Cancel, Context, RunError, Scratch};
use crate::queens::board::Masks;

/// What a thread keeps between units.
struct Workshop<V> {
    tile: Tile,
    near: Lists,
    tools: Tools<V>,
}

impl<V: Vector> Default for Workshop<V> {
    fn default() -> Self {
        let (join, grower, weights, major, minor) = Default::default();
        Self {
            tile: Tile::default(),
            near: Lists::default(),
            tools: Tools { join, grower, weights, major, minor },
        }
    }
}

struct Tools<V> {
    join: Join<V>,
    grower: Grower,
    weights: Weights,
    /// Each colour's counts.
    major: Vec<V>,
    minor: Vec<V>,
}

pub struct Sum<'a> {
    terms: Terms<'a>,
    scratch: &'a mut Scratch,
}

impl<'a> Sum<'a> {
    pub fn new(masks: &'a Masks, unit: &'a Unit, context: &'a mut Context) -> Self {
        Self {
            terms: Terms { masks, unit, cancel: context.cancel, ceiling: u16::MAX },
            scratch: context.scratch,
        }
    }
}

impl Kernel for Sum<'_> {
    type Output = Result<u128, RunError>;

    fn run<V: Vector>(self) -> Self::Output {
        self.terms.sum(self.scratch.get::<Workshop<V>>())
    }
}

#[derive(Clone, Copy)]
struct Terms<'a> {
    masks: &'a Masks,
    unit: &'a Unit<'a>,
    cancel: &'a Cancel,
    /// A 16-bit count that reaches this may have saturated.
    ceiling: u16,
}

impl Terms<'_> {
    fn sum<V: Vector>(self, Workshop { tile, near, tools }: &mut Workshop<V>) -> Result<u128, RunError> {
        let Self { masks, unit, cancel, .. } = self;
        let twins =
            |rows, col_parity| Quarter::twins(masks, unit.is_folded, unit.near_lines, rows, col_parity);
        let wanted = Lines { parity: 1, ..unit.near_lines }.complements(&unit.block[..unit.classes]);
        let minor_far =
            Program::build_each::<V>(twins(unit.near_lines.complement(unit.near_rows), 1), &wanted, cancel)?;
        if minor_far.iter().all(|program| program.is_empty) {
            return Ok(0);
        }
        let wanted = Vec::from_iter(unit.lanes.iter().map(|lane| lane.cols));
        near.build::<V>(&twins(unit.near_rows, 0), &wanted, &mut tools.grower, cancel)?;
        let lanes = unit.lanes.iter().enumerate().map(|(index, lane)| (*lane, near.words(index)));
        let lanes = Vec::from_iter(lanes.filter(|(_, words)| !words.is_empty()));
        if lanes.is_empty() {
            return Ok(0);
        }
        let fars = tile.quarters::<V>(masks, unit, &mut tools.grower, cancel)?;
        let is_tight = unit.shape().is_tight();
        if is_tight {
            tools.weights.reset::<V>(&fars[0].1.twins[0], fars.len(), &unit.block[..unit.classes]);
        }

        let mut total = 0;
        for lanes in lanes.chunks(V::LANES) {
            let (lanes, near): (Vec<_>, Vec<_>) = lanes.iter().copied().unzip();
            let fars =
                fars.iter().copied().filter(|far| lanes.iter().any(|lane| is_live(far, lane))).collect();
            let bundle = Bundle { terms: self, lanes, near, fars, minor_far: &minor_far };
            total += if is_tight { bundle.grow(tools) } else { bundle.join(tools) }?;
        }
        Ok(total / unit.images().pow(2) as u128)
    }
}

/// Whether any term of these far rows and near columns may add to the sum.
fn is_live((far, quarters): &(Far, &Quarters), lane: &Lane) -> bool {
    far.counts_with(lane) && !quarters.minor.words(lane.place).is_empty()
}

/// The terms of as many lanes as a vector has.
struct Bundle<'a> {
    terms: Terms<'a>,
    lanes: Vec<Lane>,
    /// The major colour's list for each lane.
    near: Vec<&'a Words>,
    fars: Vec<(Far, &'a Quarters)>,
    minor_far: &'a [Program],
}

impl<'a> Bundle<'a> {
    /// The classes that take each of a term's two weights, and that weight in each lane.
    fn weights(&self, far: &Far) -> [Factors; 2] {
        let Unit { ties, classes, .. } = *self.terms.unit;
        let weights = |kind: usize| {
            from_fn(|lane| self.lanes.get(lane).map_or(0, |lane| far.weights(lane)[kind].into()))
        };
        [(0..ties, weights(0)), (ties..classes, weights(1))]
    }

    fn minor_near(&self, quarters: &'a Quarters) -> Vec<&'a Words> {
        self.lanes.iter().map(|lane| quarters.minor.words(lane.place)).collect()
    }

    /// Joins the quarters of each colour, and multiplies the counts.
    fn join<V: Vector>(&self, Tools { join, major, minor, .. }: &mut Tools<V>) -> Result<u128, RunError> {
        let (Terms { unit, cancel, ceiling, .. }, mut total) = (self.terms, 0);
        let programs = Vec::from_iter(self.fars.iter().map(|(_, quarters)| &quarters.programs[..]));
        join.count(&self.near, &programs, unit.classes, major, cancel)?;
        for (major, (far, quarters)) in major.chunks(unit.classes).zip(&self.fars) {
            let minor_near = self.minor_near(quarters);
            join.count(&minor_near, &[self.minor_far], unit.classes, minor, cancel)?;
            let [major, minor]: [&[u16]; 2] = [major, minor].map(cast_slice);
            total += if reaches::<V>(major, ceiling) || reaches::<V>(minor, ceiling) {
                let major =
                    join.count_wide((&self.near, &quarters.programs), unit.classes, ceiling, cancel)?;
                let minor = join.count_wide((&minor_near, self.minor_far), unit.classes, ceiling, cancel)?;
                self.dot::<V, _, _>(far, &major, &minor, |major, minor| u128::from(major) * u128::from(minor))
            } else {
                self.dot::<V, _, _>(far, major, minor, |major, minor| {
                    u64::from(u32::from(major) * u32::from(minor))
                })
            };
        }
        Ok(total)
    }

    /// The weighted sum of the products of two colours' counts. `P` holds 2^16 products.
    fn dot<V: Vector, T: Copy, P: Copy + Default + std::ops::AddAssign + Into<u128>>(
        &self,
        far: &Far,
        major: &[T],
        minor: &[T],
        multiply: impl Fn(T, T) -> P,
    ) -> u128 {
        let mut total = 0;
        for (classes, weights) in self.weights(far) {
            let [major, minor] =
                [major, minor].map(|counts| &counts[classes.start * V::LANES..classes.end * V::LANES]);
            let sums = V::with_instructions(
                #[inline(always)]
                || {
                    let mut sums = [P::default(); MOST_LANES];
                    for (major, minor) in major.chunks_exact(V::LANES).zip(minor.chunks_exact(V::LANES)) {
                        for lane in 0..V::LANES {
                            sums[lane] += multiply(major[lane], minor[lane]);
                        }
                    }
                    sums
                },
            );
            total += sums
                .into_iter()
                .zip(weights)
                .map(|(sum, weight)| sum.into() * u128::from(weight))
                .sum::<u128>();
        }
        total
    }

    /// Joins the minor colour's quarters, and adds the count that goes with each major placement as it is grown.
    fn grow<V: Vector>(&self, tools: &mut Tools<V>) -> Result<u128, RunError> {
        self.weigh(tools)?;
        let group = tools.weights.group;
        let mut total = 0;
        for (index, (lanes, near)) in self.lanes.chunks(group).zip(self.near.chunks(group)).enumerate() {
            let fars =
                self.fars.iter().zip(0..).filter(|(far, _)| lanes.iter().any(|lane| is_live(far, lane)));
            let paths: Vec<Path> = fars
                .flat_map(|((_, quarters), far)| quarters.twins.iter().map(move |twin| (twin, far)))
                .collect();
            let roots = near
                .iter()
                .zip(0..)
                .flat_map(|(words, label)| words.as_flattened().iter().map(move |&key| (label, key)));
            tools.grower.grow::<V, TAGS>(roots, &paths, self.terms.cancel, |grown| {
                total += u128::from(tools.weights.total(index, grown.number, grown.tags));
            })?;
        }
        Ok(total)
    }

    fn weigh<V: Vector>(&self, Tools { join, minor, weights, .. }: &mut Tools<V>) -> Result<(), RunError> {
        let Terms { unit, cancel, ceiling, .. } = self.terms;
        for (index, (far, quarters)) in self.fars.iter().enumerate() {
            let minor_near = self.minor_near(quarters);
            join.count(&minor_near, &[self.minor_far], unit.classes, minor, cancel)?;
            let (minor, factors): (&[u16], _) = (cast_slice(minor), self.weights(far));
            if reaches::<V>(minor, ceiling) {
                let minor = join.count_wide((&minor_near, self.minor_far), unit.classes, ceiling, cancel)?;
                if minor.iter().any(|&count| count > LARGEST_COUNT) {
                    return Err(RunError::Overflow("the weight of a placement"));
                }
                factors.iter().for_each(|factors| weights.set::<V, _>(index, &minor, factors));
            } else {
                factors.iter().for_each(|factors| weights.set::<V, _>(index, minor, factors));
            }
        }
        Ok(())
    }
}

fn reaches<V: Vector>(counts: &[u16], ceiling: u16) -> bool {
    V::with_instructions(
        #[inline(always)]
        || counts.iter().fold(0, |largest, &count| count.max(largest)) >= ceiling,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simd;
    use crate::queens::Board;
    use crate::queens::split::numbering::Numbering;
    use crate::queens::split::vector::dispatch;

    #[test]
    fn counts_that_reach_the_ceiling_are_widened_or_reported() {
        for (size, is_tight) in [(19, false), (21, true)] {
            let numbering = Numbering::new(Masks::new(&Board::plain(size)).unwrap());
            let mut units = (0..numbering.units()).rev().filter_map(|number| numbering.unit(number));
            let is_near_even =
                |unit: &Unit| unit.near_lines.parity == 1 && unit.near_rows.count_ones() == size / 2 - 4;
            let unit = units.find(|unit| is_near_even(unit) && unit.lanes.len() > 60).unwrap();
            assert_eq!(unit.shape().is_tight(), is_tight);
            let (masks, cancel) = (&numbering.masks, &Cancel::default());
            for simd in Simd::available() {
                let sum = |ceiling| {
                    let terms = Terms { masks, unit: &unit, cancel, ceiling };
                    dispatch(simd, Sum { terms, scratch: &mut Scratch::default() })
                };
                // The lowest ceiling that single words stay under is one that whole lists reach.
                let ceilings = Vec::from_iter(1..500);
                let lowest = ceilings[ceilings.partition_point(|&ceiling| sum(ceiling).is_err())];
                assert_eq!(sum(lowest).unwrap(), sum(u16::MAX).unwrap());
                assert!(matches!(sum(lowest - 1), Err(RunError::Overflow(_))));
            }
        }
    }
}
