//! The ways to print a solution.

use std::io::{self, Write};

use clap::ValueEnum;
use knightwork::search::queens::{Board, Placement};
use serde::{Deserialize, Serialize, Serializer};

use crate::cli::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// The row of each column's queen, from 1, on one line
    #[default]
    Rows,
    /// The queens' squares, on one line
    Squares,
    /// A picture, as --board reads it
    Grid,
    /// A picture with its ranks and files named
    Board,
    /// A drawing
    Svg,
}

impl Format {
    /// Whether a solution takes several lines.
    pub fn is_picture(self) -> bool {
        !matches!(self, Self::Rows | Self::Squares)
    }

    /// Refuses a board that is too large to draw.
    pub fn check(self, board: &Board) -> Result<Self, Error> {
        if self.is_picture() && board.size > Board::MAX_SIZE {
            let most = Board::MAX_SIZE;
            return Err(Error::Usage(format!(
                "boards of up to {most} queens are drawn: use --format rows or squares"
            )));
        }
        Ok(self)
    }

    pub fn write(self, out: &mut impl Write, board: &Board, solution: &Placement) -> io::Result<()> {
        match self {
            Self::Rows => solution.write_line(out),
            Self::Squares => {
                for queen in solution.squares() {
                    write!(out, "{}{queen}", if queen.col == 0 { "" } else { " " })?;
                }
                writeln!(out)
            }
            Self::Grid => write!(out, "{}", solution.picture(board)),
            Self::Board => out.write_all(solution.picture(board).diagram().as_bytes()),
            Self::Svg => out.write_all(solution.svg(board).as_bytes()),
        }
    }
}

/// For JSON: the rows from 1, with no copy of a board that may fill the memory.
pub struct Rows<'a>(pub &'a Placement);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows().iter().map(|row| row + 1))
    }
}
