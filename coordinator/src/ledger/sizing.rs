//! How many units go into a lease, and how long they should take.

use std::ops::Range;
use std::time::Duration;

use knightwork_proto::wire::{Combine, Report};
use knightwork_search::job::CHUNK_BYTES;

use super::Settings;
use super::job::Job;
use super::leasing::Ask;
use super::pending::UNIT_COST;

pub(super) const LONGEST_LEASE: Duration = Duration::from_secs(20);
/// Bounds the input of a lease, and so the size of its messages.
const MAX_INPUT: f64 = (256 << 20) as f64;
/// The most by which a lease outgrows what its worker's pace was measured on.
const GROWTH: f64 = 16.0;
/// A worker's pace is believed up to this many times the stage's mean. Past that, it has met a run of empty units.
const SPURT: f64 = 3.0;

/// Work and the time that it took.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    cost: f64,
    seconds: f64,
    record_bytes: f64,
}

impl Pace {
    pub fn of(cost: u128, report: &Report) -> Self {
        let seconds = report.micros.max(1) as f64 / 1e6;
        Self { cost: cost as f64, seconds, record_bytes: report.records.len() as f64 }
    }

    /// Takes in a lease, with all before it at `weight`.
    fn merge(&mut self, weight: f64, lease: Self) {
        self.cost = weight * self.cost + lease.cost;
        self.seconds = weight * self.seconds + lease.seconds;
        self.record_bytes = weight * self.record_bytes + lease.record_bytes;
    }

    /// Keeps the mean of all leases.
    pub fn add(&mut self, lease: Self) {
        self.merge(1.0, lease);
    }

    /// Keeps a recent pace. A lease that outlasts all before it shows that they were no guide.
    pub fn follow(&mut self, lease: Self) {
        self.merge(if lease.cost > 0.0 && lease.seconds > self.seconds { 0.0 } else { 0.5 }, lease);
    }

    fn cost_per_second(&self) -> Option<f64> {
        (self.cost > 0.0).then(|| self.cost / self.seconds)
    }
}

pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(1e9)).unwrap_or_default()
}

impl Job {
    /// The pace that the plan expects of the open stage.
    fn planned_pace(&self) -> f64 {
        let stage = &self.spec.stages[self.stage];
        if stage.weight > 0.0 { self.pending.cost_of(&(0..stage.units)) as f64 / stage.weight } else { 0.0 }
    }

    fn own_pace(&self, ask: &Ask) -> Pace {
        self.standings.get(&ask.worker.id()).map(|standing| standing.pace).unwrap_or_default()
    }

    pub fn expected_time(&self, units: &Range<u64>) -> Duration {
        seconds(self.pace.cost_per_second().map_or(0.0, |pace| self.pending.cost_of(units) as f64 / pace))
    }

    /// The cost that the asking worker is trusted to get through in a second.
    fn own_speed(&self, ask: &Ask) -> Option<f64> {
        Some(self.own_pace(ask).cost_per_second()?.min(SPURT * self.mean_pace.cost_per_second()?))
    }

    pub fn own_time(&self, ask: &Ask, units: &Range<u64>) -> Duration {
        let pace = self.own_speed(ask);
        seconds(pace.map_or(0.0, |pace| self.pending.cost_of(units) as f64 / pace))
            .max(self.lease_times(ask).0)
    }

    /// The least and the most time that a lease should take.
    fn lease_times(&self, ask: &Ask) -> (Duration, Duration) {
        let Settings { lease, shortest_lease: shortest, patience, .. } = *ask.settings;
        match self.spec.combine() {
            Combine::Stream | Combine::FirstSuccess => (shortest, lease / 5),
            Combine::Sum if patience.is_none() => (shortest, lease),
            // Each lease reads from the objects of nearly all that came before, so fewer are much cheaper.
            Combine::Sum if self.open_stage().is_some_and(|stage| stage.uses_blocks) => {
                (4 * shortest, LONGEST_LEASE)
            }
            Combine::Sum => {
                (shortest, (ask.now.saturating_sub(self.submitted) / 200).clamp(lease, LONGEST_LEASE))
            }
        }
    }

    /// The cost of the next lease: it grows to the worker's pace, and shrinks toward the end of the stage.
    pub fn budget(&self, ask: &Ask) -> f64 {
        let (own, (shortest, longest)) = (self.own_pace(ask), self.lease_times(ask));
        let (shortest, longest) = (shortest.as_secs_f64(), longest.as_secs_f64());
        let share = self.pending.cost as f64 / (3 * ask.roster.threads()) as f64;
        let stage = &self.spec.stages[self.stage];
        // However quick the plan or the pace says that a stage is, every thread gets some of it.
        let even_part = self.pending.cost_of(&(0..stage.units)) as f64 / (2 * ask.roster.threads()) as f64;
        let most = if stage.uses_blocks { MAX_INPUT.min(even_part) } else { even_part };
        let Some(pace) = self.own_speed(ask) else { return (self.planned_pace() * shortest).min(most) };
        let one_chunk = own.cost * (CHUNK_BYTES * 3 / 4) as f64 / own.record_bytes;
        let wanted = share.clamp(pace * shortest, pace * longest);
        wanted.min(own.cost * GROWTH).min(one_chunk).min(most).max(UNIT_COST as f64)
    }
}
