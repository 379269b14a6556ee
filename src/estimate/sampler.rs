//! Times a sample of a plan's units, drawn in proportion to their expected cost.

use std::ops::Range;
use std::time::Instant;

use knightwork_search::Simd;
use knightwork_search::job::{Cancel, Context, NoBlocks, Plan, RunError, Scratch, Tally, Task};
use knightwork_worker::CLOCK;
use rustix::time::{ClockId, clock_gettime};

const MIN_SAMPLES: usize = 16;
/// The budget of a stage is meant to buy this many.
const SAMPLES: f64 = 150.0;
/// The units whose expected cost is asked for.
const CANDIDATES: u64 = 8192;
/// A longer sample gains little from the tables that the units before it would have left.
const LONGEST_WARMED: f64 = 0.5;
/// Tallies are whole numbers, so they are scaled in fixed point.
const FRACTION_BITS: u32 = 32;

/// A figure with the half-width of its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measured {
    /// The figure.
    pub value: f64,
    /// How far off it may be.
    pub error: f64,
}

/// A run of neighbouring units.
pub struct Sample {
    units: f64,
    /// The expected cost of as many typical units, over that of these.
    factor: f64,
    pub seconds: f64,
    pub tally: Tally,
}

/// The mean of `measure` for one unit.
pub fn mean(samples: &[Sample], measure: impl Fn(&Sample) -> f64) -> Measured {
    let measure = |sample: &Sample| measure(sample) * sample.factor;
    let (count, units) =
        (samples.len() as f64, samples.iter().map(|sample| sample.units).sum::<f64>().max(1.0));
    let value = samples.iter().map(measure).sum::<f64>() / units;
    let squares: f64 = samples.iter().map(|sample| (measure(sample) - value * sample.units).powi(2)).sum();
    Measured { value, error: 2.0 * (squares * count / (count - 1.0).max(1.0)).sqrt() / units }
}

fn thread_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Fractions that stay evenly spread however many are taken.
fn golden(index: u64) -> f64 {
    (index as f64 * 0.618_033_988_749_895).fract()
}

/// Units spread over a stage, each with the expected cost of it and those before it.
struct Candidates(Vec<(u64, f64)>);

impl Candidates {
    fn new(units: u64, cost: impl Fn(Range<u64>) -> f64) -> Self {
        let (count, mut total) = (units.min(CANDIDATES), 0.0);
        let candidate = |index: u64| {
            let start = (u128::from(index) * u128::from(units) / u128::from(count)) as u64;
            let unit = start + (golden(index) * (units / count) as f64) as u64;
            total += cost(unit..unit + 1);
            (unit, total)
        };
        Self((0..count).map(candidate).collect())
    }

    fn total(&self) -> f64 {
        self.0.last().map_or(0.0, |&(_, total)| total)
    }

    /// The unit at which this fraction of the cost is reached.
    fn at(&self, fraction: f64) -> u64 {
        self.0[self.0.partition_point(|&(_, cost)| cost < fraction * self.total())].0
    }
}

pub struct Sampler<'a> {
    pub plan: &'a dyn Plan,
    simd: Simd,
    cancel: &'a Cancel,
    scratch: Scratch,
    successes: u32,
    /// The seconds of a sample that did not end.
    pub unfinished: Option<f64>,
}

impl<'a> Sampler<'a> {
    pub fn new(plan: &'a dyn Plan, simd: Simd, cancel: &'a Cancel) -> Self {
        Self { plan, simd, cancel, scratch: Scratch::default(), successes: 0, unfinished: None }
    }

