//! One job: its life from submission to the end, stage by stage.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{self, Accepted, Assignment, Combine, JobSpec, State};
use knightwork_search::job::NUMBERING;
use xxhash_rust::xxh3::xxh3_64;

use super::checks::{Checks, Sampling};
use super::failures::{Failure, Setbacks};
use super::pending::Pending;
use super::progress::Progress;
use super::sizing::Pace;
use super::stream::Stream;
use super::{Effect, JobId, Time, WorkerId};

pub(super) const FOREIGN: &str =
    "was begun by a build that numbers units differently, and only such a build can go on";

pub(super) struct Lease {
    pub assignment: Assignment,
    pub worker: WorkerId,
    pub memory: u64,
    pub granted: Time,
    pub renewed: Time,
    /// When to give an idle worker a copy of it; `None` once that is arranged.
    pub due: Option<Time>,
    /// How many leases were given for the same range before it.
    pub copy: u8,
    /// Another lease may hold the same range.
    pub shared: bool,
    /// Its worker is being told to stop, to make way for another job.
    pub recalled: bool,
}

/// One worker's dealings with one job.
#[derive(Default)]
pub(super) struct Standing {
    pub leases: u32,
    pub memory: u64,
    pub pace: Pace,
    pub sampling: Sampling,
    pub setbacks: Setbacks,
}

/// What a change to a job means for those outside it.
#[derive(Default)]
pub(super) struct Signals {
    pub offer: bool,
    pub news: bool,
    pub discards: Vec<Effect>,
}

#[derive(Default)]
pub(super) struct Job {
    pub id: JobId,
    pub spec: Arc<JobSpec>,
    pub run: u64,
    pub past_runs: Vec<u64>,
    pub state: State,
    pub reason: String,
    pub submitted: Time,
    pub ended: Time,
    pub progress: Progress,
    pub checks: Checks,
    /// The first stage that is not closed.
    pub stage: usize,
    pub core_time: Duration,
    /// How often it started over because of damaged blocks, since it was last resumed.
    pub restarts: u32,
    blocks_deleted: bool,
    pub answer: Option<wire::Answer>,

    // The rest is lost in a restart of the coordinator.
    pub pending: Pending,
    pub leases: BTreeMap<u64, Lease>,
    pub overdue: Vec<u64>,
    pub standings: BTreeMap<WorkerId, Standing>,
    /// Of all workers together: lately, and over the whole stage.
    pub pace: Pace,
    pub mean_pace: Pace,
    pub failures: Vec<Failure>,
    pub stream: Stream,
    /// Time for which it has held threads.
    pub served: Duration,
    pub last_served: Time,
    pub signals: Signals,
}

impl Job {
    pub fn new(id: JobId, spec: JobSpec, run: u64, now: Time) -> Self {
        Self { id, spec: Arc::new(spec), run, submitted: now, last_served: now, ..Self::default() }
    }

    pub fn is_stream(&self) -> bool {
        self.spec.combine() == Combine::Stream
    }

    pub fn has_blocks(&self) -> bool {
        !self.blocks_deleted && self.spec.uses_blocks()
    }

    pub fn awaits_answer(&self) -> bool {
        self.state == State::Done && self.answer.is_none() && self.spec.combine() == Combine::Sum
    }

    /// The stage whose units are being leased.
    pub fn open_stage(&self) -> Option<&wire::Stage> {
        self.spec.stages.get(self.stage).filter(|_| self.state == State::Running)
    }

    /// How many units of a stage must be done.
    pub fn needed(&self, stage: usize) -> u64 {
        self.progress.search.bound.unwrap_or(self.spec.stages[stage].units)
    }

    pub fn apply(&mut self, now: Time, event: &Event) {
        match event {
            Event::Accepted(accepted) => self.accept(now, accepted),
            Event::Confirmed(claim) => self.confirm(now, *claim),
            Event::Stopped(stopped) => self.stop(now, stopped.state(), &stopped.reason, stopped.keep_blocks),
            Event::Resumed(_) => self.resume(now),
            Event::Restarted(_) => {
                self.restarts += 1;
                self.restart(now);
            }
            Event::Answered(answer) => self.answer = Some(answer.clone()),
            Event::Submitted(_) | Event::Named(_) | Event::ShutOut(_) => {}
        }
    }

    pub fn accept(&mut self, now: Time, accepted: &Accepted) {
        let range = accepted.start..accepted.end;
        let is_leased = !self.pending.contains(&range);
        self.progress.add(accepted);
        self.core_time = self.core_time.saturating_add(Duration::from_micros(accepted.micros));
        self.pending.remove(range.clone());
        if is_leased {
            self.drop_leases(|held| held.check == 0 && held.start < range.end && range.start < held.end);
        }
        self.open_checks(now, accepted);
        if let Some(bound) = self.progress.search.bound {
            self.drop_leases(|held| held.check == 0 && held.start >= bound);
            // A sample stays, since it also speaks for its worker's other results.
            self.drop_checks(|check| check.claim.start >= bound && !check.claim.sample);
            self.pending.remove(bound..u64::MAX);
        }
        self.advance(now);
    }

    /// Closes the stages that are complete, and ends the job after the last.
    pub fn advance(&mut self, now: Time) {
        if self.state != State::Running || self.is_stream() {
            return;
        }
        while let Some(stage) = self.spec.stages.get(self.stage) {
            // A check needs the stage's input, which goes when the stage closes.
            let is_held = stage.uses_blocks && !self.checks.open.is_empty();
            if is_held || self.progress.stages[self.stage].frontier() < self.needed(self.stage) {
                return;
            }
            if !std::mem::take(&mut self.progress.stages[self.stage].inputs).is_empty() {
                self.signals.discards.push(Effect::Discard { run: self.run, stage: Some(self.stage as u32) });
            }
            self.enter(self.stage + 1);
        }
        if self.checks.open.is_empty() {
            self.stop(now, State::Done, "", false);
        }
    }

