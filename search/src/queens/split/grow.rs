//! Grows placements a row at a time, in batches, with no branch that depends on one placement.
//!
//! Where few pairs of quarter placements are disjoint, testing them all is waste. Here the near placements are
//! extended through the far rows, so the work follows those that survive. Sets of far rows that begin alike share it.
//!
//! A *bud* is a placement with the columns that are free in its next row, of which there is at least one. It stands
//! for the placement that takes the lowest of them.

use std::ops::Range;

use bytemuck::{Zeroable, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::quarter::{Key, Quarter, Row, Set};
use super::vector::{MOST_WIDE_LANES as WIDEST, Vector};
use crate::job::{Cancel, RunError};

/// The most buds that are extended together.
const BATCH: usize = 2048;
const ROOM: usize = BATCH * Set::BITS as usize + 5 * WIDEST;

/// A bud has three fields. The first holds, from its lowest bit, the free columns, the taken ones and a label.
const STATE: usize = 0;
const SUMS: usize = 1;
const DIFFERENCES: usize = 2;
const FIELDS: usize = 3;

/// What is wanted of grown placements, as a number of fields.
pub const TAGS: usize = 1;
pub const KEYS: usize = FIELDS;

/// Fills a vector. It has no free column, and never will.
const BARREN: [u32; FIELDS] = [0, u32::MAX, u32::MAX];

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Buds {
    fields: [[u32; ROOM]; FIELDS],
}

impl Buds {
    #[inline(always)]
    fn load<V: Vector, const N: usize>(&self, at: usize) -> [V; N] {
        assert!(at <= ROOM - WIDEST);
        std::array::from_fn(|field| {
            pod_read_unaligned(cast_slice(&self.fields[field][at..at + V::WIDE_LANES]))
        })
    }

    #[inline(always)]
    fn store<V: Vector, const N: usize>(&mut self, at: usize, buds: [V; N]) {
        assert!(at <= ROOM - WIDEST);
        for (field, values) in self.fields.iter_mut().zip(&buds) {
            cast_slice_mut(&mut field[at..at + V::WIDE_LANES]).copy_from_slice(bytes_of(values));
        }
    }

    /// Appends those of `buds` whose lane of `free` is not zero.
    #[inline(always)]
    fn push<V: Vector, const N: usize>(&mut self, len: &mut usize, buds: [V; N], free: V) {
        assert!(*len <= ROOM - WIDEST);
        let mut fields = self.fields.iter_mut().filter_map(|field| field[*len..].first_chunk_mut());
        let room = std::array::from_fn(|_| fields.next().expect("there are N fields, each with room"));
        *len += V::pack(buds, free, room);
    }

    #[inline(always)]
    fn pad<V: Vector, const N: usize>(&mut self, len: usize) {
        self.store::<V, N>(len, std::array::from_fn(|field| V::splat(BARREN[field])));
    }

    /// Takes the first `N` fields of all buds of `step` that come of the `parents` in `from`, and counts them.
    #[inline(always)]
    fn fill<V: Vector, const N: usize>(
        &mut self,
        from: &Self,
        parents: Range<usize>,
        [before, step]: [Step<V>; 2],
    ) -> usize {
        let mut len = 0;
        for at in parents.step_by(V::WIDE_LANES) {
            let mut placed = before.place(from.load(at));
            let free = step.free(placed);
            placed[STATE] = placed[STATE].or(free);
            self.push::<V, N>(&mut len, std::array::from_fn(|field| placed[field]), free);
        }
        self.branch::<V, N>(len, step.free)
    }

    /// Places the queens that the buds of `step` stand for, and turns their states into [tags](Grown::tags).
    #[inline(always)]
    fn ripen<V: Vector, const N: usize>(&mut self, len: usize, step: Step<V>) {
        for at in (0..len).step_by(V::WIDE_LANES) {
            let mut placed = step.place(self.load(at));
            let taken = placed[STATE].shr(step.width);
            placed[STATE] = taken.and(step.free).or(taken.shr(step.width).shl(V::splat(Set::BITS)));
            self.store::<V, N>(at, std::array::from_fn(|field| placed[field]));
        }
    }

    /// Adds a bud for each further free column of the first `len`, and gives their number then.
    #[inline(always)]
    fn branch<V: Vector, const N: usize>(&mut self, mut len: usize, free: V) -> usize {
        let mut at = 0;
        loop {
            while at + V::WIDE_LANES <= len {
                self.branch_at::<V, N>(at, &mut len, free);
                at += V::WIDE_LANES;
            }
            self.pad::<V, N>(len);
            if at == len {
                return len;
            }
            self.branch_at::<V, N>(std::mem::replace(&mut at, len), &mut len, free);
        }
    }

    #[inline(always)]
    fn branch_at<V: Vector, const N: usize>(&mut self, at: usize, len: &mut usize, free: V) {
        let mut buds = self.load::<V, N>(at);
        buds[STATE] = buds[STATE].without_lowest();
        self.push(len, buds, buds[STATE].and(free));
    }
}

/// A row's constants, in each lane.
#[derive(Clone, Copy)]
struct Step<V> {
    width: V,
    /// The bits of a state that hold free columns.
    free: V,
    open: V,
    diagonals: [V; 2],
    /// The two places of a folded column among the taken ones, and how far the first free column is from the last.
    folded: V,
    across: V,
}

impl<V: Vector> Step<V> {
    #[inline(always)]
    fn new(quarter: &Quarter, row: Row) -> Self {
        let (width, [sum, difference]) = (quarter.width as u32, row.diagonals(0));
        Self {
            width: V::splat(width),
            free: V::splat((1 << width) - 1),
            open: V::splat(row.open.into()),
            diagonals: [V::splat(sum as u32), V::splat(difference.saturating_sub(quarter.sums) as u32)],
            folded: V::splat(u32::from(row.folded) << width),
            across: V::splat((2 * width).saturating_sub(1)),
        }
    }

    /// The placements that buds of this row stand for, with no column free.
    #[inline(always)]
    fn place(self, [state, sums, differences]: [V; FIELDS]) -> [V; FIELDS] {
        let queen = state.without(state.without_lowest()).and(self.free);
        let twin = queen.shl(self.across).or(queen.shl(V::splat(1))).and(self.folded);
        let state = state.without(self.free).or(queen.shl(self.width)).or(twin);
        [state, sums.or(queen.shl(self.diagonals[0])), differences.or(queen.shl(self.diagonals[1]))]
    }

    #[inline(always)]
    fn free(self, [state, sums, differences]: [V; FIELDS]) -> V {
        let attacked = sums.shr(self.diagonals[0]).or(differences.shr(self.diagonals[1]));
        self.open.without(attacked.or(state.shr(self.width)))
    }
}

/// The rows to grow through, and which of the caller's sets of rows they are.
pub type Path<'a> = (&'a Quarter, usize);

