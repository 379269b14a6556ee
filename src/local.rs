//! Local mode: the ledger and the worker loop in this process, with no socket.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::ByteSize;
use knightwork_coordinator::ledger::{JobId, Ledger, Settings};
use knightwork_coordinator::{Hub, Journal, Room, plan_within};
use knightwork_proto::SpecError;
use knightwork_proto::wire::{self, JobSpec, State, Submission, Verify};
use knightwork_search::Question;
use knightwork_search::job::{Combine, Count, Limits, Outcome, Plan, PlanError};
use knightwork_store::{Bucket, Location, Spill, Store, free_space};
use knightwork_worker::{Prepared, Resources, Worker, WorkerOptions};

use crate::{Error, Forecast, Job, Request};

/// What the process holds before it runs anything.
const PROGRAM_BYTES: f64 = 8e6;

/// Runs jobs in this process.
#[derive(Clone, Debug)]
pub struct Local {
    /// What a job may use.
    pub resources: Resources,
    /// Where to keep progress, and to resume from when the same question is asked again.
    pub state: Option<PathBuf>,
    /// Where blocks go that outgrow memory, if there is no `state`.
    pub spill: PathBuf,
}

/// The threads and files of one local job.
pub(crate) struct Session {
    worker: Option<Worker>,
    hub: Arc<Hub>,
    spill: Arc<Spill>,
}

impl Session {
    /// Puts the counts in the ledger, as a coordinator would.
    pub fn keep_counts(&self, job: JobId, outcome: &Outcome, counts: &[Count]) -> Result<(), Error> {
        let tallies = outcome.tallies.iter().map(Into::into).collect();
        let outcome = wire::Outcome { tallies, best: None };
        Ok(self.hub.peek(|ledger, now| ledger.handle_answer(now, job, &outcome, counts.into()))?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.worker.take();
        self.hub.close();
        self.spill.remove();
    }
}

impl Local {
    /// Keeps no state, and spills under `TMPDIR` or else `/var/tmp`, since `/tmp` is often memory.
    pub fn new(resources: Resources) -> Self {
        let spill = std::env::var_os("TMPDIR")
            .filter(|path| !path.is_empty())
            .map_or("/var/tmp".into(), PathBuf::from);
        Self { resources, state: None, spill }
    }

    /// Starts a job, or resumes it from the state directory.
    pub fn start(&self, request: &Request) -> Result<Job, Error> {
        self.start_with(request, || Ok(plan_within(&request.question, self.room())?), JobSpec::plan)
    }

    /// Like [`Self::start`], with a plan of the caller's own in place of the question's.
    pub fn start_plan(&self, request: &Request, plan: Arc<dyn Plan>) -> Result<Job, Error> {
        self.start_with(request, || Ok((Limits::default(), Arc::clone(&plan))), |_| Ok(Arc::clone(&plan)))
    }

    /// What a job would cost, from its plan and from sampled units. This takes up to about half a minute.
    pub fn estimate(&self, question: &Question) -> Result<Forecast, Error> {
        let mut forecast = match plan_within(question, self.room()) {
            Ok((_, plan)) => Forecast::sample(&*plan, self.resources.simd)?,
            Err(PlanError::DoesNotFit { reason, needs }) => Forecast::refused(needs, reason),
            Err(error) => return Err(error.into()),
        };
        // Few units come near their bound, and blocks in memory are freed as they are read.
        let units = PROGRAM_BYTES + forecast.unit_memory * (self.resources.threads + 1) as f64 / 4.0;
        let room = if self.state.is_some() { 0 } else { self.block_memory(forecast.unit_memory as u64) };
        let kept = (forecast.storage / 2.0).min(room as f64);
        (forecast.peak_memory, forecast.disk) = (units + kept, forecast.storage - 2.0 * kept);
        Ok(forecast)
    }

