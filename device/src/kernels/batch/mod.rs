//! The batched copy, the pitched copy and row gather. In each, a warp copies 32 ranges at a time.

#![cfg(any(not(target_os = "cuda"), warpline_family = "batch"))]

mod group;
mod ranges;
mod rows;
mod spread;
pub mod tuning;

pub use ranges::{Elements, MAX_RANGES, Range};
pub use rows::RowCopy;

use self::tuning::{BLOCKS, ROW_BLOCKS, THREADS};
use crate::mailbox::Faults;
use crate::{Slice, SliceMut, thread};
use group::Buffers;

family_ptx!("batch.ptx");

family_kernel! {
    /// Copies the light groups of `ranges`, lists the others in `queue`, and reports ranges out of bounds.
    ///
    /// # Safety
    /// Blocks have `THREADS` threads, and `elements` describes the buffers. There are at most
    /// `MAX_RANGES` ranges. `queue` has a 0, and then a word for each group.
    pub unsafe fn copy_light(
        source: Slice<u8>,
        destination: SliceMut<u8>,
        elements: Elements,
        ranges: Slice<Range>,
        queue: SliceMut<u64>,
        faults: Faults,
    ) {
        thread::launch_bounds::<THREADS, BLOCKS>();
        let buffers = Buffers::new(source, destination, elements.size);
        if let Some(group) = ranges::light_group(buffers, elements, ranges, queue, faults) {
            // SAFETY: the ranges were checked and are light, and the caller vouches for the block.
            unsafe { group.copy() };
        }
    }

    /// [`copy_light`] in fewer registers, so that more warps hide the latency of tiny ranges.
    ///
    /// # Safety
    /// As for [`copy_light`], and neither buffer has more than 2^32 bytes.
    pub unsafe fn copy_tiny(
        source: Slice<u8>,
        destination: SliceMut<u8>,
        elements: Elements,
        ranges: Slice<Range>,
        queue: SliceMut<u64>,
        faults: Faults,
    ) {
        // No launch bounds: ptxas finds the 40 registers that suit Hopper by itself, and that few spill on Turing.
        let buffers = Buffers::new(source, destination, elements.size);
        if let Some(group) = ranges::light_group(buffers, elements, ranges, queue, faults) {
            // SAFETY: the ranges were checked and are light, and the caller vouches for the rest.
            unsafe { group.copy_tiny() };
        }
    }

    /// Copies the groups that are listed in `queue`.
    ///
    /// # Safety
    /// As for [`copy_light`], which has just filled `queue` from the same arguments.
    pub unsafe fn copy_heavy(
        source: Slice<u8>,
        destination: SliceMut<u8>,
        elements: Elements,
        ranges: Slice<Range>,
        queue: Slice<u64>,
    ) {
        thread::launch_bounds::<THREADS, BLOCKS>();
        // SAFETY: passed on to the caller.
        unsafe { ranges::heavy(Buffers::new(source, destination, elements.size), elements, ranges, queue) }
    }

    /// Copies to each row the source's row at its index or, without `indices`, at its own position.
    ///
    /// # Safety
    /// Blocks have `THREADS` threads, and `rows` lie in the buffers.
    pub unsafe fn copy_rows(
        source: Slice<u8>,
        destination: SliceMut<u8>,
        rows: RowCopy,
        indices: Slice<u64>,
        faults: Faults,
    ) {
        thread::launch_bounds::<THREADS, ROW_BLOCKS>();
        // SAFETY: passed on to the caller.
        unsafe { rows::copy(Buffers::new(source, destination, rows.strides()), rows, indices, faults) }
    }
}
