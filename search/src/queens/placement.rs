//! One queen in each column, and whether they make a solution.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};

use super::Board;
use super::board::attack;
use crate::board::Square;
use crate::job::RunError;

/// A queen in each column of a square board. It need not be a solution.
///
/// ```
/// use knightwork_search::queens::Placement;
///
/// assert_eq!(Placement::new(vec![1, 3, 0, 2]).first_fault(), None);
///
/// let in_one_row = Placement::new(vec![0; 8]);
/// assert_eq!(in_one_row.attacking_pairs(), 28);
/// assert_eq!(in_one_row.first_fault().unwrap().to_string(), "the queens on a1 and b1 attack each other");
/// assert_eq!(in_one_row.to_string(), "1 1 1 1 1 1 1 1");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    rows: Vec<u32>,
}

/// Why a placement is not a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Two queens share a row, a column or a diagonal.
    #[error("the queens on {0} and {1} attack each other")]
    Attack(Square, Square),
    /// One square is given twice.
    #[error("{0} is given twice")]
    Repeated(Square),
    /// A row or a column is past the last.
    #[error("the queen on {0} is off the board")]
    OffBoard(Square),
    /// A queen is on a blocked square or an excluded diagonal.
    #[error("the queen on {0} is on a blocked square")]
    Blocked(Square),
    /// A queen that the board places is not there.
    #[error("the queen placed on {0} is missing")]
    Missing(Square),
    /// There are too many queens or too few.
    #[error("there are {found} queens, and the board needs {needed}")]
    Count {
        /// The queens that there are.
        found: usize,
        /// The size of the board.
        needed: usize,
    },
}

impl Placement {
    /// Takes the row of each column's queen, counted from 0.
    pub fn new(rows: Vec<u32>) -> Self {
        Self { rows }
    }

    /// Takes the queens of a board of `size` in any order, if there is one in each column.
    pub fn from_squares(size: usize, mut queens: Vec<Square>) -> Result<Self, Fault> {
        queens.sort_by_key(|queen| (queen.col, queen.row));
        if let Some(pair) = queens.windows(2).find(|pair| pair[0].col == pair[1].col) {
            return Err(if pair[0] == pair[1] {
                Fault::Repeated(pair[0])
            } else {
                Fault::Attack(pair[0], pair[1])
            });
        }
        if queens.len() != size {
            return Err(Fault::Count { found: queens.len(), needed: size });
        }
        match queens.last() {
            Some(&last) if last.col as usize >= size => Err(Fault::OffBoard(last)),
            _ => Ok(Self { rows: queens.iter().map(|queen| queen.row).collect() }),
        }
    }

    /// Reads one record of a listing, as [`write_line`](Self::write_line) writes it.
    pub fn from_line(line: &[u8]) -> Result<Self, RunError> {
        let row = |word: &str| word.parse::<u32>().ok()?.checked_sub(1);
        let rows =
            str::from_utf8(line).ok().and_then(|line| line.split_ascii_whitespace().map(row).collect());
        rows.map(Self::new).ok_or_else(|| RunError::Damaged("a record is not a line of rows".into()))
    }

    /// A solution written down with no search, or `None` for 2 and 3 queens, which have none.
    ///
    /// The even rows come first and then the odd ones, with a few moved when `size` is 2 or 3 modulo 6.
    pub fn construct(size: u32) -> Option<Self> {
        if matches!(size, 2 | 3) {
            return None;
        }
        let mut rows = Vec::with_capacity(size as usize);
        rows.extend((1..size).step_by(2).chain((0..size).step_by(2)));
        let (even, odd) = rows.split_at_mut(size as usize / 2);
        match size % 6 {
            2 => {
                odd.swap(0, 1);
                odd[2..].rotate_left(1);
            }
            3 => {
                even.rotate_left(1);
                odd.rotate_left(2);
            }
            _ => {}
        }
        Some(Self { rows })
    }

    /// The row of each column's queen, counted from 0.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The queens' squares, from left to right.
    pub fn squares(&self) -> impl Iterator<Item = Square> + Clone {
        (0..).zip(&self.rows).map(|(col, &row)| Square { row, col })
    }

    /// The fault of the leftmost queen that has one, in linear time and five bits a queen.
    pub fn first_fault(&self) -> Option<Fault> {
        let n = self.rows.len();
        if n <= 32 && self.fills_words() {
            return None;
        }
        let mut taken = Lines::new(n);
        let mut is_safe = |queen| Lines::through(n, queen).into_iter().all(|line| taken.insert(line));
        let queen = self.squares().find(|&queen| queen.row as usize >= n || !is_safe(queen))?;
        if queen.row as usize >= n {
            return Some(Fault::OffBoard(queen));
        }
        self.squares().find(|&other| attack(other, queen)).map(|other| Fault::Attack(other, queen))
    }

