//! How the sum over row sets and column sets is cut into units, and which of its terms symmetry stands in for.
//!
//! The *major* colour is the one with at least half of the queens. Its *near* quarter lies in the even columns
//! and its *far* quarter in the odd ones, so a term of the sum is four sets: near rows, far rows, near columns
//! and far columns. The minor colour has their complements.
//!
//! A unit is one set of near rows, a tile of sets of far rows, and a block of each kind of column set. Numbers
//! run through the near rows first, so that neighbouring units share what is built for a [tile](super::tile).
//!
//! A plain even board is also *folded*. Mirror all rows but the last, and a term becomes another in which the
//! colour without the last row has the same counts. For the other colour it is as if that row had moved to just
//! before the first. So the two terms are computed as one, in which the last row may stand at either end, and
//! only one of the colours costs more than before. The same goes for columns.

use std::ops::Range;
use std::sync::OnceLock;

use super::cost::Shape;
use super::quarter::{Lines, Set, choose};
use super::unit::{Far, Lane, Unit, weight};
use crate::queens::board::{Masks, bits};

/// Folding adds a line, which a larger board's keys have no room for.
const LARGEST_FOLDED: usize = 30;

/// A list cut into equal pieces.
#[derive(Clone, Copy)]
struct Cut {
    len: usize,
    pieces: usize,
}

impl Cut {
    fn new(len: usize, largest_piece: usize) -> Self {
        Self { len, pieces: len.div_ceil(largest_piece.max(1)) }
    }

    fn piece(self, index: usize) -> Range<usize> {
        self.len * index / self.pieces..self.len * (index + 1) / self.pieces
    }
}

/// The units in which the major colour has a given number of queens in each quarter.
struct Section {
    first_unit: u64,
    symmetry: Symmetry,
    near_lines: Lines,
    near_queens: usize,
    far_queens: usize,
    near_rows: usize,
    tiles: Cut,
    lane_blocks: Cut,
    class_blocks: Cut,
    sets: OnceLock<Sets>,
}

/// A section's sets in the order of its units.
struct Sets {
    near_rows: Vec<Set>,
    far_rows: Vec<Set>,
    near_cols: Vec<Set>,
    far_cols: Vec<Set>,
    /// The [`rank`] of each set of lines of either parity.
    ranks: Vec<[u64; 2]>,
}

pub struct Numbering {
    pub masks: Masks,
    sections: Vec<Section>,
}

/// Whether queens of one colour may fit in rows at these [offsets](Lines::offset).
///
/// Measured from their means, Σ(r + c)² + Σ(r - c)² = 2Σr² + 2Σc². The left side is least when the diagonals
/// taken are neighbours, and Σc² is at most what the outermost columns give.
fn colour_can_hold(size: usize, rows: impl Iterator<Item = i64>) -> bool {
    let (mut queens, mut sum, mut squares) = (0i64, 0, 0);
    for (row, col) in rows.zip(outermost(size)) {
        (queens, sum, squares) = (queens + 1, sum + row, squares + row * row + col * col);
    }
    4 * queens * (queens.pow(3) - queens) <= 3 * (queens * squares - sum * sum)
}

/// The offsets of all lines, from the edges inward.
fn outermost(size: usize) -> impl Iterator<Item = i64> {
    (0..size as i64).map(move |index| (size as i64 - 1 - index / 2 * 2) * (1 - index % 2 * 2))
}

impl Numbering {
    pub fn new(masks: Masks) -> Self {
        let (size, half) = (masks.size, masks.size / 2);
        let symmetry = Symmetry::of(&masks);
        let mut numbering = Self { masks, sections: Vec::new() };
        for in_odd_rows in 0..=half {
            let white = 2 * in_odd_rows + size % 2;
            let (parity, near_queens, far_queens) = if 2 * white >= size {
                (0, white - in_odd_rows, in_odd_rows)
            } else {
                (1, half - in_odd_rows, half - in_odd_rows)
            };
            // On a plain even board, a mirror swaps the colours.
            let is_mirrored = parity == 1 && masks.is_plain && size % 2 == 0;
            // An odd number of outermost rows is off centre, so they are taken in pairs, for a weaker bound.
            let queens = (near_queens + far_queens) / 2 * 2;
            if !is_mirrored && colour_can_hold(size, outermost(size).take(queens)) {
                let section = Section::new(
                    numbering.units(),
                    symmetry,
                    Lines { size, parity },
                    near_queens,
                    far_queens,
                );
                numbering.sections.push(section);
            }
        }
        numbering
    }

    pub fn units(&self) -> u64 {
        self.sections.last().map_or(0, |section| section.first_unit + section.units())
    }

    /// `None` if other units stand in for all of its terms.
    pub fn unit(&self, number: u64) -> Option<Unit<'_>> {
        let section = self.sections.iter().rfind(|section| section.first_unit <= number)?;
        section.unit(number - section.first_unit)
    }
}

