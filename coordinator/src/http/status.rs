//! The ledger at one moment, and the JSON that the page draws from it.

use std::sync::Arc;

use knightwork_proto::BUILD;
use knightwork_proto::wire::{Answer, Combine, JobSpec, JobStatus, Presence, State, WorkerStatus};
use knightwork_search::job::Count;
use serde_json::{Value, json};

use super::history::History;
use crate::ledger::{Cell, JobId, Ledger, Refusal, Time};

/// Of the jobs that have stopped, the latest so many are shown.
const STOPPED_JOBS: usize = 50;
/// Of the running jobs, the oldest so many have a map.
const MAPS: usize = 12;
const CELLS: usize = 360;
/// Of a range of sizes, the last so many are shown.
const MOST_COUNTS: usize = 100;

pub(super) struct JobView {
    pub status: JobStatus,
    spec: Arc<JobSpec>,
    map: Vec<Cell>,
}

pub(super) struct Snapshot {
    now: Time,
    /// The running jobs, oldest first, and then the stopped ones, newest first.
    pub jobs: Vec<JobView>,
    pub submitted: usize,
    pub workers: Vec<WorkerStatus>,
    pub units: u64,
    pub core_seconds: f64,
}

impl Snapshot {
    pub fn take(ledger: &mut Ledger, now: Time) -> Result<Self, Refusal> {
        let (running, stopped): (Vec<JobId>, Vec<JobId>) =
            ledger.specs().map(|(id, _)| id).partition(|&id| ledger.is_running(id));
        let view = |(place, &id): (usize, &JobId)| {
            let map = if place < running.len().min(MAPS) { ledger.map(id, CELLS)? } else { Vec::new() };
            Ok(JobView { status: ledger.status(now, id, true)?, spec: Arc::clone(ledger.spec(id)?), map })
        };
        let shown = running.iter().chain(stopped.iter().rev().take(STOPPED_JOBS));
        let (units, busy) = ledger.work_done();
        Ok(Self {
            now,
            jobs: shown.enumerate().map(view).collect::<Result<_, _>>()?,
            submitted: running.len() + stopped.len(),
            workers: ledger.workers(now),
            units,
            core_seconds: busy.as_secs_f64(),
        })
    }
}

impl JobView {
    /// A search for one solution may end at any moment, and a listing goes at its reader's pace.
    fn seconds_left(&self, history: &History) -> Option<f64> {
        let is_steady = self.status.state() == State::Running && self.spec.combine() == Combine::Sum;
        history.seconds_left(self.status.job).filter(|_| is_steady && self.status.reason.is_empty())
    }

    /// `None` until it is done and added up.
    fn result(&self) -> Option<Value> {
        let outcome = self.status.outcome.as_ref()?;
        Some(match (self.spec.combine(), &self.status.answer) {
            (Combine::Stream, _) => json!({}),
            (Combine::FirstSuccess, _) => {
                json!({ "found": outcome.best.as_ref().is_some_and(|best| best.cost == 0) })
            }
            (Combine::Sum, None) => return None,
            (Combine::Sum, Some(Answer { error, .. })) if !error.is_empty() => json!({ "error": error }),
            (Combine::Sum, Some(Answer { counts, .. })) => {
                let omitted = counts.len().saturating_sub(MOST_COUNTS);
                let shown = counts[omitted..].iter().map(|count| describe_count(&count.into()));
                json!({ "counts": shown.collect::<Vec<_>>(), "omitted": omitted })
            }
        })
    }

    fn describe(&self, history: &History) -> Value {
        let mut object = self.status.to_json();
        object["verify"] = self.spec.verify().name().into();
        object["seconds_left"] = self.seconds_left(history).into();
        object["map"] = json!(self.map);
        object["result"] = self.result().into();
        object
    }
}

fn describe_count(count: &Count) -> Value {
    let published = count.published.as_ref();
    json!({
        "n": count.index,
        "count": count.value.to_string(),
        "definition": count.definition,
        "published": published.map(|known| json!({ "count": known.value.to_string(), "source": known.source })),
    })
}

fn describe_worker(worker: &WorkerStatus, history: &History) -> Value {
    let mut object = worker.to_json();
    object["per_second"] = json!((worker.presence() == Presence::Live).then(|| history.rate(worker.id)));
    object
}

pub(super) fn describe(snapshot: &Snapshot, history: &History) -> Value {
    json!({
        "version": BUILD,
        "time": snapshot.now.as_secs_f64(),
        "jobs_submitted": snapshot.submitted,
        "jobs": snapshot.jobs.iter().map(|job| job.describe(history)).collect::<Vec<_>>(),
        "workers": snapshot.workers.iter().map(|worker| describe_worker(worker, history)).collect::<Vec<_>>(),
        "history": history.charts,
    })
}
