//! PTX of warpline's kernels, for launching them with another CUDA binding.
//!
//! A slice is one parameter of two 64-bit words: its device address, then its length in elements.
//! Only the entries that are described here are stable.

/// Holds `copy_bytes(source: slice of u8, destination: slice of u8)`, which copies as many bytes as
/// both have. They may have any alignment, and must not overlap.
///
/// Launch it along x, in blocks of up to 512 threads. A thread for every 16 bytes is fastest.
pub const COPY: &str = include_str!("../ptx/copy.ptx");

/// Holds `xor_sum_root(input: slice of u8, tally: slice of one u64, root: slice of one u8)`, which
/// writes the [root of the XOR/sum tree](crate::Device::xor_sum). The tally must be 0, and is left so.
///
/// Launch it along x, in blocks of exactly 512 threads. Use up to 2^24 blocks; a few thousand are fastest.
pub const XOR_SUM: &str = include_str!("../ptx/xor_sum.ptx");

const _: () = {
    use warpline_device::tuning::{copy::THREADS, xor_sum::ROOT_THREADS};
    assert!(THREADS >= 512 && ROOT_THREADS == 512, "the block sizes above are a promise");
};
