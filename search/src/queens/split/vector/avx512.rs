//! Thirty-two lanes, with AVX-512 and GFNI.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::{GROUP, Key, MOST_LANES, MOST_WIDE_LANES, Planes, Vector, WORD, Words};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Avx512(__m512i);

/// Transposes 8 x 8 words of 64 bits.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose_words(mut rows: [__m512i; 8]) -> [__m512i; 8] {
    let (even, odd) =
        (_mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15));
    for _ in 0..3 {
        let before = rows;
        for index in 0..4 {
            rows[index] = _mm512_permutex2var_epi64(before[2 * index], even, before[2 * index + 1]);
            rows[index + 4] = _mm512_permutex2var_epi64(before[2 * index], odd, before[2 * index + 1]);
        }
    }
    rows
}

/// Transposes 8 x 8 bytes.
#[inline]
#[target_feature(enable = "avx512vbmi")]
fn transpose_bytes(rows: __m512i) -> __m512i {
    _mm512_permutexvar_epi8(
        cast(std::array::from_fn::<u8, 64, _>(|byte| (byte % 8 * 8 + byte / 8) as u8)),
        rows,
    )
}

/// Transposes the 8 x 8 bits of each word, reversing each resulting byte.
#[inline]
#[target_feature(enable = "avx512f,gfni")]
fn transpose_bits(words: __m512i) -> __m512i {
    _mm512_gf2p8affine_epi64_epi8::<0>(_mm512_set1_epi64(0x8040_2010_0804_0201u64 as i64), words)
}

impl Vector for Avx512 {
    #[inline(always)]
    fn with_instructions<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,gfni")]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512bitalg")]
        fn compiled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `dispatch` chooses this type only where these instructions are present.
        unsafe { compiled(work) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn nor(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_ternarylogic_epi64::<1>(self.0, other.0, other.0) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn shl(self, by: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_sllv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn shr(self, by: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_srlv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_and_si512(self.0, _mm512_add_epi32(self.0, _mm512_set1_epi32(-1))) })
    }

    #[inline(always)]
    fn pack<const N: usize>(vectors: [Self; N], keep: Self, kept: [&mut [u32; MOST_WIDE_LANES]; N]) -> usize {
        // SAFETY: as for `with_instructions`.
        unsafe {
            let mask = _mm512_test_epi32_mask(keep.0, keep.0);
            for (kept, vector) in kept.into_iter().zip(vectors) {
                *kept = cast(_mm512_mask_compress_epi32(vector.0, mask, vector.0));
            }
            mask.count_ones() as usize
        }
    }

    #[inline(always)]
    fn add_ones(mut self, vectors: [Self; GROUP]) -> Self {
        for vector in vectors {
            // SAFETY: as for `with_instructions`.
            self.0 = unsafe { _mm512_add_epi16(self.0, _mm512_popcnt_epi16(vector.0)) };
        }
        self
    }

    #[inline(always)]
    fn absorb(self, partial: Self) -> Self {
        // SAFETY: as for `with_instructions`.
        Self(unsafe { _mm512_adds_epu16(self.0, partial.0) })
    }

    #[inline(always)]
    fn filter(words: &Words, diagonals: Key, kept: &mut [Key]) -> usize {
        assert!(kept.len() >= words.len() * WORD);
        let mut len = 0;
        for word in words {
            for keys in cast::<_, [__m512i; 2]>(*word) {
                // SAFETY: as for `with_instructions`; and no more keys are written than have been read.
                unsafe {
                    let is_free = _mm512_testn_epi64_mask(keys, _mm512_set1_epi64(diagonals as i64));
                    _mm512_storeu_si512(
                        kept.as_mut_ptr().add(len).cast(),
                        _mm512_maskz_compress_epi64(is_free, keys),
                    );
                    len += is_free.count_ones() as usize;
                }
            }
        }
        len
    }

    #[inline(always)]
    fn slice(words: &[&[Key; WORD]; MOST_LANES], bits: usize, planes: &mut Planes<Self>) {
        // SAFETY: as for `with_instructions`.
        unsafe {
            // Vector b of a block has byte b of each key of four lanes.
            let mut blocks = [[_mm512_setzero_si512(); 8]; 8];
            for (block, words) in blocks.iter_mut().zip(words.as_chunks::<4>().0) {
                *block = cast([*words[0], *words[1], *words[2], *words[3]]);
                for keys in block.iter_mut() {
                    *keys = transpose_bytes(*keys);
                }
                *block = transpose_words(*block);
            }
            for (byte, planes) in planes.as_chunks_mut::<8>().0.iter_mut().enumerate().take(bits.div_ceil(8))
            {
                let mut rows = [_mm512_setzero_si512(); 8];
                for (row, block) in rows.iter_mut().zip(&blocks) {
                    *row = transpose_bytes(transpose_bits(block[byte]));
                }
                *planes = cast(transpose_words(rows));
            }
        }
    }
}