    /// Makes `stage` the open one, with all that is not done in it pending.
    pub fn enter(&mut self, stage: usize) {
        self.drop_leases(|held| held.check == 0);
        self.stage = stage;
        self.pending = Pending::new(self.progress.stages.get(stage).map(|stage| &stage.inputs));
        (self.pace, self.mean_pace) = Default::default();
        self.standings.values_mut().for_each(|standing| standing.pace = Pace::default());
        self.failures.clear();
        self.release(0..u64::MAX);
    }

    /// Makes pending what the open stage still needs of `range`.
    fn release(&mut self, range: Range<u64>) {
        if self.open_stage().is_some() {
            let range = range.start..range.end.min(self.needed(self.stage));
            if !range.is_empty() {
                self.progress.stages[self.stage].done.gaps(&range).for_each(|gap| self.pending.insert(gap));
            }
        }
    }

    pub fn add_lease(&mut self, lease: Lease) {
        let standing = self.standings.entry(lease.worker).or_default();
        standing.leases += 1;
        standing.memory += lease.memory;
        match lease.assignment.check {
            0 => self.pending.remove(lease.assignment.units()),
            claim => self.checks.lend(claim),
        }
        self.leases.insert(lease.assignment.lease, lease);
    }

    /// Ends a lease. What it held is pending again, unless that is done or another lease holds it too.
    pub fn drop_lease(&mut self, id: u64) -> Option<Lease> {
        let lease = self.leases.remove(&id)?;
        let standing = self.standings.entry(lease.worker).or_default();
        standing.leases -= 1;
        standing.memory -= lease.memory;
        if lease.assignment.check != 0 {
            self.checks.take_back(lease.assignment.check);
            return Some(lease);
        }
        self.release(lease.assignment.units());
        if lease.shared {
            let twins = self.leases.values().filter(|other| other.shared && other.assignment.check == 0);
            twins.for_each(|other| self.pending.remove(other.assignment.units()));
        }
        Some(lease)
    }

    pub fn drop_leases(&mut self, is_void: impl Fn(&Assignment) -> bool) {
        self.drop_leases_where(|lease| is_void(&lease.assignment));
    }

    pub fn drop_leases_where(&mut self, is_void: impl Fn(&Lease) -> bool) {
        let void: Vec<u64> =
            self.leases.iter().filter(|(_, lease)| is_void(lease)).map(|(&id, _)| id).collect();
        self.signals.offer |= !void.is_empty();
        for id in void {
            self.drop_lease(id);
        }
    }

    fn stop(&mut self, now: Time, state: State, reason: &str, keep_blocks: bool) {
        if self.state == State::Running {
            self.ended = now;
        }
        (self.state, self.reason) = (state, reason.into());
        self.drop_leases(|_| true);
        // An emptied map still holds its root, and the ledger keeps every job.
        (self.pending, self.leases) = Default::default();
        self.standings.clear();
        self.overdue.clear();
        self.stream = Stream::default();
        if !keep_blocks && self.has_blocks() {
            self.blocks_deleted = true;
            self.progress.stages.iter_mut().for_each(|stage| stage.inputs.clear());
            self.signals.discards.push(Effect::Discard { run: self.run, stage: None });
        }
    }

    pub fn refuse_if_foreign(&mut self) {
        if self.spec.numbering != NUMBERING {
            self.stop(self.submitted, State::Failed, &format!("it {FOREIGN}"), true);
        }
    }

    fn resume(&mut self, now: Time) {
        (self.state, self.reason, self.restarts) = (State::Running, String::new(), 0);
        self.checks.forget_votes();
        if self.blocks_deleted { self.restart(now) } else { self.reopen(now, self.stage) }
    }

    fn reopen(&mut self, now: Time, stage: usize) {
        self.answer = None;
        if self.state == State::Done && !self.is_stream() {
            self.state = State::Running;
        }
        self.enter(stage);
        self.signals.offer = true;
        self.advance(now);
    }

    /// Starts over under a new name, so that nothing from the old run can be taken for part of the new.
    fn restart(&mut self, now: Time) {
        if self.has_blocks() {
            self.signals.discards.push(Effect::Discard { run: self.run, stage: None });
        }
        self.past_runs.push(self.run);
        self.run = xxh3_64(&self.run.to_le_bytes());
        self.blocks_deleted = false;
        self.restart_from_nothing(now);
    }

    pub fn restart_from_nothing(&mut self, now: Time) {
        self.drop_leases(|_| true);
        self.drop_checks(|_| true);
        self.progress = Progress::new(&self.spec);
        self.reopen(now, 0);
    }

    /// Does again whatever a faulty worker touched, even in a job that was done.
    pub fn void(&mut self, now: Time, worker: WorkerId) {
        self.drop_leases_where(|lease| lease.worker == worker);
        self.checks.strike_votes_of(worker);
        self.drop_checks(|check| check.author == worker);
        if self.is_stream() {
            self.void_stream(now, worker);
        } else if !self.progress.is_touched_by(worker) {
            self.advance(now);
        } else if self.spec.uses_blocks() || self.spec.combine() == Combine::FirstSuccess {
            self.restart(now);
        } else {
            self.progress.take_back(worker);
            self.reopen(now, 0);
        }
    }
}
