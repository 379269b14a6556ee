//! The few vector operations that joining and growing need, once for each instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

use bytemuck::Pod;

use super::lists::{WORD, Words};
use super::program::GROUP;
use super::quarter::Key;
use crate::Simd;
use crate::simd::Level;

/// The lanes of the widest vector.
pub const MOST_LANES: usize = 32;
pub const MOST_WIDE_LANES: usize = MOST_LANES / 2;

/// One vector for each bit of a key.
pub type Planes<V> = [V; Key::BITS as usize];

/// A vector of 16-bit lanes. Only [`dispatch`] names the types, so their instructions are known to be present.
pub trait Vector: Pod + Send {
    const LANES: usize = size_of::<Self>() / 2;

    /// The lanes that it has when it holds 32-bit numbers.
    const WIDE_LANES: usize = size_of::<Self>() / 4;

    /// Compiles `work`, which must be `#[inline(always)]`, for this vector's instructions.
    fn with_instructions<T>(work: impl FnOnce() -> T) -> T;

    fn and(self, other: Self) -> Self;

    fn or(self, other: Self) -> Self;

    fn nor(self, other: Self) -> Self;

    /// The bits that `other` lacks.
    fn without(self, other: Self) -> Self;

    /// `value` in each wide lane.
    fn splat(value: u32) -> Self;

    /// Shifts each wide lane left. `by` is a [`splat`](Self::splat) of less than 32.
    fn shl(self, by: Self) -> Self;

    fn shr(self, by: Self) -> Self;

    /// Clears the lowest set bit of each wide lane.
    fn without_lowest(self) -> Self;

    /// Copies the wide lanes in which `keep` is not zero to the start of each vector's row of `kept`, and counts
    /// them. As many as a whole vector's lanes may be overwritten.
    fn pack<const N: usize>(vectors: [Self; N], keep: Self, kept: [&mut [u32; MOST_WIDE_LANES]; N]) -> usize;

    /// Adds the set bits of each lane to a partial sum, which holds ten such additions in a form of its own.
    fn add_ones(self, vectors: [Self; GROUP]) -> Self;

    /// Adds a partial sum to each lane, saturating.
    fn absorb(self, partial: Self) -> Self;

    /// Copies the keys that take none of `diagonals` to `kept`, which has room for all, and counts them.
    fn filter(words: &Words, diagonals: Key, kept: &mut [Key]) -> usize;

    /// For each d below `bits`, sets lane i of `planes[d]` to bit d of each key of `words[i]`. The keys may come
    /// in any order that is the same in every plane.
    fn slice(words: &[&[Key; WORD]; MOST_LANES], bits: usize, planes: &mut Planes<Self>);
}

/// Work that is written once for every [`Vector`].
pub trait Kernel {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

pub fn dispatch<K: Kernel>(simd: Simd, kernel: K) -> K::Output {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => kernel.run::<avx512::Avx512>(),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => kernel.run::<avx2::Avx2>(),
        #[cfg(not(target_arch = "x86_64"))]
        Level::Avx512 | Level::Avx2 => kernel.run::<portable::Portable>(),
        Level::Portable => kernel.run::<portable::Portable>(),
    }
}
