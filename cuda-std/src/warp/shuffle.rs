//! Reading another lane's value.

use half::{bf16, f16};
use warpline_device::internal::{self as device, Shuffle};

use super::lane_id;

/// How a shuffle finds its source lane.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum WarpShuffleMode {
    Idx,
    Up,
    Down,
    Xor,
}

/// A type that lanes can pass to each other: any integer but `usize` and `isize`, or any float.
pub trait WarpShuffleValue: Sized {
    /// The shuffles, for this type.
    ///
    /// # Safety
    /// The [mask](super#masks) is right.
    unsafe fn shuffle(mode: WarpShuffleMode, mask: u32, value: Self, b: u32, width: u32) -> (Self, bool);
}

#[inline(always)]
#[track_caller]
fn shuffle_bytes<const N: usize>(
    mode: WarpShuffleMode,
    mask: u32,
    mut bytes: [u8; N],
    operand: u32,
    width: u32,
) -> ([u8; N], bool) {
    assert!(width.is_power_of_two() && width <= 32, "a shuffle's width must be 1, 2, 4, 8, 16 or 32");
    let mode = [Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Xor][mode as usize];
    for piece in 0..N.div_ceil(4) {
        let (own, mut word) = (&mut bytes[4 * piece..][..N.min(4)], [0; 4]);
        word[..own.len()].copy_from_slice(own);
        word = device::shuffle_among(mask, mode, u32::from_le_bytes(word), operand, width).to_le_bytes();
        own.copy_from_slice(&word[..own.len()]);
    }
    (bytes, mode.source(lane_id(), operand, width).is_some())
}

macro_rules! shuffle_values {
    ($($type:ty),*) => {$(
        impl WarpShuffleValue for $type {
            #[inline(always)]
            #[track_caller]
            unsafe fn shuffle(mode: WarpShuffleMode, mask: u32, value: Self, b: u32, width: u32) -> (Self, bool) {
                let (bytes, is_in_range) = shuffle_bytes(mode, mask, value.to_le_bytes(), b, width);
                (Self::from_le_bytes(bytes), is_in_range)
            }
        }
    )*};
}
shuffle_values!(u8, i8, u16, i16, u32, i32, u64, i64, u128, i128, f16, bf16, f32, f64);

macro_rules! shuffles {
    ($($(#[$doc:meta])* $name:ident($operand:ident) = $mode:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// The warp is cut into parts of `width` lanes, which is a power of two up to 32. The second result says
        /// whether the source lane is in range. If it is not, the first is this lane's own value. The value of a
        /// lane that takes no part is unspecified.
        ///
        /// # Safety
        /// The [mask](super#masks) is right.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name<T: WarpShuffleValue>(mask: u32, value: T, $operand: u32, width: u32) -> (T, bool) {
            // SAFETY: passed on to the caller.
            unsafe { T::shuffle(WarpShuffleMode::$mode, mask, value, $operand, width) }
        }
    )*};
}

shuffles! {
    /// The `value` of the lane `idx` of this lane's part.
    warp_shuffle_idx(idx) = Idx;
    /// The `value` of the lane `delta` below this one, in the same part.
    warp_shuffle_up(delta) = Up;
    /// The `value` of the lane `delta` above this one, in the same part.
    warp_shuffle_down(delta) = Down;
    /// The `value` of the lane whose index differs in the bits of `lane_mask`, in the same part or an earlier one.
    warp_shuffle_xor(lane_mask) = Xor;
}
