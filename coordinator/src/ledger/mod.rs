//! Who holds which units, and what has been counted. There is no I/O here: `now` is an argument.
//!
//! Callers feed a [`Ledger`] with `handle_*`, ask it for work with [`Ledger::poll_lease`], and call
//! [`Ledger::handle_tick`] a few times a second. After each call they carry out [`Ledger::take_effects`] in order.
//! All that must outlive the process changes only by applying an [`Entry`], so [`Ledger::replay`] rebuilds it.

mod answers;
mod checks;
mod failures;
mod invariants;
mod job;
mod leasing;
mod map;
mod pending;
mod progress;
mod queue;
mod reports;
mod roster;
mod sizing;
mod status;
mod stream;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{self, Entry, State};
use knightwork_search::job::NUMBERING;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use answers::Unanswered;
use job::Job;
pub use map::Cell;
use queue::Queue;
use roster::Roster;
pub use roster::{Caller, WorkerId};

/// Time since the Unix epoch, which never goes back within one process.
pub type Time = Duration;

/// Jobs are numbered from 1.
pub type JobId = u64;

/// What differs between a cluster and a single process.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How long a lease should take. It grows as a job goes on.
    pub lease: Duration,
    /// Below this, a lease costs more than it gains in balance.
    pub shortest_lease: Duration,
    /// How long a silent worker keeps its leases. `None` if the one worker lives and dies with the ledger.
    pub patience: Option<Duration>,
    /// Bytes of a stream that may be computed ahead of its reader.
    pub window: u64,
}

impl Settings {
    /// For workers on a network.
    pub const CLUSTER: Self = Self {
        lease: Duration::from_secs(1),
        shortest_lease: Duration::from_millis(25),
        patience: Some(Duration::from_secs(10)),
        window: 64 << 20,
    };

    /// For a worker in the same process.
    pub const LOCAL: Self = Self {
        lease: Duration::from_millis(200),
        shortest_lease: Duration::from_micros(200),
        patience: None,
        window: 64 << 20,
    };
}

/// What the ledger's owner must do.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant)]
pub enum Effect {
    /// Store this before replying to the call that caused it.
    Write(Entry),
    /// Once all earlier entries are stored, delete the blocks that a stage reads, or those of a whole run.
    Discard {
        /// The run of a job.
        run: u64,
        /// `None` for all of them.
        stage: Option<u32>,
    },
}

/// Why a call changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// No job has this id.
    #[error("there is no job {0}")]
    NoSuchJob(JobId),
    /// The message makes no sense.
    #[error("malformed message: {0}")]
    Malformed(&'static str),
    /// The caller's build must not share jobs with this one.
    #[error(
        "this build numbers units differently from the coordinator's ({0} against {NUMBERING}): run one release everywhere"
    )]
    OtherNumbering(u32),
    /// The worker is faulty.
    #[error("this worker gave a wrong result and is shut out: check its hardware")]
    ShutOut,
    /// The job is not in a state for this.
    #[error("job {0} {1}")]
    NotNow(JobId, &'static str),
}

/// The state of all jobs and workers.
pub struct Ledger {
    settings: Settings,
    jobs: BTreeMap<JobId, Job>,
    running: Queue,
    unanswered: BTreeSet<JobId>,
    keys: HashMap<u64, JobId>,
    /// The only job to run, if there is such a limit.
    focus: Option<JobId>,
    roster: Roster,
    random: ChaCha8Rng,
    effects: Vec<Effect>,
    offers: u64,
    news: u64,
}

impl Ledger {
    /// An empty ledger. `seed` must differ each time, since runs and leases are named from it.
    pub fn new(settings: Settings, seed: u64) -> Self {
        Self {
            settings,
            jobs: BTreeMap::new(),
            running: Queue::default(),
            unanswered: BTreeSet::new(),
            keys: HashMap::new(),
            focus: None,
            roster: Roster::default(),
            random: ChaCha8Rng::seed_from_u64(seed),
            effects: Vec::new(),
            offers: 0,
            news: 0,
        }
    }

    /// Applies a stored entry. Call [`Self::finish_replay`] after the last.
    pub fn replay(&mut self, entry: &Entry) {
        self.apply(entry);
    }

    /// Sets aside jobs from builds that number units differently, and repeats the deletions that may be undone.
    pub fn finish_replay(&mut self) {
        for id in Vec::from_iter(self.running.all()) {
            self.update(id, |job, _| job.refuse_if_foreign());
        }
        let jobs = &self.jobs;
        let live: BTreeSet<u64> = jobs.values().filter(|job| job.has_blocks()).map(|job| job.run).collect();
        self.effects.retain(
            |effect| !matches!(effect, Effect::Discard { run, stage: Some(_) } if !live.contains(run)),
        );
    }

