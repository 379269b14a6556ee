//! A quarter of the board: the squares whose rows share a parity and whose columns share a parity.

use crate::queens::board::{Masks, bits};

/// Some of the lines of one parity. Bit i stands for line 2i + parity.
pub type Set = u16;

pub fn choose(from: usize, members: usize) -> usize {
    (0..members).fold(1, |ways, taken| ways * (from - taken) / (taken + 1))
}

/// The rows, or the columns, of one parity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines {
    pub size: usize,
    pub parity: usize,
}

impl Lines {
    pub fn len(self) -> usize {
        (self.size + 1 - self.parity) / 2
    }

    pub fn other(self) -> Self {
        Self { parity: 1 - self.parity, ..self }
    }

    /// The place on the whole board of one of them.
    pub fn line(self, index: usize) -> usize {
        2 * index + self.parity
    }

    pub fn complement(self, set: Set) -> Set {
        set ^ ((1u32 << self.len()) - 1) as Set
    }

    pub fn complements(self, sets: &[Set]) -> Vec<Set> {
        sets.iter().map(|&set| self.complement(set)).collect()
    }

    pub fn reverse(self, set: Set) -> Set {
        set.reverse_bits().unbounded_shr(Set::BITS - self.len() as u32)
    }

    /// The image of a set in the mirror that keeps parities. On an even board it has no image for the last line,
    /// which stays as it is.
    pub fn mirror(self, set: Set) -> Set {
        if self.size % 2 == 1 || self.parity == 0 {
            return self.reverse(set);
        }
        set & !(self.complement(0) >> 1) | self.reverse(set) >> 1
    }

    /// Twice the signed distance of a line from the middle of the board.
    pub fn offset(self, index: usize) -> i64 {
        2 * self.line(index) as i64 + 1 - self.size as i64
    }

    /// How far out a set lies among its own lines. Sets further out have more placements.
    pub fn moment(self, set: Set) -> u32 {
        bits(set).map(|index| (2 * index + 1).abs_diff(self.len()).pow(2) as u32).sum()
    }

    /// The members of `set`, those nearest to the middle first.
    pub fn centre_first(self, set: Set) -> Vec<usize> {
        let mut members: Vec<usize> = bits(set).collect();
        members.sort_by_key(|&index| self.offset(index).abs());
        members
    }

    pub fn count_sets(self, members: usize) -> usize {
        choose(self.len(), members)
    }

    /// Every set of `members` lines.
    pub fn sets(self, members: usize) -> impl Iterator<Item = Set> {
        (0..=self.complement(0)).filter(move |set| set.count_ones() as usize == members)
    }
}

/// The diagonals that a placement takes, among the 63 or fewer of its colour.
pub type Key = u64;

/// Pads a list. It takes every diagonal, and also [`Quarter::absence`].
pub const ABSENT: Key = Key::MAX;

/// Queens on some of a quarter's rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Queens {
    pub key: Key,
    pub cols: Set,
    pub count: u8,
    /// Their columns in four bits each, the latest lowest.
    pub path: u32,
}

/// A row of a quarter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub open: Set,
    /// The two places of a folded column, which are taken together.
    pub folded: Set,
    /// The diagonals through its first square. Each further square's are one higher.
    diagonals: [u8; 2],
}

impl Row {
    #[inline(always)]
    pub fn diagonals(self, col: usize) -> [usize; 2] {
        self.diagonals.map(|first| usize::from(first) + col)
    }

    #[inline(always)]
    pub fn free(self, queens: Queens) -> Set {
        let [sum, difference] = self.diagonals;
        self.open & !(queens.cols | (queens.key >> sum) as Set | (queens.key >> difference) as Set)
    }

    #[inline(always)]
    pub fn place(self, queens: Queens, col: usize) -> Queens {
        let [sum, difference] = self.diagonals;
        Queens {
            key: queens.key | (1 << sum | 1 << difference) << col,
            cols: queens.cols | if self.folded >> col & 1 == 1 { self.folded } else { 1 << col },
            count: queens.count + 1,
            path: queens.path << 4 | col as u32,
        }
    }
}

