//! The options that say which tours are meant.

use std::path::PathBuf;

use clap::Args;
use knightwork::search::board::{Picture, Sizes};
use knightwork::search::tours::{Board, Graph, Leap, Piece, Rules, Tours};

use crate::cli::{Error, input, output};

/// A picture with more squares than this is not shown again.
const MAX_SHOWN: u64 = 64 * 64;

/// Everything but a rectangle's size, which `check` takes as an option.
#[derive(Args)]
pub struct BoardOptions {
    /// A picture of the board: . is a square and # a hole
    #[arg(long, value_name = "FILE", conflicts_with_all = ["size", "graph"])]
    board: Option<PathBuf>,
    /// A graph: an edge list, DIMACS or TSPLIB HCP
    #[arg(long, value_name = "FILE", conflicts_with_all = ["size", "leaper"])]
    graph: Option<PathBuf>,
    /// A leap of the piece; repeat it for several [default: 1,2]
    #[arg(long, value_name = "A,B")]
    leaper: Vec<Leap>,
    /// Only tours that end one move from their start
    #[arg(long)]
    closed: bool,
    /// Only tours that start here
    #[arg(long, value_name = "SQUARE")]
    from: Option<String>,
    /// Only tours that end here
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
}

impl BoardOptions {
    /// Reads the file that was named, if any, and shows what it was read as.
    fn read(&self) -> Result<Option<Board>, Error> {
        if let Some(path) = &self.board {
            let picture: Picture = input::parse(path, Picture::MAX_BYTES)?;
            let size = picture.size();
            let shown = if size.area() <= MAX_SHOWN {
                format!(":\n{}", picture.diagram().trim_end())
            } else {
                String::new()
            };
            output::note(format!("the board is {size}{shown}"));
            return Ok(Some(picture.into()));
        }
        let Some(path) = &self.graph else { return Ok(None) };
        let graph: Graph = input::parse(path, Graph::MAX_BYTES)?;
        output::note(format!(
            "the graph has {} vertices and {} edges",
            graph.labels().len(),
            graph.edges().len()
        ));
        Ok(Some(graph.into()))
    }

    pub fn rules(self, size: Option<Sizes>) -> Result<Rules, Error> {
        let board = self.read()?.or(size.map(Board::from));
        let piece = if self.leaper.is_empty() { Piece::default() } else { Piece::new(self.leaper) };
        Ok(Rules { board, piece, closed: self.closed, from: self.from, to: self.to })
    }
}

/// The tours that a command is about.
#[derive(Args)]
pub struct Subject {
    /// 8 or ROWSxCOLS; in a count, also a range such as 4..8 or 5x6..40
    #[arg(allow_negative_numbers = true)]
    size: Option<Sizes>,
    #[command(flatten)]
    options: BoardOptions,
}

impl Subject {
    pub fn tours(self) -> Result<Tours, Error> {
        let Rules { board, piece, closed, from, to } = self.options.rules(self.size)?;
        let board = board
            .ok_or_else(|| Error::usage("give a size such as 8 or 5x6, or --board FILE, or --graph FILE"))?;
        Ok(Tours { board, piece, closed, from, to })
    }
}
