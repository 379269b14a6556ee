//! Rough sizes and costs, known before anything is built, and the size of unit that follows from them.
//!
//! They decide how units are numbered, so they keep to arithmetic that is the same on every machine. The times
//! were fitted with AVX-512, from 21 to 28 queens.

use super::quarter::{Lines, Set};
use super::unit::Unit;
use crate::queens::board::bits;

/// A colour that has more than this percentage of the queens is grown.
const TIGHT: usize = 55;

/// About how many placements a tile's programs hold, unless one set of rows has more.
const PLACEMENTS_IN_A_TILE: f64 = 4e6;
/// About how many a block of column sets holds. Each quarter is built once for each block of the other.
const PLACEMENTS_IN_A_BLOCK: f64 = 6e6;
const LARGEST_JOINED_TILE: usize = 16;
const GROWN_TILE: usize = 64;
/// A typical unit that is grown takes this long, unless the smallest block of lanes takes longer.
const NANOSECONDS_TO_GROW: f64 = 1.5e9;
const SMALLEST_LANE_BLOCK: usize = 32;

/// How many queens one colour has in each of its quarters.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub is_folded: bool,
    pub near_lines: Lines,
    pub near_queens: usize,
    pub far_queens: usize,
}

/// About how long a unit takes.
pub fn nanoseconds(unit: &Unit) -> f64 {
    let (shape, terms) = (unit.shape(), unit.terms() as f64);
    let major = if shape.is_tight() {
        let spread = spread(unit);
        terms / unit.classes as f64 * shape.growing() * (0..6).map(|_| spread).product::<f64>()
    } else {
        terms * shape.joining()
    };
    major + terms * shape.minor().joining() + shape.listing()
}

/// How far out a unit's rows and near columns lie: their moment, over that of as many typical lines.
fn spread(unit: &Unit) -> f64 {
    let Shape { near_lines, near_queens, far_queens, .. } = unit.shape();
    let moment =
        |lines: Lines, set: Set| bits(set).map(|index| lines.offset(index).pow(2)).sum::<i64>() as f64;
    let far_rows = unit.fars.iter().map(|far| moment(near_lines.other(), far.rows)).sum::<f64>();
    let near_cols =
        unit.lanes.iter().map(|lane| moment(Lines { parity: 0, ..near_lines }, lane.cols)).sum::<f64>();
    let moment = moment(near_lines, unit.near_rows)
        + far_rows / unit.fars.len() as f64
        + near_cols / unit.lanes.len() as f64;
    3.0 * moment / ((2 * near_queens + far_queens) * near_lines.size.pow(2)) as f64
}

impl Shape {
    /// Whether the colour is so crowded that to grow its placements is quicker than to join its quarters.
    pub fn is_tight(self) -> bool {
        self.far_queens > 0 && 100 * (self.near_queens + self.far_queens) > TIGHT * self.near_lines.size
    }

    /// The most sets of far rows, of near columns and of far columns in a unit.
    pub fn largest_pieces(self) -> [usize; 3] {
        let lists_in = |placements: f64, queens| (placements / self.list(queens)) as usize;
        let lanes = lists_in(PLACEMENTS_IN_A_BLOCK, self.near_queens);
        let classes = self.cols(1).count_sets(self.far_queens);
        if self.is_tight() {
            let lane = self.growing() + classes as f64 * self.minor().joining();
            let in_time = (NANOSECONDS_TO_GROW / GROWN_TILE as f64 / lane) as usize;
            // Growing reaches every set of far columns, wanted or not.
            return [GROWN_TILE, lanes.min(in_time.max(SMALLEST_LANE_BLOCK)), classes];
        }
        let tile = (lists_in(PLACEMENTS_IN_A_TILE, self.far_queens) / classes).min(LARGEST_JOINED_TILE);
        [tile, lanes, lists_in(2.0 * PLACEMENTS_IN_A_BLOCK, self.far_queens)]
    }

    fn cols(self, parity: usize) -> Lines {
        Lines { parity, ..self.near_lines }
    }

    fn minor(self) -> Self {
        let near_lines = self.near_lines.other();
        let near_queens = near_lines.len() - self.far_queens;
        Self { near_lines, near_queens, far_queens: self.near_lines.len() - self.near_queens, ..self }
    }

    /// The placements of a quarter on given sets of `queens` rows and columns.
    fn list(self, queens: usize) -> f64 {
        let safe = 1.0 - 1.5 / self.cols(0).len().max(3) as f64;
        (0..queens).map(|earlier| (0..earlier).fold(earlier as f64 + 1.0, |rows, _| rows * safe)).product()
    }

    /// How many times the placements a folded board has.
    fn twins(self) -> f64 {
        if self.is_folded { 3.0 } else { 1.0 }
    }

    /// The chance that a square is on no diagonal of so many queens of its colour.
    fn chance_of_safety(self, queens: usize) -> f64 {
        let room = 1.0 - queens as f64 / self.near_lines.size.max(1) as f64;
        0.9 * room * room * room
    }

    /// The nanoseconds to build the near quarter's lists.
    fn listing(self) -> f64 {
        1e4 + 2.0
            * self.twins()
            * self.cols(0).count_sets(self.near_queens) as f64
            * self.list(self.near_queens)
    }

    /// The nanoseconds to join one term.
    fn joining(self) -> f64 {
        let safe = self.chance_of_safety(self.near_queens);
        let survivors = (4..self.far_queens).fold(self.list(self.near_queens), |list, _| list * safe);
        0.1 + 0.003 * self.twins() * self.list(self.far_queens) * (survivors + 8.0)
    }

    /// The nanoseconds to grow one lane through one set of far rows. Earlier rows are shared by more sets.
    fn growing(self) -> f64 {
        let (mut placements, mut cost) = (self.list(self.near_queens), 0.0);
        for row in 0..self.far_queens {
            placements *= (self.cols(1).len() - row) as f64 * self.chance_of_safety(self.near_queens + row);
            cost = 0.6 * cost + placements;
        }
        0.3 * self.twins() * cost
    }
}
