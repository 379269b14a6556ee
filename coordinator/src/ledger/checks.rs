//! Computing results again, and finding out who is wrong when two runs differ.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{self, Accepted, Assignment, Claim, Part, Report, Routine, Verify};
use knightwork_search::job::Tally;
use prost::Message;
use rand::{Rng, RngExt};
use xxhash_rust::xxh3::Xxh3;

use super::job::Job;
use super::leasing::Ask;
use super::reports::{best, total};
use super::roster::Worker;
use super::sizing::seconds;
use super::{Ledger, Time, WorkerId};

/// The share of a worker's time that may go to samples by each routine. The fast one covers far more of its
/// work, and the plain one also finds a faulty kernel.
const SHARE: f64 = 0.015;
/// Seconds that a worker's first sample in a job may cost, however little it has done.
const ALLOWANCE: f64 = 0.05;
/// How many times slower the plain routine is taken to be, until that has been measured.
const ASSUMED_SLOWDOWN: f64 = 150.0;
/// The assumption counts as a sample of so many seconds, since a shorter one measures little but its setting up.
const ASSUMED_SECONDS: f64 = 2e-4;
/// How long a check waits for another worker before the arbiter may take it.
const WAIT: Duration = Duration::from_secs(3);

pub(super) struct Check {
    pub claim: Claim,
    pub author: WorkerId,
    pub stage: u32,
    /// The fingerprint from each run but the author's.
    votes: Vec<(WorkerId, u64)>,
    since: Time,
    leases: u32,
}

#[derive(Default)]
pub(super) struct Checks {
    pub open: BTreeMap<u64, Check>,
    /// Those that no lease holds.
    waiting: BTreeSet<u64>,
    last_id: u64,
    pub passed: u64,
    pub time: Duration,
    /// Seconds that sampled parts took at first, and by the plain routine.
    fast_seconds: f64,
    plain_seconds: f64,
}

/// How one worker's results in one job are being sampled.
#[derive(Default)]
pub(super) struct Sampling {
    /// Seconds that its results took.
    worked: f64,
    /// Seconds that samples of them took, by each routine.
    fast: f64,
    plain: f64,
    /// Its latest sample.
    pub claim: Option<u64>,
    /// One of its samples had something in it. An empty one shows little.
    telling: bool,
}

impl Check {
    pub fn routine(&self) -> Routine {
        match (self.claim.plain, self.votes.is_empty()) {
            (false, _) => Routine::Fast,
            (true, true) => Routine::Plain,
            // The two runs used different routines, so the fault may be in the build.
            (true, false) => Routine::Both,
        }
    }

    pub fn is_disputed(&self) -> bool {
        !self.votes.is_empty()
    }

    pub fn involves(&self, worker: WorkerId) -> bool {
        self.author == worker || self.votes.iter().any(|&(voter, _)| voter == worker)
    }

    /// A fresh worker is best. Failing that the arbiter takes samples and disputes, and the author the rest.
    pub fn suits(&self, ask: &Ask, memory: u64) -> bool {
        let is_stranded = || ask.roster.able(memory).all(|worker| self.involves(worker.id()));
        let is_for_arbiter = (self.claim.sample || self.is_disputed()) && ask.roster.has_arbiter_for(memory);
        if ask.worker.arbiter {
            is_for_arbiter && (ask.now > self.since + WAIT || is_stranded())
        } else {
            !self.involves(ask.worker.id()) || (self.votes.is_empty() && !is_for_arbiter && is_stranded())
        }
    }
}

impl Checks {
    pub fn lend(&mut self, claim: u64) {
        if let Some(check) = self.open.get_mut(&claim) {
            check.leases += 1;
            self.waiting.remove(&claim);
        }
    }

    pub fn take_back(&mut self, claim: u64) {
        if let Some(check) = self.open.get_mut(&claim) {
            check.leases -= 1;
            if check.leases == 0 {
                self.waiting.insert(claim);
            }
        }
    }

    pub fn forget_votes(&mut self) {
        self.open.values_mut().for_each(|check| check.votes.clear());
    }

    pub fn strike_votes_of(&mut self, worker: WorkerId) {
        self.open.values_mut().for_each(|check| check.votes.retain(|&(voter, _)| voter != worker));
    }

    fn slowdown(&self) -> f64 {
        (self.plain_seconds + ASSUMED_SLOWDOWN * ASSUMED_SECONDS) / (self.fast_seconds + ASSUMED_SECONDS)
    }

    pub fn expected_time(&self, check: &Check) -> Duration {
        seconds(check.claim.micros as f64 / 1e6 * if check.claim.plain { self.slowdown() } else { 1.0 })
    }
}

fn is_telling(part: &Part) -> bool {
    part.digest != 0
        || part.best.is_some()
        || part.tally.as_ref().is_some_and(|tally| !tally.slots.is_empty())
}

