//! What the CPU sorts: one signed integer that holds a key, and below it the value's index if that matters.
//!
//! No two items with an index are equal, so any sort of them is stable. They are signed because AVX2 compares no
//! unsigned numbers of 64 bits.

use std::ops::Add;

use bytemuck::Pod;
use warpline_device::kernels::order::key::Word;

/// The items at one place of the runs that a network sorts together: a line of the cache.
pub type Line<I> = <I as Item>::Line;

pub trait Item: Pod + Ord + Add<Output = Self> + From<bool> + Send + Sync {
    type Line: Pod + AsRef<[Self]> + AsMut<[Self]>;
    const LAST: Self;
    /// The most items that a network sorts. Wider items fill a vector sooner, which makes buckets pay earlier.
    const LONGEST_RUN: usize;
    /// The most items that a network sorts for the sake of a few of them.
    const LONGEST_FOR_FEW: usize;

    /// The number of bits in the distance from `least`.
    fn bits_above(self, least: Self) -> u32;
    /// That distance without its low bits.
    fn bucket(self, least: Self, shift: u32) -> usize;
}

macro_rules! items {
    ($($item:ty, $longest:literal, $for_few:literal;)*) => {$(
        impl Item for $item {
            type Line = [Self; 64 / size_of::<Self>()];
            const LAST: Self = Self::MAX;
            const LONGEST_RUN: usize = $longest;
            const LONGEST_FOR_FEW: usize = $for_few;

            fn bits_above(self, least: Self) -> u32 {
                Self::BITS - self.wrapping_sub(least).leading_zeros()
            }
            #[inline(always)]
            fn bucket(self, least: Self, shift: u32) -> usize {
                (self.wrapping_sub(least).cast_unsigned() >> shift) as usize
            }
        }
    )*};
}

items! {
    i32, 512, 128;
    i64, 128, 64;
    i128, 16, 16;
}

/// An item that is made from a key of type `K`.
pub trait Holds<K: Word>: Item {
    fn new(key: K, index: u32) -> Self;
    fn key(self) -> K;
    /// The index, if the item has room for one.
    fn index(self) -> usize;
}

macro_rules! holds {
    ($($item:ty: $key:ty),*) => {$(
        impl Holds<$key> for $item {
            #[inline(always)]
            fn new(key: $key, index: u32) -> Self {
                const ROOM: u32 = <$item>::BITS - <$key>::BITS;
                (key as Self) << ROOM ^ Self::MIN | if ROOM > 0 { index as Self } else { 0 }
            }
            #[inline(always)]
            fn key(self) -> $key {
                ((self ^ Self::MIN) >> (Self::BITS - <$key>::BITS)) as $key
            }
            #[inline(always)]
            fn index(self) -> usize {
                self as u32 as usize
            }
        }
    )*};
}
holds!(i32: u32, i64: u32, i64: u64, i128: u64);
