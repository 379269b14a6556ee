//! The terms of one unit, and how many others each stands for.

use std::cmp::Ordering;

use super::cost::Shape;
use super::quarter::{Lines, Set};

/// The weight of a term that stands in for its image when it is the lesser of the two.
pub fn weight(against_image: Ordering) -> u8 {
    match against_image {
        Ordering::Less => 2,
        Ordering::Equal => 1,
        Ordering::Greater => 0,
    }
}

/// A set of near columns.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub cols: Set,
    /// Its place in [`Unit::lane_block`].
    pub place: usize,
    /// How many sets it stands for by the mirror.
    pub weight: u8,
    pub rank: u64,
}

/// A set of far rows.
#[derive(Clone, Copy, Debug)]
pub struct Far {
    pub rows: Set,
    /// Its place in [`Unit::tile`].
    pub place: usize,
    /// How many sets of rows it stands for, with the unit's near rows.
    pub weight: u8,
    /// Transposition stands in for the lanes that rank higher than this.
    pub limit: u64,
}

impl Far {
    /// How many terms each of its own with `lane` stands for: before [`Unit::ties`], and from there on.
    pub fn weights(&self, lane: &Lane) -> [u8; 2] {
        let transposed = weight(lane.rank.cmp(&self.limit));
        [transposed, transposed.min(1)].map(|transposed| self.weight * lane.weight * transposed)
    }

    pub fn counts_with(&self, lane: &Lane) -> bool {
        lane.rank <= self.limit
    }
}

/// The terms of one unit.
#[derive(Debug)]
pub struct Unit<'a> {
    /// Whether each term is the sum of its [`images`](Self::images) by rows and by columns.
    pub is_folded: bool,
    /// The lines that `near_rows` is a set of. The far rows are of the other parity.
    pub near_lines: Lines,
    pub near_rows: Set,
    /// Sets of far rows, of which `fars` count.
    pub tile: &'a [Set],
    pub fars: Vec<Far>,
    /// Sets of near columns, of which `lanes` count.
    pub lane_block: &'a [Set],
    pub lanes: Vec<Lane>,
    /// Sets of far columns, of which the first `classes` count.
    pub block: &'a [Set],
    pub classes: usize,
    /// The first of `block` that takes the second of the [weights](Far::weights).
    pub ties: usize,
}

impl Unit<'_> {
    /// How many terms one stands for by its rows, and again by its columns. The weights count each so many times.
    pub fn images(&self) -> usize {
        1 + usize::from(self.is_folded)
    }

    pub fn shape(&self) -> Shape {
        let [near_queens, far_queens] = [self.near_rows, self.tile[0]].map(|set| set.count_ones() as usize);
        Shape { is_folded: self.is_folded, near_lines: self.near_lines, near_queens, far_queens }
    }

    /// The pairs of a row set and a column set that it takes.
    pub fn terms(&self) -> usize {
        let lanes = |far: &Far| self.lanes.iter().filter(|lane| far.counts_with(lane)).count();
        self.fars.iter().map(lanes).sum::<usize>() * self.classes
    }
}
