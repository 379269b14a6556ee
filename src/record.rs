//! The record of a finished job, which anyone can check without the cluster.

use std::time::{Duration, SystemTime};

use knightwork_proto::wire::{self, Combine, JobSpec, State};
use knightwork_proto::{SpecError, random_id};
use knightwork_search::job::{Cancel, Context, Limits, NoBlocks, Plan, STOPPED_CLOCK, Scratch, Tally, Task};
use knightwork_search::{BigUint, Simd};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::{Cluster, Error};

/// The version of the format that this build writes.
pub const VERSION: u32 = 1;
const MAX_DIGITS: usize = 1_000_000;

/// An integer of any size, written as a string of digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digits(pub BigUint);

impl TryFrom<String> for Digits {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_plain = text.len() <= MAX_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
        is_plain.then(|| text.parse().ok()).flatten().map(Self).ok_or("expected up to a million digits")
    }
}

impl From<Digits> for String {
    fn from(digits: Digits) -> Self {
        digits.0.to_string()
    }
}

fn digits(tally: &Tally) -> Vec<Digits> {
    tally.slots().iter().cloned().map(Digits).collect()
}

fn tally(digits: &[Digits]) -> Tally {
    digits.iter().map(|digits| digits.0.clone()).collect()
}

/// What `jobs export` writes; docs/guarantees.md describes the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Record {
    pub knightwork_record: u32,
    pub title: String,
    pub question: serde_json::Value,
    pub method: String,
    pub build: String,
    pub numbering: u32,
    pub limits: Limits,
    pub verify: String,
    pub checks_passed: u64,
    pub counts: Vec<Digits>,
    pub stages: Vec<StageRecord>,
    pub ranges: Vec<RangeRecord>,
}

/// The size and the total of one stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct StageRecord {
    pub units: u64,
    pub tally: Vec<Digits>,
}

/// One accepted result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct RangeRecord {
    pub stage: usize,
    pub start: u64,
    pub end: u64,
    pub tally: Vec<Digits>,
    /// Its last unit ended a search for one solution.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub success: bool,
    pub worker: String,
    pub seconds: f64,
    pub accepted: String,
}

/// Why a record does not pass.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    /// The record is wrong.
    #[error("{0}")]
    Fault(String),
    /// It agrees with itself, but this build cannot compare it with its question.
    #[error("its ranges cover its stages once and add up, but no more can be checked: {0}")]
    OnlyConsistent(SpecError),
    /// This build cannot judge it.
    #[error(transparent)]
    Spec(#[from] SpecError),
}

fn ensure(condition: bool, fault: impl FnOnce() -> String) -> Result<(), AuditError> {
    if condition { Ok(()) } else { Err(AuditError::Fault(fault())) }
}

impl From<wire::ExportedRange> for RangeRecord {
    fn from(range: wire::ExportedRange) -> Self {
        let (accepted, time) = (range.accepted.unwrap_or_default(), Duration::from_millis(range.millis));
        Self {
            stage: accepted.stage as usize,
            start: accepted.start,
            end: accepted.end,
            tally: digits(&wire::Tally::value(&accepted.tally)),
            success: accepted.best.is_some_and(|best| best.cost == 0),
            worker: range.worker,
            seconds: accepted.micros as f64 / 1e6,
            accepted: humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + time).to_string(),
        }
    }
}

impl Record {
    /// Fetches the record of a job that is done.
    pub fn export(cluster: &Cluster, job: u64) -> Result<Self, Error> {
        let (spec, status) = (cluster.spec(job)?, cluster.status(job)?);
        if spec.combine() == Combine::Stream {
            return Err(Error::Refused(format!("job {job} is a listing, of which no record is kept")));
        }
        let is_done = status.state() == State::Done;
        let outcome = status
            .outcome
            .as_ref()
            .filter(|_| is_done)
            .ok_or_else(|| Error::Refused(format!("job {job} is not done")))?;
        let tallies = outcome.totals();
        // A total that breaks an identity still has a record.
        let counts = spec.counts(&status);
        let (mut ranges, mut after) = (Vec::<RangeRecord>::new(), Some(0));
        while let Some(page) = after.map(|after| cluster.export_page(job, after)).transpose()? {
            ranges.extend(page.ranges.into_iter().map(Into::into));
            after = Some(page.next).filter(|&next| next != 0);
        }
        ranges.sort_by_key(|range| (range.stage, range.start));
        let stage =
            |(stage, tally): (&wire::Stage, _)| StageRecord { units: stage.units, tally: digits(tally) };
        Ok(Self {
            knightwork_record: VERSION,
            question: serde_json::from_str(spec.submission.as_ref().map_or("", |asked| &asked.question))
                .map_err(SpecError::from)?,
            numbering: spec.numbering,
            limits: Limits { unit_memory: spec.unit_memory, storage: spec.storage },
            verify: spec.verify().name(),
            checks_passed: status.checks_passed,
            counts: counts.into_iter().map(|count| Digits(count.value)).collect(),
            stages: spec.stages.iter().zip(&tallies).map(stage).collect(),
            ranges,
            title: spec.title,
            method: spec.method,
            build: spec.build,
        })
    }

