//! The board of one square, whose only tour makes no move.

use super::bare_count;
use crate::job::{CheckError, Combine, Context, Count, Output, Plan, RunError, Stage, Tally, Task};

/// Counts or lists that tour.
pub(super) struct SingleSquare(pub Combine);

impl Plan for SingleSquare {
    fn method(&self) -> &'static str {
        "backtrack"
    }

    fn combine(&self) -> Combine {
        self.0
    }

    fn stages(&self) -> &[Stage] {
        const { &[Stage::independent(1, 1e-6)] }
    }

    fn run(&self, task: &Task, _: &mut Context) -> Result<Output, RunError> {
        let tours = task.units.clone().count();
        let records = if self.0 == Combine::Stream { vec![0; tours] } else { Vec::new() };
        Ok(Output { records, ..Tally::from_iter([tours]).into() })
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        Ok(tallies.iter().filter(|_| self.0 == Combine::Sum).map(|tally| bare_count(tally.get(0))).collect())
    }
}
