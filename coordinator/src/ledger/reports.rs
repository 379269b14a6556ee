//! Taking in results, so that every unit counts exactly once.

use std::time::Duration;

use knightwork_proto::MAX_OBJECT;
use knightwork_proto::wire::entry::Event;
use knightwork_proto::wire::{self, Accepted, Assignment, Combine, Part, Report, State};
use knightwork_search::job::Tally;

use super::job::Job;
use super::leasing::MAX_PARTS;
use super::sizing::Pace;
use super::{Caller, Effect, Ledger, Refusal, Time, WorkerId};

/// A year: no time that a worker reports is longer.
const MAX_MICROS: u64 = 365 * 24 * 3600 * 1_000_000;
const MAX_CURSOR: usize = 1 << 20;

/// The sum of the tallies of `parts`.
pub(super) fn total(parts: &[Part]) -> Tally {
    let mut sum = Tally::default();
    parts.iter().for_each(|part| sum += &wire::Tally::value(&part.tally));
    sum
}

/// The least of the candidates of `parts`.
pub(super) fn best(parts: &[Part]) -> Option<&wire::Candidate> {
    parts.iter().filter_map(|part| part.best.as_ref()).min_by_key(|best| (best.cost, best.unit))
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::Malformed(otherwise)) }
}

impl Ledger {
    /// Ends a lease. The result counts if none of its units is done yet, even if the lease has been lost.
    pub fn handle_report(&mut self, now: Time, caller: Caller, report: &Report) -> Result<(), Refusal> {
        let worker = self.roster.screen(caller)?;
        let held = report.assignment.ok_or(Refusal::Malformed("a report names no lease"))?;
        let _span = held.span().entered();
        let job = self.job(held.job)?;
        if held.run != job.run {
            if job.past_runs.contains(&held.run) && !report.outputs.is_empty() {
                self.effects.push(Effect::Discard { run: held.run, stage: None });
            }
            return Ok(());
        }
        job.validate(worker, &held, report)?;
        self.roster.heard(now, caller);

        let before = self.jobs[&held.job].pending.cost;
        let taken = self.update(held.job, |job, _| job.end_lease(now, &held)).flatten();
        match (held.check, taken) {
            (0, _) => self.take_result(now, worker, &held, report, taken.is_some()),
            (_, Some(taken)) => self.take_vote(now, worker, &held, report, taken),
            (_, None) => {}
        }
        if let (Some(failure), Some(_)) = (&report.failure, taken) {
            self.take_failure(now, worker, &held, failure);
        }
        let job = &self.jobs[&held.job];
        self.offers +=
            u64::from(job.pending.cost > before || job.stage != held.stage as usize || held.check != 0);
        Ok(())
    }

    fn take_result(
        &mut self,
        now: Time,
        worker: WorkerId,
        held: &Assignment,
        report: &Report,
        is_held: bool,
    ) {
        let Some(end) = report.parts.last().map(|part| part.end) else { return };
        let (Some(job), Some(author)) = (self.jobs.get_mut(&held.job), self.roster.all.get(&worker)) else {
            return;
        };
        if !job.wants(held, end, is_held) {
            return self.effects.extend(job.discard_leftovers(report));
        }
        let pace = Pace::of(job.pending.cost_of(&(held.start..end)), report);
        let standing = job.standings.entry(worker).or_default();
        standing.setbacks.clear();
        standing.pace.follow(pace);
        job.pace.follow(pace);
        job.mean_pace.add(pace);
        let accepted = Accepted {
            run: held.run,
            stage: held.stage,
            start: held.start,
            end,
            worker: worker.0,
            micros: report.micros,
            tally: Some((&total(&report.parts)).into()),
            best: best(&report.parts).cloned(),
            outputs: report.outputs.clone(),
            claims: job.choose_claims(author, self.roster.live().len(), held, report, &mut self.random),
        };
        tracing::debug!(worker = author.info.name, "accepted units {}..{end}", held.start);
        let is_stream = job.is_stream();
        if let Some(author) = self.roster.all.get_mut(&worker) {
            author.units = author.units.saturating_add(end - held.start);
            author.busy = author.busy.saturating_add(Duration::from_micros(report.micros));
            author.sampled |= !accepted.claims.is_empty();
        }
        if is_stream {
            self.update(held.job, |job, _| job.accept_chunk(now, &accepted, report));
        } else {
            self.introduce(now, worker);
            self.record(now, held.job, Event::Accepted(accepted));
        }
    }

