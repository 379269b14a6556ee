//! The running jobs, in the order in which they are offered threads.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use knightwork_proto::wire::State;

use super::JobId;
use super::job::Job;

/// Jobs are served in turns of this long, so that tiny ones finish in order and are planned once by a worker.
const TURN: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    leases: usize,
    turns: u128,
    job: JobId,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Queue {
    ranks: BTreeMap<JobId, Rank>,
    order: BTreeSet<Rank>,
    /// Those with open checks.
    checked: BTreeSet<Rank>,
}

impl Queue {
    /// Puts a job that may have changed in its place, or leaves it out if it has stopped.
    pub fn place(&mut self, job: &Job) {
        if let Some(rank) = self.ranks.remove(&job.id) {
            self.order.remove(&rank);
            self.checked.remove(&rank);
        }
        if job.state == State::Running {
            let rank = Rank {
                leases: job.leases.len(),
                turns: job.served.as_millis() / TURN.as_millis(),
                job: job.id,
            };
            self.ranks.insert(job.id, rank);
            self.order.insert(rank);
            self.checked.extend((!job.checks.open.is_empty()).then_some(rank));
        }
    }

    pub fn contains(&self, job: JobId) -> bool {
        self.ranks.contains_key(&job)
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = JobId> {
        self.ranks.keys().copied()
    }

    /// Those that hold leases: no more than there are threads, however many wait.
    pub fn busy(&self) -> impl Iterator<Item = JobId> {
        self.order.range(Rank { leases: 1, ..Rank::default() }..).map(|rank| rank.job)
    }

    /// The job that holds the fewest leases is first, and among equals the one that has had the fewest turns.
    pub fn in_turn(&self, only_checked: bool) -> impl Iterator<Item = JobId> {
        if only_checked { &self.checked } else { &self.order }.iter().map(|rank| rank.job)
    }
}
