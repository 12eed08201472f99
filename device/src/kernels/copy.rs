//! The element-wise copy: aligned 16-byte stores, fed from a source of any alignment.

use crate::bytes::{self, VECTOR};
use crate::tuning::copy::{LINE, THREADS, TILE, VECTORS};
use crate::{Slice, SliceMut, kernel, thread};

/// Where the vectors lie: the bytes before them, and their bytes. The rest goes byte by byte.
///
/// The ends are long enough that the aligned vectors around a misaligned source stay inside it.
#[inline(always)]
pub fn split(source: usize, destination: usize, len: usize) -> (usize, usize) {
    let shift = source.wrapping_sub(destination) % VECTOR;
    let to_line = destination.wrapping_neg() % LINE;
    let head = if to_line < shift { to_line + LINE } else { to_line };
    let overhang = shift.wrapping_neg() % VECTOR;
    (head.min(len), len.saturating_sub(head + overhang) / VECTOR * VECTOR)
}

kernel! {
    /// Copies `source` to `destination`, a tile for each block.
    ///
    /// # Safety
    /// The lengths are equal, `head` and `body` come from [`split`], and blocks have `THREADS` threads.
    pub unsafe fn copy_bytes(source: Slice<u8>, destination: SliceMut<u8>, head: usize, body: usize) {
        thread::launch_bounds::<THREADS, { 2048 / THREADS }>();
        let rank = thread::thread_idx_x() as usize;
        let first = thread::block_idx_x() as usize * TILE + rank * VECTOR;
        let offset = |step: usize| first + step * THREADS as usize * VECTOR;
        let shift = (source.address() + head) % VECTOR;

        // All loads come before the first use, so that they are in flight together.
        let (mut low, mut high) = ([[0; 4]; VECTORS], [[0; 4]; VECTORS]);
        for step in 0..VECTORS {
            if offset(step) < body {
                let aligned = head + offset(step) - shift;
                // SAFETY: `split` keeps both aligned vectors inside the source.
                unsafe {
                    low[step] = source.read_packed(aligned);
                    if shift != 0 {
                        high[step] = source.read_packed(aligned + VECTOR);
                    }
                }
            }
        }
        for step in 0..VECTORS {
            if offset(step) < body {
                let vector = bytes::realign(low[step], high[step], shift as u32);
                // SAFETY: the body lies in the destination, and starts at an aligned address.
                unsafe { destination.write_packed(head + offset(step), vector) };
            }
        }

        const { assert!(LINE + 3 * VECTOR <= THREADS as usize, "one block must cover both ends") };
        if thread::block_idx_x() == 0 {
            let index = if rank < head { rank } else { rank + body };
            if let Some(byte) = source.get(index) {
                destination.write(index, byte);
            }
        }
    }
}