    /// Puts a worker's name in the journal, before the first entry about it.
    pub(super) fn introduce(&mut self, now: Time, worker: WorkerId) {
        if let Some(unnamed) = self.roster.all.get(&worker).filter(|worker| !worker.named) {
            self.record(
                now,
                0,
                Event::Named(wire::Named { worker: worker.0, name: unnamed.info.name.clone() }),
            );
        }
    }
}

impl Job {
    fn validate(&self, worker: WorkerId, held: &Assignment, report: &Report) -> Result<(), Refusal> {
        let stage = self.spec.stages.get(held.stage as usize).ok_or(Refusal::Malformed("no such stage"))?;
        require(held.start < held.end && held.end <= stage.units, "the units are not in the stage")?;
        let lease = self.leases.get(&held.lease);
        require(
            lease.is_none_or(|lease| (lease.worker, lease.assignment) == (worker, *held)),
            "not what was leased",
        )?;
        require(report.micros <= MAX_MICROS, "an impossible time")?;
        self.validate_parts(held, report)?;
        let is_addressed = |piece: &wire::Piece| {
            let reader = self.spec.stages.get(piece.stage as usize);
            let is_sized = piece.object == 0 || piece.offset.saturating_add(piece.length) <= MAX_OBJECT;
            is_sized && piece.stage > held.stage && reader.is_some_and(|reader| piece.unit < reader.units)
        };
        require(report.outputs.iter().all(is_addressed), "a block is not addressed to a later unit")?;
        require(stage.uses_blocks || report.outputs.is_empty(), "blocks from a stage that has none")
    }

    fn validate_parts(&self, held: &Assignment, report: &Report) -> Result<(), Refusal> {
        let is_stream = self.is_stream();
        require(report.parts.len() <= if is_stream { 1 } else { MAX_PARTS as usize }, "too many parts")?;
        require(
            is_stream || (report.records.is_empty() && report.cursor.is_empty()),
            "records outside a stream",
        )?;
        require(report.cursor.len() <= MAX_CURSOR, "the cursor is too long")?;
        let mut start = held.start;
        for (index, part) in report.parts.iter().enumerate() {
            let advances = start < part.end || (start == part.end && !report.cursor.is_empty());
            require(advances && part.end <= held.end, "the parts are out of order or outside the lease")?;
            require(report.cursor.is_empty() || part.end < held.end, "the cursor is outside the lease")?;
            require(part.micros <= MAX_MICROS, "an impossible time")?;
            if let Some(best) = &part.best {
                require(self.spec.combine() == Combine::FirstSuccess, "a candidate outside a search")?;
                require((start..part.end).contains(&best.unit), "a candidate is outside its part")?;
                let is_last = index + 1 == report.parts.len() && best.unit + 1 == part.end;
                require(best.cost > 0 || is_last, "a report goes on after a success")?;
            }
            start = part.end;
        }
        Ok(())
    }

    /// How long the lease was out, if it still was.
    fn end_lease(&mut self, now: Time, held: &Assignment) -> Option<Duration> {
        let taken = now.saturating_sub(self.drop_lease(held.lease)?.granted);
        self.served += taken;
        self.last_served = now;
        Some(taken)
    }

    fn wants(&self, held: &Assignment, end: u64, is_held: bool) -> bool {
        let is_open = self.state == State::Running && held.stage as usize == self.stage;
        if self.is_stream() {
            // Only a lease says which cursor the records follow.
            return is_open && is_held;
        }
        is_open
            && held.start < self.needed(self.stage)
            && !self.progress.stages[self.stage].done.overlaps(&(held.start..end))
    }

    /// A late worker may have written into folders that were already deleted.
    fn discard_leftovers(&self, report: &Report) -> Option<Effect> {
        let first = report.outputs.iter().map(|piece| piece.stage).min()?;
        if !self.has_blocks() {
            return Some(Effect::Discard { run: self.run, stage: None });
        }
        ((first as usize) < self.stage).then_some(Effect::Discard { run: self.run, stage: Some(first) })
    }
}
