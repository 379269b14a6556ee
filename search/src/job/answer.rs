//! What a finished job amounts to.

use std::borrow::Cow;

use num_bigint::BigUint;

use super::Tally;
use crate::published::Published;

/// The best that a unit reached in a search for one solution. Lower is better, and ties go to the lower unit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// How far it is from a solution: 0 is a success.
    pub cost: u64,
    /// The unit that reached it.
    pub unit: u64,
    /// What it reached; empty if that is too large for a message, in which case the reader replays the unit.
    pub record: Vec<u8>,
}

/// The combined outputs of a job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The sum of each stage.
    pub tallies: Vec<Tally>,
    /// The least candidate, in a search for one solution.
    pub best: Option<Candidate>,
}

/// One exact count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    /// The size that varies in a range of sizes: the first column of a b-file.
    pub index: u64,
    /// The count.
    pub value: BigUint,
    /// What was counted, in words.
    pub definition: String,
    /// The method's own measure of work, if it was asked for.
    pub work: Option<Work>,
    /// What the literature gives for the same question.
    pub published: Option<Published>,
}

/// A method's own measure of its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// So many of one thing.
    Total {
        /// What is counted, such as `placements`.
        measure: Cow<'static, str>,
        /// How many.
        amount: BigUint,
    },
    /// The number of boards at each level.
    Levels(Vec<BigUint>),
}

/// What a job is expected to cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Seconds on one core of a current server.
    pub core_seconds: f64,
    /// Bytes that the largest running unit needs.
    pub unit_memory: f64,
    /// The most bytes that its blocks take at one time.
    pub storage: f64,
}
