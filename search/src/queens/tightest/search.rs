//! A puzzle's search on lists of squares. It divides the work, and takes boards too large for words.

use std::ops::{ControlFlow, Range};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Puzzle;
use super::words::{self, Words};
use crate::Simd;
use crate::job::{Cancel, RunError, Share};

/// Added to the squares left on a line that has its queen, so that it is never the tightest.
const FILLED: i16 = 1 << 14;

/// Takes each solution and its unit, and says whether to go on.
pub type Found<'a> = dyn FnMut(&[u32], u64) -> ControlFlow<()> + 'a;

/// A puzzle part of the way through.
pub struct Search<'a> {
    puzzle: &'a Puzzle,
    cancel: &'a Cancel,
    is_live: Vec<bool>,
    /// The live squares on each column and row.
    left: Vec<i16>,
    /// The squares that queens have ruled out, in order, with room for all and one more.
    ruled_out: Vec<u32>,
    /// Each queen's square, and how many squares were ruled out once it was placed.
    queens: Vec<(u32, usize)>,
    rows: Vec<u32>,
    /// For an attempt: where each choice starts from, and how many more queens it may place.
    attempt: Option<(ChaCha8Rng, u64)>,
    /// What takes over within one unit.
    words: Option<(Simd, Words)>,
    /// The queens placed by the units that were explored.
    pub(super) placements: u128,
}

impl<'a> Search<'a> {
    pub fn new(puzzle: &'a Puzzle, cancel: &'a Cancel) -> Self {
        let squares = puzzle.lines_through.len();
        Self {
            puzzle,
            cancel,
            is_live: vec![true; squares],
            left: puzzle.squares_on[..2 * puzzle.size].iter().map(|squares| squares.len() as i16).collect(),
            ruled_out: vec![0; squares + 1],
            queens: Vec::new(),
            rows: vec![0; puzzle.size],
            attempt: None,
            words: None,
            placements: 0,
        }
    }

    /// Makes the search several times faster, if the board is small enough.
    pub fn on_words(self, simd: Simd) -> Self {
        let size = self.puzzle.size;
        Self { words: (size <= words::MAX_SIZE).then(|| (simd, Words::new(size))), ..self }
    }

    /// Makes the search a short one in a random order, which proves nothing if it fails.
    pub fn into_attempt(self, seed: u64, placements: u64) -> Self {
        Self { attempt: Some((ChaCha8Rng::seed_from_u64(seed), placements)), ..self }
    }

    /// The work since this was last asked, in a measure that is the same on every machine.
    pub fn take_seconds(&mut self) -> f64 {
        std::mem::take(&mut self.placements) as f64 * self.puzzle.seconds_a_placement()
    }

    /// The live squares of a column, from the bottom, each after its row.
    pub fn choices(&self, col: usize) -> Vec<(u32, u32)> {
        let live = self.puzzle.squares_on[col].iter().filter(|&&square| self.is_live[square as usize]);
        live.map(|&square| (self.puzzle.row(square), square)).collect()
    }

    fn ruled_out_so_far(&self) -> usize {
        self.queens.last().map_or(0, |&(_, count)| count)
    }

    fn adjust(left: &mut [i16], [col, row, ..]: [u16; 4], by: i16) {
        left[usize::from(col)] += by;
        left[usize::from(row)] += by;
    }

    pub fn place(&mut self, queen: u32) {
        let (lines, mut count) = (self.puzzle.lines_through[queen as usize], self.ruled_out_so_far());
        for line in lines {
            for &square in &self.puzzle.squares_on[usize::from(line)] {
                self.ruled_out[count] = square;
                count += usize::from(std::mem::take(&mut self.is_live[square as usize]));
            }
        }
        for &square in &self.ruled_out[self.ruled_out_so_far()..count] {
            Self::adjust(&mut self.left, self.puzzle.lines_through[square as usize], -1);
        }
        Self::adjust(&mut self.left, lines, FILLED);
        self.rows[usize::from(lines[0])] = self.puzzle.row(queen);
        self.queens.push((queen, count));
    }

