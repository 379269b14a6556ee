//! Several counting plans run as one: the sizes of a range, or the terms of a formula.

use std::sync::Arc;

use bytes::Bytes;

use super::{Blocks, CheckError, Context, Count, Estimate, Output, Plan, RunError, Stage, Tally, Task};

type Finish = dyn Fn(Vec<Count>) -> Result<Vec<Count>, CheckError> + Send + Sync;

/// Plans that run one after another, their stages numbered through.
pub(crate) struct Sequence {
    method: String,
    /// Each part, with the number of its first stage.
    parts: Vec<(usize, Arc<dyn Plan>)>,
    stages: Vec<Stage>,
    finish: Box<Finish>,
}

impl Sequence {
    /// `finish` turns the counts of all the parts, in their order, into the answer.
    pub(crate) fn new(
        method: impl Into<String>,
        plans: Vec<Arc<dyn Plan>>,
        finish: impl Fn(Vec<Count>) -> Result<Vec<Count>, CheckError> + Send + Sync + 'static,
    ) -> Self {
        let (mut parts, mut stages) = (Vec::new(), Vec::new());
        for plan in plans {
            let first = stages.len();
            stages.extend_from_slice(plan.stages());
            parts.push((first, plan));
        }
        Self { method: method.into(), parts, stages, finish: Box::new(finish) }
    }

    /// The part that has a task's stage, the number of its first stage, and the task as that part numbers it.
    fn locate(&self, task: &Task) -> (&dyn Plan, usize, Task) {
        let (first, part) = &self.parts[self.parts.partition_point(|(first, _)| *first <= task.stage) - 1];
        (&**part, *first, Task { stage: task.stage - first, ..task.clone() })
    }

    fn delegate(
        &self,
        task: &Task,
        context: &mut Context,
        run: impl FnOnce(&dyn Plan, &Task, &mut Context) -> Result<Output, RunError>,
    ) -> Result<Output, RunError> {
        let (part, first, task) = self.locate(task);
        let blocks = &mut Renumbered { blocks: context.blocks, first };
        run(part, &task, &mut Context { blocks, scratch: context.scratch, ..*context })
    }
}

impl Plan for Sequence {
    fn method(&self) -> &str {
        &self.method
    }

    fn stages(&self) -> &[Stage] {
        &self.stages
    }

    fn relative_cost(&self, task: &Task) -> f64 {
        let (part, _, task) = self.locate(task);
        part.relative_cost(&task)
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        self.delegate(task, context, |part, task, context| part.run(task, context))
    }

    fn recheck(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        self.delegate(task, context, |part, task, context| part.recheck(task, context))
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        let mut counts = Vec::new();
        for (first, part) in &self.parts {
            let own = tallies.get(*first..first + part.stages().len());
            counts.extend(part.counts(own.ok_or_else(|| CheckError("a stage has no tally".into()))?)?);
        }
        (self.finish)(counts)
    }

    /// Covers the parts that have an estimate; the stages of the others can be sampled.
    fn estimate(&self) -> Option<Estimate> {
        self.parts.iter().filter_map(|(_, part)| part.estimate()).reduce(|a, b| Estimate {
            core_seconds: a.core_seconds + b.core_seconds,
            unit_memory: a.unit_memory.max(b.unit_memory),
            storage: a.storage.max(b.storage),
        })
    }
}

/// Lets a part address its own stages from 0.
struct Renumbered<'a> {
    blocks: &'a mut dyn Blocks,
    first: usize,
}

impl Blocks for Renumbered<'_> {
    fn read(
        &mut self,
        unit: u64,
        visit: &mut dyn FnMut(Bytes) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        self.blocks.read(unit, visit)
    }

    fn write(&mut self, stage: usize, unit: u64, block: Vec<u8>) -> Result<(), RunError> {
        self.blocks.write(self.first + stage, unit, block)
    }
}
