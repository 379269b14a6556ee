//! Runs one lease, part by part, and writes its report.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::Instant;

use knightwork_proto::wire::{Assignment, Failure, Fault, Folder, Lease, Part, Report, Routine};
use knightwork_search::job::{Cancel, Clock, Context, Output, Scratch, Task};
use knightwork_store::{LeaseBlocks, Options};

use crate::jobs::{Halt, halt, halt_on};
use crate::{Prepared, Resources};

/// The clock that tasks time themselves by.
pub const CLOCK: Clock = || {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
};

fn micros_since(start: Instant) -> u64 {
    start.elapsed().as_micros() as u64
}

/// A report of nothing done.
pub(crate) fn halted(held: Assignment, halt: Halt) -> Report {
    Report { assignment: Some(held), failure: at(held.units(), halt), ..Report::default() }
}

fn at(units: Range<u64>, halt: Halt) -> Halt {
    halt.map(|failure| Failure { start: units.start, end: units.end, ..failure })
}

pub(crate) struct Execution<'a> {
    pub lease: &'a Lease,
    pub held: Assignment,
    pub job: &'a Prepared,
    pub resources: &'a Resources,
    pub cancel: &'a Cancel,
    pub scratch: &'a mut Scratch,
}

impl Execution<'_> {
    pub fn run(mut self) -> Report {
        let (held, began) = (self.held, Instant::now());
        let stage = self.job.plan.stages().get(held.stage as usize);
        let Some(&stage) = stage.filter(|stage| held.start < held.end && held.end <= stage.units) else {
            return halted(held, halt(Fault::Unit, "the lease is not part of the job"));
        };
        let options = Options {
            buffer: self.resources.buffer(),
            digest: self.job.is_verified,
            keep: held.check == 0,
            is_durable: !self.lease.lazy,
        };
        let folder = Folder { run: held.run, stage: held.stage };
        let mut blocks = self.job.store.open(folder, &self.lease.inputs, options, self.cancel);
        let mut report = Report { assignment: Some(held), ..Report::default() };
        let step = (held.end - held.start).div_ceil(self.lease.parts.max(1).into());
        let mut start = held.start;
        while start < held.end && (start == held.start || micros_since(began) <= self.lease.micros) {
            let units = start..held.end.min(start.saturating_add(step));
            match self.add_part(units.clone(), &mut blocks, &mut report) {
                Ok(true) => start = units.end,
                Ok(false) => break,
                Err(halt) => {
                    // A kernel that stopped half-way may have left its tables in any state.
                    *self.scratch = Scratch::default();
                    report.failure = at(units, halt);
                    if stage.uses_blocks {
                        // The unfinished part's blocks are mixed in with the others'.
                        return Report { parts: Vec::new(), ..report };
                    }
                    break;
                }
            }
        }
        match blocks.finish() {
            Ok(outputs) => Report { outputs, micros: micros_since(began), ..report },
            Err(error) => halted(held, halt_on(error)),
        }
    }

    /// Whether to go on to the next part.
    fn add_part(
        &mut self,
        units: Range<u64>,
        blocks: &mut LeaseBlocks,
        report: &mut Report,
    ) -> Result<bool, Halt> {
        let (began, mut end) = (Instant::now(), units.end);
        let task = Task { stage: self.held.stage as usize, units, cursor: self.lease.cursor.clone() };
        let routine = self.lease.routine();
        let (mut output, digest) = self.compute(&task, routine == Routine::Plain, blocks)?;
        if routine == Routine::Both {
            let (plain, plain_digest) = self.compute(&task, true, blocks)?;
            if digest != plain_digest || !self.agree(&output, &plain) {
                return Err(halt(
                    Fault::Disagreement,
                    "the fast and the plain routine disagree, which is a bug",
                ));
            }
        }
        let success = output.best.as_ref().filter(|best| best.cost == 0).map(|best| best.unit + 1);
        let goes_on = success.is_none() && output.resume.is_none();
        if let Some(resume) = output.resume {
            (end, report.cursor) = (resume.unit, resume.cursor);
        }
        if let Some(best) = &mut output.best {
            // Only the least candidate needs its record.
            let earlier = report.parts.iter_mut().filter_map(|part| part.best.as_mut());
            match earlier.min_by_key(|earlier| earlier.cost) {
                Some(earlier) if earlier.cost <= best.cost => best.record = Vec::new(),
                Some(earlier) => earlier.record = Vec::new(),
                None => {}
            }
        }
        report.records = output.records.into();
        report.parts.push(Part {
            end: success.unwrap_or(end),
            tally: Some((&output.tally).into()),
            digest,
            micros: micros_since(began),
            best: output.best.map(Into::into),
        });
        Ok(goes_on)
    }

    /// The output of a task, and the digest of its blocks.
    fn compute(&mut self, task: &Task, plain: bool, blocks: &mut LeaseBlocks) -> Result<(Output, u64), Halt> {
        self.cancel.check().map_err(halt_on)?;
        let (plan, simd) = (&self.job.plan, self.resources.simd);
        let context = &mut Context { simd, cancel: self.cancel, blocks, scratch: self.scratch, clock: CLOCK };
        let run =
            AssertUnwindSafe(|| if plain { plan.recheck(task, context) } else { plan.run(task, context) });
        let output = catch_unwind(run).map_err(|panic| {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            halt(Fault::Unit, format!("it panicked: {}", message.unwrap_or("no message")))
        })?;
        Ok((output.map_err(halt_on)?, blocks.take_digest()))
    }

    fn agree(&self, a: &Output, b: &Output) -> bool {
        let plan = &self.job.plan;
        (plan.untimed(&a.tally), &a.resume, &a.best) == (plan.untimed(&b.tally), &b.resume, &b.best)
            && (plan.untimed_slots().is_some() || a.records == b.records)
    }
}
