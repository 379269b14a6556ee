//! One tour by backtracking.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Finding;
use crate::tours::backtrack::{Kernel, Lists, Partial, Step, Walk, with_kernel};
use crate::tours::reading::Search;

/// The work that the short searches may do in all, in branches times vertices: under a second.
const RESTART_WORK: u64 = 1 << 27;

/// The same for a first try at the full search: some milliseconds.
pub(super) const QUICK_WORK: u64 = 1 << 22;

/// The same for the last try: some seconds.
pub(super) const FULL_WORK: u64 = 1 << 33;

/// Many short searches in random orders, since an early mistake can hold up a long one for good.
pub(super) fn with_restarts(search: &Search, random: &mut ChaCha8Rng) -> Option<Vec<u32>> {
    let problem = &search.problem;
    let (vertices, roots) = (problem.vertices() as u64, problem.roots.len());
    if roots == 0 {
        return None;
    }
    let branches = 2 * vertices + 64;
    (0..(RESTART_WORK / (branches * vertices)).clamp(1, 500)).find_map(|_| {
        // Later roots have fewer edges left.
        let root = random.random_range(0..roots).min(random.random_range(0..roots));
        let mut graph = problem.graph_of(root);
        graph.iter_mut().for_each(|neighbours| neighbours.shuffle(random));
        let mut partial: Lists = problem.start_on(graph, root)?;
        let mut walk = Walk::new(&mut partial);
        (walk.advance(branches) == Step::Tour).then(|| search.read(walk.links(), root).collect())
    })
}

fn exhaust<P: Partial>(search: &Search, work: u64) -> Result<Vec<u32>, Finding> {
    let problem = &search.problem;
    let vertices = problem.vertices() as u64;
    let mut branches = work
        / match problem.kernel() {
            Kernel::Narrow => 64,
            Kernel::Wide => 160,
            Kernel::Lists => vertices + 400,
        };
    for root in 0..problem.roots.len() {
        branches = branches.checked_sub(vertices / 8).ok_or(Finding::GaveUp)?;
        let Some(mut partial) = problem.start::<P>(root) else { continue };
        let mut walk = Walk::new(&mut partial);
        match walk.advance(branches) {
            Step::Tour => return Ok(search.read(walk.links(), root).collect()),
            Step::Paused => return Err(Finding::GaveUp),
            Step::Done => branches -= walk.branches,
        }
    }
    Err(Finding::NoneExists("a search of every possibility found none".into()))
}

/// One search that leaves nothing out, for as long as it may run.
pub(super) fn to_the_end(search: &Search, work: u64) -> Result<Vec<u32>, Finding> {
    with_kernel!(search.problem, P => exhaust::<P>(search, work))
}
