//! How a job's answer is printed, by the command that asked or later by `jobs wait`.

use knightwork::Job;
use serde::{Deserialize, Serialize};

use super::{Error, counts, queens, tours, trials};

/// How to print a job's answer. It is stored with the job for `jobs wait`, so later releases must read it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presentation {
    /// One count as digits, or a range of sizes as a b-file.
    Counts {
        range: bool,
    },
    Queens(queens::Presentation),
    Tours(tours::Presentation),
    Trials(trials::Presentation),
}

/// What is kept with a job.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub json: bool,
    pub presentation: Presentation,
}

impl Stored {
    pub fn present(self, job: Job) -> Result<(), Error> {
        match self.presentation {
            Presentation::Counts { range } => counts::present(job, range, self.json),
            Presentation::Queens(presentation) => presentation.present(job, self.json),
            Presentation::Tours(presentation) => presentation.present(job, self.json),
            Presentation::Trials(presentation) => presentation.present(job, self.json),
        }
    }
}
