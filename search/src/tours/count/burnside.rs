//! The tours that each symmetry maps to themselves, for Burnside's lemma.
//!
//! Such a tour is fixed by its half or quarter, which visits each orbit of squares once. A symmetry that reverses
//! the tour holds a square or flips an edge where the halves meet, so the half is a path between such orbits. One
//! that turns a closed tour along itself folds it into a cycle of orbits, which must unfold into a single cycle.

use std::sync::Arc;

use super::choice::{CAUTION, TINY_SECONDS};
use super::quotient::Quotient;
use super::{Chooser, Plans, sequence};
use crate::board::Square;
use crate::job::{Estimate, Plan, PlanError};
use crate::tours::backtrack::{Counting, Links, Problem, Weigh};
use crate::tours::colouring::Colouring;
use crate::tours::moves::{Neighbours, Permutation};
use crate::tours::spec::invalid;
use crate::tours::sweep::{self, Ends, Shape};
use crate::tours::{Method, Moves, Tours, bare_count, obstacle};

/// The most squares that are counted up to symmetry.
const MAX_SQUARES: usize = 1024;

/// The longest search for symmetric tours that each method starts, in core-hours.
const fn most_hours(method: Method) -> f64 {
    match method {
        Method::Auto => 1.0,
        Method::Sweep => 100_000.0,
        Method::Backtrack => f64::INFINITY,
    }
}

/// Up to here a graph of orbits may be too small to have cycles, so whole tours are tested.
const FEW_SQUARES: usize = 8;

/// A part of the tours that one symmetry maps to themselves.
struct Term {
    problem: Problem,
    weigh: Weigh,
    /// The sweep that gives the same count, if the board can be folded.
    sweep: Option<(Shape, Ends)>,
}

impl Term {
    /// Its sweep, if that fits, and is asked for or quicker than a search of `seconds`.
    fn plan_sweep(&self, seconds: f64, chooser: Chooser) -> Option<Arc<dyn Plan>> {
        let (shape, ends) = self.sweep.as_ref()?;
        let to_beat = match chooser.method {
            Method::Sweep => f64::INFINITY,
            Method::Auto if seconds > TINY_SECONDS => seconds * CAUTION,
            Method::Auto | Method::Backtrack => return None,
        };
        let plan = sweep::plan(shape, ends, chooser.limits).ok()?;
        if plan.estimate()?.core_seconds >= to_beat {
            return None;
        }
        Some(match ends {
            // The count of all paths comes first, and is no part of the term.
            Ends::OpenByEnd { .. } => sequence(vec![plan], |counts| {
                Ok(vec![bare_count(counts[1..].iter().map(|count| &count.value).sum())])
            }),
            _ => plan,
        })
    }
}

/// Searches whose weighted counts add up to the tours that `symmetry` maps to themselves.
fn terms(
    graph: &Neighbours,
    squares: &[Square],
    closed: bool,
    symmetry: &Permutation,
    group: &[Permutation],
) -> Vec<Term> {
    if graph.len() <= FEW_SQUARES {
        let problem =
            if closed { Problem::cycles(graph, &[]) } else { Problem::paths(graph, Default::default(), &[]) };
        let image = [&symmetry[..], &[graph.len() as u32]].concat();
        let is_kept = move |links: &Links| {
            let keeps = |(vertex, pair): (usize, &[u32; 2])| {
                pair.iter().all(|&other| links[image[vertex] as usize].contains(&image[other as usize]))
            };
            Some(links.iter().enumerate().all(keeps).into())
        };
        return vec![Term { problem, weigh: Box::new(is_kept), sweep: None }];
    }
    let quotient = Arc::new(Quotient::new(graph, symmetry, group));
    let mut terms = Vec::new();
    if let Some((problem, ends)) = quotient.halves(closed) {
        let (sweep, quotient) = (Some((quotient.shape(squares), ends)), quotient.clone());
        let all = move |links: &Links| quotient.unfoldings(links)?.into_iter().try_fold(0, u128::checked_add);
        terms.push(Term { problem, weigh: Box::new(all), sweep });
    }
    // A folded cycle makes one move an orbit, from a square to its image.
    let swaps_colours = match Colouring::of(graph) {
        Colouring::Two { common, .. } => Some(common[0] != common[symmetry[0] as usize]),
        _ => None,
    };
    let colours_agree = swaps_colours.is_none_or(|swaps| swaps == (quotient.graph.len() % 2 == 1));
    if closed && colours_agree && quotient.graph.len() * quotient.order == graph.len() {
        let problem = Problem::cycles(&quotient.graph, &quotient.group);
        // An odd number of moves ends on the other colour, so then every unfolding is a single cycle.
        let ends = match swaps_colours {
            Some(true) => Ends::Closed,
            _ => Ends::OddClosed { marked: quotient.crossings(squares) },
        };
        let sweep = Some((quotient.shape(squares), ends));
        let single =
            move |links: &Links| quotient.unfoldings(links).and_then(|ways| ways[1].checked_add(ways[3]));
        terms.push(Term { problem, weigh: Box::new(single), sweep });
    }
    terms.retain(|term| !term.problem.roots.is_empty());
    terms
}