    /// `None` once time is up.
    fn run(&mut self, stage: usize, units: Range<u64>) -> Result<Option<Sample>, RunError> {
        let (began, mut tally) = (thread_seconds(), Tally::default());
        let mut task = Task { stage, units: units.clone(), cursor: Vec::new() };
        while !task.units.is_empty() {
            let (simd, cancel, scratch) = (self.simd, self.cancel, &mut self.scratch);
            let mut context = Context { simd, cancel, blocks: &mut NoBlocks, scratch, clock: CLOCK };
            let output = match cancel.check().and_then(|()| self.plan.run(&task, &mut context)) {
                Err(RunError::Cancelled) => {
                    self.unfinished = Some(thread_seconds() - began);
                    return Ok(None);
                }
                output => output?,
            };
            tally += &output.tally;
            self.successes += u32::from(output.best.is_some_and(|best| best.cost == 0));
            let Some(resume) = output.resume else { break };
            (task.units.start, task.cursor) = (resume.unit, resume.cursor);
        }
        Ok(Some(Sample {
            units: (units.end - units.start) as f64,
            factor: 1.0,
            seconds: thread_seconds() - began,
            tally,
        }))
    }

    /// Times runs of neighbouring units, since those share tables, spread evenly over the stage's expected cost.
    /// A stage that turns out to be quick is run whole, as one sample.
    pub fn stage(&mut self, stage: usize, units: u64, budget: f64) -> Result<Vec<Sample>, RunError> {
        let (began, mut samples, mut length) = (Instant::now(), Vec::<Sample>::new(), 1u64);
        let plan = self.plan;
        let cost = |units| plan.relative_cost(&Task { stage, units, cursor: Vec::new() });
        let candidates = Candidates::new(units, cost);
        let typical = candidates.total() / candidates.0.len() as f64;
        for round in 1.. {
            let start = candidates.at(golden(round)) / length * length;
            let run = start..units.min(start.saturating_add(length));
            let is_short =
                samples.iter().map(|sample| sample.seconds).sum::<f64>() < LONGEST_WARMED * round as f64;
            if is_short && self.run(stage, start.saturating_sub(length.div_ceil(4))..start)?.is_none() {
                break;
            }
            let Some(mut sample) = self.run(stage, run.clone())? else { break };
            if length >= units {
                return Ok(vec![sample]);
            }
            if typical > 0.0 {
                sample.factor = typical * sample.units / cost(run);
            }
            samples.push(sample);
            let (pace, spent) = (mean(&samples, |sample| sample.seconds), began.elapsed().as_secs_f64());
            let is_precise = pace.error < 0.03 * pace.value && spent > budget / 4.0;
            let rivals_the_job = spent > pace.value * units as f64 / 2.0 && spent > budget / 20.0;
            if (spent > budget && samples.len() > 1)
                || ((is_precise || rivals_the_job) && samples.len() >= MIN_SAMPLES)
            {
                break;
            }
            // Slowly, since many units are empty, and a few of those in a row say little.
            if round % 2 == 0 && pace.value * (length as f64) < budget / SAMPLES / 2.0 {
                length = length.saturating_mul(2);
            }
        }
        Ok(samples)
    }

    /// A search is run from its start, and costs what it takes to the next success.
    pub fn search(&mut self, units: u64, budget: f64) -> Result<Measured, RunError> {
        let (began, mut unit) = (thread_seconds(), 0);
        while unit < units
            && self.successes < 20
            && (self.successes == 0 || thread_seconds() - began < budget)
        {
            if self.run(0, unit..unit + 1)?.is_none() {
                break;
            }
            unit += 1;
        }
        let value = (thread_seconds() - began) / f64::from(self.successes.max(1));
        Ok(Measured { value, error: value })
    }
}

/// The tally of all `units`, going by the samples.
pub fn scale(samples: &[Sample], units: u64) -> Tally {
    let mut sum = Tally::default();
    for sample in samples {
        let factor = (sample.factor * (1u64 << FRACTION_BITS) as f64).round() as u128;
        sum += &sample.tally.slots().iter().map(|slot| slot * factor).collect();
    }
    let sampled = samples.iter().map(|sample| sample.units as u128).sum::<u128>().max(1);
    sum.slots().iter().map(|slot| (slot * units / sampled) >> FRACTION_BITS).collect()
}
