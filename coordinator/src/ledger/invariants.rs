//! What must hold between any two calls.

use knightwork_proto::wire::State;
use rangemap::RangeSet;

use super::Ledger;
use super::job::Job;
use super::queue::Queue;

impl Ledger {
    /// For simulations.
    ///
    /// # Panics
    /// If a unit is lost or is in two places at once, or the books do not balance.
    pub fn check_invariants(&self) {
        let mut running = Queue::default();
        self.jobs.values().for_each(|job| running.place(job));
        assert_eq!(running, self.running);
        for job in self.jobs.values() {
            job.check_books();
            assert!(job.answer.is_none() || job.state == State::Done, "an answer outlived its outcome");
            assert_eq!(job.awaits_answer(), self.unanswered.contains(&job.id));
            match job.open_stage() {
                Some(_) => job.check_open_stage(),
                None => assert!(job.pending.units.is_empty()),
            }
            if job.state == State::Done && !job.is_stream() {
                assert_eq!((job.stage, job.checks.open.len()), (job.spec.stages.len(), 0));
            }
        }
    }
}

impl Job {
    fn check_books(&self) {
        for (index, stage) in self.progress.stages.iter().enumerate() {
            assert_eq!(stage.done.iter().map(|range| range.end - range.start).sum::<u64>(), stage.units_done);
            assert!(
                index >= self.stage || stage.frontier() >= self.needed(index),
                "a closed stage has a gap"
            );
        }
        for (worker, standing) in &self.standings {
            let leases = || self.leases.values().filter(|lease| lease.worker == *worker);
            assert_eq!(standing.leases as usize, leases().count());
            assert_eq!(standing.memory, leases().map(|lease| lease.memory).sum::<u64>());
        }
        for held in self.leases.values().map(|lease| lease.assignment) {
            assert_eq!((self.state, held.run), (State::Running, self.run));
            assert!(if held.check == 0 {
                held.stage as usize == self.stage
            } else {
                self.checks.open.contains_key(&held.check)
            });
        }
    }

    fn check_open_stage(&self) {
        let done = &self.progress.stages[self.stage].done;
        let mut covered = RangeSet::new();
        for lease in self.leases.values().filter(|lease| lease.assignment.check == 0) {
            let units = lease.assignment.units();
            assert!(lease.shared || !covered.overlaps(&units), "a unit is leased twice");
            assert!(!done.overlaps(&units), "a unit is both leased and done");
            covered.insert(units);
        }
        for range in self.pending.units.iter().chain(done.iter()) {
            assert!(!covered.overlaps(range), "a unit is in two places");
            covered.insert(range.clone());
        }
        assert!(covered.gaps(&(0..self.needed(self.stage))).next().is_none(), "a unit is lost");
        assert_eq!(
            self.pending.cost,
            self.pending.units.iter().map(|range| self.pending.cost_of(range)).sum::<u128>()
        );
    }
}
