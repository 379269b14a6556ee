//! Runs a group whose counters are too long for any integer.

use std::ops::Range;

use num_bigint::BigUint;

use super::{Finished, Group, Workspace};
use crate::job::RunError;
use crate::tours::sweep::post::Outbox;
use crate::tours::sweep::record::{self, bits};
use crate::tours::sweep::word::Limbs;

/// The limbs that are taken at a time: a vector of them or, to spread the cost of each link over more, several.
const FEW_LIMBS: usize = 4;
const MANY_LIMBS: usize = 32;

/// Many limbs are taken only while a layer of them stays in the cache.
const CACHE_BYTES: usize = 1 << 20;

impl Group<'_> {
    /// The pass is linear, so it can take the limbs of its inputs a few at a time, the lowest first.
    pub(super) fn run_in_limbs(
        &self,
        needed: u32,
        workspace: &mut Workspace,
        outbox: &mut Outbox,
    ) -> Result<Finished, RunError> {
        let terms = self
            .inputs()
            .map(|records| records.iter().map(|record| record.address.span().len() as u128).sum());
        let limb_bytes = 63u32.saturating_sub(bits(workspace.program.bound(terms))) as usize / 8;
        if limb_bytes == 0 {
            return Err(RunError::Overflow("a limb of a sweep"));
        }
        let counters = workspace.program.layers[self.steps.len()].counters;
        let width = (needed as usize).div_ceil(8).next_multiple_of(limb_bytes);
        let stride = width + size_of::<u64>(); // with room for the last carry
        self.check_memory(counters.saturating_mul(stride))?;
        let mut wide = vec![0u8; counters * stride];
        let largest = workspace.program.layers.iter().map(|layer| layer.counters).max().unwrap_or(0);
        let fits = largest <= CACHE_BYTES.min(self.memory as usize / 2) / size_of::<Limbs<MANY_LIMBS>>();
        // A round of many costs about as much as two of few.
        let beyond_few = width.saturating_sub(2 * FEW_LIMBS * limb_bytes);
        let in_many = if fits { beyond_few.next_multiple_of(MANY_LIMBS * limb_bytes).min(width) } else { 0 };
        self.sweep_limbs::<MANY_LIMBS>(0..in_many, limb_bytes, workspace, &mut wide, stride)?;
        self.sweep_limbs::<FEW_LIMBS>(in_many..width, limb_bytes, workspace, &mut wide, stride)?;
        let (outputs, mut tours) = (&workspace.program.layers[self.steps.len()], Finished::new());
        for &index in &outputs.kept {
            let (pattern, block) = (outputs.patterns[index as usize], outputs.block(index));
            let block = &wide[block.start * stride..block.end * stride];
            if self.is_finished(pattern) {
                tours.push((pattern, BigUint::from_bytes_le(block)));
            } else {
                outbox.post_counters(pattern, |out, address| {
                    let Range { start, end } = address.span();
                    record::write_wide(out, address, &block[start * stride..end * stride], stride);
                })?;
            }
        }
        Ok(tours)
    }

    /// Takes these `bytes` of the inputs through the pass, and adds them to the counters of `stride` bytes in `wide`.
    fn sweep_limbs<const LIMBS: usize>(
        &self,
        bytes: Range<usize>,
        limb_bytes: usize,
        workspace: &mut Workspace,
        wide: &mut [u8],
        stride: usize,
    ) -> Result<(), RunError> {
        bytes.clone().step_by(LIMBS * limb_bytes).try_for_each(|first| {
            let used = LIMBS.min((bytes.end - first) / limb_bytes);
            self.simd.run(
                #[inline(always)]
                || {
                    let outputs = self.sweep::<Limbs<LIMBS>>(
                        workspace,
                        #[inline(always)]
                        |record, block| record.add_limbs_to(first, limb_bytes, block),
                    )?;
                    for (counter, limbs) in wide.chunks_mut(stride).zip(outputs.1) {
                        carry_into(&mut counter[first..], &limbs[..used], limb_bytes);
                    }
                    Ok(())
                },
            )
        })
    }
}

/// Adds limbs below 2^63 to the carry that is at the start of `bytes`, and leaves the next carry after them.
#[inline(always)]
fn carry_into(bytes: &mut [u8], limbs: &[u64], limb_bytes: usize) {
    let mut carry = bytes.first_chunk().map_or(0, |&carry| u64::from_le_bytes(carry));
    for (index, limb) in limbs.iter().chain([&0]).enumerate() {
        // A whole word is written, and the next one replaces its high bytes.
        bytes[index * limb_bytes..][..8].copy_from_slice(&(carry + limb).to_le_bytes());
        carry = (carry + limb) >> (8 * limb_bytes);
    }
}
