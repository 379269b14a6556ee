//! `queens solve`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use knightwork::search::job::CheckError;
use knightwork::search::queens::{Board, Placement, Question};
use serde::Serialize;

use super::board::{BoardOptions, side, unsolvable};
use super::{Format, Presentation, Rows};
use crate::cli::{Error, RunOptions, output, trials};

/// A queen's row, and its share of the checker's marks.
const BYTES_A_QUEEN: u64 = 5;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Method {
    /// A formula on a plain board, and otherwise backtracking
    Auto,
    /// An exhaustive search, which finds a solution or proves that there is none
    Backtrack,
    HillClimb,
    MinConflicts,
    Genetic,
}

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The side of the board
    #[arg(allow_negative_numbers = true, value_parser = side)]
    n: Option<u32>,
    #[command(flatten)]
    options: BoardOptions,
    /// How to look for it
    #[arg(long, default_value = "auto")]
    method: Method,
    /// How to print it
    #[arg(long, default_value = "rows", conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    heuristic: trials::HeuristicArgs,
    #[command(flatten)]
    run: RunOptions,
}

impl Arguments {
    pub fn run(self) -> Result<(), Error> {
        let Self { n, options, method, format, heuristic, run } = self;
        let board = options.board(n)?;
        let format = format.check(&board)?;
        let by_trials = |method| trials::solve(&board, method, &heuristic, format, &run);
        match method {
            Method::HillClimb => return by_trials(trials::Method::HillClimb),
            Method::MinConflicts => return by_trials(trials::Method::MinConflicts),
            Method::Genetic => return by_trials(trials::Method::Genetic),
            Method::Auto | Method::Backtrack => heuristic.refuse()?,
        }
        if method == Method::Auto && board.is_plain() {
            return construct(&board, format, &run);
        }
        run.submit(Question::Solve(board), Presentation::Solution { format }.into())
    }
}

/// Writes a solution down in this process, since that is quicker than sending one.
fn construct(board: &Board, format: Format, run: &RunOptions) -> Result<(), Error> {
    if run.estimate || run.detaches() {
        return Err(Error::usage(
            "a plain board is solved at once, with no job to estimate or detach: give a --method",
        ));
    }
    let (needed, usable) = (u64::from(board.size) * BYTES_A_QUEEN, run.local()?.resources.usable());
    if needed > usable {
        let [needed, usable] = [needed, usable].map(bytesize::ByteSize);
        return Err(Error::Usage(format!(
            "{} queens need {needed} of memory, and there is {usable}",
            board.size
        )));
    }
    let solution = Placement::construct(board.size);
    if let Some(fault) = solution.as_ref().and_then(Placement::first_fault) {
        return Err(CheckError(fault.to_string()).into());
    }
    present(board, solution.as_ref(), "construction", format, run.json)
}

#[derive(Serialize)]
struct Answer<'a> {
    outcome: &'static str,
    n: u32,
    method: &'a str,
    solution: Option<Rows<'a>>,
}

pub fn present(
    board: &Board,
    solution: Option<&Placement>,
    method: &str,
    format: Format,
    json: bool,
) -> Result<(), Error> {
    let mut out = output::stdout();
    if json {
        let outcome = if solution.is_some() { "solved" } else { "none" };
        let answer = Answer { outcome, n: board.size, method, solution: solution.map(Rows) };
        serde_json::to_writer(&mut out, &answer).map_err(io::Error::from)?;
        writeln!(out)?;
    } else if let Some(solution) = solution {
        format.write(&mut out, board, solution)?;
    }
    out.flush()?;
    solution.map(drop).ok_or_else(|| unsolvable(board))
}