impl Job {
    /// Equal for any two right runs of the same units, however they were cut into parts.
    fn fingerprint(&self, parts: &[Part], report: &Report) -> u64 {
        let slots = self.spec.untimed_slots.map_or(usize::MAX, |slots| slots as usize);
        let untimed: Tally = total(parts).slots().iter().take(slots).cloned().collect();
        let whole = Part {
            end: parts.last().map_or(0, |part| part.end),
            tally: Some((&untimed).into()),
            digest: parts.iter().fold(0, |sum, part| part.digest.wrapping_add(sum)),
            micros: 0,
            best: best(parts).map(|best| wire::Candidate { record: Vec::new(), ..*best }),
        };
        let mut hasher = Xxh3::new();
        hasher.update(&whole.encode_length_delimited_to_vec());
        hasher.update(&report.cursor);
        hasher.update(if self.spec.untimed_slots.is_none() { &report.records } else { &[] });
        hasher.digest()
    }

    /// Picks what to check of a result that has just arrived.
    pub fn choose_claims(
        &mut self,
        author: &Worker,
        workers: usize,
        held: &Assignment,
        report: &Report,
        random: &mut impl Rng,
    ) -> Vec<Claim> {
        let mut claims = Vec::new();
        if self.spec.verify() == Verify::Off {
            return claims;
        }
        if let Some((index, plain)) = self.choose_sample(author, workers, report, random) {
            claims.push(Claim { plain, sample: true, ..self.claim(held, report, index..index + 1) });
            self.standings.entry(author.id()).or_default().sampling.claim = Some(self.checks.last_id);
        }
        if self.spec.verify() == Verify::All {
            claims.push(self.claim(held, report, 0..report.parts.len()));
        }
        claims
    }

    fn claim(&mut self, held: &Assignment, report: &Report, parts: std::ops::Range<usize>) -> Claim {
        let start = parts.start.checked_sub(1).map_or(held.start, |before| report.parts[before].end);
        let parts = &report.parts[parts];
        self.checks.last_id += 1;
        Claim {
            id: self.checks.last_id,
            start,
            // A stream's task must be the same to stop at the same record.
            end: parts.last().filter(|_| !self.is_stream()).map_or(held.end, |part| part.end),
            cursor: self.stream.cursor_at(start),
            fingerprint: self.fingerprint(parts, report),
            micros: parts.iter().map(|part| part.micros).sum(),
            ..Claim::default()
        }
    }

    /// A random part, and whether the plain routine is to check it, if the worker's credit covers that.
    /// A worker's first result is sampled in any case, by the fast routine if the plain one would cost too much.
    fn choose_sample(
        &mut self,
        author: &Worker,
        workers: usize,
        report: &Report,
        random: &mut impl Rng,
    ) -> Option<(usize, bool)> {
        let sampling = &mut self.standings.entry(author.id()).or_default().sampling;
        sampling.worked += report.micros as f64 / 1e6;
        let earned = SHARE * sampling.worked;
        let telling: Vec<usize> =
            (0..report.parts.len()).filter(|&index| is_telling(&report.parts[index])).collect();
        let has_content = !telling.is_empty() || !report.records.is_empty();
        let is_first = sampling.claim.is_none() || (has_content && !sampling.telling);
        let index = if is_first && !telling.is_empty() {
            telling[random.random_range(0..telling.len())]
        } else {
            random.random_range(0..report.parts.len())
        };
        let fast = report.parts[index].micros as f64 / 1e6;
        let plain = fast * self.checks.slowdown();
        if !is_first {
            let is_idle = sampling.claim.is_none_or(|claim| !self.checks.open.contains_key(&claim));
            let by_plain = sampling.plain + plain <= earned;
            return (is_idle && (by_plain || sampling.fast + fast <= earned)).then_some((index, by_plain));
        }
        // The stages' weights are rough, so only a small share of them is spent in advance.
        let advance = ALLOWANCE
            + SHARE / 2.0 * self.spec.stages.iter().map(|stage| stage.weight).sum::<f64>()
                / workers.max(1) as f64;
        let budget = advance + earned;
        if fast > budget && author.sampled {
            return None;
        }
        sampling.telling = has_content;
        Some((index, plain <= budget))
    }

    pub fn open_checks(&mut self, now: Time, accepted: &Accepted) {
        for claim in &accepted.claims {
            let (author, stage) = (WorkerId(accepted.worker), accepted.stage);
            let check =
                Check { claim: claim.clone(), author, stage, votes: Vec::new(), since: now, leases: 0 };
            self.checks.last_id = self.checks.last_id.max(claim.id);
            self.checks.open.insert(claim.id, check);
            self.checks.waiting.insert(claim.id);
            self.signals.offer = true;
        }
    }

