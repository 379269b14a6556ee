//! The sweep as a [`Plan`]: what each unit does.

use bytes::Bytes;
use num_bigint::BigUint;

use super::group::{Finished, Group, Workspace};
use super::pass::{self, Dealer, Layout, Step};
use super::post::{Destination, Kind, Outbox, Post, Staging};
use super::record::{self, Address, PADDING};
use super::route::Route;
use super::schedule::{Direction, Schedule};
use crate::Simd;
use crate::job::{Cancel, CheckError, Context, Count, Estimate, Output, Plan, RunError, Stage, Tally, Task};
use crate::tours::bare_count;

/// A planned sweep. A stage's tally has a slot for each of its legs, with the tours that the leg finished.
/// Those that carry tags follow, after the slot of the last leg.
pub struct Sweep {
    /// The graph.
    pub route: Route,
    /// Its passes.
    pub schedule: Schedule,
    /// The [`Count::index`] of the route's first stop.
    pub first_index: u64,
    /// The bytes that one unit may use.
    pub unit_memory: u64,
}

#[derive(Default)]
struct Buffers {
    workspace: Workspace,
    staging: Staging,
}

/// One leg of one unit.
struct Leg<'a> {
    sweep: &'a Sweep,
    number: usize,
    pass: usize,
    layout: Layout,
    steps: Vec<Step>,
    /// The pattern of a finished tour, if tours end with this pass.
    finished: Option<u64>,
    unit: u64,
    simd: Simd,
    cancel: &'a Cancel,
}

impl Sweep {
    fn layout(&self, pass: usize) -> Layout {
        let pass = &self.schedule.passes[pass];
        Layout::new(&self.route, &pass.steps, pass.folded)
    }

    fn run_unit(
        &self,
        stage: usize,
        unit: u64,
        context: &mut Context,
        tally: &mut Tally,
    ) -> Result<(), RunError> {
        let (simd, cancel, buffers) = (context.simd, context.cancel, context.scratch.get::<Buffers>());
        let mut post = Post::open(&self.schedule, stage, unit, context.blocks)?;
        for (slot, number) in self.schedule.legs_of(stage).enumerate() {
            let (pass, direction) = self.schedule.leg(number);
            let (layout, vertices) = (self.layout(pass), self.schedule.passes[pass].steps.clone());
            let finished =
                self.route.stops.binary_search(&vertices.end).is_ok().then(|| pass::finished(&self.route));
            let steps = vertices.map(|vertex| layout.step(&self.route, vertex)).collect();
            let leg = Leg { sweep: self, number, pass, layout, steps, finished, unit, simd, cancel };
            match direction {
                Direction::Backward => leg.trace_back(&mut post, buffers)?,
                Direction::Forward => {
                    for (pattern, tours) in leg.count(&mut post, buffers)? {
                        tally.add(slot + self.route.tags.read(pattern), tours);
                    }
                }
            }
        }
        Ok(())
    }
}