/// How the board's eight symmetries act on the four sets of a term.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symmetry {
    /// The board has constraints, so every term is computed.
    None,
    /// Mirrors swap parities and colours. Some symmetry brings any of the four sets to the near rows, so only
    /// terms whose near rows rank highest are computed.
    Even,
    /// The same, on a folded board.
    Folded,
    /// Mirrors reverse the rows' sets or the columns'. Transposing swaps the near columns with the even rows,
    /// so only terms in which those columns rank no higher are computed.
    Odd,
}

impl Symmetry {
    fn of(masks: &Masks) -> Self {
        match (masks.is_plain && masks.size > 1, masks.size % 2) {
            (false, _) => Self::None,
            (true, 0) if masks.size <= LARGEST_FOLDED => Self::Folded,
            (true, 0) => Self::Even,
            (true, _) => Self::Odd,
        }
    }

    /// The sets of near rows or near columns that are computed.
    fn near_sets(self, lines: Lines, members: usize) -> Vec<Set> {
        lines.sets(members).filter(|&set| !self.pairs_mirror_images() || set <= lines.mirror(set)).collect()
    }

    /// How many [`near_sets`](Self::near_sets) there are.
    fn count_near_sets(self, lines: Lines, members: usize) -> usize {
        let (len, all) = (lines.len(), lines.count_sets(members));
        let own_images = if len % 2 == 0 && members % 2 == 1 { 0 } else { choose(len / 2, members / 2) };
        if self.pairs_mirror_images() { (all + own_images) / 2 } else { all }
    }

    /// Whether only one of a set and its [mirror image](Lines::mirror) is computed.
    fn pairs_mirror_images(self) -> bool {
        matches!(self, Self::Folded | Self::Odd)
    }
}

/// An order on sets that no symmetry or fold changes.
fn rank(lines: Lines, set: Set) -> u64 {
    if lines.size % 2 == 1 {
        return u64::from(lines.moment(set)) << Set::BITS | u64::from(set.min(lines.reverse(set)));
    }
    let is_half = 2 * set.count_ones() as usize == lines.len();
    let rank = bracelet(lines, set);
    if is_half { rank.max(bracelet(lines, lines.complement(set))) } else { rank }
}

/// Names a set up to rotation and reversal, which an even board's mirrors and folds generate.
///
/// Tied ranks are computed twice, and high ranks are computed most, so sets with few images rank highest.
fn bracelet(lines: Lines, set: Set) -> u64 {
    let (len, all) = (lines.len(), u32::from(lines.complement(0)));
    let rotations = |set: Set| (0..len).map(move |by| (u32::from(set) << len | u32::from(set)) >> by & all);
    let images = rotations(set).chain(rotations(lines.reverse(set)));
    let symmetries = images.clone().filter(|&image| image == u32::from(set)).count() as u64;
    symmetries << Set::BITS | u64::from(images.min().unwrap_or(0))
}

impl Section {
    fn new(
        first_unit: u64,
        symmetry: Symmetry,
        near_lines: Lines,
        near_queens: usize,
        far_queens: usize,
    ) -> Self {
        let [even, odd] = [0, 1].map(|parity| Lines { parity, ..near_lines });
        let (lanes, classes) = (symmetry.count_near_sets(even, near_queens), odd.count_sets(far_queens));
        let is_folded = symmetry == Symmetry::Folded;
        let [tile, lane_block, class_block] =
            Shape { is_folded, near_lines, near_queens, far_queens }.largest_pieces();
        Self {
            first_unit,
            symmetry,
            near_lines,
            near_queens,
            far_queens,
            near_rows: symmetry.count_near_sets(near_lines, near_queens),
            tiles: Cut::new(near_lines.other().count_sets(far_queens), tile),
            lane_blocks: Cut::new(lanes, lane_block),
            class_blocks: Cut::new(classes, class_block),
            sets: OnceLock::new(),
        }
    }

    fn units(&self) -> u64 {
        [self.tiles, self.class_blocks, self.lane_blocks]
            .iter()
            .fold(self.near_rows as u64, |units, cut| units * cut.pieces as u64)
    }

    fn sets(&self) -> Sets {
        let [even, odd] = [0, 1].map(|parity| Lines { parity, ..self.near_lines });
        let far_lines = self.near_lines.other();
        let mut sets = Sets {
            near_rows: self.symmetry.near_sets(self.near_lines, self.near_queens),
            far_rows: far_lines.sets(self.far_queens).collect(),
            near_cols: self.symmetry.near_sets(even, self.near_queens),
            far_cols: odd.sets(self.far_queens).collect(),
            ranks: vec![[0; 2]; 1 << even.len()],
        };
        for lines in [even, odd] {
            for set in lines.sets(self.near_queens).chain(lines.sets(self.far_queens)) {
                sets.ranks[usize::from(set)][lines.parity] = rank(lines, set);
            }
        }
        // The sets of a tile then share their central rows, and with them the filtering of the near quarter.
        sets.far_rows.sort_by_cached_key(|&set| far_lines.centre_first(set));
        // Lanes of like moment have lists of like length, and a vector works until its longest list ends.
        sets.near_cols.sort_by_cached_key(|&set| even.moment(set));
        let ranks = &sets.ranks;
        sets.far_cols.sort_by_key(|&set| (ranks[usize::from(set)][1], set.min(odd.mirror(set))));
        sets
    }

