//! Visits tours one by one.
//!
//! Every tour is a cycle here: an open one passes through one extra vertex. The search keeps several pieces of
//! path at once, extends the end that has the fewest choices, and makes every forced move wherever it arises, as in
//! Selby's method that Knuth's SSHAM uses.

mod bitboard;
mod counting;
mod estimate;
mod lists;
mod problem;
mod units;
mod walk;

pub(super) use bitboard::{Narrow, Wide};
pub(super) use counting::{Counting, Weigh};
pub(super) use lists::Lists;
pub(super) use problem::Problem;
pub(super) use walk::{Links, Partial, Step, Walk, cycle};

/// Names one of the kinds of [`Partial`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kernel {
    Narrow,
    Wide,
    Lists,
}

/// Evaluates `$body` with `$kernel` naming the fastest [`Partial`] that can hold `$problem`.
macro_rules! with_kernel {
    ($problem:expr, $kernel:ident => $body:expr) => {
        match $problem.kernel() {
            $crate::tours::backtrack::Kernel::Narrow => {
                type $kernel = $crate::tours::backtrack::Narrow;
                $body
            }
            $crate::tours::backtrack::Kernel::Wide => {
                type $kernel = $crate::tours::backtrack::Wide;
                $body
            }
            $crate::tours::backtrack::Kernel::Lists => {
                type $kernel = $crate::tours::backtrack::Lists;
                $body
            }
        }
    };
}
pub(super) use with_kernel;

/// Branches between two looks at the cancel flag.
pub(super) const BRANCHES_PER_CHECK: u64 = 1 << 12;

/// The most vertices that backtracking takes.
pub(super) const MAX_VERTICES: usize = 10_000;

/// Refuses a graph that is too large to backtrack on.
pub(super) fn check_size(vertices: u64) -> Result<(), crate::job::PlanError> {
    if vertices <= MAX_VERTICES as u64 {
        return Ok(());
    }
    let reason = format!("backtracking takes up to {MAX_VERTICES} squares, and this board has {vertices}");
    Err(crate::job::PlanError::TooLarge(reason))
}
