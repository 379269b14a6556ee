//! Backtracking on the row or column that has the fewest squares left, for boards of any size.

mod search;
mod words;

use std::ops::{ControlFlow, Range};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub(super) use self::search::Search;
use super::Board;
use super::count::{Counter, SOLUTIONS};
use crate::board::Square;
use crate::job::{Cancel, Context, RunError, Share, Tally, Work};

const PLACEMENTS: usize = 1;
const PLACEMENTS_A_UNIT: f64 = 1e4;
/// A search that would have more will never be finished.
const MOST_UNITS: u64 = 1 << 32;

/// A board's open squares, and the lines through them: columns, then rows, then both kinds of diagonal.
pub struct Puzzle {
    size: usize,
    lines_through: Vec<[u16; 4]>,
    squares_on: Vec<Vec<u32>>,
    /// About how many queens a full search places.
    placements: f64,
}

impl Puzzle {
    pub fn new(board: &Board) -> Self {
        let size = board.size as usize;
        let lines = |square: Square| board.lines_through(square).map(|line| line as u16);
        let lines_through: Vec<[u16; 4]> = board.open_squares().into_iter().map(lines).collect();
        let mut squares_on = vec![Vec::new(); 6 * size];
        for (square, lines) in (0..).zip(&lines_through) {
            lines.iter().for_each(|&line| squares_on[usize::from(line)].push(square));
        }
        let mut puzzle = Self { size, lines_through, squares_on, placements: 0.0 };
        let probes = (100_000 / (puzzle.lines_through.len() + 1)).clamp(1, 64);
        let (cancel, mut random) = (Cancel::default(), ChaCha8Rng::seed_from_u64(0));
        let mut search = Search::new(&puzzle, &cancel);
        let total: f64 = (0..probes).map(|_| search.probe(&mut random)).sum();
        puzzle.placements = (total / probes as f64).min(1e30);
        puzzle
    }

    fn row(&self, square: u32) -> u32 {
        u32::from(self.lines_through[square as usize][1]) - self.size as u32
    }

    /// Roughly, on one core.
    fn seconds_a_placement(&self) -> f64 {
        if self.size <= words::MAX_SIZE { 3e-8 } else { 5e-9 * self.size as f64 }
    }

    /// Counts what `search` finds in `units`.
    fn tally(&self, mut search: Search, units: &Range<u64>) -> Result<Tally, RunError> {
        let mut solutions = 0u128;
        _ = search.explore(Share::all(self.units()), units, &mut |_, _| {
            solutions += 1;
            ControlFlow::Continue(())
        })?;
        let mut tally = Tally::default();
        tally.add(SOLUTIONS, solutions);
        tally.add(PLACEMENTS, search.placements);
        Ok(tally)
    }

    /// Whether the lines that are not settled yet have many squares each.
    pub fn is_loose(&self) -> bool {
        let unsettled = self.squares_on[..self.size].iter().filter(|squares| squares.len() > 1).count();
        self.lines_through.len() > self.size + 10 * unsettled
    }
}

impl Counter for Puzzle {
    fn units(&self) -> u64 {
        ((self.placements / PLACEMENTS_A_UNIT) as u64).clamp(1, MOST_UNITS)
    }

    fn seconds(&self) -> f64 {
        self.placements * self.seconds_a_placement()
    }

    fn run(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        self.tally(Search::new(self, context.cancel).on_words(context.simd), units)
    }

    fn recheck(&self, units: &Range<u64>, context: &mut Context) -> Result<Tally, RunError> {
        self.tally(Search::new(self, context.cancel), units)
    }

    fn work(&self, total: &Tally) -> Option<Work> {
        Some(Work::Total { measure: "queens placed".into(), amount: total.get(PLACEMENTS) })
    }
}
