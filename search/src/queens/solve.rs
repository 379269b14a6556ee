//! One solution, or a proof that there is none.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::Board;
use super::board::Masks;
use super::count::Counter;
use super::list::Listing;
use super::placement::push_rows;
use super::tightest::{Puzzle, Search};
use crate::job::{Candidate, Combine, Context, Output, Plan, RunError, Share, Stage, Task};

/// Short random searches that go before the full one on a loose board. There, solutions are everywhere, but one
/// early mistake can cost a fixed order years.
const ATTEMPTS: u64 = 256;

enum Solver {
    /// The first line of the listing.
    First(Listing),
    Tightest {
        puzzle: Puzzle,
        attempts: u64,
    },
}

struct Solving {
    size: u64,
    solver: Solver,
    stages: [Stage; 1],
}

/// Plans the search of a valid board.
pub(super) fn plan(board: &Board) -> Arc<dyn Plan> {
    let (units, solver) = if board.is_plain() && board.size as usize <= Masks::MAX_SIZE {
        let listing = Listing::new(board);
        (listing.stages()[0].units, Solver::First(listing))
    } else {
        let puzzle = Puzzle::new(board);
        let attempts = if puzzle.is_loose() { ATTEMPTS } else { 0 };
        (attempts + puzzle.units(), Solver::Tightest { puzzle, attempts })
    };
    Arc::new(Solving { size: board.size.into(), solver, stages: [Stage::independent(units, 1.0)] })
}

impl Solving {
    /// The first solution of one unit, as a line.
    fn search(&self, unit: u64, context: &mut Context) -> Result<Option<Vec<u8>>, RunError> {
        let (puzzle, attempts) = match &self.solver {
            Solver::Tightest { puzzle, attempts } => (puzzle, *attempts),
            Solver::First(listing) => {
                let task = Task { stage: 0, units: unit..unit + 1, cursor: Vec::new() };
                let lines = listing.unpack(listing.run(&task, context)?.records.into())?;
                return Ok(lines.split_inclusive(|&byte| byte == b'\n').next().map(Vec::from));
            }
        };
        let search = Search::new(puzzle, context.cancel);
        let (mut search, share, unit) = match unit.checked_sub(attempts) {
            Some(unit) => (search.on_words(context.simd), Share::all(puzzle.units()), unit),
            None => (search.into_attempt(unit, (4 * self.size + 500) * (unit + 1)), Share::all(1), 0),
        };
        let mut line = None;
        _ = search.explore(share, &(unit..unit + 1), &mut |rows, _| {
            let line = line.insert(Vec::new());
            push_rows(line, rows);
            line.pop();
            line.push(b'\n');
            ControlFlow::Break(())
        })?;
        Ok(line)
    }
}

impl Plan for Solving {
    fn method(&self) -> &'static str {
        "backtrack"
    }

    fn combine(&self) -> Combine {
        Combine::FirstSuccess
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        for unit in task.units.clone() {
            if let Some(record) = self.search(unit, context)? {
                return Ok(Output { best: Some(Candidate { cost: 0, unit, record }), ..Output::default() });
            }
        }
        Ok(Output::default())
    }
}
