//! PTX of warpline's kernels, for launching them with another CUDA binding.
//!
//! A slice is one parameter of two 64-bit words: its device address, then its length in elements.
//! Only the entries that are described here are stable.

use warpline_device::kernels::{copy, xor_sum};

/// Holds `copy_bytes(source: slice of u8, destination: slice of u8)`, which copies as many bytes as
/// both have. They may have any alignment, and must not overlap.
///
/// Launch it along x, in blocks of up to 512 threads. A thread for every 16 bytes is fastest.
pub const COPY: &str = copy::PTX;

/// Holds `xor_sum_root(input: slice of u8, tally: slice of one u64, root: slice of one u8)`, which
/// writes the [root of the XOR/sum tree](crate::Device::xor_sum). The tally must be 0, and is left so.
///
/// Launch it along x, in blocks of exactly 512 threads. Use up to 2^24 blocks; a few thousand are fastest.
pub const XOR_SUM: &str = xor_sum::PTX;

const _: () = assert!(
    copy::tuning::THREADS >= 512 && xor_sum::tuning::ROOT_THREADS == 512,
    "the block sizes above are a promise"
);