    pub fn take_back(&mut self) {
        let Some((queen, count)) = self.queens.pop() else { return };
        Self::adjust(&mut self.left, self.puzzle.lines_through[queen as usize], -FILLED);
        for &square in &self.ruled_out[self.ruled_out_so_far()..count] {
            self.is_live[square as usize] = true;
            Self::adjust(&mut self.left, self.puzzle.lines_through[square as usize], 1);
        }
    }

    /// The squares of the tightest line and how many of them are live, or `None` once every line is filled.
    fn tightest(&self) -> Option<(&'a [u32], usize)> {
        let fewest = self.left.iter().copied().fold(FILLED, i16::min);
        let line = self.left.iter().position(|&left| left == fewest).filter(|_| fewest < FILLED)?;
        Some((&self.puzzle.squares_on[line], fewest as usize))
    }

    /// Knuth's estimate of the size of the tree, from one random path down it.
    pub(super) fn probe(&mut self, random: &mut ChaCha8Rng) -> f64 {
        let (mut width, mut nodes) = (1.0, 0.0);
        while let Some((squares, live @ 1..)) = self.tightest() {
            width *= live as f64;
            nodes += width;
            let mut choices = squares.iter().filter(|&&square| self.is_live[square as usize]);
            let Some(&queen) = choices.nth(random.next_u32() as usize % live) else { break };
            self.place(queen);
        }
        (0..self.queens.len()).for_each(|_| self.take_back());
        nodes
    }

    /// Visits all solutions below this point on words, if it has them.
    fn explore_words(&mut self, unit: u64, found: &mut Found) -> Option<Result<ControlFlow<()>, RunError>> {
        let Self { puzzle, is_live, left, rows, placements, cancel, .. } = self;
        let ((simd, words), n) = (self.words.as_mut()?, puzzle.size);
        let unfilled = |first: usize| (0..n).filter(|&line| left[first + line] < FILLED).collect::<Vec<_>>();
        let live_rows = |col: usize| {
            let live = puzzle.squares_on[col].iter().filter(|&&square| is_live[square as usize]);
            live.map(|&square| 1 << puzzle.row(square)).sum()
        };
        let free_rows = unfilled(n).into_iter().map(|row| 1 << row).sum();
        words.start(unfilled(0).into_iter().map(|col| (col, live_rows(col))), free_rows);
        Some(simd.run(
            #[inline(always)]
            || words.explore(rows, placements, cancel, |rows| found(rows, unit)),
        ))
    }

    /// Visits the solutions that `units` have below this point, which belongs to `share`.
    pub fn explore(
        &mut self,
        share: Share,
        units: &Range<u64>,
        found: &mut Found,
    ) -> Result<ControlFlow<()>, RunError> {
        self.cancel.check()?;
        let Some((squares, live)) = self.tightest() else {
            let is_ours = units.contains(&share.owner());
            return Ok(if is_ours { found(&self.rows, share.owner()) } else { ControlFlow::Continue(()) });
        };
        if share.is_one_unit()
            && share.meets(units)
            && let Some(flow) = self.explore_words(share.owner(), found)
        {
            return flow;
        }
        let (before, after) = match &mut self.attempt {
            _ if live == 0 => return Ok(ControlFlow::Continue(())),
            None => squares.split_at(0),
            Some((_, 0)) => return Ok(ControlFlow::Break(())),
            Some((random, allowance)) => {
                *allowance -= 1;
                squares.split_at(random.next_u32() as usize % squares.len())
            }
        };
        let mut index = 0;
        for &queen in after.iter().chain(before) {
            if !self.is_live[queen as usize] {
                continue;
            }
            let share = share.child(index, live);
            index += 1;
            if share.meets(units) {
                self.placements += u128::from(units.contains(&share.owner()));
                self.place(queen);
                let flow = self.explore(share, units, found)?;
                self.take_back();
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
