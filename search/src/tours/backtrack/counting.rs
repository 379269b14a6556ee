//! The plan that counts tours by visiting them.

use num_bigint::BigUint;

use super::units::Units;
use super::{BRANCHES_PER_CHECK, Links, Lists, Partial, Problem, Step, with_kernel};
use crate::job::{CheckError, Context, Count, Output, Plan, RunError, Stage, Tally, Task, Work};
use crate::tours::bare_count;

/// What each tour adds to a count, if not 1; `None` if that overflows. The problem's symmetries keep it.
pub type Weigh = Box<dyn Fn(&Links) -> Option<u128> + Send + Sync>;

/// The slot of a tally that counts branches. Slot `j` from 1 holds the tours that were found `j` times over.
const BRANCHES: usize = 0;
const SLOTS: usize = 9;

/// One count, by backtracking.
pub struct Counting {
    units: Units,
    weigh: Option<Weigh>,
    stats: bool,
    stages: [Stage; 1],
}

impl Counting {
    /// `seconds` is the problem's own estimate.
    pub fn new(problem: Problem, seconds: f64, weigh: Option<Weigh>, stats: bool) -> Self {
        let units = Units::new(problem, seconds);
        Self { stages: [Stage::independent(units.count(), seconds.max(1e-6))], units, weigh, stats }
    }

    fn tally<P: Partial>(&self, task: &Task, context: &Context) -> Result<Tally, RunError> {
        let overflow = || RunError::Overflow("a count of symmetric tours");
        let mut tally = Tally::default();
        self.units.walk::<P>(task.units.clone(), |unit, walk| {
            let root = &self.units.problem.roots[unit.root];
            let (mut found, mut pause_at) = ([0u128; SLOTS], 0);
            loop {
                match walk.advance(pause_at) {
                    Step::Tour => {
                        let weight = self.weigh.as_ref().map_or(Some(1), |weigh| weigh(walk.links()));
                        let sum = &mut found[root.shares(walk.links())];
                        *sum = weight.and_then(|weight| sum.checked_add(weight)).ok_or_else(overflow)?;
                    }
                    Step::Paused => {
                        context.cancel.check()?;
                        pause_at += BRANCHES_PER_CHECK;
                    }
                    Step::Done => break,
                }
            }
            for (slot, sum) in found.into_iter().enumerate().filter(|&(_, sum)| sum > 0) {
                tally.add(slot, BigUint::from(sum) * unit.copies * root.orbit.len().max(1));
            }
            tally.add(BRANCHES, if self.stats { walk.branches } else { 0 });
            Ok(())
        })?;
        Ok(tally)
    }
}

impl Plan for Counting {
    fn method(&self) -> &'static str {
        "backtrack"
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        with_kernel!(self.units.problem, P => self.tally::<P>(task, context)).map(Output::from)
    }

    fn recheck(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        let plain = self.tally::<Lists>(task, context)?;
        // Branches are the measure of the kernel that ran, so only that kernel can repeat them.
        let branches = if self.stats { self.run(task, context)?.tally.get(BRANCHES) } else { BigUint::ZERO };
        Ok(Tally::from_iter([branches].into_iter().chain(plain.slots().iter().skip(1).cloned())).into())
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        let [tally] = tallies else { return Err(CheckError("the search has no tally".into())) };
        let mut value = BigUint::ZERO;
        for (times, sum) in tally.slots().iter().enumerate().skip(1) {
            if sum % times != BigUint::ZERO {
                return Err(CheckError(format!(
                    "the tours that were each found {times} times add up to {sum}"
                )));
            }
            value += sum / times;
        }
        let work =
            self.stats.then(|| Work::Total { measure: "branches".into(), amount: tally.get(BRANCHES) });
        Ok(vec![Count { work, ..bare_count(value) }])
    }
}
