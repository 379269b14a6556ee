//! Picks the method for one count of undirected tours.

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Planned;
use crate::job::{Combine, Limits, Plan};
use crate::tours::backtrack::{self, Counting, Kernel, Problem};
use crate::tours::moves::FixedEnds;
use crate::tours::single::SingleSquare;
use crate::tours::sweep::{self, Ends, Shape};
use crate::tours::{Leap, Method, Moves, Tours, obstacle};

/// A search this short is over before a sweep could be planned.
pub(super) const TINY_SECONDS: f64 = 0.002;

/// About what it costs to estimate a search that is too large for the narrow bitboard.
const PROBE_SECONDS: f64 = 0.02;

/// The longest search that `auto` starts where the sweep is refused.
const FALLBACK_SECONDS: f64 = 600.0;

/// How many times longer than its estimate a search is assumed to take, when it competes with a sweep.
pub(super) const CAUTION: f64 = 4.0;

/// The most squares on which `auto` considers backtracking.
const MAX_PROBED_SQUARES: u64 = 2048;

/// What the user asked of the methods.
#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    pub method: Method,
    pub stats: bool,
    pub limits: &'a Limits,
}

/// The board as the sweep takes any graph.
pub(super) fn shape(moves: &Moves) -> Shape {
    let squares =
        moves.squares().map(|squares| squares.iter().map(|square| (square.row, square.col)).collect());
    Shape::Graph { neighbours: moves.neighbours.clone(), squares }
}

fn sweep_ends(closed: bool, ends: FixedEnds) -> Ends {
    if closed { Ends::Closed } else { Ends::Open { fixed: ends.iter().collect() } }
}

impl Chooser<'_> {
    /// A sweep of whole rectangles with free ends.
    pub(super) fn strip(self, tours: &Tours, width: u32, lengths: RangeInclusive<u32>) -> Planned {
        let leaps = tours.piece.leaps().iter().map(|&Leap(a, b)| (a, b)).collect();
        let ends = sweep_ends(tours.closed, FixedEnds::default());
        sweep::plan(&Shape::Strip { width, lengths, leaps }, &ends, self.limits)
    }

    fn sweep(self, tours: &Tours, moves: &Moves, ends: FixedEnds) -> Planned {
        if let Some(size) = tours.board.whole().filter(|_| ends.iter().next().is_none()) {
            return self.strip(tours, size.rows, size.cols..=size.cols);
        }
        sweep::plan(&shape(moves), &sweep_ends(tours.closed, ends), self.limits)
    }

    /// A search with nothing to visit.
    pub(super) fn nothing(self) -> Arc<dyn Plan> {
        Arc::new(Counting::new(Problem::cycles(&vec![Vec::new()], &[]), 0.0, None, self.stats))
    }

    /// Plans the count of one board's tours, each once whatever its direction.
    pub(super) fn total(self, tours: &Tours) -> Planned {
        if let Some(size) = tours.board.whole().filter(|size| size.area() > MAX_PROBED_SQUARES) {
            let unbalanced = tours.closed && size.area() % 2 == 1 && tours.piece.changes_colour();
            match self.method {
                Method::Backtrack => backtrack::check_size(size.area())?,
                Method::Auto if unbalanced => return Ok(self.nothing()),
                _ if !tours.has_fixed_end() => {
                    let sweep = self.strip(tours, size.rows, size.cols..=size.cols);
                    if sweep.is_ok() || self.method == Method::Sweep || size.area() > sweep::MAX_VERTICES {
                        return sweep;
                    }
                }
                _ => {}
            }
        }
        let moves = tours.moves()?;
        self.between(tours, &moves, moves.ends(tours)?)
    }

    /// The same, with these ends in place of those that `tours` names.
    pub(super) fn between(self, tours: &Tours, moves: &Moves, ends: FixedEnds) -> Planned {
        let vertices = moves.vertices() as u64;
        match self.method {
            _ if vertices == 1 && tours.closed => return Ok(self.nothing()),
            _ if vertices == 1 => return Ok(Arc::new(SingleSquare(Combine::Sum))),
            Method::Backtrack => backtrack::check_size(vertices)?,
            Method::Auto if vertices <= MAX_PROBED_SQUARES => {}
            Method::Auto if obstacle::by_colour(moves, tours.closed, ends).is_some() => {
                return Ok(self.nothing());
            }
            Method::Auto | Method::Sweep => return self.sweep(tours, moves, ends),
        }
        let (graph, group) = (&moves.neighbours, &moves.symmetries_fixing(ends));
        let problem =
            if tours.closed { Problem::cycles(graph, group) } else { Problem::paths(graph, ends, group) };
        let search_seconds = LazyCell::new(|| problem.estimate_seconds());
        let is_slow_to_probe = problem.kernel() != Kernel::Narrow && !problem.roots.is_empty();
        if self.method == Method::Auto && (is_slow_to_probe || *search_seconds > TINY_SECONDS) {
            let sweep = self.sweep(tours, moves, ends);
            let to_beat = match &sweep {
                Ok(plan) => plan.estimate().map_or(0.0, |estimate| estimate.core_seconds / CAUTION),
                Err(_) => FALLBACK_SECONDS,
            };
            if (is_slow_to_probe && to_beat < PROBE_SECONDS) || *search_seconds >= to_beat {
                return sweep;
            }
        }
        let seconds = *search_seconds;
        Ok(Arc::new(Counting::new(problem, seconds, None, self.stats)))
    }
}
