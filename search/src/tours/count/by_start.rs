//! The count from each square, of which one of each orbit is enough.

use std::sync::Arc;

use num_bigint::BigUint;

use super::choice::shape;
use super::{Chooser, Plans, check_multiple, meaning, sequence, total_work};
use crate::job::{CheckError, Count, Plan, PlanError};
use crate::tours::colouring::Colouring;
use crate::tours::moves::FixedEnds;
use crate::tours::spec::invalid;
use crate::tours::sweep::{self, Ends};
use crate::tours::{Counted, Moves, Tours};

/// The most squares that are counted from.
const MAX_SQUARES: usize = 1024;

/// One sweep for all starts is faster than one for each, but may store only this many times what their total needs.
const MOST_STORAGE_GROWTH: f64 = 4.0;

/// With free ends, each tour is counted from both. They differ in colour where the colours balance.
fn check_both_ends(colouring: &Colouring, counts: &[Count], total: &BigUint) -> Result<(), CheckError> {
    let Colouring::Two { common, surplus: 0 } = colouring else {
        return check_multiple(total, counts.len().min(2), "the number of directed tours");
    };
    let half: BigUint =
        counts.iter().zip(common).filter(|(_, common)| **common).map(|(count, _)| &count.value).sum();
    if &half * 2u8 == *total {
        return Ok(());
    }
    Err(CheckError(format!("half of the {total} tours must start on each colour, and {half} start on one")))
}

/// The orbits of the squares on which a tour could start.
struct Orbits {
    /// The orbit of each square.
    of: Vec<Option<u32>>,
    /// The lowest square of each orbit.
    lowest: Vec<u32>,
}

impl Orbits {
    fn new(moves: &Moves, ends: FixedEnds, colouring: &Colouring) -> Self {
        let (group, mut of, mut lowest) = (moves.symmetries_fixing(ends), Vec::new(), Vec::new());
        for start in 0..moves.vertices() as u32 {
            let can_start = colouring.allows_end(start) && (ends.to != Some(start) || moves.vertices() == 1);
            of.push(match group.iter().find(|symmetry| symmetry[start as usize] < start) {
                Some(symmetry) => of[symmetry[start as usize] as usize],
                None if can_start => {
                    lowest.push(start);
                    Some(lowest.len() as u32 - 1)
                }
                None => None,
            });
        }
        Self { of, lowest }
    }

    /// One sweep for every orbit, if the sweep is the method for their total and has the room.
    fn plan_together(
        &self,
        tours: &Tours,
        moves: &Moves,
        ends: FixedEnds,
        chooser: Chooser,
    ) -> Option<Plans> {
        let total = chooser.between(tours, moves, ends).ok()?.estimate()?;
        let by_end = Ends::OpenByEnd { fixed: ends.iter().collect(), classes: self.of.clone() };
        let plan = sweep::plan(&shape(moves), &by_end, chooser.limits).ok()?;
        let room = (MOST_STORAGE_GROWTH * total.storage).max(chooser.limits.unit_memory as f64);
        let (orbit_of, ends_a_tour) = (self.of.clone(), 2 - ends.iter().count());
        let check = move |mut counts: Vec<Count>| {
            let expected = counts.remove(0).value * ends_a_tour;
            let sum: BigUint = orbit_of.iter().flatten().map(|&orbit| &counts[orbit as usize].value).sum();
            if sum == expected {
                return Ok(counts);
            }
            Err(CheckError(format!("the {expected} tours must each start on a square, and {sum} do")))
        };
        (plan.estimate()?.storage <= room).then(|| vec![sequence(vec![plan], check)])
    }

    fn plan_apart(
        &self,
        tours: &Tours,
        moves: &Moves,
        ends: FixedEnds,
        chooser: Chooser,
    ) -> Result<Plans, PlanError> {
        let from = |&start| chooser.between(tours, moves, FixedEnds { from: Some(start), ..ends });
        // A job has at least one stage.
        self.lowest.iter().map(from).chain(self.lowest.is_empty().then(|| Ok(chooser.nothing()))).collect()
    }
}

pub(super) fn plan(tours: &Tours, chooser: Chooser) -> Result<Arc<dyn Plan>, PlanError> {
    if tours.from.is_some() {
        return Err(invalid("--by-start counts from every square, so it does not combine with --from"));
    }
    let moves = tours.moves()?;
    if moves.vertices() > MAX_SQUARES {
        return Err(PlanError::TooLarge(format!("--by-start takes up to {MAX_SQUARES} squares")));
    }
    let ends = moves.ends(tours)?;
    let colouring = Colouring::of(&moves.neighbours);
    let orbits = Orbits::new(&moves, ends, &colouring);
    let plans = match orbits.plan_together(tours, &moves, ends, chooser) {
        Some(together) => together,
        None => orbits.plan_apart(tours, &moves, ends, chooser)?,
    };
    let tours = tours.clone();
    Ok(sequence(plans, move |by_orbit| {
        let count = |index, value, tours: &Tours| {
            let (definition, published) =
                (meaning::definition(tours, Counted::Plain), meaning::published(tours, Counted::Plain));
            Count { index, value, definition, work: None, published }
        };
        let from = |(start, orbit): (u32, &Option<u32>)| {
            let value = orbit.map(|orbit| by_orbit[orbit as usize].value.clone()).unwrap_or_default();
            count(u64::from(start) + 1, value, &tours.clone().from(moves.name(start)))
        };
        let mut counts: Vec<Count> = (0..).zip(&orbits.of).map(from).collect();
        let total = counts.iter().map(|count| &count.value).sum();
        if ends.to.is_none() {
            check_both_ends(&colouring, &counts, &total)?;
        }
        counts.insert(0, Count { work: total_work(&by_orbit), ..count(0, total, &tours) });
        Ok(counts)
    }))
}
