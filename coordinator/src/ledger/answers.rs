//! Keeping what finished sums come to, since a later build may not be able to read their tallies.

use std::sync::Arc;

use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{Answer, JobSpec, Outcome};

use super::{JobId, Ledger, Refusal, Time};

/// A sum that is done, and whose counts have yet to be worked out.
#[allow(missing_docs)]
pub struct Unanswered {
    pub job: JobId,
    pub spec: Arc<JobSpec>,
    pub outcome: Outcome,
}

impl Ledger {
    /// The newest job that waits for [`Self::handle_answer`].
    pub fn unanswered(&self) -> Option<Unanswered> {
        let job = &self.jobs[self.unanswered.last()?];
        Some(Unanswered { job: job.id, spec: Arc::clone(&job.spec), outcome: job.progress.outcome() })
    }

    /// Keeps the answer that was worked out from `outcome`, unless the job has been reopened since.
    pub fn handle_answer(
        &mut self,
        now: Time,
        id: JobId,
        outcome: &Outcome,
        answer: Answer,
    ) -> Result<(), Refusal> {
        let job = self.job(id)?;
        if !job.awaits_answer() || job.progress.outcome() != *outcome {
            return Ok(());
        }
        if answer.error.is_empty() {
            self.record(now, id, Event::Answered(answer));
        } else {
            // Another build may do better, so this is not stored.
            self.update(id, |job, _| job.answer = Some(answer));
        }
        Ok(())
    }
}
