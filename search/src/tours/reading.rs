//! The search behind `list` and `find`, and how its cycles read as tours.

use super::backtrack::{Links, Problem, cycle};
use super::moves::FixedEnds;
use super::{Moves, Tours, obstacle};

/// The most roots into which a search is split by its bridges.
const MAX_ROOTS: usize = 1 << 20;

/// How the cycles of a problem turn into tours.
#[derive(Clone, Copy, Default)]
struct Reading {
    /// Whether tours run against the direction in which they were searched.
    backwards: bool,
    /// Whether closed tours end on the pivot.
    pivot_last: bool,
}

/// A search for tours that are to be written out, and so uses no symmetry.
pub(super) struct Search {
    pub problem: Problem,
    reading: Reading,
}

impl Search {
    pub fn new(tours: &Tours, moves: &Moves, ends: FixedEnds, undirected: bool) -> Self {
        let (graph, only_to) = (&moves.neighbours, ends.from.is_none() && ends.to.is_some());
        if tours.closed {
            let pivot = ends.iter().next().unwrap_or(0);
            let mut firsts = graph[pivot as usize].clone();
            firsts.retain(|&first| ends.from.and(ends.to).is_none_or(|to| to == first));
            let reading = Reading { backwards: ends.to.is_some(), pivot_last: only_to };
            return Self { problem: Problem::cycles_through(graph, pivot, &firsts, &[]), reading };
        }
        let inner = obstacle::inner_squares(tours, moves);
        let possible: Vec<bool> = inner.iter().map(|inner| !inner).collect();
        let problem = match (ends.from, ends.to) {
            (Some(_), Some(_)) => Problem::paths(graph, ends, &[]),
            (Some(end), None) | (None, Some(end)) => Problem::paths_from(graph, &[end], possible, &[]),
            (None, None) if undirected => Problem::paths_within(graph, possible, &[]),
            (None, None) => {
                let starts: Vec<u32> =
                    (0..graph.len() as u32).filter(|&start| possible[start as usize]).collect();
                Problem::paths_from(graph, &starts, possible, &[])
            }
        };
        let bridges = obstacle::bridges(moves, &inner);
        let is_worthwhile = (1..=MAX_ROOTS).contains(&(bridges.len() * problem.roots.len()));
        let problem = if is_worthwhile { problem.crossing_one_of(&bridges) } else { problem };
        Self { problem, reading: Reading { backwards: only_to, pivot_last: false } }
    }

    /// Tours that start as their roots do.
    pub fn forwards(problem: Problem) -> Self {
        Self { problem, reading: Reading::default() }
    }

    /// How many vertices a tour has.
    pub fn length(&self) -> usize {
        self.problem.vertices() - usize::from(self.problem.is_open())
    }

    /// The first two vertices of a tour that was found under `root`.
    #[inline]
    pub fn first_move(&self, links: &Links, root: usize) -> (u32, u32) {
        let Self { problem, reading } = self;
        let onward = |from: u32, by: u32| links[by as usize][0] ^ links[by as usize][1] ^ from;
        let first = problem.roots[root].first;
        let second = if reading.backwards { onward(first, problem.pivot) } else { first };
        if problem.is_open() || reading.pivot_last {
            (second, onward(problem.pivot, second))
        } else {
            (problem.pivot, second)
        }
    }

    /// All its vertices.
    pub fn read(&self, links: &Links, root: usize) -> impl Iterator<Item = u32> {
        let (start, second) = self.first_move(links, root);
        cycle(links, start, second).take(self.length())
    }
}
