//! The size of a search, by Knuth's random probes, run side by side so that deep narrow trees are not missed.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Kernel, Partial, Problem, with_kernel};

/// More branches than any cluster could try.
const HOPELESS: f64 = 1e30;

/// Keeps up to `most` of `items`, and gives how many each stands for.
fn thin<T>(items: &mut Vec<T>, most: usize, random: &mut ChaCha8Rng) -> f64 {
    if items.len() <= most {
        return 1.0;
    }
    let factor = items.len() as f64 / most as f64;
    items.shuffle(random);
    items.truncate(most);
    factor
}

fn branches<P: Partial>(problem: &Problem) -> f64 {
    let (width, random) = (((1 << 15) / problem.vertices()).clamp(8, 128), &mut ChaCha8Rng::seed_from_u64(0));
    let mut roots: Vec<usize> = (0..problem.roots.len()).collect();
    let (mut total, mut scale) = (0.0, thin(&mut roots, width, random));
    let mut level: Vec<P> = roots.into_iter().filter_map(|root| problem.start(root)).collect();
    level.retain(|partial| !partial.is_complete());
    while !level.is_empty() && total < HOPELESS {
        let mut children = Vec::new();
        for (parent, partial) in level.iter_mut().enumerate() {
            let (mark, end) = (partial.mark(), partial.tightest_end());
            for option in partial.options(end) {
                total += scale;
                if partial.join(end, option) && !partial.is_complete() {
                    children.push((parent, end, option));
                }
                partial.undo(&mark);
            }
        }
        scale *= thin(&mut children, width, random);
        let grow = |(parent, end, option): (usize, u32, u32)| {
            let mut child = level[parent].clone();
            child.join(end, option);
            child
        };
        level = children.into_iter().map(grow).collect();
    }
    total
}

impl Problem {
    /// Roughly how long the search takes on one core. Every machine gets the same figure.
    pub fn estimate_seconds(&self) -> f64 {
        let seconds_per_branch = match self.kernel() {
            Kernel::Narrow => 50e-9,
            Kernel::Wide => 110e-9,
            Kernel::Lists => 250e-9,
        };
        with_kernel!(self, P => branches::<P>(self)) * seconds_per_branch
    }
}
