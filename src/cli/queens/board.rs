//! The options that say which board is meant.

use std::path::PathBuf;

use clap::Args;
use knightwork::search::board::{Sizes, Square, quoted};
use knightwork::search::queens::Board;

use crate::cli::{Error, input, output};

/// A larger board is not shown again once it has been read.
const LARGEST_SHOWN: u32 = 64;

/// N, or a range of them.
#[derive(Clone, Copy)]
pub struct Sides {
    pub first: u32,
    pub last: Option<u32>,
}

pub fn sides(text: &str) -> Result<Sides, String> {
    match text.parse() {
        Ok(Sizes::One(size)) if size.rows == size.cols => Ok(Sides { first: size.rows, last: None }),
        Ok(Sizes::Squares(range)) => Ok(Sides { first: *range.start(), last: Some(*range.end()) }),
        Ok(_) => Err("queens need a square board".into()),
        Err(_) => Err(format!(
            "{} is not a size: write 8, or in a count a rising range such as 4..12",
            quoted(text)
        )),
    }
}

pub fn side(text: &str) -> Result<u32, String> {
    let Sides { first, last } = sides(text)?;
    last.map_or(Ok(first), |_| Err("only a count takes a range of sizes".into()))
}

#[derive(Args)]
pub struct BoardOptions {
    /// In place of a size: a picture (. a square, # blocked, Q a queen) or a CSPLib parameter file
    #[arg(long, value_name = "FILE", conflicts_with = "n")]
    board: Option<PathBuf>,
    /// Squares that hold a queen, such as b4,d5
    #[arg(long, value_name = "SQUARES", value_delimiter = ',')]
    place: Vec<Square>,
    /// Squares that may not hold a queen
    #[arg(long, value_name = "SQUARES", value_delimiter = ',')]
    block: Vec<Square>,
}

impl BoardOptions {
    pub fn has_file(&self) -> bool {
        self.board.is_some()
    }

    /// The board of `size`, or that of the file, which is then shown as it was read.
    pub fn board(self, size: Option<u32>) -> Result<Board, Error> {
        let mut board = match (&self.board, size) {
            (Some(path), _) => input::parse(path, Board::MAX_BYTES)?,
            (None, Some(size)) => Board::plain(size),
            (None, None) => return Err(Error::usage("give the number of queens, or --board FILE")),
        };
        board.placed.extend(self.place);
        board.blocked.extend(self.block);
        if self.board.is_some() {
            board.validate()?;
            let (n, constraints) = (board.size, board.describe_constraints());
            let shown = (n <= LARGEST_SHOWN).then(|| format!(":\n{}", board.picture().diagram().trim_end()));
            output::note(format!("the board is {n}x{n}{constraints}{}", shown.unwrap_or_default()));
        }
        Ok(board)
    }
}

/// The answer when a board is proved to have no solution.
pub fn unsolvable(board: &Board) -> Error {
    let reason = board.contradiction().map(|reason| format!(": {reason}")).unwrap_or_default();
    Error::Negative(format!(
        "there is no solution of {} queens{}{reason}",
        board.size,
        board.describe_constraints()
    ))
}