/// Placements that have come through all rows of a path.
pub struct Grown<'a> {
    /// The path's number.
    pub number: usize,
    /// The columns that each takes, and its root's label.
    pub tags: &'a [[u16; 2]],
    diagonals: [&'a [u32]; 2],
    sums: usize,
}

impl Grown<'_> {
    /// Their keys, if these were asked for.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let [sums, differences] = self.diagonals;
        sums.iter().zip(differences).map(|(&low, &high)| Key::from(low) | Key::from(high) << self.sums)
    }
}

/// A thread's working memory: buds for each row.
#[derive(Default)]
pub struct Grower {
    levels: Vec<Box<Buds>>,
}

impl Grower {
    /// How many labels there is room for, in a quarter of this width.
    pub fn labels(width: usize) -> usize {
        1 << (u32::BITS - 2 * width as u32).min(Set::BITS)
    }

    /// Extends each labelled root in every way through the rows of each of `paths`, which have equally many.
    /// Neighbouring paths share the rows with which both begin. `N` is [`TAGS`] or [`KEYS`].
    pub fn grow<V: Vector, const N: usize>(
        &mut self,
        roots: impl IntoIterator<Item = (usize, Key)>,
        paths: &[Path],
        cancel: &Cancel,
        mut visit: impl FnMut(Grown),
    ) -> Result<(), RunError> {
        let Some(&(quarter, _)) = paths.first() else { return Ok(()) };
        while self.levels.len() <= quarter.rows.len() {
            self.levels.push(bytemuck::zeroed_box());
        }
        let mut roots = roots.into_iter();
        loop {
            let (buds, mut len) = (&mut self.levels[0], 0);
            for (label, key) in roots.by_ref().take(BATCH) {
                buds.fields[STATE][len] = ((label as u64) << (2 * quarter.width)) as u32;
                buds.fields[SUMS][len] = key as u32;
                buds.fields[DIFFERENCES][len] = (key >> quarter.sums) as u32;
                len += 1;
            }
            if len == 0 {
                return Ok(());
            }
            buds.pad::<V, FIELDS>(len);
            descend::<V, N>(&mut self.levels, len, paths, 0, cancel, &mut visit)?;
        }
    }
}

