//! Boards and solutions as text.

mod checker;
mod csplib;
mod drawing;

use std::str::FromStr;

pub use checker::{Checker, Rejection};

use super::Board;
use crate::board::{Cell, Picture, ReadError};

impl Board {
    /// The longest file that is read.
    pub const MAX_BYTES: usize = Picture::MAX_BYTES;
}

/// Reads a square picture, or a parameter file of CSPLib's problems 079 and 080.
///
/// ```
/// use knightwork_search::queens::Board;
///
/// let drawn: Board = "...#\n....\nQ...\n....".parse()?;
/// let listed: Board = "letting n = 4\nletting init = [[1, 0]]\nletting blocks = [[4, 4]]".parse()?;
/// assert_eq!(drawn, listed);
/// # Ok::<(), knightwork_search::board::ReadError>(())
/// ```
impl FromStr for Board {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        if text.len() > Self::MAX_BYTES {
            return Err(ReadError::new(
                1,
                1,
                format!("a board file may take up to {} MiB", Self::MAX_BYTES >> 20),
            ));
        }
        if csplib::is_parameter_file(text) {
            return csplib::read(text);
        }
        let picture: Picture = text.parse()?;
        let size = picture.size();
        if size.rows != size.cols {
            let reason =
                format!("queens need a square board, and this has {} rows of {}", size.rows, size.cols);
            return Err(ReadError::new(1, 1, reason));
        }
        let [placed, blocked] = [Cell::Queen, Cell::Blocked].map(|cell| picture.squares(cell).collect());
        Ok(Self { size: size.rows, placed, blocked, excluded: Vec::new() })
    }
}
