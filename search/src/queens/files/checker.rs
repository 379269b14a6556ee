//! Reads solutions in any of the forms that are printed or typed, and checks each.

use crate::board::{ReadError, Square, quoted};
use crate::queens::{Board, Fault, Placement};

/// Why a file of solutions was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// Some of it is not a board at all.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// A board is not a solution.
    #[error("line {line}: {fault}")]
    Faulty {
        /// The line on which the board starts.
        line: usize,
        /// Its first fault.
        fault: Fault,
        /// How many pairs of its queens attack each other, if it has one in each column.
        attacking_pairs: Option<u64>,
    },
}

/// A picture of which some rows are still to come.
struct Drawing {
    first_line: usize,
    size: u32,
    rows_left: u32,
    queens: Vec<Square>,
}

/// Checks any number of solutions, a line at a time.
///
/// A solution is a line of rows counted from 1, a line of squares, or a picture. Lines of prose are titles.
///
/// ```
/// use knightwork_search::queens::{Board, Checker};
///
/// let mut checker = Checker::new(Board::plain(4));
/// for line in ["Two solutions", "2 4 1 3", "a3, b1, c4, d2"] {
///     checker.read(line)?;
/// }
/// assert_eq!(checker.read("1 2 3 4").unwrap_err().to_string(), "line 4: the queens on a1 and b2 attack each other");
/// assert_eq!(checker.finish()?, 2);
/// # Ok::<(), knightwork_search::queens::Rejection>(())
/// ```
pub struct Checker {
    board: Board,
    /// Whether the board's size binds, or each solution may have its own.
    is_sized: bool,
    forbidden: Box<dyn Fn(Square) -> bool + Send>,
    line: usize,
    drawing: Option<Drawing>,
    solutions: u64,
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace()
        || matches!(symbol, ',' | ';' | '|' | '"' | '\'' | '[' | ']' | '(' | ')' | '{' | '}' | '\u{feff}')
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn is_cell(symbol: char) -> bool {
    matches!(symbol, '.' | '#' | 'Q' | 'q' | '♛' | '♕')
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a word is meant as a number, even one such as 2.0 that is no row.
fn is_figure(word: &str) -> bool {
    word.contains(char::is_numeric) && !word.contains(char::is_alphabetic)
}

/// The rows of a line that has only digits and blanks, as most have, with no 0 among them.
fn plain_rows(text: &str) -> Option<Vec<u32>> {
    let (mut rows, mut number) = (Vec::with_capacity(text.len().min(64)), None::<u32>);
    for &byte in text.as_bytes().iter().chain(b" ") {
        match byte {
            b'0'..=b'9' => {
                number = Some(number.unwrap_or(0).checked_mul(10)?.checked_add((byte - b'0').into())?)
            }
            b' ' | b',' | b'\t' => {
                if let Some(row) = number.take() {
                    rows.push(row.checked_sub(1)?);
                }
            }
            _ => return None,
        }
    }
    Some(rows)
}

impl Checker {
    /// Checks against `board`.
    pub fn new(board: Board) -> Self {
        let forbidden = Box::new(board.forbidden());
        Self { board, is_sized: true, forbidden, line: 0, drawing: None, solutions: 0 }
    }

    /// Checks against the constraints of `board`, and lets each solution have its own size.
    pub fn of_any_size(board: Board) -> Self {
        Self { is_sized: false, ..Self::new(board) }
    }

    fn size_for(&self, queens: usize) -> usize {
        if self.is_sized { self.board.size as usize } else { queens }
    }

    /// Reads the next line.
    pub fn read(&mut self, text: &str) -> Result<(), Rejection> {
        text.trim_end_matches(['\r', '\n']).split('\r').try_for_each(|text| {
            self.line += 1;
            self.read_line(text)
        })
    }

    /// The number of solutions that were read.
    pub fn finish(self) -> Result<u64, Rejection> {
        self.expect_no_drawing()?;
        if self.solutions == 0 {
            return Err(ReadError::new(1, 1, "there is no solution in the file").into());
        }
        Ok(self.solutions)
    }

    fn read_line(&mut self, line: &str) -> Result<(), Rejection> {
        if self.drawing.is_none()
            && let Some(rows) = plain_rows(line).filter(|rows| rows.len() > 1)
        {
            return self.judge(self.line, Placement::new(rows));
        }
        if line.starts_with("{\"") {
            // Our own JSON, in which each innermost list is a solution.
            let mut lists = line.split('[').filter_map(|list| Some(list.split_once(']')?.0));
            return lists
                .try_for_each(|list| if list.is_empty() { Ok(()) } else { self.read_rows(line, list) });
        }
        // A label, such as "Solution 3:" or a picture's "8 |", says nothing about the queens.
        let unranked =
            line.split_once('|').filter(|(rank, _)| is_number(rank.trim())).map_or(line, |(_, rest)| rest);
        let symbols = unranked.chars().filter(|&symbol| !is_separator(symbol));
        let cells = symbols.clone().filter(|&symbol| is_cell(symbol)).count();
        if 2 * cells > symbols.count() {
            return self.read_cells(line, unranked);
        }
        let text = line.rsplit([':', '=']).next().unwrap_or(line);
        let [numbers, squares, all] =
            [is_figure, |word: &str| Square::from_name(word).is_some(), |_: &str| true]
                .map(|kind| words(text).filter(|word| kind(word)).count());
        if words(line).next().is_some() {
            self.expect_no_drawing()?;
        }
        let is_labelled_figure = all == 1 && text.len() < line.len();
        if 2 * (numbers + squares) <= all + usize::from(numbers + squares < all) || is_labelled_figure {
            Ok(())
        } else if numbers >= squares {
            self.read_rows(line, text)
        } else {
            self.read_squares(line, text)
        }
    }

    /// An error at `part` of `line`.
    fn error(&self, line: &str, part: &str, reason: impl Into<String>) -> Rejection {
        let before = &line[..part.as_ptr() as usize - line.as_ptr() as usize];
        ReadError::new(self.line, before.chars().count() + 1, reason).into()
    }

    fn read_rows(&mut self, line: &str, text: &str) -> Result<(), Rejection> {
        let row = |word: &str| {
            let row = word.parse::<u32>().ok().and_then(|row| row.checked_sub(1));
            row.ok_or_else(|| {
                self.error(line, word, format!("{} is not a row: rows count from 1", quoted(word)))
            })
        };
        let rows = words(text).map(row).collect::<Result<Vec<u32>, _>>()?;
        if matches!(rows[..], [row] if row > 0) {
            return Err(self.error(
                line,
                text,
                "write a solution's rows on one line, with spaces between them",
            ));
        }
        self.judge(self.line, Placement::new(rows))
    }

    fn read_squares(&mut self, line: &str, text: &str) -> Result<(), Rejection> {
        let square = |word: &str| word.parse::<Square>().map_err(|error| self.error(line, word, error.0));
        let queens = words(text).map(square).collect::<Result<Vec<Square>, _>>()?;
        self.judge_squares(self.line, self.size_for(queens.len()), queens)
    }

    fn read_cells(&mut self, line: &str, text: &str) -> Result<(), Rejection> {
        if let Some((at, symbol)) =
            text.char_indices().find(|&(_, symbol)| !is_cell(symbol) && !is_separator(symbol))
        {
            let reason = format!(
                "{} is not a cell: use . for a square and Q for a queen",
                quoted(&symbol.to_string())
            );
            return Err(self.error(line, &text[at..], reason));
        }
        let cells = text.chars().filter(|&symbol| is_cell(symbol));
        let size = cells.clone().count() as u32;
        let mut drawing = self.drawing.take().unwrap_or(Drawing {
            first_line: self.line,
            size,
            rows_left: size,
            queens: Vec::new(),
        });
        if size != drawing.size {
            let reason = format!(
                "this row has {size} cells, and the one on line {} has {}",
                drawing.first_line, drawing.size
            );
            return Err(self.error(line, text, reason));
        }
        drawing.rows_left -= 1;
        let queens = (0..).zip(cells).filter(|&(_, symbol)| !matches!(symbol, '.' | '#'));
        drawing.queens.extend(queens.map(|(col, _)| Square { row: drawing.rows_left, col }));
        if drawing.rows_left == 0 {
            return self.judge_squares(drawing.first_line, size as usize, drawing.queens);
        }
        self.drawing = Some(drawing);
        Ok(())
    }

    fn expect_no_drawing(&self) -> Result<(), ReadError> {
        let Some(Drawing { first_line, size, rows_left, .. }) = self.drawing else { return Ok(()) };
        let reason = format!("this picture has {size} columns, and its rows stop after {}", size - rows_left);
        Err(ReadError::new(first_line, 1, reason))
    }

    fn judge_squares(&mut self, line: usize, size: usize, queens: Vec<Square>) -> Result<(), Rejection> {
        match Placement::from_squares(size, queens) {
            Ok(placement) => self.judge(line, placement),
            Err(fault) => Err(Rejection::Faulty { line, fault, attacking_pairs: None }),
        }
    }

    fn judge(&mut self, line: usize, placement: Placement) -> Result<(), Rejection> {
        let fault = placement.first_fault_among(
            self.size_for(placement.rows().len()),
            &self.board.placed,
            (!self.board.is_plain()).then_some(&self.forbidden),
        );
        match fault {
            Some(fault) => {
                Err(Rejection::Faulty { line, fault, attacking_pairs: Some(placement.attacking_pairs()) })
            }
            None => {
                self.solutions += 1;
                Ok(())
            }
        }
    }
}
