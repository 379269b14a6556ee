//! Eight lanes in two plain words, which the compiler may join in the 128-bit registers that most targets have.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};

use super::{GROUP, Key, MOST_LANES, MOST_WIDE_LANES, Planes, Vector, WORD, Words};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Portable([u64; 2]);

/// `mask` in each lane of a word.
const fn lanes(mask: u16) -> u64 {
    mask as u64 * 0x0001_0001_0001_0001
}

impl Portable {
    #[inline(always)]
    fn wide(self) -> [u32; 4] {
        cast(self)
    }

    #[inline(always)]
    fn zip(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|word| operation(self.0[word], other.0[word])))
    }

    /// Adds each field of `WIDTH` bits in `mask` to the one above it.
    #[inline(always)]
    fn add_fields<const WIDTH: usize>(self, mask: u16) -> Self {
        let mask = Self([lanes(mask); 2]);
        self.and(mask).zip(Self(self.0.map(|bits| bits >> WIDTH)).and(mask), u64::wrapping_add)
    }

    /// The number of set bits in each nibble.
    #[inline(always)]
    fn nibble_counts(self) -> Self {
        self.zip(Self(self.0.map(|bits| bits >> 1 & lanes(0x5555))), u64::wrapping_sub)
            .add_fields::<2>(0x3333)
    }
}

/// One of the four steps that transpose the 16 x 16 bits which `rows` has in each lane.
#[inline(always)]
fn swap_blocks<const SIDE: usize>(rows: &mut [Portable; WORD], mask: u16) {
    for low in (0..WORD).filter(|row| row & SIDE == 0) {
        let swapped = rows[low].zip(rows[low + SIDE], |low, high| (low >> SIDE ^ high) & lanes(mask));
        rows[low] = rows[low].zip(swapped, |low, swapped| low ^ swapped << SIDE);
        rows[low + SIDE] = rows[low + SIDE].zip(swapped, |high, swapped| high ^ swapped);
    }
}

impl Vector for Portable {
    #[inline(never)]
    fn with_instructions<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn nor(self, other: Self) -> Self {
        self.zip(other, |a, b| !(a | b))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        cast([value; 4])
    }

    #[inline(always)]
    fn shl(self, by: Self) -> Self {
        cast(self.wide().map(|lane| lane.wrapping_shl(by.wide()[0])))
    }

    #[inline(always)]
    fn shr(self, by: Self) -> Self {
        cast(self.wide().map(|lane| lane.wrapping_shr(by.wide()[0])))
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        cast(self.wide().map(|lane| lane & lane.wrapping_sub(1)))
    }

    #[inline(always)]
    fn pack<const N: usize>(
        vectors: [Self; N],
        keep: Self,
        mut kept: [&mut [u32; MOST_WIDE_LANES]; N],
    ) -> usize {
        let mut count = 0;
        for (lane, keep) in keep.wide().into_iter().enumerate() {
            for (kept, vector) in kept.iter_mut().zip(vectors) {
                kept[count] = vector.wide()[lane];
            }
            count += usize::from(keep != 0);
        }
        count
    }

    /// A partial sum is kept in bytes.
    #[inline(always)]
    fn add_ones(self, [a, b, c]: [Self; GROUP]) -> Self {
        let either = a.zip(b, |a, b| a ^ b);
        let (ones, twos) = (either.zip(c, |either, c| either ^ c), a.and(b).or(either.and(c)));
        let nibbles =
            ones.nibble_counts().zip(twos.nibble_counts(), |ones, twos| ones.wrapping_add(twos << 1));
        self.zip(nibbles.add_fields::<4>(0x0f0f), u64::wrapping_add)
    }

    #[inline(always)]
    fn absorb(self, partial: Self) -> Self {
        let [total, partial]: [[u16; 8]; 2] = cast([self, partial.add_fields::<8>(0x00ff)]);
        cast::<[u16; 8], _>(from_fn(|lane| total[lane].saturating_add(partial[lane])))
    }

    #[inline(always)]
    fn filter(words: &Words, diagonals: Key, kept: &mut [Key]) -> usize {
        words.as_flattened().iter().fold(0, |len, &key| {
            kept[len] = key;
            len + usize::from(key & diagonals == 0)
        })
    }

    #[inline(always)]
    fn slice(words: &[&[Key; WORD]; MOST_LANES], bits: usize, planes: &mut Planes<Self>) {
        for (piece, rows) in planes.as_chunks_mut::<WORD>().0.iter_mut().enumerate().take(bits.div_ceil(WORD))
        {
            *rows = from_fn(|key| {
                cast::<[u16; 8], _>(from_fn(|lane| (words[lane][key] >> (WORD * piece)) as u16))
            });
            swap_blocks::<8>(rows, 0x00ff);
            swap_blocks::<4>(rows, 0x0f0f);
            swap_blocks::<2>(rows, 0x3333);
            swap_blocks::<1>(rows, 0x5555);
        }
    }
}
