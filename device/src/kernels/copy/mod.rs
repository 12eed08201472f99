//! The element-wise copy: aligned 16-byte stores, fed from a source of any alignment.

#![cfg(any(not(target_os = "cuda"), warpline_family = "copy"))]

pub mod tuning;

use self::tuning::{LINE, THREADS};
use crate::bytes::{self, VECTOR};
use crate::{Slice, SliceMut, thread};

family_ptx!("copy.ptx");

/// Where the vectors lie: the bytes before them, and their bytes. The rest goes byte by byte.
///
/// The ends are long enough that the aligned vectors around a misaligned source stay inside it.
#[inline(always)]
fn split(source: usize, destination: usize, len: usize) -> (usize, usize) {
    let shift = source.wrapping_sub(destination) % VECTOR;
    let to_line = destination.wrapping_neg() % LINE;
    let head = if to_line < shift { to_line + LINE } else { to_line };
    let overhang = shift.wrapping_neg() % VECTOR;
    (head.min(len), len.saturating_sub(head + overhang) / VECTOR * VECTOR)
}

family_kernel! {
    /// Copies as many bytes as both slices have, on a grid of any length along x.
    pub fn copy_bytes(source: Slice<u8>, destination: SliceMut<u8>) {
        thread::launch_bounds::<THREADS, { 2048 / THREADS }>();
        let len = source.len().min(destination.len());
        let (head, body) = split(source.address(), destination.address(), len);

        let mut offset = thread::index_1d() * VECTOR;
        while offset < body {
            // SAFETY: `split` aligns the body in the destination, and keeps the aligned vectors
            // around it inside the source.
            unsafe { destination.write_packed(head + offset, bytes::read_unaligned(source, head + offset)) };
            offset += thread::count_1d() * VECTOR;
        }
        let mut in_ends = thread::index_1d();
        while in_ends < len - body {
            let index = if in_ends < head { in_ends } else { in_ends + body };
            destination.write(index, source.read(index));
            in_ends += thread::count_1d();
        }
    }
}