    fn room(&self) -> Room {
        let alone = self.resources.usable();
        let storage = match &self.state {
            Some(state) => free_space(state.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."))),
            None => free_space(&self.spill) + alone / 2,
        };
        Room { per_thread: alone / self.resources.threads as u64, alone, storage }
    }

    fn start_with(
        &self,
        request: &Request,
        plan: impl FnOnce() -> Result<(Limits, Arc<dyn Plan>), Error>,
        replan: impl Fn(&JobSpec) -> Result<Arc<dyn Plan>, SpecError>,
    ) -> Result<Job, Error> {
        let settings =
            Settings { window: Settings::LOCAL.window.min(self.resources.usable() / 3), ..Settings::LOCAL };
        let (ledger, journal) = Hub::load(settings, self.state.as_deref())?;
        let submission = request.submission(Verify::Off);
        let (spec, plan) = match find_earlier(&ledger, &submission, replan) {
            Some(earlier) => earlier,
            None => {
                let (limits, plan) = plan()?;
                (JobSpec::new(submission, request.question.title(), limits, &*plan), plan)
            }
        };
        let needed = spec.largest_unit();
        if needed > self.resources.usable() {
            let (needed, usable) = (ByteSize(needed), ByteSize(self.resources.usable()));
            return Err(Error::Refused(format!(
                "a unit of this job needs {needed} and may have {usable}: raise --memory"
            )));
        }
        if self.state.is_some() && plan.combine() == Combine::Stream {
            tracing::warn!("a listing keeps no progress: it starts from its first line");
        }
        self.launch(request, spec, plan, ledger, journal)
    }

    fn launch(
        &self,
        request: &Request,
        spec: JobSpec,
        plan: Arc<dyn Plan>,
        ledger: Ledger,
        journal: Option<Journal>,
    ) -> Result<Job, Error> {
        let (spill, is_verified) = (Arc::new(Spill::new(self.spill.clone())), spec.verify() != Verify::Off);
        let store = Arc::new(match &self.state {
            Some(state) => {
                let bucket = Bucket::create(&Location::Directory(state.join("blocks")));
                Store::new(Arc::new(bucket.map_err(knightwork_coordinator::Error::from)?))
            }
            None => Store::with_memory(spill.clone(), self.block_memory(spec.largest_unit()), !is_verified),
        });
        let hub = Hub::start(ledger, journal, Arc::clone(&store), String::new());
        let mut session = Session { worker: None, hub, spill };
        let status = session.hub.peek(|ledger, now| {
            let id: JobId = ledger.handle_submit(now, spec);
            ledger.focus(id);
            ledger.handle_resume(now, id)?;
            ledger.status(now, id, false)
        })?;
        if status.units_done > 0 && status.state() == State::Running {
            tracing::info!("resuming at {:.1}%", 100.0 * status.progress);
        }
        let (link, prepared) =
            (Arc::new(session.hub.link()), Prepared { plan: Arc::clone(&plan), store, is_verified });
        let prepare = Box::new(move |_, _: &_| Ok(prepared.clone()));
        session.worker = Some(Worker::start(WorkerOptions::new(self.resources), link.clone(), prepare)?);
        Ok(Job::new(request.question.clone(), plan, link, status, Some(session)))
    }

    /// What running units leave for blocks, less a share for what the allocator holds back.
    fn block_memory(&self, unit_memory: u64) -> u64 {
        self.resources.usable().saturating_sub(unit_memory.saturating_mul(self.resources.threads as u64)) / 4
            * 3
    }
}

/// The stored job for the very same question, checked in the same way, if this build can go on with it.
fn find_earlier(
    ledger: &Ledger,
    asked: &Submission,
    replan: impl Fn(&JobSpec) -> Result<Arc<dyn Plan>, SpecError>,
) -> Option<(JobSpec, Arc<dyn Plan>)> {
    let is_same = |old: &Submission| (&old.question, old.verify) == (&asked.question, asked.verify);
    let mut same = ledger.specs().rev().filter(|(_, spec)| spec.submission.as_ref().is_some_and(is_same));
    same.find_map(|(_, spec)| match replan(spec) {
        Ok(plan) => Some((JobSpec::clone(spec), plan)),
        Err(error) => {
            tracing::warn!("stored progress is left aside: {error}");
            None
        }
    })
}