    fn unit(&self, number: u64) -> Option<Unit<'_>> {
        let (sets, symmetry) = (self.sets.get_or_init(|| self.sets()), self.symmetry);
        let mut rest = number;
        let radices = [self.near_rows, self.lane_blocks.pieces, self.class_blocks.pieces, self.tiles.pieces];
        let [near_rows, lane_block, class_block, tile] = radices.map(|radix| {
            let digit = rest % radix as u64;
            rest /= radix as u64;
            digit as usize
        });
        let (near_rows, tile) = (sets.near_rows[near_rows], &sets.far_rows[self.tiles.piece(tile)]);
        let [even, odd] = [0, 1].map(|parity| Lines { parity, ..self.near_lines });
        let near_rank = sets.rank(self.near_lines, near_rows);
        let limit = |far_rows| match symmetry {
            Symmetry::None => 0,
            Symmetry::Odd if self.near_lines == odd => sets.rank(even, far_rows),
            _ => near_rank,
        };
        let far = |(place, &rows)| Far {
            rows,
            place,
            weight: self.rows_weight(sets, near_rows, rows),
            limit: limit(rows),
        };
        let fars: Vec<Far> = tile.iter().enumerate().map(far).filter(|far| far.weight > 0).collect();
        let highest = fars.iter().map(|far| far.limit).max()?;

        let lane_block = &sets.near_cols[self.lane_blocks.piece(lane_block)];
        let lane = |(place, &cols): (usize, &Set)| Lane {
            cols,
            place,
            weight: if symmetry.pairs_mirror_images() { weight(cols.cmp(&even.mirror(cols))) } else { 1 },
            rank: if symmetry == Symmetry::None { 0 } else { sets.rank(even, cols) },
        };
        let lanes: Vec<Lane> =
            lane_block.iter().enumerate().map(lane).filter(|lane| lane.rank <= highest).collect();

        let block = sets.block(odd, self.class_blocks.piece(class_block));
        let is_limited = matches!(symmetry, Symmetry::Even | Symmetry::Folded);
        let [ties, classes] = [near_rank, near_rank + 1]
            .map(|end| block.partition_point(|&cols| !is_limited || sets.rank(odd, cols) < end));
        (classes > 0 && !lanes.is_empty()).then_some(Unit {
            is_folded: symmetry == Symmetry::Folded,
            near_lines: self.near_lines,
            near_rows,
            tile,
            fars,
            lane_block,
            lanes,
            block,
            classes,
            ties,
        })
    }

    fn rows_weight(&self, sets: &Sets, near: Set, far: Set) -> u8 {
        let symmetry = self.symmetry;
        let (near_lines, far_lines) = (self.near_lines, self.near_lines.other());
        let mirrored = (near_lines.mirror(near), far_lines.mirror(far));
        let can_hold = |(near, far): (Set, Set)| {
            let rows = bits(near).map(|i| near_lines.offset(i)).chain(bits(far).map(|i| far_lines.offset(i)));
            colour_can_hold(near_lines.size, rows)
        };
        let mirror = if symmetry.pairs_mirror_images() { weight((near, far).cmp(&mirrored)) } else { 1 };
        if mirror == 0 || !(can_hold((near, far)) || can_hold(mirrored)) {
            return 0;
        }
        if matches!(symmetry, Symmetry::None | Symmetry::Odd) {
            return mirror;
        }
        let shape = |set: Set| (near_lines.moment(set), set.min(near_lines.reverse(set)));
        let is_half = 2 * self.near_queens == near_lines.len();
        let colours = if is_half { weight(shape(near_lines.complement(near)).cmp(&shape(near))) } else { 2 };
        mirror * colours * weight(sets.rank(far_lines, far).cmp(&sets.rank(near_lines, near)))
    }
}

impl Sets {
    fn rank(&self, lines: Lines, set: Set) -> u64 {
        self.ranks[usize::from(set)][lines.parity]
    }

    /// About this `range` of the far columns. No set is parted from its mirror image, so that a fold's halves add up.
    fn block(&self, odd: Lines, range: Range<usize>) -> &[Set] {
        let cols = &self.far_cols;
        let parts_a_pair =
            |at: usize| at > 0 && cols.get(at).is_some_and(|&set| odd.mirror(set) == cols[at - 1]);
        let [start, end] = [range.start, range.end].map(|at| at + usize::from(parts_a_pair(at)));
        &cols[start..end]
    }
}
