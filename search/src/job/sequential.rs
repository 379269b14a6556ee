//! Runs a whole plan on the calling thread, for library users and tests.

use std::collections::HashMap;

use bytes::Bytes;

use super::{Blocks, Cancel, Context, Outcome, Plan, Resume, RunError, STOPPED_CLOCK, Scratch, Tally, Task};
use crate::Simd;

#[derive(Default)]
struct BlocksInMemory {
    running: usize,
    addressed: HashMap<(usize, u64), Vec<Vec<u8>>>,
}

impl Blocks for BlocksInMemory {
    fn read(
        &mut self,
        unit: u64,
        visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let blocks = self.addressed.remove(&(self.running, unit)).unwrap_or_default();
        blocks.into_iter().try_for_each(|block| visit(block.into()))
    }

    fn write(&mut self, stage: usize, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
        self.addressed.entry((stage, unit)).or_default().push(block);
        Ok(())
    }
}

/// Runs `plan` in tasks of up to `units_per_task` units. `reader` gets a stream's records, and ends the run
/// by returning `false`. Nothing is timed.
pub fn run_sequentially(
    plan: &dyn Plan,
    simd: Simd,
    units_per_task: u64,
    mut reader: impl FnMut(&[u8]) -> bool,
) -> Result<Outcome, RunError> {
    let (cancel, mut blocks, mut scratch) =
        (Cancel::default(), BlocksInMemory::default(), Scratch::default());
    let mut outcome = Outcome { tallies: vec![Tally::default(); plan.stages().len()], best: None };
    for (index, stage) in plan.stages().iter().enumerate() {
        blocks.running = index;
        let mut next = Resume { unit: 0, cursor: Vec::new() };
        while next.unit < stage.units {
            let end = next.unit.saturating_add(units_per_task.max(1)).min(stage.units);
            let task = Task { stage: index, units: next.unit..end, cursor: next.cursor };
            let mut context = Context {
                simd,
                cancel: &cancel,
                blocks: &mut blocks,
                scratch: &mut scratch,
                clock: STOPPED_CLOCK,
            };
            let output = plan.run(&task, &mut context)?;
            outcome.tallies[index] += &output.tally;
            outcome.best = outcome.best.into_iter().chain(output.best).min();
            let succeeded = outcome.best.as_ref().is_some_and(|best| best.cost == 0);
            if succeeded || (!output.records.is_empty() && !reader(&plan.unpack(output.records.into())?)) {
                return Ok(outcome);
            }
            next = output.resume.unwrap_or(Resume { unit: end, cursor: Vec::new() });
        }
    }
    Ok(outcome)
}
