//! The batched copy, the pitched copy and row gather. In each, a warp copies 32 ranges at a time.
//!
//! Every kernel comes with 32-bit offsets, for buffers of up to 4 GiB, and with 64-bit ones.

mod group;
mod ranges;
mod rows;
mod spread;

pub use ranges::{Elements, MAX_RANGES, Range};
pub use rows::Rows;

use crate::faults::Faults;
use crate::tuning::batch::{BLOCKS, THREADS};
use crate::{Slice, SliceMut, kernel, thread};
use group::Buffers;

/// `strides` is the union of the bits of all sizes that the ranges' bounds are multiples of.
#[inline(always)]
fn buffers(source: Slice<u8>, destination: SliceMut<u8>, strides: usize) -> Buffers {
    let words = (source.address() | destination.address() | strides).is_multiple_of(4);
    Buffers { source, destination, words }
}

macro_rules! kernels {
    ($($offset:ty, $blocks:expr => $light:ident, $heavy:ident, $rows:ident;)*) => {$(kernel! {
        /// Copies the light groups of `ranges`, lists the others in `queue`, and reports ranges out of bounds.
        ///
        /// # Safety
        /// Blocks have `THREADS` threads, the offsets reach all of both buffers, and `elements`
        /// describes them. There are at most `MAX_RANGES` ranges. `queue` has a 0, and a word for each group.
        pub unsafe fn $light(
            source: Slice<u8>,
            destination: SliceMut<u8>,
            elements: Elements,
            ranges: Slice<Range>,
            queue: SliceMut<u64>,
            faults: Faults,
        ) {
            thread::launch_bounds::<THREADS, { $blocks }>();
            // SAFETY: passed on to the caller.
            unsafe { ranges::light::<$offset>(buffers(source, destination, elements.size), elements, ranges, queue, faults) }
        }

        /// Copies the groups that are listed in `queue`.
        ///
        /// # Safety
        /// As for the kernel of the light groups, which has just run with the same arguments.
        pub unsafe fn $heavy(
            source: Slice<u8>,
            destination: SliceMut<u8>,
            elements: Elements,
            ranges: Slice<Range>,
            queue: Slice<u64>,
        ) {
            thread::launch_bounds::<THREADS, { $blocks }>();
            // SAFETY: passed on to the caller.
            unsafe { ranges::heavy::<$offset>(buffers(source, destination, elements.size), elements, ranges, queue) }
        }

        /// Copies to each row the source's row at its index or, without `indices`, at its own position.
        ///
        /// # Safety
        /// Blocks have `THREADS` threads, the offsets reach all of both buffers, and `rows` lie in them.
        pub unsafe fn $rows(source: Slice<u8>, destination: SliceMut<u8>, rows: Rows, indices: Slice<u32>, faults: Faults) {
            thread::launch_bounds::<THREADS, { $blocks }>();
            // SAFETY: passed on to the caller.
            unsafe { rows::copy::<$offset>(buffers(source, destination, rows.strides()), rows, indices, faults) }
        }
    })*};
}

kernels! {
    u32, BLOCKS => copy_light_32, copy_heavy_32, copy_rows_32;
    u64, BLOCKS * 3 / 4 => copy_light_64, copy_heavy_64, copy_rows_64;
}
