//! Giving out leases, and taking them back from workers that are gone or slow.

use std::ops::Range;
use std::time::Duration;

use knightwork_proto::wire::{self, Assignment, Presence, Routine, State, Verify};
use rand::Rng;

use super::job::{Job, Lease};
use super::roster::{Roster, Worker};
use super::sizing::LONGEST_LEASE;
use super::{Caller, JobId, Ledger, Refusal, Settings, Time};

/// The most parts in a report. The finer they are, the cheaper a sample is.
pub(super) const MAX_PARTS: u32 = 200;
/// Enough for a worker to stop near its time, and to hand in most of its work when it must leave.
const FEW_PARTS: u32 = 16;
const MAX_COPIES: u8 = 2;
/// How long a job goes without a thread before it takes one from another.
const STARVATION: Duration = Duration::from_millis(400);
/// A job that has had threads for this long is not small, and waits its turn.
const SMALL_JOB: Duration = Duration::from_secs(60);
/// A power cut that loses blocks makes their job start over. Until this age, that is cheaper than waiting for the disk.
const YOUNG_JOB: Duration = Duration::from_secs(60);

/// A worker's request for a lease.
pub(super) struct Ask<'a> {
    pub now: Time,
    pub worker: &'a Worker,
    pub free_memory: u64,
    pub roster: &'a Roster,
    pub settings: &'a Settings,
    pub lease: u64,
}

impl Ledger {
    /// A lease for a worker whose call was just handled, from the job that holds the fewest.
    pub fn poll_lease(&mut self, now: Time, caller: Caller) -> Result<Option<wire::Lease>, Refusal> {
        let id = self.roster.screen(caller)?;
        self.roster.heard(now, caller);
        let worker = &self.roster.all[&id];
        if worker.presence != Presence::Live {
            return Ok(None);
        }
        let in_use = self.running.busy().filter_map(|job| self.jobs[&job].standings.get(&id));
        let free_memory = in_use.fold(worker.info.memory, |free, own| free.saturating_sub(own.memory));
        let (roster, settings, lease) = (&self.roster, &self.settings, self.random.next_u64());
        let ask = Ask { now, worker, free_memory, roster, settings, lease };
        let granted = (self.running.in_turn(worker.arbiter))
            .filter(|&job| self.focus.is_none_or(|focus| focus == job))
            .find_map(|job| Some((job, self.jobs.get_mut(&job)?.grant(&ask)?)));
        Ok(granted.map(|(job, lease)| {
            self.running.place(&self.jobs[&job]);
            lease
        }))
    }

    /// Renews the leases that a worker holds, and names those that it should stop.
    pub fn handle_heartbeat(
        &mut self,
        now: Time,
        caller: Caller,
        held: &[Assignment],
        leaving: bool,
    ) -> Result<wire::HeartbeatReply, Refusal> {
        let worker = self.roster.screen(caller)?;
        if held.len() > caller.info.threads as usize {
            return Err(Refusal::Malformed("a worker holds more leases than it has threads"));
        }
        self.roster.heard(now, caller);
        if leaving {
            self.roster.remove(worker, Presence::Left);
            self.offers += 1;
            for id in Vec::from_iter(self.running.busy()) {
                self.update(id, |job, _| job.drop_leases_where(|lease| lease.worker == worker));
            }
        }
        let mut is_wanted = |held: &Assignment| {
            !leaving
                && self.update(held.job, |job, roster| job.renew(now, &roster.all[&worker], held))
                    == Some(true)
        };
        let stop = held.iter().filter(|held| !is_wanted(held)).map(|held| held.lease).collect();
        Ok(wire::HeartbeatReply { stop, next_millis: (2 * self.roster.live().len() as u32).clamp(200, 2000) })
    }

    /// Lets time pass.
    pub fn handle_tick(&mut self, now: Time) {
        let Some(patience) = self.settings.patience else { return };
        let silent = self.roster.live().filter(|worker| now > worker.last_seen + patience);
        for worker in silent.map(Worker::id).collect::<Vec<_>>() {
            tracing::warn!("worker {} has gone silent; its units go to others", self.roster.name_of(worker));
            self.roster.remove(worker, Presence::Lost);
        }
        for id in Vec::from_iter(self.running.all()) {
            self.update(id, |job, _| job.review_leases(now, patience));
            self.review_reader(now, id);
            self.make_way_for(now, id);
        }
    }

    /// Frees a thread for a small job that has none, at the cost of the youngest lease of a larger job.
    fn make_way_for(&mut self, now: Time, id: JobId) {
        let small = &self.jobs[&id];
        let Some(stage) = small.open_stage() else { return };
        let is_starved = small.leases.is_empty() && now > small.last_served + STARVATION;
        if !is_starved || small.served > SMALL_JOB || !small.has_work_to_lease(self.settings.window) {
            return;
        }
        let mut youngest = None;
        for job in self.running.busy().map(|id| &self.jobs[&id]) {
            for lease in job.leases.values().filter(|lease| !lease.recalled) {
                let served = job.served + now.saturating_sub(lease.granted);
                let is_larger = job.leases.len() > 1 || served > STARVATION + 2 * small.served;
                let holder = &self.roster.all[&lease.worker];
                if is_larger
                    && served > STARVATION
                    && !holder.arbiter
                    && holder.info.memory >= stage.unit_memory
                {
                    youngest = youngest.max(Some((lease.granted, job.id, lease.assignment.lease)));
                }
            }
        }
        self.update(id, |job, _| job.last_served = now);
        if let Some((_, job, lease)) = youngest {
            self.update(job, |job, _| job.leases.get_mut(&lease).map(|lease| lease.recalled = true));
        }
    }
}

