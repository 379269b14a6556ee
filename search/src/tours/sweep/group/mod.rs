//! Runs the counters of one group through a pass, in the narrowest words that are proven to hold them.

mod limbs;

use num_bigint::BigUint;

use super::kernel;
use super::pairing::{Change, Map, Part};
use super::pass::{Layout, Step, loose};
use super::post::Outbox;
use super::program::{Layer, Program};
use super::record::{self, Record, bits};
use super::word::{Integer, Word};
use crate::Simd;
use crate::job::{Cancel, RunError};

/// The bits to which the bounds on a group's inputs are kept apart; smaller ones are rounded up.
const BOUND_PRECISION: u32 = 32;

/// Patterns of finished tours, which differ in their tags, each with its count.
pub type Finished = Vec<(u64, BigUint)>;

/// The buffers that a thread uses for one group after another.
#[derive(Default)]
pub struct Workspace {
    /// The patterns of the current group.
    pub program: Program,
    /// Holds two layers at a time: even ones at its start and odd ones at its end.
    arena: Vec<u128>,
    pending: Vec<Part>,
}

/// One group, and the pass that it goes through.
pub struct Group<'a> {
    /// Its inputs, sorted by pattern. A pattern may have several records, which add up.
    pub records: &'a [Record<'a>],
    /// The patterns that can finish a tour after the pass, if these are known.
    pub finish: Option<&'a [u64]>,
    /// The tags that its outputs can carry.
    pub tags: &'a [u64],
    /// The slots of the pass.
    pub layout: &'a Layout,
    /// Its steps.
    pub steps: &'a [Step],
    /// The pattern of a finished tour, if tours end with this pass.
    pub finished: Option<u64>,
    /// The bytes that the counters may take.
    pub memory: u64,
    /// The instructions to use.
    pub simd: Simd,
    /// Tells it to stop.
    pub cancel: &'a Cancel,
}

impl<'a> Group<'a> {
    /// Posts the group's outputs, and returns the tours that it finished.
    pub fn run(&self, workspace: &mut Workspace, outbox: &mut Outbox) -> Result<Finished, RunError> {
        let program = &mut workspace.program;
        let needed = self.simd.run(
            #[inline(always)]
            || {
                program.plan(
                    self.steps,
                    self.inputs().map(|records| records[0].address.pattern),
                    self.finish,
                    self.tags,
                );
                self.needed_bits(program)
            },
        )?;
        match needed {
            _ if program.layers[0].kept.is_empty() => Ok(Finished::new()),
            ..=16 => self.run_in::<u16>(workspace, outbox),
            17..=32 => self.run_in::<u32>(workspace, outbox),
            33..=64 => self.run_in::<u64>(workspace, outbox),
            65..=128 => self.run_in::<u128>(workspace, outbox),
            _ => self.run_in_limbs(needed, workspace, outbox),
        }
    }

