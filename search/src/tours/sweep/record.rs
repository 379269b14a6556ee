//! The bytes that passes hand on.
//!
//! A record has one part of a pattern's block. It is a header of 128 bits and then the counters, all
//! little-endian. From the lowest bit, the header has the pattern (64 bits) and the [`FIELDS`].

use std::ops::Range;

use super::pass::loose;
use super::program::block_size;
use super::word::{Integer, Limbs};
use crate::job::RunError;

const HEADER: usize = 16;
/// The bits for the mirror flag, the part, the width and the length of the sum. No block that fits a memory
/// has more parts, and no graph within the limits has a longer count.
const FIELDS: [u32; 4] = [1, 22, 19, 22];
/// The most counters in a record, so that no message need be as large as the largest block.
pub const PART: usize = 135_135;
/// Zero bytes after the last record, so that any counter can be read as a whole word.
pub const PADDING: usize = 16;

/// Where the counters of one pattern go.
#[derive(Clone, Copy)]
pub struct Address {
    /// The pattern, in the layout of the pass that reads it.
    pub pattern: u64,
    /// The counters are those of the pattern's mirror image, and the reader must reorder them.
    pub mirrored: bool,
    /// They start at this multiple of [`PART`] in the block.
    pub part: u32,
}

impl Address {
    /// Where the counters are in their block.
    #[inline(always)]
    pub fn span(&self) -> Range<usize> {
        let start = self.part as usize * PART;
        start..block_size(self.pattern).min(start + PART)
    }
}

/// Counters of one pattern, as they were stored.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// Whose they are.
    pub address: Address,
    /// Their sum is below 2 to this power.
    pub sum_bits: u32,
    /// Bytes in each.
    pub width: u32,
    /// From the first counter to the end of the padding.
    bytes: &'a [u8],
}

/// Adds the records in `bytes` to `records`.
#[inline(always)]
pub fn parse<'a>(mut bytes: &'a [u8], records: &mut Vec<Record<'a>>) -> Result<(), RunError> {
    let damaged = || RunError::Damaged("a block of counters is cut short".into());
    while bytes.len() != PADDING {
        let (header, counters) = bytes.split_first_chunk::<HEADER>().ok_or_else(damaged)?;
        let header = u128::from_le_bytes(*header);
        let (pattern, mut rest) = (header as u64, (header >> 64) as u64);
        let [mirrored, part, width, sum_bits] = FIELDS.map(|bits| {
            let field = rest & ((1 << bits) - 1);
            rest >>= bits;
            field as u32
        });
        let address = Address { pattern, mirrored: mirrored != 0, part };
        let sensible = loose(pattern).count_ones().is_multiple_of(2)
            && (1..=sum_bits.div_ceil(8)).contains(&width)
            && !address.span().is_empty();
        bytes =
            counters.get(address.span().len() * width as usize..).filter(|_| sensible).ok_or_else(damaged)?;
        records.push(Record { address, sum_bits, width, bytes: counters });
    }
    Ok(())
}

impl Record<'_> {
    /// Adds the counters to `block`, whose words are at least as wide.
    #[inline(always)]
    pub fn add_to<W: Integer>(&self, block: &mut [W]) {
        match self.width {
            1 => self.add_narrow::<W, 1>(block),
            2 => self.add_narrow::<W, 2>(block),
            4 => self.add_narrow::<W, 4>(block),
            _ => self.add_any_width(block),
        }
    }

    /// With the width known, this is vectorised.
    #[inline(always)]
    fn add_narrow<W: Integer, const WIDTH: usize>(&self, block: &mut [W]) {
        for (sum, counter) in block.iter_mut().zip(self.bytes.as_chunks::<WIDTH>().0) {
            *sum = sum.plus(from_bytes(counter));
        }
    }

    /// Reads whole words, and masks off what belongs to the next counter.
    #[inline(always)]
    fn add_any_width<W: Integer>(&self, block: &mut [W]) {
        let mask = u128::MAX >> (128 - 8 * self.width);
        for (sum, word) in
            block.iter_mut().zip(self.bytes.windows(size_of::<W>()).step_by(self.width as usize))
        {
            *sum = sum.plus(W::truncate(from_bytes::<W>(word).into() & mask));
        }
    }

    /// Adds each counter's bytes from the `first` on, in limbs of fewer than 8 bytes, to `block`.
    #[inline(always)]
    pub fn add_limbs_to<const LIMBS: usize>(
        &self,
        first: usize,
        limb_bytes: usize,
        block: &mut [Limbs<LIMBS>],
    ) {
        let width = self.width as usize;
        let Some(left) = width.checked_sub(first) else { return };
        let mask = |bytes: usize| (1 << (8 * bytes)) - 1;
        let (whole, last_mask) = (left / limb_bytes, mask(left % limb_bytes));
        for (sums, counter) in block.iter_mut().zip(self.bytes.windows(width + 8).step_by(width)) {
            let word = |limb: usize| from_bytes::<u64>(&counter[first + limb * limb_bytes..][..8]);
            for (limb, sum) in sums.iter_mut().enumerate().take(whole) {
                *sum += word(limb) & mask(limb_bytes);
            }
            if let Some(sum) = sums.get_mut(whole) {
                *sum += word(whole) & last_mask;
            }
        }
    }
}