/// Visits each way to add one queen in each of `rows`.
pub fn complete(rows: &[Row], queens: Queens, visit: &mut impl FnMut(Queens)) {
    match rows {
        [] => visit(queens),
        [before, last] => {
            for col in bits(before.free(queens)) {
                let queens = before.place(queens, col);
                bits(last.free(queens)).for_each(|col| visit(last.place(queens, col)));
            }
        }
        [row, rest @ ..] => {
            bits(row.free(queens)).for_each(|col| complete(rest, row.place(queens, col), visit))
        }
    }
}

/// Some rows of a quarter, on which to place queens.
///
/// On a [folded](super::numbering) board, the last row and the last column may also stand before the first.
pub struct Quarter {
    /// Those nearest to the middle come first, since their queens attack the most.
    pub rows: Vec<Row>,
    /// The places that a queen has in a row.
    pub width: usize,
    /// The bits of a key that are for diagonals of constant sum. Those of constant difference follow.
    pub sums: usize,
    /// The bit of a key that comes after the diagonals.
    pub absence: usize,
    has_folded_col: bool,
}

impl Quarter {
    /// The quarter on `rows`, and also its twin if one of them is folded.
    pub fn twins(masks: &Masks, is_folded: bool, lines: Lines, rows: Set, col_parity: usize) -> Vec<Self> {
        let (margin, cols) = (usize::from(is_folded), Lines { parity: col_parity, ..lines });
        let has_folded_col = is_folded && col_parity == 1;
        let (size, width) = (masks.size + margin, cols.len() + usize::from(has_folded_col));
        let sums = size - usize::from(lines.parity != col_parity).min(size);
        let row = |&row: &usize| {
            let first_col = (col_parity + margin) % 2;
            Row {
                open: (0..width)
                    .map(|col| Set::from(is_folded || masks.is_open(row, cols.line(col))) << col)
                    .sum(),
                folded: if has_folded_col { 1 | 1 << cols.len() } else { 0 },
                diagonals: [(row + first_col) / 2, sums + (size - 1 - row + first_col) / 2]
                    .map(|first| first as u8),
            }
        };
        let absence = (2 * size + size % 2).saturating_sub(1);
        let quarter = |rows: &[usize]| Self {
            rows: rows.iter().map(row).collect(),
            width,
            sums,
            absence,
            has_folded_col,
        };

        let mut rows: Vec<usize> =
            lines.centre_first(rows).into_iter().map(|index| lines.line(index) + margin).collect();
        let mut twins = vec![quarter(&rows)];
        if let Some(last) = rows.last_mut().filter(|last| is_folded && **last == masks.size) {
            *last = 0;
            twins.push(quarter(&rows));
        }
        twins
    }

    /// A set of columns as [`Queens::cols`] holds it.
    fn taken(&self, set: Set) -> Set {
        if self.has_folded_col { set << 1 | set >> (self.width - 2) } else { set }
    }

    /// The placements on the first `depth` rows or fewer that lie within one of `wanted`, in preorder.
    pub fn heads(&self, depth: usize, wanted: &[Set]) -> impl Iterator<Item = Queens> {
        let mut pending = vec![Queens::default()];
        std::iter::from_fn(move || {
            let queens = pending.pop()?;
            if let Some(row) = self.rows[..depth].get(usize::from(queens.count)) {
                let children = bits(row.free(queens)).map(|col| row.place(queens, col));
                pending.extend(
                    children.filter(|child| wanted.iter().any(|&set| child.cols & !self.taken(set) == 0)),
                );
            }
            Some(queens)
        })
    }

    /// For each value of [`Queens::cols`], its place in `wanted`, or else the length of `wanted`.
    pub fn places(&self, wanted: &[Set]) -> Vec<u16> {
        let mut places = vec![wanted.len() as u16; 1 << self.width];
        (0..).zip(wanted).for_each(|(place, &set)| places[usize::from(self.taken(set))] = place);
        places
    }
}
