//! Checks tours that were printed or typed, and names the first fault.

mod draft;
mod line;
mod rules;

use self::draft::Draft;
use self::line::Line;
use self::rules::Judge;
pub use self::rules::Rules;
use super::{MAX_TOUR_SQUARES, Tours};
use crate::board::{ReadError, numbered_lines};
use crate::job::PlanError;

/// Why a text is not a list of tours.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It cannot be understood.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// It can, and one of its tours is wrong.
    #[error("tour {tour}, from line {line}: {reason}")]
    Fault {
        /// Which tour, from 1.
        tour: u64,
        /// The line on which that tour starts, from 1.
        line: usize,
        /// Its first fault.
        reason: String,
    },
}

/// What a text without a fault held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// How many tours.
    pub tours: u64,
    /// How many of them end one move from their start.
    pub closed: u64,
    /// The board's size, if they all have the same.
    pub size: Option<crate::board::Size>,
}

/// Checks any number of tours, a line at a time: lists of squares, or grids of move numbers.
pub struct Checker {
    judge: Judge,
    line: Line,
    draft: Draft,
    checked: Checked,
}

impl Checker {
    /// Holds tours to these rules.
    pub fn new(rules: Rules) -> Result<Self, PlanError> {
        Ok(Self {
            judge: Judge::new(rules)?,
            line: Line::default(),
            draft: Draft::default(),
            checked: Checked::default(),
        })
    }

    /// Takes the next lines, which must be whole.
    pub fn read(&mut self, text: &str) -> Result<(), Rejection> {
        numbered_lines(text).try_for_each(|(_, line)| self.read_line(line))
    }

    fn read_line(&mut self, text: &str) -> Result<(), Rejection> {
        self.line.read(text, self.judge.labels())?;
        if self.draft.ends_before(&self.line, &self.judge) {
            self.judge_draft()?;
        }
        if (self.draft.cells() + self.line.cells()) as u64 > MAX_TOUR_SQUARES + 1 {
            return Err(self
                .line
                .error(1, format!("a tour may have up to {MAX_TOUR_SQUARES} squares"))
                .into());
        }
        Ok(self.draft.append(&self.line)?)
    }

    fn judge_draft(&mut self) -> Result<(), Rejection> {
        let (tour, line) = (self.checked.tours + 1, self.draft.first_line());
        let verdict = self.draft.written(self.judge.size()).and_then(|written| self.judge.judge(&written));
        let (closed, size) = verdict.map_err(|reason| Rejection::Fault { tour, line, reason })?;
        let size = size.filter(|_| tour == 1 || size == self.checked.size);
        self.checked = Checked { tours: tour, closed: self.checked.closed + u64::from(closed), size };
        self.draft.clear();
        Ok(())
    }

    /// Ends the text.
    pub fn finish(mut self) -> Result<Checked, Rejection> {
        if self.draft.cells() == 0 {
            let reason = "there is no tour: write its squares in order, or a grid of move numbers";
            return Err(ReadError::new(1, 1, reason).into());
        }
        self.judge_draft()?;
        Ok(self.checked)
    }

    /// Checks a whole text.
    ///
    /// ```
    /// use knightwork_search::tours::{Checker, Rules};
    ///
    /// let grid = "1 4 7 10\n12 9 2 5\n3 6 11 8\n";
    /// assert_eq!(Checker::new(Rules::default())?.check(grid)?.tours, 1);
    /// let fault = Checker::new(Rules::default())?.check("a1 b3 c2").unwrap_err();
    /// assert_eq!(fault.to_string(), "tour 1, from line 1: b3 to c2, square 2 to 3, is not a knight's move");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(mut self, text: &str) -> Result<Checked, Rejection> {
        self.read(text)?;
        self.finish()
    }
}

impl From<Tours> for Rules {
    fn from(Tours { board, piece, closed, from, to }: Tours) -> Self {
        Self { board: Some(board), piece, closed, from, to }
    }
}