impl Leg<'_> {
    fn deals_here(&self, pattern: u64) -> bool {
        u64::from(Dealer::new(&self.layout, self.sweep.schedule.passes[self.pass].units).unit(pattern))
            == self.unit
    }

    fn destination(&self, pass: usize, kind: Kind, legs: Vec<usize>) -> Destination {
        let (layout, units) = (self.sweep.layout(pass), self.sweep.schedule.passes[pass].units);
        let batch = (units << 15).clamp(1 << 20, 32 << 20).min(self.sweep.unit_memory / 16) as usize;
        let (translation, dealer) = (self.layout.translation(&layout), Dealer::new(&layout, units));
        Destination { legs, kind, layout, translation, dealer, batch }
    }

    /// The patterns that can finish a tour after this pass, sorted by group.
    fn live_patterns(&self, post: &mut Post) -> Result<Vec<u64>, RunError> {
        let mut patterns = Vec::from_iter(self.finished.filter(|&pattern| self.deals_here(pattern)));
        for block in post.take(self.number, Kind::Patterns) {
            let (whole, []) = block.as_chunks() else {
                return Err(RunError::Damaged("a block of patterns is cut short".into()));
            };
            patterns.extend(whole.iter().map(|&bytes| u64::from_le_bytes(bytes)));
        }
        patterns.sort_unstable_by_key(|&pattern| self.layout.sorting_key(pattern));
        Ok(patterns)
    }

    fn trace_back(&self, post: &mut Post, buffers: &mut Buffers) -> Result<(), RunError> {
        let (live, schedule, earlier) = (self.live_patterns(post)?, &self.sweep.schedule, self.pass - 1);
        let legs =
            schedule.backward_leg(earlier).into_iter().chain([schedule.forward_leg(earlier)]).collect();
        let mut outbox =
            Outbox::new(post, &mut buffers.staging, self.destination(earlier, Kind::Patterns, legs));
        let (mut patterns, idle) = (Vec::new(), self.layout.idle);
        self.simd.run(
            #[inline(always)]
            || {
                for group in live.chunk_by(|a, b| a & idle == b & idle) {
                    self.cancel.check()?;
                    group.clone_into(&mut patterns);
                    buffers.workspace.program.trace_back(&self.steps, &mut patterns);
                    // A group that is not its own mirror image stands for that as well.
                    let has_twin = self.layout.mirror(group[0]) & idle != group[0] & idle;
                    for &pattern in &patterns {
                        outbox.post_pattern(pattern)?;
                        if has_twin {
                            outbox.post_pattern(self.layout.mirror(pattern))?;
                        }
                    }
                }
                outbox.flush()
            },
        )
    }

    fn count(&self, post: &mut Post, buffers: &mut Buffers) -> Result<Finished, RunError> {
        let (schedule, idle) = (&self.sweep.schedule, self.layout.idle);
        let live = (self.pass >= schedule.first_pruned).then(|| self.live_patterns(post)).transpose()?;
        let mut blocks = post.take(self.number, Kind::Counters);
        blocks.extend((self.pass == 0 && self.deals_here(0)).then(empty_board));
        let mut records = Vec::new();
        self.simd.run(
            #[inline(always)]
            || blocks.iter().try_for_each(|block| record::parse(block, &mut records)),
        )?;
        records.sort_unstable_by_key(|record| self.layout.sorting_key(record.address.pattern));

        // Nothing but finished tours comes out of the last pass.
        let next = Some(self.pass + 1).filter(|&next| next < schedule.passes.len());
        let legs = Vec::from_iter(next.map(|next| schedule.forward_leg(next)));
        let destination = self.destination(next.unwrap_or(self.pass), Kind::Counters, legs);
        let (mut outbox, mut tours) = (Outbox::new(post, &mut buffers.staging, destination), Finished::new());
        let tags = &self.sweep.route.tags.before(schedule.passes[self.pass].steps.end);
        for records in records.chunk_by(|a, b| a.address.pattern & idle == b.address.pattern & idle) {
            let key = records[0].address.pattern & idle;
            let finish = live.as_ref().map(|live| {
                &live[live.partition_point(|other| other & idle < key)
                    ..live.partition_point(|other| other & idle <= key)]
            });
            if finish.is_none_or(|finish| !finish.is_empty()) {
                let Self { layout, steps, finished, simd, cancel, .. } = self;
                // The plan bounds the number of counters but only predicts their width, so one step wider passes.
                let memory = self.sweep.unit_memory.saturating_mul(2);
                let group = Group {
                    records,
                    finish,
                    tags,
                    layout,
                    steps,
                    finished: *finished,
                    memory,
                    simd: *simd,
                    cancel,
                };
                tours.extend(group.run(&mut buffers.workspace, &mut outbox)?);
            }
        }
        outbox.flush()?;
        Ok(tours)
    }
}

/// The input of the first pass: one way to have no edges.
fn empty_board() -> Bytes {
    let mut block = Vec::new();
    record::write(&mut block, Address { pattern: 0, mirrored: false, part: 0 }, &[1u16]);
    block.extend([0; PADDING]);
    block.into()
}

impl Plan for Sweep {
    fn method(&self) -> &'static str {
        "sweep"
    }

    fn stages(&self) -> &[Stage] {
        &self.schedule.stages
    }

    fn run(&self, task: &Task, context: &mut Context) -> Result<Output, RunError> {
        let mut tally = Tally::default();
        task.units.clone().try_for_each(|unit| self.run_unit(task.stage, unit, context, &mut tally))?;
        Ok(tally.into())
    }

    fn counts(&self, tallies: &[Tally]) -> Result<Vec<Count>, CheckError> {
        let mut counts = Vec::new();
        for &stop in &self.route.stops {
            let leg =
                self.schedule.forward_leg(self.schedule.passes.partition_point(|pass| pass.steps.end < stop));
            let stage = self.schedule.stage_of(leg);
            let tally = tallies.get(stage).ok_or_else(|| CheckError("a stage has no tally".into()))?;
            for tag in 0..=self.route.tags.classes {
                let sum = tally.get(leg - self.schedule.legs_of(stage).start + tag as usize);
                let (index, copies) = (self.first_index + counts.len() as u64, self.route.tags.copies(tag));
                if &sum % copies != BigUint::ZERO {
                    return Err(CheckError(format!("two mirror images end {sum} tours between them")));
                }
                counts.push(Count { index, ..bare_count(sum / copies) });
            }
        }
        Ok(counts)
    }

    fn estimate(&self) -> Option<Estimate> {
        Some(self.schedule.estimate())
    }
}