    pub fn drop_checks(&mut self, is_void: impl Fn(&Check) -> bool) {
        let mut void = BTreeSet::new();
        for (id, check) in self.checks.open.extract_if(.., |_, check| is_void(check)) {
            // Its author has shown nothing by it, so the next result is sampled as if it were the first.
            self.standings.entry(check.author).or_default().sampling = Sampling::default();
            void.insert(id);
        }
        self.checks.waiting.retain(|id| !void.contains(id));
        self.drop_leases(|held| void.contains(&held.check));
    }

    pub fn confirm(&mut self, now: Time, claim: u64) {
        self.mark_rechecked(claim);
        self.checks.waiting.remove(&claim);
        if self.checks.open.remove(&claim).is_some_and(|check| check.leases > 0) {
            self.drop_leases(|held| held.check == claim);
        }
        self.checks.passed += 1;
        self.signals.news |= self.is_stream();
        self.advance(now);
    }

    pub fn next_check(&self, ask: &Ask) -> Option<Assignment> {
        let suits = |check: &&Check| {
            let memory = self.spec.stages[check.stage as usize].unit_memory;
            memory <= ask.free_memory && check.suits(ask, memory)
        };
        let check = self.checks.waiting.iter().map(|id| &self.checks.open[id]).find(suits)?;
        Some(self.assignment(check.stage, check.claim.start..check.claim.end, check.claim.id))
    }

    /// Notes one run of a check. If that settles it, gives those who were wrong.
    fn vote(
        &mut self,
        voter: &Worker,
        held: &Assignment,
        report: &Report,
        taken: Duration,
    ) -> Option<Vec<WorkerId>> {
        let is_success = best(&report.parts).is_some_and(|best| best.cost == 0);
        let is_whole = report.parts.last()?.end == held.end || is_success || self.is_stream();
        let fingerprint = self.fingerprint(&report.parts, report);
        let check = self.checks.open.get_mut(&held.check).filter(|_| is_whole)?;
        self.checks.time += taken;
        if check.claim.sample {
            let sampling = &mut self.standings.entry(check.author).or_default().sampling;
            *if check.claim.plain { &mut sampling.plain } else { &mut sampling.fast } += taken.as_secs_f64();
        }
        if check.routine() == Routine::Plain {
            self.checks.fast_seconds += check.claim.micros.max(1) as f64 / 1e6;
            self.checks.plain_seconds += report.micros.max(1) as f64 / 1e6;
        }
        let runs =
            || [(check.author, check.claim.fingerprint)].into_iter().chain(check.votes.iter().copied());
        if (voter.arbiter && check.is_disputed()) || runs().any(|(_, earlier)| earlier == fingerprint) {
            return Some(
                runs().filter(|&(_, earlier)| earlier != fingerprint).map(|(worker, _)| worker).collect(),
            );
        }
        check.votes.push((voter.id(), fingerprint));
        // Any other lease on it was given before there was a dispute.
        self.drop_leases(|other| other.check == held.check);
        None
    }
}

impl Ledger {
    pub(super) fn take_vote(
        &mut self,
        now: Time,
        voter: WorkerId,
        held: &Assignment,
        report: &Report,
        taken: Duration,
    ) {
        let vote = |job: &mut Job, roster: &super::Roster| job.vote(&roster.all[&voter], held, report, taken);
        let Some(wrong) = self.update(held.job, vote).flatten() else {
            if !self.is_shared() {
                self.fail_on_dispute(now, held);
            }
            return;
        };
        let author = self.jobs[&held.job].checks.open[&held.check].author;
        for &worker in &wrong {
            if self.roster.all.get(&worker).is_some_and(|worker| worker.arbiter) {
                return self.fail(
                    now,
                    held.job,
                    "two workers agree on a result, and the coordinator does not".into(),
                );
            }
            let (name, job) = (self.roster.name_of(worker), held.job);
            tracing::error!(
                "worker {name} gave a wrong result in job {job}: it is shut out, and all its work is done again"
            );
            self.introduce(now, worker);
            self.record(now, 0, Event::ShutOut(worker.0));
        }
        let job = &self.jobs[&held.job];
        if wrong.contains(&author) || !job.checks.open.contains_key(&held.check) {
        } else if job.is_stream() {
            self.update(held.job, |job, _| job.confirm(now, held.check));
        } else {
            self.record(now, held.job, Event::Confirmed(held.check));
        }
    }

    /// In local mode nobody can settle a dispute, so the job fails, and a run that resumes it must not build
    /// on what this one did.
    fn fail_on_dispute(&mut self, now: Time, held: &Assignment) {
        let check = self.jobs[&held.job].checks.open.get(&held.check);
        let Some(author) = check.filter(|check| check.is_disputed()).map(|check| check.author) else {
            return;
        };
        let units = format!("units {}..{} of stage {}", held.start, held.end, held.stage);
        self.fail(
            now,
            held.job,
            format!("{units} gave two different results: this machine or build is faulty"),
        );
        self.record(now, 0, Event::ShutOut(author.0));
    }
}