    /// Whether it is a solution, of so few queens that the lines of each direction fit a word.
    fn fills_words(&self) -> bool {
        let (n, mut taken) = (self.rows.len() as u32, [0u64; 3]);
        for Square { row, col } in self.squares() {
            let queen = u64::from(row < n) << (row % 32);
            taken = [taken[0] | queen, taken[1] | queen << col, taken[2] | queen << (31 - col)];
        }
        taken.iter().all(|lines| lines.count_ones() == n)
    }

    /// The first fault on a board with constraints.
    pub fn first_fault_on(&self, board: &Board) -> Option<Fault> {
        self.first_fault_among(board.size as usize, &board.placed, Some(&board.forbidden()))
    }

    pub(super) fn first_fault_among(
        &self,
        size: usize,
        placed: &[Square],
        forbidden: Option<&dyn Fn(Square) -> bool>,
    ) -> Option<Fault> {
        if self.rows.len() != size {
            return Some(Fault::Count { found: self.rows.len(), needed: size });
        }
        let is_missing = |queen: &Square| self.rows.get(queen.col as usize) != Some(&queen.row);
        self.first_fault()
            .or_else(|| {
                forbidden
                    .and_then(|forbidden| self.squares().find(|&queen| forbidden(queen)))
                    .map(Fault::Blocked)
            })
            .or_else(|| placed.iter().copied().find(is_missing).map(Fault::Missing))
    }

    /// The pairs of queens that share a row or a diagonal, whatever stands between them.
    pub fn attacking_pairs(&self) -> u64 {
        let (n, mut pairs) = (self.rows.len(), 0);
        // Counting only the lines that are shared keeps a near miss small, however many queens it has.
        let (mut taken, mut earlier) = (Lines::new(n), HashMap::new());
        let on_board = self.squares().filter(|queen| (queen.row as usize) < n);
        for line in on_board.flat_map(|queen| Lines::through(n, queen)).filter(|&line| !taken.insert(line)) {
            pairs += *earlier.entry(line).and_modify(|queens| *queens += 1).or_insert(1);
        }
        pairs
    }

    /// Writes the rows, counted from 1, as one line. It needs no buffered writer.
    pub fn write_line(&self, out: &mut impl Write) -> io::Result<()> {
        const QUEENS_A_WRITE: usize = 8192;
        let mut text = Vec::new();
        for (index, chunk) in self.rows.chunks(QUEENS_A_WRITE).enumerate() {
            if index > 0 {
                out.write_all(&text)?;
                text.clear();
            }
            push_rows(&mut text, chunk);
        }
        text.pop();
        text.push(b'\n');
        out.write_all(&text)
    }
}

/// A set of the rows and diagonals of a board.
struct Lines(Vec<u64>);

impl Lines {
    fn new(size: usize) -> Self {
        Self(vec![0; (5 * size).div_ceil(64)])
    }

    fn through(size: usize, queen: Square) -> [usize; 3] {
        let (row, col) = (queen.row as usize, queen.col as usize);
        [row, size + row + col, 4 * size + row - col]
    }

    /// Whether `line` is new to it.
    fn insert(&mut self, line: usize) -> bool {
        let before = self.0[line / 64];
        self.0[line / 64] |= 1 << (line % 64);
        before != self.0[line / 64]
    }
}

/// Appends each row, counted from 1, and a space.
pub(super) fn push_rows(text: &mut Vec<u8>, rows: &[u32]) {
    let mut digits = itoa::Buffer::new();
    for &row in rows {
        if let Ok(number @ ..100) = u8::try_from(u64::from(row) + 1) {
            // Which rows have two digits cannot be predicted, so this does not branch on it.
            let word = u32::from_le_bytes([b'0' + number / 10, b'0' + number % 10, b' ', 0]);
            let (unused, end) = (usize::from(number < 10), text.len() + 3);
            text.extend_from_slice(&(word >> (8 * unused)).to_le_bytes());
            text.truncate(end - unused);
        } else {
            text.extend_from_slice(digits.format(u64::from(row) + 1).as_bytes());
            text.push(b' ');
        }
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = Vec::new();
        self.write_line(&mut line).map_err(|_| fmt::Error)?;
        f.write_str(String::from_utf8_lossy(&line).trim_end())
    }
}