    /// What must be done, in order, for the calls since the last time.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Grows whenever a worker that was given no lease may get one.
    pub fn offers(&self) -> u64 {
        self.offers
    }

    /// Grows whenever a job stops or a stream has more to read.
    pub fn news(&self) -> u64 {
        self.news
    }

    /// Whether its workers are other processes.
    pub fn is_shared(&self) -> bool {
        self.settings.patience.is_some()
    }

    /// Leaves every job but this one as it is.
    pub fn focus(&mut self, job: JobId) {
        self.focus = Some(job);
    }

    /// The job that was submitted with `key`.
    pub fn job_with_key(&self, key: u64) -> Option<JobId> {
        self.keys.get(&key).copied().filter(|_| key != 0)
    }

    /// Adds a job, unless one with its key is there already.
    pub fn handle_submit(&mut self, now: Time, spec: wire::JobSpec) -> JobId {
        self.job_with_key(spec.key()).unwrap_or_else(|| {
            let id = self.jobs.last_key_value().map_or(1, |(id, _)| id + 1);
            let run = self.random.next_u64();
            self.record(now, id, Event::Submitted(wire::Submitted { spec: Some(spec), run }));
            id
        })
    }

    /// Stops a job. For one that has stopped, it can still free the blocks.
    pub fn handle_cancel(&mut self, now: Time, id: JobId, keep_blocks: bool) -> Result<(), Refusal> {
        if self.job(id)?.state == State::Done {
            return Err(Refusal::NotNow(id, "is done already"));
        }
        self.stop(now, id, State::Cancelled, String::new(), keep_blocks);
        Ok(())
    }

    /// Goes on with a job that failed or was cancelled.
    pub fn handle_resume(&mut self, now: Time, id: JobId) -> Result<(), Refusal> {
        let job = self.job(id)?;
        if job.spec.numbering != NUMBERING {
            return Err(Refusal::NotNow(id, job::FOREIGN));
        }
        if matches!(job.state, State::Failed | State::Cancelled) {
            self.record(now, id, Event::Resumed(wire::Nothing {}));
        }
        Ok(())
    }

    fn job(&self, id: JobId) -> Result<&Job, Refusal> {
        self.jobs.get(&id).ok_or(Refusal::NoSuchJob(id))
    }

    fn stop(&mut self, now: Time, id: JobId, state: State, reason: String, keep_blocks: bool) {
        self.record(now, id, Event::Stopped(wire::Stopped { state: state.into(), reason, keep_blocks }));
    }

    fn fail(&mut self, now: Time, id: JobId, reason: String) {
        self.stop(now, id, State::Failed, reason, true);
    }

    fn record(&mut self, now: Time, job: JobId, event: Event) {
        let entry = Entry { millis: now.as_millis() as u64, job, event: Some(event) };
        let (place, was_running) = (self.effects.len(), self.is_running(job));
        self.apply(&entry);
        if was_running && !self.is_running(job) && self.is_shared() {
            let _span = tracing::error_span!("job", job).entered();
            tracing::info!("job {job} has stopped: {}", self.jobs[&job].state.name());
        }
        self.effects.insert(place, Effect::Write(entry));
    }

    fn apply(&mut self, entry: &Entry) {
        let (id, now) = (entry.job, Duration::from_millis(entry.millis));
        match &entry.event {
            Some(Event::Submitted(wire::Submitted { spec: Some(spec), run })) => {
                self.keys.insert(spec.key(), id);
                self.jobs.insert(id, Job::new(id, spec.clone(), *run, now));
                self.update(id, |job, _| job.restart_from_nothing(now));
            }
            Some(Event::Named(named)) => self.roster.name(named),
            Some(Event::ShutOut(worker)) => {
                self.roster.shut_out(WorkerId(*worker));
                for id in self.jobs.keys().copied().collect::<Vec<_>>() {
                    self.update(id, |job, _| job.void(now, WorkerId(*worker)));
                }
            }
            Some(event) => drop(self.update(id, |job, _| job.apply(now, event))),
            None => {}
        }
    }

    /// Changes a job, and takes note of what others are waiting for.
    fn update<T>(&mut self, id: JobId, change: impl FnOnce(&mut Job, &Roster) -> T) -> Option<T> {
        let job = self.jobs.get_mut(&id)?;
        let result = change(job, &self.roster);
        let signals = std::mem::take(&mut job.signals);
        let stopped = job.state != State::Running && self.running.contains(id);
        self.running.place(job);
        if job.awaits_answer() {
            self.unanswered.insert(id);
        } else {
            self.unanswered.remove(&id);
        }
        self.offers += u64::from(signals.offer);
        self.news += u64::from(signals.news || stopped);
        self.effects.extend(signals.discards);
        Some(result)
    }
}
