//! What the ledger tells of itself.

use std::sync::Arc;
use std::time::Duration;

use knightwork_proto::wire::{Accepted, JobSpec, JobStatus, Presence, State, WorkerInfo, WorkerStatus};

use super::job::Job;
use super::roster::Worker;
use super::{JobId, Ledger, Refusal, Time, WorkerId};

/// How long a worker stays in the list after it was last heard from.
const REMEMBERED: Duration = Duration::from_secs(3600);

impl Job {
    fn fraction_done(&self) -> f64 {
        let (mut done, mut total) = (0.0, 0.0);
        for (stage, progress) in self.spec.stages.iter().zip(&self.progress.stages) {
            let weight = stage.weight.max(1e-9);
            total += weight;
            done +=
                weight * if stage.units == 0 { 1.0 } else { progress.units_done as f64 / stage.units as f64 };
        }
        if self.state == State::Done || total == 0.0 { 1.0 } else { done / total }
    }
}

impl Ledger {
    /// Each job's id and description, oldest first.
    pub fn specs(&self) -> impl DoubleEndedIterator<Item = (JobId, &Arc<JobSpec>)> {
        self.jobs.values().map(|job| (job.id, &job.spec))
    }

    /// A job's description.
    pub fn spec(&self, id: JobId) -> Result<&Arc<JobSpec>, Refusal> {
        Ok(&self.job(id)?.spec)
    }

    /// Whether a job is still running.
    pub fn is_running(&self, id: JobId) -> bool {
        self.running.contains(id)
    }

    /// Whether some job would read blocks that are written for this run and stage.
    pub fn expects_blocks(&self, run: u64, stage: u32) -> bool {
        let expects =
            |job: &Job| job.run == run && (job.stage + 1..job.spec.stages.len()).contains(&(stage as usize));
        self.running.all().any(|id| expects(&self.jobs[&id]))
    }

    /// How a job is doing; with `outcome`, also what it came to if it is done.
    pub fn status(&self, now: Time, id: JobId, outcome: bool) -> Result<JobStatus, Refusal> {
        let job = self.job(id)?;
        let until = if job.state == State::Running { now } else { job.ended };
        Ok(JobStatus {
            job: id,
            key: job.spec.key(),
            title: job.spec.title.clone(),
            method: job.spec.method.clone(),
            state: job.state.into(),
            reason: self.obstacle(job).unwrap_or_else(|| job.reason.clone()),
            progress: job.fraction_done(),
            stage: job.stage as u32,
            stages: job.spec.stages.len() as u32,
            units_done: job.progress.stages.iter().fold(0, |sum, stage| stage.units_done.saturating_add(sum)),
            units: job.spec.stages.iter().fold(0, |sum, stage| stage.units.saturating_add(sum)),
            leases: job.leases.len() as u32,
            checks_passed: job.checks.passed,
            checks_pending: job.checks.open.len() as u64,
            core_seconds: job.core_time.as_secs_f64(),
            check_seconds: job.checks.time.as_secs_f64(),
            submitted_millis: job.submitted.as_millis() as u64,
            elapsed_millis: until.saturating_sub(job.submitted).as_millis() as u64,
            being_read: job.stream.reader.is_some(),
            outcome: (outcome && job.state == State::Done).then(|| job.progress.outcome()),
            answer: job.answer.as_ref().filter(|_| outcome).cloned(),
        })
    }

    fn obstacle(&self, job: &Job) -> Option<String> {
        let is_stalled = job.state == State::Running && job.leases.is_empty();
        if is_stalled && job.checks.open.values().any(|check| check.is_disputed()) {
            return Some("waiting for another worker to settle two different results".into());
        }
        let memory = job.open_stage().filter(|_| job.leases.is_empty())?.unit_memory;
        if job.is_stream() && job.stream.reader.is_none() {
            Some("waiting for a reader".into())
        } else if self.roster.live().len() == 0 {
            Some("waiting for a worker".into())
        } else if self.roster.able(memory).next().is_none() {
            Some(format!("waiting for a worker that can give a unit {} MiB", memory.div_ceil(1 << 20)))
        } else {
            None
        }
    }

    /// The workers that take work now.
    pub fn live_workers(&self) -> impl Iterator<Item = &WorkerInfo> {
        self.roster.live().map(|worker| &worker.info)
    }

    /// The workers that have been heard from lately, and all that are shut out.
    pub fn workers(&self, now: Time) -> Vec<WorkerStatus> {
        let silence = |worker: &Worker| now.saturating_sub(worker.last_seen);
        let is_listed = |worker: &&Worker| {
            !worker.arbiter && (worker.presence == Presence::ShutOut || silence(worker) < REMEMBERED)
        };
        let status = |worker: &Worker| WorkerStatus {
            id: worker.info.id,
            name: worker.info.name.clone(),
            presence: worker.presence.into(),
            threads: worker.info.threads,
            memory: worker.info.memory,
            simd: worker.info.simd.clone(),
            leases: self
                .running
                .busy()
                .filter_map(|id| self.jobs[&id].standings.get(&worker.id()))
                .map(|own| own.leases)
                .sum(),
            units: worker.units,
            core_seconds: worker.busy.as_secs_f64(),
            silent_millis: silence(worker).as_millis() as u64,
        };
        self.roster.all.values().filter(is_listed).map(status).collect()
    }

    /// The units that workers have handed in since this process began, and the time that those took.
    pub fn work_done(&self) -> (u64, Duration) {
        self.roster.all.values().fold((0, Duration::ZERO), |(units, busy), worker| {
            (worker.units.saturating_add(units), worker.busy.saturating_add(busy))
        })
    }

    /// The name of the worker behind a stored result, if the result is still part of its job.
    pub fn author(&self, id: JobId, accepted: &Accepted) -> Option<&str> {
        let (job, worker) = (self.jobs.get(&id)?, self.roster.all.get(&WorkerId(accepted.worker))?);
        let is_needed = job.progress.search.bound.is_none_or(|bound| accepted.start < bound);
        (job.run == accepted.run && is_needed && worker.presence != Presence::ShutOut)
            .then_some(&worker.info.name)
    }
}
