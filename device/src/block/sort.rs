//! Sorting the items of a block's threads.

use bytemuck::Pod;

use crate::network::{self, Exchange, Team};
use crate::{shared_array, thread};

/// The most threads in a block.
const THREADS: usize = 1024;

/// Sorts the items of all threads. The first thread gets the first `N`, the second the next `N`, and so on.
///
/// `N` and `is_less` are as in [`warp::sort`](crate::warp::sort). It takes shared memory for 1024 items.
///
/// ```
/// use warpline_device::{SliceMut, block, kernel, thread};
///
/// kernel! {
///     /// Sorts up to twice as many values as the one block has threads.
///     pub fn sort_few(values: SliceMut<u32>) {
///         let first = 2 * thread::index_1d();
///         // Places without a value get one that sorts last.
///         let own = [first, first + 1].map(|index| values.get(index).unwrap_or(u32::MAX));
///         for (index, value) in (first..values.len()).zip(block::sort(own, |a, b| a < b)) {
///             values.write(index, value);
///         }
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let mut values = device.upload(&[5, 3, 9, 1, 7])?;
/// device.launch(sort_few(), warpline::Launch::blocks(1, 64), (&mut values,))?;
/// assert_eq!(values.download()?, [1, 3, 5, 7, 9]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[inline(always)]
pub fn sort<T: Pod, const N: usize>(mut items: [T; N], is_less: impl Fn(T, T) -> bool) -> [T; N] {
    let (rank, size) = (thread::block_rank(), thread::block_size());
    let exchange = Exchange { cells: shared_array![T; THREADS], threads: size, at_once: 1 };
    network::sort_own(&mut items, &is_less);
    network::merge_team(
        &mut items,
        Team { thread: rank, member: rank, size, largest: size },
        Some(exchange),
        &is_less,
    );
    items
}