#[inline(always)]
fn from_bytes<W: Integer>(bytes: &[u8]) -> W {
    let mut word = [0; 16];
    word[..bytes.len()].copy_from_slice(bytes);
    W::truncate(u128::from_le_bytes(word))
}

#[inline(always)]
fn write_header(out: &mut Vec<u8>, address: Address, sum_bits: u32, width: usize) {
    let fields = [address.mirrored.into(), address.part, width as u32, sum_bits];
    let packed =
        fields.iter().zip(FIELDS).rfold(0, |packed, (&field, bits)| packed << bits | u64::from(field));
    out.extend((u128::from(packed) << 64 | u128::from(address.pattern)).to_le_bytes());
}

/// The bit length of `value`.
#[inline(always)]
pub fn bits(value: u128) -> u32 {
    u128::BITS - value.leading_zeros()
}

/// Appends a record, unless all the counters are 0. Their sum fits a word.
#[inline(always)]
pub fn write<W: Integer>(out: &mut Vec<u8>, address: Address, block: &[W]) {
    let (sum, any) =
        block.iter().fold((W::default(), W::default()), |(sum, any), &word| (sum.plus(word), any | word));
    let width = bits(any.into()).div_ceil(8) as usize;
    if width == 0 {
        return;
    }
    write_header(out, address, bits(sum.into()), width);
    let (start, len) = (out.len(), block.len() * width);
    out.resize(start + len + PADDING, 0);
    let counters = &mut out[start..];
    match width {
        1 => write_narrow::<W, 1>(counters, block),
        2 => write_narrow::<W, 2>(counters, block),
        4 => write_narrow::<W, 4>(counters, block),
        // Whole words are written, each over the high zeros of the last.
        _ => block.iter().enumerate().for_each(|(index, &word)| {
            counters[index * width..][..size_of::<W>()]
                .copy_from_slice(&word.into().to_le_bytes()[..size_of::<W>()]);
        }),
    }
    out.truncate(start + len);
}

#[inline(always)]
fn write_narrow<W: Integer, const WIDTH: usize>(counters: &mut [u8], block: &[W]) {
    for (counter, &word) in counters.as_chunks_mut::<WIDTH>().0.iter_mut().zip(block) {
        counter.copy_from_slice(&word.into().to_le_bytes()[..WIDTH]);
    }
}

/// Appends a record of counters of `stride` little-endian bytes each, unless all are 0.
pub fn write_wide(out: &mut Vec<u8>, address: Address, block: &[u8], stride: usize) {
    let start = out.len();
    out.resize(start + stride, 0);
    for counter in block.chunks(stride) {
        out[start..].iter_mut().zip(counter).for_each(|(any, byte)| *any |= byte);
    }
    let highest = out[start..].iter().rposition(|&any| any != 0);
    out.truncate(start);
    if let Some(width) = highest.map(|highest| highest + 1) {
        write_header(out, address, 8 * width as u32 + bits((block.len() / stride) as u128), width);
        block.chunks(stride).for_each(|counter| out.extend_from_slice(&counter[..width]));
    }
}
