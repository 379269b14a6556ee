//! One model for all work.
//!
//! A [`Question`] becomes a [`Plan`]: [`Stage`]s in sequence, each of numbered units. A [`Task`] is a range of
//! units, and running it gives an [`Output`]. Outputs [`Combine`] into an [`Outcome`].

mod answer;
mod context;
mod error;
mod numbering;
mod plan;
mod sequence;
mod sequential;
mod share;
mod tally;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use answer::{Candidate, Count, Estimate, Outcome, Work};
pub use context::{Blocks, Cancel, Clock, Context, NoBlocks, STOPPED_CLOCK, Scratch};
pub use error::{CheckError, PlanError, RunError};
pub use numbering::NUMBERING;
pub use plan::{CHUNK_BYTES, Combine, Limits, Output, Plan, Resume, Stage, Task};
pub(crate) use sequence::Sequence;
pub use sequential::run_sequentially;
pub(crate) use share::Share;
pub use tally::Tally;

use crate::{Simd, queens, tours, trials};

/// Anything that can be asked. Its JSON form is what travels between processes and what is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// An exhaustive search for queens.
    Queens(queens::Question),
    /// An exhaustive search for tours.
    Tours(tours::Question),
    /// Independent trials of a heuristic for queens.
    Trials(trials::Question),
}

impl Question {
    /// Checks the question and cuts it into units. Equal questions and limits give equal plans on every machine.
    pub fn plan(&self, limits: &Limits) -> Result<Arc<dyn Plan>, PlanError> {
        match self {
            Self::Queens(question) => question.plan(limits),
            Self::Tours(question) => question.plan(limits),
            Self::Trials(question) => question.plan(limits),
        }
    }

    /// One line for people, such as `queens count 20`.
    pub fn title(&self) -> String {
        match self {
            Self::Queens(question) => question.title(),
            Self::Tours(question) => question.title(),
            Self::Trials(question) => question.title(),
        }
    }

    /// Answers a counting question on this thread: one count for each size asked.
    pub fn count(&self) -> Result<Vec<Count>, Error> {
        let plan = self.plan(&Limits::default())?;
        let outcome = run_sequentially(&*plan, Simd::best(), u64::MAX, |_| true)?;
        Ok(plan.counts(&outcome.tallies)?)
    }
}

/// Why [`Question::count`] gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The question was refused.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A unit failed.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The total cannot be right.
    #[error(transparent)]
    Check(#[from] CheckError),
}
