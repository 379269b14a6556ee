//! A finished job's counts as they are stored, for the builds that can no longer plan it.

use std::error::Error;
use std::sync::Arc;

use knightwork_search::BigUint;
use knightwork_search::job::{CheckError, Context, Count, Output, Plan, RunError, Stage, Tally, Task, Work};
use knightwork_search::published::Published;

use crate::SpecError;
use crate::wire::{self, Answer, Figure, Figures, JobSpec, JobStatus, count};

impl From<&Count> for wire::Count {
    fn from(count: &Count) -> Self {
        let figure =
            |value: &BigUint, label: &str| Figure { value: value.to_bytes_le(), label: label.into() };
        let work = |work: &Work| match work {
            Work::Total { measure, amount } => count::Work::Total(figure(amount, measure)),
            Work::Levels(sizes) => {
                count::Work::Levels(Figures { values: sizes.iter().map(BigUint::to_bytes_le).collect() })
            }
        };
        Self {
            index: count.index,
            value: count.value.to_bytes_le(),
            definition: count.definition.clone(),
            work: count.work.as_ref().map(work),
            published: count.published.as_ref().map(|known| figure(&known.value, &known.source)),
        }
    }
}

impl From<&wire::Count> for Count {
    fn from(count: &wire::Count) -> Self {
        let number = |bytes: &Vec<u8>| BigUint::from_bytes_le(bytes);
        let work = |work: &count::Work| match work {
            count::Work::Total(Figure { value, label }) => {
                Work::Total { measure: label.clone().into(), amount: number(value) }
            }
            count::Work::Levels(sizes) => Work::Levels(sizes.values.iter().map(number).collect()),
        };
        let published =
            |known: &Figure| Published { value: number(&known.value), source: known.label.clone().into() };
        Self {
            index: count.index,
            value: number(&count.value),
            definition: count.definition.clone(),
            work: count.work.as_ref().map(work),
            published: count.published.as_ref().map(published),
        }
    }
}

impl From<&[Count]> for Answer {
    fn from(counts: &[Count]) -> Self {
        Self { counts: counts.iter().map(Into::into).collect(), error: String::new() }
    }
}

/// Stands in for the plan of a finished count.
struct Answered {
    method: String,
    tallies: Vec<Tally>,
    counts: Vec<Count>,
}

impl Plan for Answered {
    fn method(&self) -> &str {
        &self.method
    }

    fn stages(&self) -> &[Stage] {
        &[]
    }

    fn run(&self, _: &Task, _: &mut Context) -> Result<Output, RunError> {
        Err(RunError::Damaged("a finished job has no units".into()))
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        let is_same = tallies == self.tallies;
        is_same
            .then(|| self.counts.clone())
            .ok_or_else(|| CheckError("it is not the one that was stored".into()))
    }
}

impl JobSpec {
    /// Plans the job again, to work out what `outcome` comes to.
    pub fn answer(&self, outcome: &wire::Outcome) -> Answer {
        let counts = || Ok::<_, Box<dyn Error>>(self.plan()?.counts(&outcome.totals())?);
        counts().map_or_else(
            |error| Answer { counts: Vec::new(), error: error.to_string() },
            |counts| counts[..].into(),
        )
    }

    /// The job's plan or, if this build cannot make it, one that has no units and gives the stored counts.
    pub fn plan_or_answer(&self, status: &JobStatus) -> Result<Arc<dyn Plan>, SpecError> {
        self.plan().or_else(|error| match (&status.outcome, &status.answer) {
            (Some(outcome), Some(Answer { counts, .. })) if !counts.is_empty() => {
                let counts = counts.iter().map(Into::into).collect();
                Ok(Arc::new(Answered { method: self.method.clone(), tallies: outcome.totals(), counts }))
            }
            _ => Err(error),
        })
    }

    /// The job's counts, if it is done and has any.
    pub fn counts(&self, status: &JobStatus) -> Vec<Count> {
        let counts =
            |outcome: &wire::Outcome| self.plan_or_answer(status).ok()?.counts(&outcome.totals()).ok();
        status.outcome.as_ref().and_then(counts).unwrap_or_default()
    }
}
