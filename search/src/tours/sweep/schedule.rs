//! Cuts a route into passes, and those into the stages of a job.
//!
//! A leg is one pass run in one direction. The backward legs come first, and find which patterns near the end
//! can still finish a tour. Farther from the end nearly all can, so only the last passes are traced back.

use std::ops::Range;

use super::cost::{LayerSize, Model, frontier_widths};
use super::pass::slots;
use super::route::Route;
use crate::job::{Estimate, Stage};

const LONGEST_PASS: u32 = 10;
/// A unit is meant to take about this long, so far as the limits on their number allow.
const UNIT_SECONDS: f64 = 0.002;
const MOST_UNITS_FOR_SPEED: f64 = 96.0;
const MOST_UNITS: f64 = 4096.0;
/// Legs too short to divide share a stage, up to this many of them and this much time.
const STAGE_LEGS: usize = 256;
const STAGE_SECONDS: f64 = 0.05;

/// A few consecutive steps, run one group at a time.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The steps.
    pub steps: Range<u32>,
    /// Whether only one of each two mirror-image groups is run.
    pub folded: bool,
    /// The number of units among which its groups are dealt.
    pub units: u64,
    seconds: f64,
    trace_seconds: f64,
    /// The part of its work that is in its largest group.
    largest_share: f64,
    unit_memory: f64,
    input_bytes: f64,
}

/// Which way a leg goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It follows patterns toward the start.
    Backward,
    /// It counts.
    Forward,
}

/// The passes of a sweep, its legs and its stages.
pub struct Schedule {
    /// In the order of the route.
    pub passes: Vec<Pass>,
    /// The first pass that is told which of its outputs can finish a tour.
    pub first_pruned: usize,
    /// The stages.
    pub stages: Vec<Stage>,
    /// Its seconds, with penalties for groups that are too large: what orders are compared by.
    pub cost: f64,
    /// The first leg of each stage, and then the number of legs.
    first_legs: Vec<usize>,
}

impl Schedule {
    /// The cheapest schedule whose groups fit `unit_memory`, or else the one that comes nearest.
    /// `None` if some step involves more vertices than a pattern has slots.
    pub fn new(route: &Route, unit_memory: u64) -> Option<Self> {
        let widest =
            frontier_widths(route).into_iter().max().filter(|&widest| (widest as usize) < slots(route))?;
        let (cost, passes) = Cutter::new(route, unit_memory.max(1) as f64).cut()?;
        let first_pruned = passes.partition_point(|pass| pass.steps.end + 9 * widest / 4 < route.len());
        let mut schedule = Self { passes, first_pruned, cost, stages: Vec::new(), first_legs: Vec::new() };
        schedule.gather_stages();
        Some(schedule)
    }

    fn gather_stages(&mut self) {
        let legs = self.backward_legs() + self.passes.len();
        for leg in 0..legs {
            let (index, direction) = self.leg(leg);
            let pass = &self.passes[index];
            let weight = if direction == Direction::Forward { pass.seconds } else { pass.trace_seconds };
            let unit_memory = pass.unit_memory as u64;
            let has_room = self.first_legs.last().is_some_and(|first| leg - first < STAGE_LEGS);
            match self.stages.last_mut() {
                Some(last)
                    if has_room && last.units == 1 && pass.units == 1 && last.weight < STAGE_SECONDS =>
                {
                    last.weight += weight;
                    last.unit_memory = last.unit_memory.max(unit_memory);
                }
                _ => {
                    self.stages.push(Stage { units: pass.units, weight, unit_memory, uses_blocks: true });
                    self.first_legs.push(leg);
                }
            }
        }
        self.first_legs.push(legs);
    }

    fn backward_legs(&self) -> usize {
        self.passes.len() - 1 - self.first_pruned
    }

    /// The pass and direction of a leg.
    pub fn leg(&self, leg: usize) -> (usize, Direction) {
        match leg.checked_sub(self.backward_legs()) {
            Some(pass) => (pass, Direction::Forward),
            None => (self.passes.len() - 1 - leg, Direction::Backward),
        }
    }

    /// The leg that counts through a pass.
    pub fn forward_leg(&self, pass: usize) -> usize {
        self.backward_legs() + pass
    }

    /// The leg that traces a pass back, if there is one.
    pub fn backward_leg(&self, pass: usize) -> Option<usize> {
        (pass > self.first_pruned).then(|| self.passes.len() - 1 - pass)
    }

    /// The legs of a stage.
    pub fn legs_of(&self, stage: usize) -> Range<usize> {
        self.first_legs[stage]..self.first_legs[stage + 1]
    }

    /// The stage of a leg.
    pub fn stage_of(&self, leg: usize) -> usize {
        self.first_legs.partition_point(|&first| first <= leg) - 1
    }

    /// What it will cost.
    pub fn estimate(&self) -> Estimate {
        let both_ends = self.passes.windows(2).map(|pair| pair[0].input_bytes + pair[1].input_bytes);
        Estimate {
            core_seconds: self.stages.iter().map(|stage| stage.weight).sum(),
            unit_memory: self.passes.iter().map(|pass| pass.unit_memory).fold(0.0, f64::max),
            storage: both_ends.fold(0.0, f64::max),
        }
    }
}

