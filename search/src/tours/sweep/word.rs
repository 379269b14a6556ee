//! The types that hold a counter while it is worked on.

use bytemuck::Pod;

/// What the kernels add. Sums wrap, so the caller picks a type that a bound proves wide enough.
pub trait Word: Pod {
    /// The wrapping sum.
    fn plus(self, other: Self) -> Self;
}

/// A word that holds a whole counter.
pub trait Integer: Word + Default + Into<u128> + std::ops::BitOr<Output = Self> {
    /// The low bits of `value`.
    fn truncate(value: u128) -> Self;
}

macro_rules! integer {
    ($($integer:ty),+) => {$(
        impl Word for $integer {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }

        impl Integer for $integer {
            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }
        }
    )+};
}
integer!(u16, u32, u64, u128);

/// Consecutive limbs of a counter that is too long for any integer, each with room for its own carries.
pub type Limbs<const LIMBS: usize> = [u64; LIMBS];

impl<const LIMBS: usize> Word for Limbs<LIMBS> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        std::array::from_fn(|limb| self[limb].wrapping_add(other[limb]))
    }
}
