//! Counts tours by sweeping a frontier across the board. `docs/sweep.md` explains the method.
//!
//! Planning goes `order` → `route` → `cost` → `schedule`. A unit (`run`) takes its groups through a `pass`:
//! for each `group` it makes a `program` on patterns alone, and then adds up counters with the `kernel`.

mod choose;
mod cost;
mod group;
mod kernel;
mod order;
mod pairing;
mod pass;
mod post;
mod problem;
mod program;
mod record;
mod refusal;
mod route;
mod run;
mod schedule;
mod tags;
#[cfg(test)]
mod tests;
mod word;

use std::sync::Arc;

pub use problem::{Ends, MAX_VERTICES, Shape};

use crate::job::{Limits, Plan, PlanError, Sequence};

/// Plans a sweep. Its counts are one for each length of a strip, indexed by that length, or one for a graph.
/// They are undirected, and leave the definition and the published value for the caller to fill in.
pub fn plan(shape: &Shape, ends: &Ends, limits: &Limits) -> Result<Arc<dyn Plan>, PlanError> {
    shape.check(ends)?;
    let (route, first_index) = match shape {
        // Boards wider than they are long are cheaper one by one, each on its side, than in a shared pass.
        Shape::Strip { width, lengths, leaps }
            if lengths.start() < lengths.end() && lengths.end() < width =>
        {
            let single =
                |length| Shape::Strip { width: *width, lengths: length..=length, leaps: leaps.clone() };
            let plans = lengths.clone().map(|length| plan(&single(length), ends, limits));
            return Ok(Arc::new(Sequence::new("sweep", plans.collect::<Result<_, _>>()?, Ok)));
        }
        Shape::Strip { width, lengths, leaps } => {
            (choose::for_strip(*width, lengths, leaps, ends, limits)?, u64::from(*lengths.start()))
        }
        Shape::Graph { neighbours, squares } => {
            (choose::for_graph(neighbours, squares.as_deref(), ends, limits)?, 0)
        }
    };
    let schedule =
        schedule::Schedule::new(&route, limits.unit_memory).ok_or_else(|| refusal::of_route(&route))?;
    refusal::check_fit(schedule.estimate(), limits)?;
    Ok(Arc::new(run::Sweep { route, schedule, first_index, unit_memory: limits.unit_memory }))
}