/// Chooses where passes end.
struct Cutter<'a> {
    route: &'a Route,
    unit_memory: f64,
    model: Model<'a>,
    widths: Vec<u32>,
    /// Before each step, whether the vertices taken so far are their own mirror image.
    symmetric: Vec<bool>,
}

impl<'a> Cutter<'a> {
    fn new(route: &'a Route, unit_memory: f64) -> Self {
        let after = (0..route.len()).scan(0, |farthest, vertex| {
            *farthest = route.image(vertex).unwrap_or(u32::MAX).max(*farthest);
            Some(*farthest <= vertex)
        });
        let symmetric = [route.image(0).is_some()].into_iter().chain(after).collect();
        Self { route, unit_memory, model: Model::new(route), widths: frontier_widths(route), symmetric }
    }

    /// Shortest paths: `best[step]` is the least cost of the steps before it, with the last pass on that way.
    fn cut(&mut self) -> Option<(f64, Vec<Pass>)> {
        let len = self.route.len();
        let mut best: Vec<Option<(f64, Pass)>> = vec![None; len as usize + 1];
        for start in 0..len {
            let Some(so_far) =
                best[start as usize].as_ref().map(|best| best.0).or((start == 0).then_some(0.0))
            else {
                continue;
            };
            let stop = self.route.stops[self.route.stops.partition_point(|&stop| stop <= start)];
            let mut active = Vec::new();
            for vertex in start..stop.min(start + LONGEST_PASS) {
                for &other in self.route.split_neighbours(vertex, vertex).1.iter().chain([&vertex]) {
                    active.extend((!active.contains(&other)).then_some(other));
                }
                let involved = (vertex + 1 - start + self.widths[vertex as usize + 1]) as usize;
                if involved > slots(self.route) {
                    break;
                }
                let pass = self.pass(start..vertex + 1, &active, involved - active.len());
                let cost = so_far + self.cost(&pass);
                let slot = &mut best[vertex as usize + 1];
                if slot.as_ref().is_none_or(|best| cost < best.0) {
                    *slot = Some((cost, pass));
                }
            }
        }
        let (cost, last) = best[len as usize].take()?;
        let earlier = |pass: &Pass| Some(best[pass.steps.start as usize].take()?.1);
        let mut passes: Vec<_> = std::iter::successors(Some(last), earlier).collect();
        passes.reverse();
        Some((cost, passes))
    }

    fn pass(&mut self, steps: Range<u32>, active: &[u32], idle: usize) -> Pass {
        let (start, end) = (steps.start as usize, steps.end as usize);
        let (input, layers) = (self.model.layers[start], &self.model.layers[start..=end]);
        let folded = self.symmetric[start] && self.symmetric[end] && idle > 0;
        let part = if folded { 0.55 } else { 1.0 };
        let sum =
            |seconds: fn(&LayerSize) -> f64| part * layers[..end - start].iter().map(seconds).sum::<f64>();
        let seconds = sum(LayerSize::step_seconds) + part * input.handover_seconds();
        let trace_seconds = sum(LayerSize::trace_seconds);
        // The largest group is the one whose idle vertices are all loose ends.
        let power = |base: f64| (0..idle).map(|_| base).product::<f64>();
        let share = |layer: &LayerSize| (1.5 * power(layer.looseness.max(0.5))).min(1.0);
        let largest_share = layers.iter().map(share).sum::<f64>() / (layers.len() as f64 * part);
        let program_bytes = 150.0 * power(0.45) * layers.iter().map(|layer| layer.patterns).sum::<f64>();
        let word_bytes = layers[end - start].word_bytes();
        let mut groups: Vec<f64> =
            layers.iter().map(|layer| layer.unscaled_counters * share(layer)).collect();
        if 5.0 * word_bytes * groups.iter().copied().fold(0.0, f64::max) > self.unit_memory {
            groups =
                (steps.start..=steps.end).map(|step| self.model.largest_group(active, idle, step)).collect();
        }
        let arena = word_bytes * groups.windows(2).map(|pair| pair[0] + pair[1]).fold(0.0, f64::max);
        let for_speed = (seconds / UNIT_SECONDS).min(MOST_UNITS_FOR_SPEED).max(seconds / 10.0);
        let units =
            for_speed.max(16.0 * input.stored_bytes() / self.unit_memory).clamp(1.0, MOST_UNITS) as u64;
        let units = if idle == 0 { 1 } else { units };
        let unit_input = input.stored_bytes() * (groups[0] / input.counters + part / units as f64).min(1.0);
        let unit_memory = 1.1 * (arena + unit_input) + program_bytes;
        let input_bytes = part * input.stored_bytes();
        Pass { steps, folded, units, seconds, trace_seconds, largest_share, unit_memory, input_bytes }
    }

    /// Its time, raised if one group would keep the other threads waiting, and far more if that would not fit.
    fn cost(&self, pass: &Pass) -> f64 {
        let waiting = if pass.seconds > UNIT_SECONDS { 1.0 + pass.largest_share } else { 1.0 };
        let excess = pass.unit_memory / self.unit_memory;
        pass.seconds * waiting * if excess > 1.0 { 100.0 * excess } else { 1.0 }
    }
}
