//! What a method offers to whoever runs it.

use std::ops::Range;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Candidate, CheckError, Context, Count, Estimate, RunError, Tally};

/// A task stops adding to [`Output::records`] soon after they pass this size.
pub const CHUNK_BYTES: usize = 1 << 20;

/// The resources that a plan is cut for. They shape its stages, so they are kept with the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Bytes that one running unit may use.
    pub unit_memory: u64,
    /// Bytes that the job's blocks may take at one time. This only decides whether the job is refused.
    pub storage: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { unit_memory: 2 << 30, storage: 8 << 30 }
    }
}

/// How the outputs of a plan's tasks make up its outcome. Tallies are added up in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// Every unit runs, in any order.
    Sum,
    /// Records go to a reader in the order of their units, until it leaves. There is one stage.
    Stream,
    /// Done once a unit succeeds and every lower one has failed. There is one stage.
    FirstSuccess,
}

/// Units that may run at the same time, once all earlier stages have finished.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    /// The units are numbered from 0 up to this, which may be 0.
    pub units: u64,
    /// Its rough cost in seconds on one core, for showing progress across stages.
    pub weight: f64,
    /// Bytes that its largest unit is expected to need while it runs.
    pub unit_memory: u64,
    /// Whether its units may read or write blocks, so that none can run by itself.
    pub uses_blocks: bool,
}

impl Stage {
    /// A stage of units that read nothing and need little memory.
    pub const fn independent(units: u64, weight: f64) -> Self {
        Self { units, weight, unit_memory: 0, uses_blocks: false }
    }
}

/// A range of units to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// The index of their stage.
    pub stage: usize,
    /// The units, which the caller has checked to be within the stage.
    pub units: Range<u64>,
    /// Where to go on within the first unit of a stream; empty at its start.
    pub cursor: Vec<u8>,
}

/// The point at which a stream's task stopped short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resume {
    /// The first unit that is not finished.
    pub unit: u64,
    /// The [`Task::cursor`] for it.
    pub cursor: Vec<u8>,
}

/// What a task gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The sum over its units, the same however they are divided among tasks.
    pub tally: Tally,
    /// For [`Combine::Stream`]: whole records, in order, for [`Plan::unpack`]. They may hold timings, so a recheck compares tallies.
    pub records: Vec<u8>,
    /// For [`Combine::Stream`]: set if the task stopped short, because its records were full.
    pub resume: Option<Resume>,
    /// For [`Combine::FirstSuccess`]: the least of its units' candidates. A task stops at a success.
    pub best: Option<Candidate>,
}

impl From<Tally> for Output {
    fn from(tally: Tally) -> Self {
        Self { tally, ..Self::default() }
    }
}

/// A question cut into units.
pub trait Plan: Send + Sync {
    /// The name of the method, as `--method` takes it.
    fn method(&self) -> &str;

    /// How its outputs combine.
    fn combine(&self) -> Combine {
        Combine::Sum
    }

    /// Its stages, in the order in which they run.
    fn stages(&self) -> &[Stage];

    /// A quick guess at the cost of a task, on a scale that holds within its stage, so that samples can favour
    /// the dear ones. It adds up over units, and is 0 only for those that have nothing to do.
    fn relative_cost(&self, task: &Task) -> f64 {
        (task.units.end - task.units.start) as f64
    }

    /// Runs a task on this thread.
    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError>;

    /// Gives the same output as [`run`](Self::run), by a plain routine that shares no kernel code with it
    /// where the method has one. It may be many times slower.
    fn recheck(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        self.run(task, context)
    }

    /// What a reader gets of [`Output::records`], which may be packed for the journey.
    fn unpack(&self, records: Bytes) -> Result<Bytes, RunError> {
        Ok(records)
    }

    /// How many slots of a tally come before its timings, if it has any.
    fn untimed_slots(&self) -> Option<usize> {
        None
    }

    /// `tally` without its timings, which differ from run to run. Two runs of the same units agree if these do.
    fn untimed(&self, tally: &Tally) -> Tally {
        tally.slots().iter().take(self.untimed_slots().unwrap_or(usize::MAX)).cloned().collect()
    }

    /// The counts that the stages' tallies add up to, checked against the identities that apply.
    /// Empty unless the question is a count.
    fn counts(&self, _tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        Ok(Vec::new())
    }

    /// The cost of the stages that use blocks, whose units cannot be sampled.
    fn estimate(&self) -> Option<Estimate> {
        None
    }
}