/// The moves that a tour can make if `symmetry` keeps it. It makes at most one of the [bridges](obstacle::bridges),
/// which the symmetry must therefore flip.
fn usable_moves(tours: &Tours, moves: &Moves, symmetry: &Permutation) -> Neighbours {
    let (mut graph, inner) = (moves.neighbours.clone(), obstacle::inner_squares(tours, moves));
    for (vertex, neighbours) in graph.iter_mut().enumerate().filter(|&(vertex, _)| inner[vertex]) {
        neighbours.retain(|&other| {
            !inner[other as usize]
                || (symmetry[vertex] == other && symmetry[other as usize] as usize == vertex)
        });
    }
    graph
}

/// The terms of Burnside's sum after the total, and the number of symmetries, by which the sum is divided.
pub(super) fn plan(tours: &Tours, chooser: Chooser) -> Result<(Plans, usize), PlanError> {
    let moves = tours.moves()?;
    let Some(squares) = moves.squares() else {
        return Err(invalid("--unique uses a board's turns and reflections, which a graph does not have"));
    };
    if moves.vertices() > MAX_SQUARES {
        return Err(PlanError::TooLarge(format!("--unique takes up to {MAX_SQUARES} squares")));
    }
    let (graph, group) = (&moves.neighbours, moves.symmetries());
    let mut plans = Plans::new();
    let colouring = Colouring::of(graph);
    let has_tours = if tours.closed {
        colouring.allows_cycle()
    } else {
        !matches!(colouring, Colouring::Disconnected(_))
    };
    for term in group[1..].iter().filter(|_| has_tours).flat_map(|symmetry| {
        terms(&usable_moves(tours, &moves, symmetry), squares, tours.closed, symmetry, &group)
    }) {
        let core_seconds = term.problem.estimate_seconds();
        if let Some(sweep) = term.plan_sweep(core_seconds, chooser) {
            plans.push(sweep);
            continue;
        }
        let hours = core_seconds / 3600.0;
        if hours > most_hours(chooser.method) {
            let what = tours.describe();
            let hint =
                if hours < most_hours(Method::Sweep) { "; --method sweep starts it anyway" } else { "" };
            let reason = format!(
                "--unique visits the symmetric {what} one by one, which needs {hours:.0e} core-hours or so{hint}"
            );
            return Err(PlanError::DoesNotFit {
                reason,
                needs: Estimate { core_seconds, unit_memory: 0.0, storage: 0.0 },
            });
        }
        plans.push(Arc::new(Counting::new(term.problem, core_seconds, Some(term.weigh), chooser.stats)));
    }
    Ok((plans, group.len()))
}

/// A number that divides the count of undirected tours.
pub(super) fn divisor(tours: &Tours, moves: &Moves) -> usize {
    // Only the identity keeps a directed path, so the symmetries sort directed paths into sets of equal size.
    let group = moves.symmetries_fixing(moves.ends(tours).unwrap_or_default());
    if tours.has_fixed_end() {
        return group.len();
    }
    let squares = moves.squares().unwrap_or_default(); // a graph has no symmetry to ask about
    let keeps_no_tour = |symmetry| terms(&moves.neighbours, squares, tours.closed, symmetry, &[]).is_empty();
    if group[1..].iter().all(keeps_no_tour) {
        group.len()
    } else if tours.closed {
        let is_own_inverse =
            |symmetry: &Permutation| (0..).zip(symmetry).all(|(v, &image)| symmetry[image as usize] == v);
        1 + usize::from(group[1..].iter().any(|symmetry| is_own_inverse(symmetry) && keeps_no_tour(symmetry)))
    } else {
        group.len() / 2
    }
}
