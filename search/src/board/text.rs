//! Text on its way in from files and out to terminals.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Size, Square, file_name};

/// The text of a file, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Each line after its number, whichever way lines end.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// A user's text as a message may repeat it: in quotes, cut short, and with no control characters.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).collect();
    let rest = if shown.len() < text.len() { "..." } else { "" };
    format!("'{}{rest}'", shown.escape_debug())
}

/// Why a word is not a square, a size or a leap.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(pub String);

/// Why a file cannot be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {reason}")]
pub struct ReadError {
    /// The line, from 1.
    pub line: usize,
    /// The character within the line, from 1.
    pub column: usize,
    /// What is wrong there.
    pub reason: String,
}

impl ReadError {
    /// A fault at a line and a column that count from 1.
    pub fn new(line: usize, column: usize, reason: impl Into<String>) -> Self {
        Self { line, column, reason: reason.into() }
    }
}

/// A word of a file, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub line: usize,
    pub column: usize,
}

impl Word<'_> {
    pub fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn number(self) -> Option<u64> {
        self.text.parse().ok()
    }

    pub fn error(self, reason: impl Into<String>) -> ReadError {
        ReadError::new(self.line, self.column, reason)
    }
}

/// A board for a terminal: top row first, with the ranks on the left and the files below.
///
/// ```
/// use knightwork_search::board::{Size, diagram};
///
/// let drawn = diagram(Size::new(2, 3), |square| if square.row == square.col { "Q" } else { "." });
/// assert_eq!(drawn, "2 | . Q .\n1 | Q . .\n    a b c\n");
/// ```
pub fn diagram<T: ToString>(size: Size, cell: impl Fn(Square) -> T) -> String {
    let widest = size.squares().map(|square| cell(square).to_string().chars().count()).max();
    let width = widest.unwrap_or(0).max(file_name(size.cols.saturating_sub(1)).len());
    let margin = size.rows.to_string().len();
    let mut text = String::new();
    for row in (0..size.rows).rev() {
        _ = write!(text, "{:>margin$} |", row + 1);
        for col in 0..size.cols {
            _ = write!(text, " {:>width$}", cell(Square { row, col }).to_string());
        }
        text.push('\n');
    }
    text.push_str(&" ".repeat(margin + 2));
    for col in 0..size.cols {
        _ = write!(text, " {:>width$}", file_name(col));
    }
    text + "\n"
}
