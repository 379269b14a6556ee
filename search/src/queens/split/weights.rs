//! What each placement of a major colour that is grown adds to the sum: the minor colour's count, times the number
//! of terms that its own stands for.

use std::ops::Range;

use super::grow::Grower;
use super::quarter::{Quarter, Set};
use super::vector::{MOST_LANES, Vector};

/// The largest count that still fits once it is weighted.
pub const LARGEST_COUNT: u64 = (u32::MAX >> 6) as u64;

/// The lanes that grow together, where there are labels for them. Fewer would not fill a small board's batches.
const GROUP: usize = 8;

/// No sum of two 16-bit numbers reaches this, so a look-up needs no check of its bounds.
const REACH: usize = 1 << 17;

/// Some classes, and the number of terms that each of theirs stands for in each lane.
pub type Factors = (Range<usize>, [u32; MOST_LANES]);

/// The weights of one vector's lanes.
pub struct Weights {
    /// By group of lanes, then set of far rows, then class, then lane. The class after the last weighs nothing.
    table: Vec<u32>,
    /// For each value of a placement's columns, where its class starts.
    starts: Box<[u16; 1 << Set::BITS]>,
    /// The lanes in a group.
    pub group: usize,
    fars: usize,
    classes: usize,
}

impl Default for Weights {
    fn default() -> Self {
        Self { table: Vec::new(), starts: bytemuck::zeroed_box(), group: 1, fars: 0, classes: 0 }
    }
}

impl Weights {
    /// Makes room for `fars` quarters like `far`, whose sets of columns `wanted` are the classes.
    pub fn reset<V: Vector>(&mut self, far: &Quarter, fars: usize, wanted: &[Set]) {
        let (group, classes) = (Grower::labels(far.width).min(GROUP), wanted.len());
        (self.group, self.fars, self.classes) = (group, fars, classes);
        self.starts
            .iter_mut()
            .zip(far.places(wanted))
            .for_each(|(start, place)| *start = place * group as u16);
        let len = V::LANES * fars * (classes + 1);
        self.table.resize(self.table.len().max(len + REACH), 0);
        self.table[..len].chunks_mut((classes + 1) * group).for_each(|part| part[classes * group..].fill(0));
    }

    fn part(&self, group: usize, far: usize) -> usize {
        (group * self.fars + far) * (self.classes + 1) * self.group
    }

    /// `counts` has each class's lanes, none over [`LARGEST_COUNT`].
    pub fn set<V: Vector, T: Copy + Into<u64>>(&mut self, far: usize, counts: &[T], factors: &Factors) {
        V::with_instructions(
            #[inline(always)]
            || match self.group {
                GROUP => self.set_as::<V, T, GROUP>(far, counts, factors),
                4 => self.set_as::<V, T, 4>(far, counts, factors),
                _ => self.set_as::<V, T, 1>(far, counts, factors),
            },
        );
    }

    #[inline(always)]
    fn set_as<V: Vector, T: Copy + Into<u64>, const LANES: usize>(
        &mut self,
        far: usize,
        counts: &[T],
        (classes, factors): &Factors,
    ) {
        for (group, &factors) in factors[..V::LANES].as_chunks::<LANES>().0.iter().enumerate() {
            let part = self.part(group, far);
            let weights = &mut self.table[part..].as_chunks_mut::<LANES>().0[classes.clone()];
            for (weights, counts) in weights.iter_mut().zip(counts.chunks_exact(V::LANES).skip(classes.start))
            {
                let counts = counts.as_chunks::<LANES>().0[group];
                *weights = std::array::from_fn(|lane| counts[lane].into() as u32 * factors[lane]);
            }
        }
    }

    /// The total weight of placements, each tagged with its columns and its lane in `group`.
    #[inline(never)]
    pub fn total(&self, group: usize, far: usize, tags: &[[u16; 2]]) -> u64 {
        let weights = &self.table[self.part(group, far)..][..REACH];
        let place =
            |&[cols, lane]: &[u16; 2]| usize::from(self.starts[usize::from(cols)]) + usize::from(lane);
        tags.iter().map(|tag| u64::from(weights[place(tag)])).sum()
    }
}
