//! What a job would cost, from its plan and from timing sampled units.

mod sampler;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use knightwork_search::job::{Cancel, Combine, Count, Estimate, Plan, RunError, Stage, Tally};
use knightwork_search::{BigUint, Simd};
pub use sampler::Measured;
use sampler::{Sampler, mean, scale};

use crate::Error;

/// Seconds for the samples of all stages.
const BUDGET: f64 = 30.0;
/// Sampling stops by now, in the middle of a unit if need be.
const DEADLINE: Duration = Duration::from_secs(50);
/// A count with a larger error rests on a unit or two, and may be off by far more than that error says.
const LOOSEST_COUNT: f64 = 1.0;
/// Scaled tallies are rounded to a multiple of this, so that they pass the tests of divisibility.
const ROUNDING: u32 = 16;

/// What a job is expected to cost, and to come to.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    /// Seconds on one core of this machine, or of a current server for stages that cannot be sampled.
    pub core_seconds: Measured,
    /// Some sampled unit did not end in time, so the cost is higher.
    pub is_lower_bound: bool,
    /// Bytes that the largest unit needs.
    pub unit_memory: f64,
    /// The most bytes that its blocks take at one time.
    pub storage: f64,
    /// The most bytes that a local run would hold in memory.
    pub peak_memory: f64,
    /// The most bytes that it would hold on disk.
    pub disk: f64,
    /// Estimates of its counts, if all its stages can be sampled and the samples say enough.
    pub counts: Vec<Count>,
    /// The error of those, as a fraction.
    pub count_error: f64,
    /// Why it would be refused with these resources.
    pub refusal: Option<String>,
}

impl Forecast {
    pub(crate) fn refused(needs: Estimate, reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::planned(needs) }
    }

    /// A plan's figure is good to a factor of about two.
    fn planned(Estimate { core_seconds, unit_memory, storage }: Estimate) -> Self {
        Self {
            core_seconds: Measured { value: core_seconds, error: core_seconds / 2.0 },
            unit_memory,
            storage,
            ..Self::default()
        }
    }

    pub(crate) fn sample(plan: &dyn Plan, simd: Simd) -> Result<Self, Error> {
        let (cancel, (_alive, timer)) = (Cancel::default(), mpsc::channel::<()>());
        let alarm = cancel.clone();
        std::thread::spawn(move || {
            (timer.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Timeout)).then(|| alarm.cancel())
        });
        let mut sampler = Sampler::new(plan, simd, &cancel);
        let mut forecast = plan.estimate().map(Self::planned).unwrap_or_default();
        let largest = plan.stages().iter().map(|stage| stage.unit_memory).max().unwrap_or(0);
        forecast.unit_memory = forecast.unit_memory.max(largest as f64);
        match (plan.combine(), plan.stages()) {
            (Combine::FirstSuccess, [stage]) => {
                forecast.core_seconds = sampler.search(stage.units, BUDGET / 5.0)?
            }
            _ => forecast.add_stages(&mut sampler)?,
        }
        Ok(Self { is_lower_bound: sampler.unfinished.is_some(), ..forecast })
    }

    fn add_stages(&mut self, sampler: &mut Sampler) -> Result<(), RunError> {
        let stages = sampler.plan.stages();
        let mut sampled: Vec<(usize, &Stage)> =
            stages.iter().enumerate().filter(|(_, stage)| !stage.uses_blocks && stage.units > 0).collect();
        sampled.sort_by(|(_, a), (_, b)| b.weight.total_cmp(&a.weight));
        let weight: f64 = sampled.iter().map(|(_, stage)| stage.weight).sum();
        let mut tallies = vec![Tally::default(); stages.len()];
        for &(index, stage) in &sampled {
            let share = 0.8 * stage.weight / weight.max(f64::MIN_POSITIVE) + 0.2 / sampled.len() as f64;
            let samples = sampler.stage(index, stage.units, BUDGET * share)?;
            let (pace, units) = (mean(&samples, |sample| sample.seconds), stage.units as f64);
            let unfinished = sampler.unfinished.unwrap_or(0.0) * if samples.is_empty() { units } else { 1.0 };
            self.core_seconds.value += pace.value * units + unfinished;
            self.core_seconds.error = self.core_seconds.error.hypot(pace.error * units);
            if sampler.unfinished.is_some() {
                return Ok(());
            }
            if index == sampled[0].0 {
                let found = mean(&samples, |sample| sample.tally.slots().iter().map(approximate).sum());
                self.count_error = if found.value > 0.0 { found.error / found.value } else { 0.0 };
            }
            tallies[index] = scale(&samples, stage.units);
        }
        if stages.iter().all(|stage| !stage.uses_blocks) && self.count_error <= LOOSEST_COUNT {
            // Where exact and scaled tallies meet in one identity, all must be rounded for it to hold.
            let rounded: Vec<Tally> = tallies.iter().map(round).collect();
            self.counts =
                sampler.plan.counts(&tallies).or_else(|_| sampler.plan.counts(&rounded)).unwrap_or_default();
        }
        Ok(())
    }
}

fn round(tally: &Tally) -> Tally {
    tally.slots().iter().map(|slot| (slot + ROUNDING / 2) / ROUNDING * ROUNDING).collect()
}

fn approximate(number: &BigUint) -> f64 {
    number.to_string().parse().unwrap_or(f64::INFINITY)
}