    #[inline(always)]
    fn inputs(&self) -> impl Iterator<Item = &'a [Record<'a>]> + use<'a> {
        self.records.chunk_by(|a, b| a.address.pattern == b.address.pattern)
    }

    #[inline(always)]
    fn is_finished(&self, pattern: u64) -> bool {
        Some(self.layout.untagged(pattern)) == self.finished
    }

    /// No counter of the pass, and no sum of a block, is longer than this.
    #[inline(always)]
    fn needed_bits(&self, program: &mut Program) -> Result<u32, RunError> {
        let scale = self
            .records
            .iter()
            .map(|record| record.sum_bits)
            .max()
            .unwrap_or(0)
            .saturating_sub(BOUND_PRECISION);
        let scaled = |record: &Record| 1u128 << record.sum_bits.saturating_sub(scale);
        match program.bound(self.inputs().map(|records| records.iter().map(scaled).sum())) {
            u128::MAX => Err(RunError::Overflow("the bound of a sweep")),
            bound => Ok(scale.saturating_add(bits(bound))),
        }
    }

    fn run_in<W: Integer>(
        &self,
        workspace: &mut Workspace,
        outbox: &mut Outbox,
    ) -> Result<Finished, RunError> {
        self.simd.run(
            #[inline(always)]
            || {
                let (outputs, counters) = self.sweep::<W>(workspace, Record::add_to)?;
                let mut tours = Finished::new();
                for &index in &outputs.kept {
                    let (pattern, block) =
                        (outputs.patterns[index as usize], &counters[outputs.block(index)]);
                    if self.is_finished(pattern) {
                        tours.push((pattern, Into::<u128>::into(block[0]).into()));
                    } else {
                        outbox.post_counters(pattern, |out, address| {
                            record::write(out, address, &block[address.span()])
                        })?;
                    }
                }
                Ok(tours)
            },
        )
    }

    fn check_memory(&self, bytes: usize) -> Result<(), RunError> {
        let (needed, allowed) = (bytes as u64, self.memory);
        if needed > allowed { Err(RunError::Memory { needed, allowed }) } else { Ok(()) }
    }

    /// Fills the first layer through `read`, runs the steps, and returns the last layer with its counters.
    #[inline(always)]
    fn sweep<'w, W: Word>(
        &self,
        workspace: &'w mut Workspace,
        read: impl Fn(&Record<'a>, &mut [W]),
    ) -> Result<(&'w Layer, &'w [W]), RunError> {
        let Workspace { program: Program { layers, .. }, arena, pending } = workspace;
        // The second layer's room also serves to reorder mirrored inputs.
        let largest_input =
            layers[0].kept.iter().map(|&index| layers[0].block(index).len()).max().unwrap_or(0);
        let both = layers.windows(2).map(|pair| pair[0].counters.saturating_add(pair[1].counters));
        let len = both.fold(layers[0].counters.saturating_add(largest_input), usize::max);
        self.check_memory(len.saturating_mul(size_of::<W>()))?;
        let words = (len * size_of::<W>()).div_ceil(size_of::<u128>());
        if arena.len() < words {
            *arena = Vec::new(); // so that the old and the new are never held together
            *arena = vec![0; words + words / 4]; // untouched pages cost nothing
        }
        let arena = &mut bytemuck::cast_slice_mut::<u128, W>(&mut arena[..words])[..len];

        let (counters, spare) = arena.split_at_mut(layers[0].counters);
        for (index, records) in (0..).zip(self.inputs()).filter(|(index, _)| layers[0].is_kept(*index)) {
            let block = &mut counters[layers[0].block(index)];
            block.fill(W::zeroed());
            let pattern = records[0].address.pattern;
            let has_image = records.iter().any(|record| record.address.mirrored);
            let swaps = if has_image { self.layout.swaps(pattern) } else { 0 };
            let image = &mut spare[..if swaps == 0 { 0 } else { block.len() }];
            image.fill(W::zeroed());
            for record in records {
                let whole = if swaps != 0 && record.address.mirrored { &mut *image } else { &mut *block };
                read(record, &mut whole[record.address.span()]);
            }
            if swaps != 0 {
                kernel::add(
                    Map::new(Change::Swap(swaps), loose(pattern).count_ones() / 2),
                    image,
                    block,
                    pending,
                );
            }
        }
        let mut last = 0..layers[0].counters;
        for (step, pair) in layers.windows(2).enumerate() {
            let odd = if step % 2 == 0 { &pair[1] } else { &pair[0] };
            let (start, end) = arena.split_at_mut(len - odd.counters);
            let (source, target) = if step % 2 == 0 { (start, end) } else { (end, start) };
            self.step(&pair[0], &pair[1], source, target, pending)?;
            last = if step % 2 == 0 { len - odd.counters..len } else { 0..pair[1].counters };
        }
        Ok((&layers[self.steps.len()], &arena[last]))
    }

    /// Finishes one target block at a time, while it is in the cache.
    #[inline(always)]
    fn step<W: Word>(
        &self,
        from: &Layer,
        to: &Layer,
        source: &[W],
        target: &mut [W],
        pending: &mut Vec<Part>,
    ) -> Result<(), RunError> {
        for &index in &to.kept {
            self.cancel.check()?;
            let block = &mut target[to.block(index)];
            block.fill(W::zeroed());
            for link in to.links(index) {
                let map = Map::connecting(loose(from.patterns[link.source as usize]), link.ends);
                kernel::add(map, &source[from.offsets[link.source as usize]..], block, pending);
            }
        }
        Ok(())
    }
}