/// The first of `levels` has `len` buds of the row before `depth`, up to which the `paths` agree.
fn descend<V: Vector, const N: usize>(
    levels: &mut [Box<Buds>],
    len: usize,
    paths: &[Path],
    depth: usize,
    cancel: &Cancel,
    visit: &mut impl FnMut(Grown),
) -> Result<(), RunError> {
    let (Some((buds, deeper)), 1..) = (levels.split_first_mut(), len) else { return Ok(()) };
    let quarter = paths[0].0;
    let before = depth.checked_sub(1).map_or(Row::default(), |row| quarter.rows[row]);
    if depth == quarter.rows.len() {
        V::with_instructions(
            #[inline(always)]
            || buds.ripen::<V, N>(len, Step::new(quarter, before)),
        );
        let tags = cast_slice(&buds.fields[STATE][..len]);
        let diagonals =
            [SUMS, DIFFERENCES].map(|field| &buds.fields[field][..if field < N { len } else { 0 }]);
        paths.iter().for_each(|&(_, number)| visit(Grown { number, tags, diagonals, sums: quarter.sums }));
        return Ok(());
    }
    let batch = len.div_ceil(len.div_ceil(BATCH)).next_multiple_of(WIDEST);
    for start in (0..len).step_by(batch) {
        cancel.check()?;
        for paths in paths.chunk_by(|a, b| a.0.rows[depth] == b.0.rows[depth]) {
            let (parents, next, row) =
                (start..len.min(start + batch), &mut deeper[0], paths[0].0.rows[depth]);
            let found = V::with_instructions(
                #[inline(always)]
                || {
                    let steps = [Step::<V>::new(quarter, before), Step::new(quarter, row)];
                    if depth + 1 == quarter.rows.len() {
                        next.fill::<V, N>(buds, parents, steps)
                    } else {
                        next.fill::<V, FIELDS>(buds, parents, steps)
                    }
                },
            );
            descend::<V, N>(deeper, found, paths, depth + 1, cancel, visit)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simd;
    use crate::queens::Board;
    use crate::queens::board::Masks;
    use crate::queens::split::quarter::{Lines, Queens, complete};
    use crate::queens::split::vector::{Kernel, dispatch};

    struct Growth<'a>(&'a [(usize, Key)], &'a [Path<'a>]);

    impl Kernel for Growth<'_> {
        type Output = Vec<(usize, [u16; 2], Key)>;

        fn run<V: Vector>(self) -> Self::Output {
            let mut found = Vec::new();
            let visit = |grown: Grown| {
                found.extend(grown.tags.iter().zip(grown.keys()).map(|(&tag, key)| (grown.number, tag, key)))
            };
            Grower::default()
                .grow::<V, KEYS>(self.0.iter().copied(), self.1, &Cancel::default(), visit)
                .unwrap();
            found.sort_unstable();
            found
        }
    }

    /// No whole count in the tests is of a board so wide that its columns leave little room for labels.
    #[test]
    fn the_widest_quarters_grow_as_a_plain_search_fills_them() {
        for (size, is_folded) in [(26, true), (28, true), (29, false), (30, true), (31, false), (32, false)] {
            for (parity, col_parity) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let (masks, lines) =
                    (Masks::new(&Board::plain(size as u32)).unwrap(), Lines { size, parity });
                let last = 1 << (lines.len() - 1);
                let twins = |rows| Quarter::twins(&masks, is_folded, lines, rows, col_parity);
                let quarters: Vec<_> = [0b1100_0001, 0b1100_0000 | last, 0b1000_0001 | last]
                    .into_iter()
                    .flat_map(twins)
                    .collect();
                let paths: Vec<Path> = quarters.iter().zip(0..).collect();
                let other =
                    &Quarter::twins(&masks, is_folded, lines.other(), 0b1_0000_0001, 1 - col_parity)[0];
                let (mut roots, labels) = (Vec::new(), Grower::labels(quarters[0].width));
                complete(&other.rows, Queens::default(), &mut |queens| {
                    roots.push((roots.len() / 17 % labels, queens.key))
                });
                let roots: Vec<_> = roots.into_iter().step_by(17).collect();

                let mut expected = Vec::new();
                for (&(quarter, number), &(label, key)) in
                    paths.iter().flat_map(|path| roots.iter().map(move |root| (path, root)))
                {
                    complete(&quarter.rows, Queens { key, ..Queens::default() }, &mut |queens| {
                        expected.push((number, [queens.cols, label as u16], queens.key))
                    });
                }
                expected.sort_unstable();
                assert!(expected.len() > 4 * BATCH);
                for simd in Simd::available() {
                    assert!(
                        dispatch(simd, Growth(&roots, &paths)) == expected,
                        "{size} {parity} {col_parity} {simd:?}"
                    );
                }
            }
        }
    }
}
