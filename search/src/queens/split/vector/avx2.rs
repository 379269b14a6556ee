//! Sixteen lanes, with AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast, cast_mut};

use super::{GROUP, Key, MOST_LANES, MOST_WIDE_LANES, Planes, Vector, WORD, Words};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx2(__m256i);

/// For each mask of eight wide lanes, those that are kept.
static KEPT: [[u32; 8]; 256] = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
    while entry < 256 * 8 {
        let (mask, lane) = (entry / 8, entry % 8);
        if mask >> lane & 1 == 1 {
            table[mask][(mask & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        entry += 1;
    }
    table
};

/// `weight` times the number of set bits in each byte.
#[inline]
#[target_feature(enable = "avx2")]
fn byte_counts(bits: __m256i, weight: u8) -> __m256i {
    let table: __m256i =
        cast(std::array::from_fn::<u8, 32, _>(|nibble| (nibble % 16).count_ones() as u8 * weight));
    let low_nibbles = _mm256_set1_epi8(0x0f);
    let low = _mm256_shuffle_epi8(table, _mm256_and_si256(bits, low_nibbles));
    let high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16::<4>(bits), low_nibbles));
    _mm256_add_epi8(low, high)
}

/// Vector i gets byte i of each of 16 keys of `low` in its low half, and of `high` in its high half.
#[inline]
#[target_feature(enable = "avx2")]
fn bytes_of_keys(low: &[Key; WORD], high: &[Key; WORD]) -> [__m256i; 8] {
    let (low, high): ([__m128i; 8], [__m128i; 8]) = (cast(*low), cast(*high));
    let mut rows = [_mm256_setzero_si256(); 8];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = _mm256_set_m128i(high[index], low[index]);
    }
    // Each perfect shuffle rotates the seven bits of a byte's address by one.
    for _ in 0..4 {
        let before = rows;
        for index in 0..4 {
            rows[2 * index] = _mm256_unpacklo_epi8(before[index], before[index + 4]);
            rows[2 * index + 1] = _mm256_unpackhi_epi8(before[index], before[index + 4]);
        }
    }
    rows
}

impl Vector for Avx2 {
    #[inline(always)]
    fn with_instructions<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `dispatch` chooses this type only where these instructions are present.
        unsafe { compiled(work) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn nor(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_xor_si256(self.or(other).0, _mm256_set1_epi8(-1)) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn shl(self, by: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_sllv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn shr(self, by: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_srlv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_and_si256(self.0, _mm256_add_epi32(self.0, _mm256_set1_epi32(-1))) })
    }

    #[inline(always)]
    fn pack<const N: usize>(vectors: [Self; N], keep: Self, kept: [&mut [u32; MOST_WIDE_LANES]; N]) -> usize {
        // SAFETY: as for `with_instructions`.
        unsafe {
            let is_zero = _mm256_cmpeq_epi32(keep.0, _mm256_setzero_si256());
            let mask = !_mm256_movemask_ps(_mm256_castsi256_ps(is_zero)) as u8;
            for (kept, vector) in kept.into_iter().zip(vectors) {
                kept.as_chunks_mut::<8>().0[0] =
                    cast(_mm256_permutevar8x32_epi32(vector.0, cast(KEPT[usize::from(mask)])));
            }
            mask.count_ones() as usize
        }
    }

    /// A partial sum is kept in bytes. A carry-save adder leaves two vectors to count, and not three.
    #[inline(always)]
    fn add_ones(self, [a, b, c]: [Self; GROUP]) -> Self {
        // SAFETY: as for `with_instructions`.
        unsafe {
            let either = Self(_mm256_xor_si256(a.0, b.0));
            let (ones, twos) = (_mm256_xor_si256(either.0, c.0), a.and(b).or(either.and(c)).0);
            Self(_mm256_add_epi8(self.0, _mm256_add_epi8(byte_counts(ones, 1), byte_counts(twos, 2))))
        }
    }

    #[inline(always)]
    fn absorb(self, partial: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm256_adds_epu16(self.0, _mm256_maddubs_epi16(partial.0, _mm256_set1_epi8(1))) })
    }

    #[inline(always)]
    fn filter(words: &Words, diagonals: Key, kept: &mut [Key]) -> usize {
        assert!(kept.len() >= words.len() * WORD);
        let mut len = 0;
        for word in words {
            for keys in cast::<_, [__m256i; 4]>(*word) {
                // SAFETY: as for `with_instructions`; and no more keys are written than have been read.
                unsafe {
                    let shared = _mm256_and_si256(keys, _mm256_set1_epi64x(diagonals as i64));
                    let is_free = _mm256_cmpeq_epi64(shared, _mm256_setzero_si256());
                    let mask = _mm256_movemask_ps(_mm256_castsi256_ps(is_free)) as usize;
                    let packed = _mm256_permutevar8x32_epi32(keys, cast(KEPT[mask]));
                    _mm256_storeu_si256(kept.as_mut_ptr().add(len).cast(), packed);
                    len += mask.count_ones() as usize / 2;
                }
            }
        }
        len
    }

    #[inline(always)]
    fn slice(words: &[&[Key; WORD]; MOST_LANES], bits: usize, planes: &mut Planes<Self>) {
        for pair in 0..Self::LANES / 2 {
            // SAFETY: as for `with_instructions`.
            unsafe {
                let bytes = bytes_of_keys(words[2 * pair], words[2 * pair + 1]);
                for (planes, mut bytes) in
                    planes.as_chunks_mut::<8>().0.iter_mut().zip(bytes).take(bits.div_ceil(8))
                {
                    for plane in planes.iter_mut().rev() {
                        cast_mut::<_, [i32; 8]>(plane)[pair] = _mm256_movemask_epi8(bytes);
                        bytes = _mm256_add_epi8(bytes, bytes);
                    }
                }
            }
        }
    }
}
