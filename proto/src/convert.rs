//! Between the messages and the types of the job model.

use std::ops::Range;
use std::sync::Arc;

use knightwork_search::job::{self, Limits, NUMBERING, Plan, PlanError};
use knightwork_search::{BigUint, Question};

use crate::{BUILD, wire};

impl From<&job::Tally> for wire::Tally {
    fn from(tally: &job::Tally) -> Self {
        Self { slots: tally.slots().iter().map(BigUint::to_bytes_le).collect() }
    }
}

impl From<&wire::Tally> for job::Tally {
    fn from(tally: &wire::Tally) -> Self {
        tally.slots.iter().map(|slot| BigUint::from_bytes_le(slot)).collect()
    }
}

impl wire::Tally {
    /// The value of a field that may have been left out.
    pub fn value(field: &Option<Self>) -> job::Tally {
        field.as_ref().map(Into::into).unwrap_or_default()
    }
}

impl From<job::Candidate> for wire::Candidate {
    fn from(job::Candidate { cost, unit, record }: job::Candidate) -> Self {
        Self { cost, unit, record }
    }
}

impl From<wire::Candidate> for job::Candidate {
    fn from(best: wire::Candidate) -> Self {
        Self { cost: best.cost, unit: best.unit, record: best.record }
    }
}

impl wire::Outcome {
    /// The value of each stage's tally.
    pub fn totals(&self) -> Vec<job::Tally> {
        self.tallies.iter().map(Into::into).collect()
    }
}

impl From<wire::Outcome> for job::Outcome {
    fn from(outcome: wire::Outcome) -> Self {
        Self { tallies: outcome.totals(), best: outcome.best.map(Into::into) }
    }
}

impl wire::Assignment {
    /// Its units.
    pub fn units(&self) -> Range<u64> {
        self.start..self.end
    }

    /// The context of log lines about it, at every level. The lease is text, as it is too long for JSON's numbers.
    pub fn span(&self) -> tracing::Span {
        let lease = format_args!("{:016x}", self.lease);
        tracing::error_span!("lease", job = self.job, lease, stage = self.stage, recheck = self.check != 0)
    }
}

macro_rules! named {
    ($($kind:ty: $prefix:literal),+) => {$(
        impl $kind {
            /// What users call it.
            pub fn name(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_lowercase().replace('_', "-")
            }
        }
    )+};
}

named!(wire::State: "STATE_", wire::Verify: "VERIFY_", wire::Presence: "PRESENCE_");

/// Why a stored or received job cannot be run by this build.
#[derive(Debug, thiserror::Error)]
pub enum SpecError {
    /// The question is not one that this build knows.
    #[error("the question cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
    /// This build refuses it.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// This build would cut it into other units.
    #[error(
        "the job was planned by another build, of release {0}, which numbers its units differently from this one"
    )]
    OtherNumbering(String),
}

impl wire::JobSpec {
    /// Describes `plan`, which was made for `limits`.
    pub fn new(submission: wire::Submission, title: String, limits: Limits, plan: &dyn Plan) -> Self {
        let combine = match plan.combine() {
            job::Combine::Sum => wire::Combine::Sum,
            job::Combine::Stream => wire::Combine::Stream,
            job::Combine::FirstSuccess => wire::Combine::FirstSuccess,
        };
        let stage = |&job::Stage { units, weight, unit_memory, uses_blocks }: &job::Stage| wire::Stage {
            units,
            weight: if weight > 0.0 { weight.min(1e100) } else { 0.0 },
            unit_memory,
            uses_blocks,
        };
        Self {
            submission: Some(submission),
            numbering: NUMBERING,
            build: BUILD.into(),
            unit_memory: limits.unit_memory,
            storage: limits.storage,
            title,
            method: plan.method().into(),
            combine: combine.into(),
            untimed_slots: plan.untimed_slots().map(|slots| slots as u32),
            stages: plan.stages().iter().map(stage).collect(),
        }
    }

    /// The number that its submitter chose for it.
    pub fn key(&self) -> u64 {
        self.submission.as_ref().map_or(0, |submission| submission.key)
    }

    /// How much of it is computed twice.
    pub fn verify(&self) -> wire::Verify {
        self.submission.as_ref().map(wire::Submission::verify).unwrap_or_default()
    }

    /// Whether any stage reads or writes blocks.
    pub fn uses_blocks(&self) -> bool {
        self.stages.iter().any(|stage| stage.uses_blocks)
    }

    /// Bytes that the largest unit of any stage is expected to need.
    pub fn largest_unit(&self) -> u64 {
        self.stages.iter().map(|stage| stage.unit_memory).max().unwrap_or(0)
    }

    /// What was asked.
    pub fn question(&self) -> Result<Question, SpecError> {
        Ok(serde_json::from_str(self.submission.as_ref().map_or("", |submission| &submission.question))?)
    }

    /// Plans the job's question for the job's limits, whatever stages it lists.
    pub fn plan_unchecked(&self) -> Result<Arc<dyn Plan>, SpecError> {
        if self.numbering != NUMBERING {
            return Err(SpecError::OtherNumbering(self.build.clone()));
        }
        Ok(self.question()?.plan(&Limits { unit_memory: self.unit_memory, storage: self.storage })?)
    }

    /// Plans the job again, and makes sure that the units are the same.
    pub fn plan(&self) -> Result<Arc<dyn Plan>, SpecError> {
        let plan = self.plan_unchecked()?;
        let ours = plan.stages().iter().map(|stage| (stage.units, stage.unit_memory, stage.uses_blocks));
        let same_units =
            ours.eq(self.stages.iter().map(|stage| (stage.units, stage.unit_memory, stage.uses_blocks)));
        if same_units && plan.method() == self.method {
            Ok(plan)
        } else {
            Err(SpecError::OtherNumbering(self.build.clone()))
        }
    }
}
