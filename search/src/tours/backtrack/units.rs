//! A count cut into units: a root and a prefix of moves.

use super::{Partial, Problem, Walk, with_kernel};
use crate::job::RunError;
use crate::tours::moves::Permutation;

/// The tours of one root that begin with the same moves.
pub struct Unit {
    pub root: usize,
    /// The moves of the prefix that were not forced.
    moves: Vec<(u32, u32)>,
    /// How many prefixes it stands for, by symmetry.
    pub copies: u32,
}

/// A problem and its units.
pub struct Units {
    pub problem: Problem,
    units: Vec<Unit>,
}

/// Collects the prefixes of one root that make a given number of choices.
struct Prefixes<'a, P> {
    root: usize,
    partial: &'a mut P,
    moves: Vec<(u32, u32)>,
    units: &'a mut Vec<Unit>,
    /// Whether any of them could be longer.
    unfinished: bool,
}

impl<P: Partial> Prefixes<'_, P> {
    /// `last` is the latest move of the prefix, and `group` has the symmetries that fix each of its squares.
    fn extend(&mut self, mut last: (u32, u32), group: &[&Permutation], choices: usize, copies: u32) {
        if choices == 0 || self.partial.is_complete() {
            self.unfinished |= !self.partial.is_complete();
            self.units.push(Unit { root: self.root, moves: self.moves.clone(), copies });
            return;
        }
        while let &[a, b] = self.partial.taken(last.1) {
            last = (last.1, a ^ b ^ last.0);
        }
        let (tip, mark) = (last.1, self.partial.mark());
        let fixes = |symmetry: &Permutation, vertex: u32| symmetry[vertex as usize] == vertex;
        let group: Vec<_> = group.iter().copied().filter(|g| fixes(g, last.0) && fixes(g, tip)).collect();
        for next in self.partial.options(tip) {
            if group.iter().all(|symmetry| symmetry[next as usize] >= next) && self.partial.join(tip, next) {
                let fixing: Vec<_> = group.iter().copied().filter(|symmetry| fixes(symmetry, next)).collect();
                let images = group.len().max(1) / fixing.len().max(1);
                self.moves.push((tip, next));
                self.extend((tip, next), &fixing, choices - 1, copies * images as u32);
                self.moves.pop();
            }
            self.partial.undo(&mark);
        }
    }
}

/// Lengthens the prefixes until there are `wanted` of them.
fn split<P: Partial>(problem: &Problem, wanted: usize) -> Vec<Unit> {
    const MOST_CHOICES: usize = 64;
    let mut starts: Vec<(usize, P)> =
        (0..problem.roots.len()).filter_map(|root| Some((root, problem.start(root)?))).collect();
    let mut units = Vec::new();
    for choices in 1..=MOST_CHOICES {
        let mut unfinished = false;
        units.clear();
        for (root, partial) in &mut starts {
            let (pivot, first) = (problem.pivot, problem.roots[*root].first);
            let fixes_edge = |g: &&Permutation| g[pivot as usize] == pivot && g[first as usize] == first;
            let group: Vec<_> = problem.group.iter().filter(fixes_edge).collect();
            let mut prefixes =
                Prefixes { root: *root, partial, moves: Vec::new(), units: &mut units, unfinished };
            prefixes.extend((pivot, first), &group, choices, 1);
            unfinished = prefixes.unfinished;
        }
        if units.len() >= wanted || !unfinished {
            break;
        }
    }
    units
}

impl Units {
    /// Cuts a search that is expected to take `seconds` on one core.
    pub fn new(problem: Problem, seconds: f64) -> Self {
        // Thousands of units once a job is worth sharing, and more when each would take over a second.
        let wanted = (seconds * 40_000.0).min(4096.0).max(seconds).min(65_536.0) as usize;
        let units = if problem.roots.len() * problem.vertices() > 1 << 18 {
            (0..problem.roots.len()).map(|root| Unit { root, moves: Vec::new(), copies: 1 }).collect()
        } else {
            with_kernel!(problem, P => split::<P>(&problem, wanted))
        };
        Self { problem, units }
    }

    pub fn count(&self) -> u64 {
        self.units.len() as u64
    }

    /// Calls `visit` with each unit in `range` and a walk over its tours.
    pub fn walk<P: Partial>(
        &self,
        range: std::ops::Range<u64>,
        mut visit: impl FnMut(&Unit, &mut Walk<P>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        for units in self.units[range.start as usize..range.end as usize].chunk_by(|a, b| a.root == b.root) {
            let Some(mut partial) = self.problem.start::<P>(units[0].root) else { continue };
            let mark = partial.mark();
            for unit in units {
                partial.undo(&mark);
                if unit.moves.iter().all(|&edge| partial.require(edge)) {
                    visit(unit, &mut Walk::new(&mut partial))?;
                }
            }
        }
        Ok(())
    }
}