    /// Checks that the ranges cover the question's units exactly once, and add up to the counts. Then computes up
    /// to `recompute` random ones again, of those that need no earlier stage, and says how many that was.
    pub fn audit(&self, recompute: usize) -> Result<usize, AuditError> {
        let plan = match self.spec().plan_unchecked() {
            Err(error @ SpecError::OtherNumbering(_)) => {
                return self.audit_ranges(true).and(Err(AuditError::OnlyConsistent(error)));
            }
            plan => plan?,
        };
        let is_same =
            plan.stages().iter().map(|stage| stage.units).eq(self.stages.iter().map(|stage| stage.units));
        ensure(is_same, || "the stages are not those of the question".into())?;
        self.audit_ranges(plan.combine() == knightwork_search::job::Combine::FirstSuccess)?;
        let tallies: Vec<Tally> = self.stages.iter().map(|stage| tally(&stage.tally)).collect();
        let counts = plan.counts(&tallies).map_err(|error| AuditError::Fault(error.to_string()))?;
        let is_total = counts.iter().map(|count| &count.value).eq(self.counts.iter().map(|count| &count.0));
        ensure(is_total, || "the counts are not what the tallies come to".into())?;

        let ranges: Vec<_> =
            self.ranges.iter().filter(|range| !plan.stages()[range.stage].uses_blocks).collect();
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(random_id());
        ranges.sample(&mut random, recompute).try_for_each(|range| range.recompute(&*plan))?;
        Ok(recompute.min(ranges.len()))
    }

    /// Checks the ranges against the record's own stages. With `may_stop`, a success can end a stage.
    fn audit_ranges(&self, may_stop: bool) -> Result<(), AuditError> {
        let mut ranges: Vec<&RangeRecord> = self.ranges.iter().collect();
        ranges.sort_by_key(|range| (range.stage, range.start));
        let mut rest = &ranges[..];
        for (index, stage) in self.stages.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|range| range.stage == index));
            stage.audit(index, own, may_stop)?;
        }
        ensure(rest.is_empty(), || {
            format!("a range is in stage {}, which the job does not have", rest[0].stage)
        })
    }

    /// What its question really asks, whatever its `title` says.
    pub fn asked(&self) -> Result<String, SpecError> {
        Ok(self.spec().question()?.title())
    }

    fn spec(&self) -> JobSpec {
        JobSpec {
            submission: Some(wire::Submission { question: self.question.to_string(), ..Default::default() }),
            numbering: self.numbering,
            build: self.build.clone(),
            unit_memory: self.limits.unit_memory,
            storage: self.limits.storage,
            ..JobSpec::default()
        }
    }
}

impl StageRecord {
    fn audit(&self, index: usize, ranges: &[&RangeRecord], may_stop: bool) -> Result<(), AuditError> {
        let (mut next, mut sum) = (0, Tally::default());
        for &RangeRecord { start, end, tally: part, .. } in ranges {
            ensure(start < end && *end <= self.units, || {
                format!("units {start}..{end} are not in stage {index}")
            })?;
            ensure(*start >= next, || format!("unit {start} of stage {index} is counted twice"))?;
            ensure(*start == next, || format!("units {next}..{start} of stage {index} are missing"))?;
            sum += &tally(part);
            next = *end;
        }
        let is_whole = next == self.units || (may_stop && ranges.last().is_some_and(|range| range.success));
        ensure(is_whole, || format!("units {next}..{} of stage {index} are missing", self.units))?;
        ensure(sum == tally(&self.tally), || {
            format!("the ranges of stage {index} do not add up to its tally")
        })
    }
}

impl RangeRecord {
    fn recompute(&self, plan: &dyn Plan) -> Result<(), AuditError> {
        let Self { stage, start, end, .. } = *self;
        let (simd, cancel, scratch) = (Simd::best(), &Cancel::default(), &mut Scratch::default());
        let mut context = Context { simd, cancel, blocks: &mut NoBlocks, scratch, clock: STOPPED_CLOCK };
        let output = plan.run(&Task { stage, units: start..end, cursor: Vec::new() }, &mut context);
        let is_same = output.is_ok_and(|output| {
            plan.untimed(&output.tally) == plan.untimed(&tally(&self.tally))
                && output.best.is_some_and(|best| best.cost == 0) == self.success
        });
        let worker = self.worker.escape_debug();
        ensure(is_same, || {
            format!("units {start}..{end} of stage {stage}, from {worker}, come out differently here")
        })
    }
}