impl Job {
    fn has_work_to_lease(&self, window: u64) -> bool {
        !self.pending.units.is_empty() && (!self.is_stream() || self.has_room_ahead(window))
    }

    fn grant(&mut self, ask: &Ask) -> Option<wire::Lease> {
        let standing = self.standings.get(&ask.worker.id());
        if standing.is_some_and(|standing| standing.setbacks.is_resting(ask.now)) {
            return None;
        }
        let (assignment, copy) = (self.next_check(ask).or_else(|| self.next_range(ask)))
            .map(|assignment| (assignment, 0))
            .or_else(|| self.next_copy(ask))?;
        let assignment = Assignment { lease: ask.lease, ..assignment };
        let check = self.checks.open.get(&assignment.check);
        let expected = check.map_or_else(
            || self.expected_time(&assignment.units()),
            |check| self.checks.expected_time(check),
        );
        let inputs = self.progress.stages[assignment.stage as usize].inputs.range(assignment.units());
        let lease = wire::Lease {
            assignment: Some(assignment),
            cursor: check
                .map_or_else(|| self.stream.cursor_at(assignment.start), |check| check.claim.cursor.clone()),
            inputs: inputs.flat_map(|(_, pieces)| pieces).copied().collect(),
            parts: match self.spec.verify() {
                _ if check.is_some() || self.is_stream() => 1,
                Verify::Off => FEW_PARTS,
                Verify::Sample | Verify::All => MAX_PARTS,
            },
            micros: (2 * self.own_time(ask, &assignment.units())).as_micros() as u64,
            routine: check.map_or(Routine::Fast, |check| check.routine()).into(),
            lazy: ask.now < self.submitted + YOUNG_JOB,
        };
        let due = (copy < MAX_COPIES).then(|| ask.now + Duration::from_secs(1) + 3 * expected);
        self.add_lease(Lease {
            due,
            copy,
            shared: copy > 0,
            ..self.new_lease(ask.now, ask.worker, assignment)
        });
        Some(lease)
    }

    fn new_lease(&self, now: Time, worker: &Worker, assignment: Assignment) -> Lease {
        let memory = self.spec.stages[assignment.stage as usize].unit_memory;
        let (worker, due) = (worker.id(), Some(now + LONGEST_LEASE));
        Lease {
            assignment,
            worker,
            memory,
            granted: now,
            renewed: now,
            due,
            copy: 0,
            shared: false,
            recalled: false,
        }
    }

    pub fn assignment(&self, stage: u32, units: Range<u64>, check: u64) -> Assignment {
        Assignment { lease: 0, job: self.id, run: self.run, stage, start: units.start, end: units.end, check }
    }

    fn next_range(&mut self, ask: &Ask) -> Option<Assignment> {
        let fits = self.open_stage()?.unit_memory <= ask.free_memory;
        if !fits || ask.worker.arbiter || !self.has_work_to_lease(ask.settings.window) {
            return None;
        }
        let units = self.pending.next(self.budget(ask) as u128)?;
        Some(self.assignment(self.stage as u32, self.stream.cut_at_cursor(units), 0))
    }

    /// A second lease on what a slow worker holds. Whichever finishes first counts.
    fn next_copy(&mut self, ask: &Ask) -> Option<(Assignment, u8)> {
        let suits = |lease: &Lease| match self.checks.open.get(&lease.assignment.check) {
            _ if lease.worker == ask.worker.id() || lease.memory > ask.free_memory => false,
            Some(check) => check.suits(ask, lease.memory),
            None => !ask.worker.arbiter,
        };
        let index = self.overdue.iter().position(|id| self.leases.get(id).is_some_and(suits))?;
        let original = self.leases.get_mut(&self.overdue.remove(index))?;
        original.shared = true;
        Some((original.assignment, original.copy + 1))
    }

    /// Whether a worker should go on with a lease. One that the ledger has lost, in a restart or while the link
    /// was down, is taken up again if nobody else has its units.
    fn renew(&mut self, now: Time, worker: &Worker, held: &Assignment) -> bool {
        if let Some(lease) = self.leases.get_mut(&held.lease) {
            if lease.worker == worker.id() {
                lease.renewed = now;
            }
            return lease.worker == worker.id() && !lease.recalled;
        }
        let is_current =
            self.state == State::Running && (held.run, held.stage as usize) == (self.run, self.stage);
        let is_free = held.check == 0 && held.start < held.end && self.pending.contains(&held.units());
        let adopt = is_current && is_free && !self.is_stream() && worker.presence == Presence::Live;
        if adopt {
            self.add_lease(self.new_lease(now, worker, *held));
        }
        adopt
    }

    fn review_leases(&mut self, now: Time, patience: Duration) {
        self.drop_leases_where(|lease| now > lease.renewed + patience);
        self.overdue.retain(|id| self.leases.contains_key(id));
        for (&id, lease) in &mut self.leases {
            self.last_served = now;
            if lease.due.take_if(|due| now > *due || now > lease.renewed + patience / 3).is_some() {
                self.overdue.push(id);
                self.signals.offer = true;
            }
        }
    }
}
