//! Squares and their algebraic names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{SyntaxError, quoted};

/// A square. `a1` is row 0 and column 0, at the bottom left. Squares are ordered a1, b1, ..., a2, b2, ...
///
/// ```
/// use knightwork_search::board::Square;
///
/// assert_eq!("C2".parse(), Ok(Square { row: 1, col: 2 }));
/// assert_eq!(Square { row: 9, col: 26 }.to_string(), "aa10");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Square {
    /// The rank, from 0 at the bottom.
    pub row: u32,
    /// The file, from 0 on the left.
    pub col: u32,
}

fn write_file(out: &mut impl fmt::Write, col: u32) -> fmt::Result {
    if col >= 26 {
        write_file(out, col / 26 - 1)?;
    }
    out.write_char(char::from(b'a' + (col % 26) as u8))
}

/// The letters of a column: `a` to `z`, then `aa`, `ab` and so on.
pub fn file_name(col: u32) -> String {
    let mut name = String::new();
    write_file(&mut name, col).expect("a string can always grow");
    name
}

impl Square {
    /// The square that `name` spells, in either letter case.
    #[inline]
    pub fn from_name(name: &str) -> Option<Self> {
        let letters = name.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (file, rank) = name.as_bytes().split_at(letters);
        let col = file.iter().try_fold(0u32, |col, letter| {
            col.checked_mul(26)?.checked_add(u32::from(letter.to_ascii_lowercase() - b'a') + 1)
        })?;
        let row = rank.iter().try_fold(0u32, |row, &digit| {
            row.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)
        })?;
        Some(Self { row: row.checked_sub(1)?, col: col.checked_sub(1)? })
    }
}

impl FromStr for Square {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        Self::from_name(text.trim()).ok_or_else(|| {
            SyntaxError(format!("{} is not a square: write a file and a rank, such as b4", quoted(text)))
        })
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_file(f, self.col)?;
        write!(f, "{}", u64::from(self.row) + 1)
    }
}

impl TryFrom<String> for Square {
    type Error = SyntaxError;

    fn try_from(text: String) -> Result<Self, SyntaxError> {
        text.parse()
    }
}

impl From<Square> for String {
    fn from(square: Square) -> Self {
        square.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for col in [0, 25, 26, 51, 52, 701, 702, 99_999] {
            let square = Square { row: col / 3, col };
            assert_eq!(square.to_string().to_uppercase().parse(), Ok(square));
        }
        assert_eq!([25, 26, 701, 702].map(file_name), ["z", "aa", "zz", "aaa"]);
    }

    #[test]
    fn other_words_are_refused() {
        for word in ["", "a", "1", "a0", "1a", "a-1", "a+1", "a1b", "é1", "a99999999999", "zzzzzzzzz1"] {
            assert!(word.parse::<Square>().is_err(), "{word}");
        }
    }
}
