//! What the 32 threads of a warp do together.
//!
//! Every thread of the warp must make the same call. Otherwise the behaviour on a GPU is undefined,
//! and the emulator fails the launch. In a block whose size is no multiple of 32, the last warp is
//! short, and a shuffle from a lane that it lacks gives an unspecified value.
//!
//! ```
//! use warpline_device::{SliceMut, kernel, warp};
//!
//! kernel! {
//!     /// Writes what each lane learns from the others, in one warp.
//!     pub fn meet(out: SliceMut<[u32; 4]>) {
//!         let lane = warp::lane_id();
//!         let neighbour = warp::shuffle_xor(lane, 1);
//!         let odd_lanes = warp::ballot(lane % 2 == 1);
//!         let so_far = warp::inclusive_scan(lane, |a, b| a + b);
//!         out.write(lane as usize, [neighbour, odd_lanes, so_far, warp::reduce(lane, u32::max)]);
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let mut out = device.zeros(32)?;
//! device.launch(meet(), warpline::Launch::blocks(1, 32), (&mut out,))?;
//! assert_eq!(out.download()?[4], [5, 0xAAAA_AAAA, 10, 31]);
//! # Ok::<(), warpline::Error>(())
//! ```

use bytemuck::Pod;

use crate::arch::{self, Shuffle};
use crate::network::{self, Team};
use crate::thread;

/// The number of threads in a full warp.
pub const SIZE: u32 = 32;

/// The thread's index in its warp.
#[inline(always)]
pub fn lane_id() -> u32 {
    thread::block_rank() % SIZE
}

/// The warp's index in its block.
#[inline(always)]
pub fn warp_id() -> u32 {
    thread::block_rank() / SIZE
}

/// The number of threads in this warp.
#[inline(always)]
pub fn lane_count() -> u32 {
    (thread::block_size() - warp_id() * SIZE).min(SIZE)
}

/// Waits until every thread of the warp is here, and makes their writes visible to each other.
#[inline(always)]
#[track_caller]
pub fn sync_warp() {
    arch::sync_warp();
}

/// A mask with a bit for each lane whose `predicate` is true.
#[inline(always)]
#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    arch::ballot(predicate)
}

macro_rules! shuffles {
    ($($(#[$doc:meta])* $name:ident($operand:ident) = $mode:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name<T: Pod>(value: T, $operand: u32) -> T {
            shuffle_words(Shuffle::$mode, value, $operand)
        }
    )*};
}

shuffles! {
    /// The `value` of the given lane.
    shuffle(lane) = Index;
    /// The `value` of the lane `delta` below this one. The lowest lanes get their own.
    shuffle_up(delta) = Up;
    /// The `value` of the lane `delta` above this one. The highest lanes get their own.
    shuffle_down(delta) = Down;
    /// The `value` of the lane whose index differs from this one's in the bits of `mask`.
    shuffle_xor(mask) = Xor;
}

#[inline(always)]
#[track_caller]
fn shuffle_words<T: Pod>(mode: Shuffle, mut value: T, operand: u32) -> T {
    let bytes = (&raw mut value).cast::<u8>();
    for index in 0..size_of::<T>().div_ceil(4) {
        let len = (size_of::<T>() - 4 * index).min(4);
        let mut word = [0; 4];
        // SAFETY: the `len` bytes lie in `value`, which has no padding and for which any bytes are valid.
        unsafe {
            word.as_mut_ptr().copy_from_nonoverlapping(bytes.add(4 * index), len);
            word = arch::shuffle(mode, u32::from_le_bytes(word), operand).to_le_bytes();
            word.as_ptr().copy_to_nonoverlapping(bytes.add(4 * index), len);
        }
    }
    value
}

/// Combines the values of the lanes up to and including this one.
///
/// `combine` must be associative. Its left operand always comes from the lower lanes.
#[inline(always)]
pub fn inclusive_scan<T: Pod>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    let lane = lane_id();
    for step in 0..5 {
        let below = shuffle_up(value, 1 << step);
        if lane >= 1 << step {
            value = combine(below, value);
        }
    }
    value
}

/// Combines the values of all lanes, in order, and gives every lane the result.
#[inline(always)]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    shuffle(inclusive_scan(value, combine), lane_count() - 1)
}

/// Sorts the items of all lanes. The first lane gets the first `N`, the second the next `N`, and so on.
///
/// `N` is 1, 2, 4, 8, 16 or 32, and `is_less` is a strict order such as `<`. Floats that may be NaN need `total_cmp`.
/// Items that tie come in an unspecified order, so give each its index if that matters. The time does not depend on the
/// items. See [`block::sort`](crate::block::sort) for an example.
#[inline(always)]
pub fn sort<T: Pod, const N: usize>(mut items: [T; N], is_less: impl Fn(T, T) -> bool) -> [T; N] {
    let team = Team { thread: lane_id(), member: lane_id(), size: lane_count(), largest: SIZE };
    network::sort_own(&mut items, &is_less);
    network::merge_team(&mut items, team, None, &is_less);
    items
}
