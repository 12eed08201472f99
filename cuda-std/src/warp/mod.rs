//! What the threads of a warp do together.
//!
//! # Masks
//!
//! A `mask` has a bit for each lane that takes part. It must include the calling lane, and each lane in it that has
//! not returned must call the same function with the same mask. Otherwise the behaviour on a GPU is undefined. The
//! emulator fails a launch in which a lane is left out of its own mask, or waits in vain.

mod shuffle;

pub use shuffle::*;
use warpline_device::internal::{self as device, Update};
pub use warpline_device::warp::lane_id;

/// Waits for the lanes of `mask`, and makes their writes visible to each other.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn sync_warp(mask: u32) {
    device::sync_among(mask);
}

/// The lanes that run this call together. Lanes that took the same path need not all be among them.
#[inline(always)]
#[track_caller]
pub fn activemask() -> u32 {
    device::active_lanes()
}

/// A bit for each lane of `mask` whose `predicate` is true.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_vote_ballot(mask: u32, predicate: bool) -> u32 {
    device::ballot_among(mask, predicate)
}

/// Whether `predicate` is true in every lane of `mask`.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_vote_all(mask: u32, predicate: bool) -> bool {
    device::ballot_among(mask, !predicate) == 0
}

/// Whether `predicate` is true in any lane of `mask`.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_vote_any(mask: u32, predicate: bool) -> bool {
    device::ballot_among(mask, predicate) != 0
}

/// How [`warp_reduce`] combines values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum WarpReductionOp {
    /// The sum, which wraps.
    Add,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The bits that all have.
    And,
    /// The bits that any has.
    Or,
    /// The bits that an odd number have.
    Xor,
}

/// A type that [`warp_reduce`] takes: `u32` or `i32`.
pub trait WarpReduceValue: Sized {
    /// [`warp_reduce`] for this type.
    ///
    /// # Safety
    /// The [mask](self#masks) is right.
    unsafe fn reduce(mask: u32, value: Self, op: WarpReductionOp) -> Self;
}

macro_rules! reduce_values {
    ($($type:ty: $min:ident, $max:ident;)*) => {$(
        impl WarpReduceValue for $type {
            #[inline(always)]
            #[track_caller]
            unsafe fn reduce(mask: u32, value: Self, op: WarpReductionOp) -> Self {
                let update = match op {
                    WarpReductionOp::Add => Update::Add,
                    WarpReductionOp::Min => Update::$min,
                    WarpReductionOp::Max => Update::$max,
                    WarpReductionOp::And => Update::And,
                    WarpReductionOp::Or => Update::Or,
                    WarpReductionOp::Xor => Update::Xor,
                };
                device::reduce_among(mask, update, value as u32) as Self
            }
        }
    )*};
}
reduce_values!(u32: Min, Max; i32: SignedMin, SignedMax;);

/// Combines the values of the lanes of `mask`, and gives each the result. That is one instruction if the kernel
/// is built for compute capability 8.0 or later, and several shuffles before that.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_reduce<T: WarpReduceValue>(mask: u32, value: T, op: WarpReductionOp) -> T {
    // SAFETY: passed on to the caller.
    unsafe { T::reduce(mask, value, op) }
}

/// A type that lanes can compare: an integer or float of 32 or 64 bits. Floats are compared by their bits.
pub trait WarpMatchValue: Sized {
    /// [`warp_match_any`] for this type.
    ///
    /// # Safety
    /// The [mask](self#masks) is right.
    unsafe fn match_any(mask: u32, value: Self) -> u32;

    /// [`warp_match_all`] for this type.
    ///
    /// # Safety
    /// The [mask](self#masks) is right.
    unsafe fn match_all(mask: u32, value: Self) -> Option<u32>;
}

macro_rules! match_values {
    ($($type:ty),*) => {$(
        impl WarpMatchValue for $type {
            #[inline(always)]
            #[track_caller]
            unsafe fn match_any(mask: u32, value: Self) -> u32 {
                let mut alike = mask;
                for &word in value.to_le_bytes().as_chunks().0 {
                    alike &= device::match_among(mask, u32::from_le_bytes(word));
                }
                alike
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn match_all(mask: u32, value: Self) -> Option<u32> {
                let lanes = device::ballot_among(mask, true);
                // SAFETY: passed on to the caller.
                (unsafe { Self::match_any(mask, value) } == lanes).then_some(lanes)
            }
        }
    )*};
}
match_values!(u32, i32, f32, u64, i64, f64);

/// The lanes of `mask` that have the same `value` as this one.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_match_any<T: WarpMatchValue>(mask: u32, value: T) -> u32 {
    // SAFETY: passed on to the caller.
    unsafe { T::match_any(mask, value) }
}

/// The lanes of `mask`, if they all have the same `value`.
///
/// # Safety
/// The [mask](self#masks) is right.
#[inline(always)]
#[track_caller]
pub unsafe fn warp_match_all<T: WarpMatchValue>(mask: u32, value: T) -> Option<u32> {
    // SAFETY: passed on to the caller.
    unsafe { T::match_all(mask, value) }
}
