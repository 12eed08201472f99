//! What all threads of a block do together, in a block of any shape.
//!
//! Every thread of the block must make the same call. Otherwise the behaviour on a GPU is undefined,
//! and the emulator fails the launch. Values are combined in the order of
//! [`thread::block_rank`](crate::thread::block_rank) and in a fixed grouping, so an operator must
//! be associative but need not commute, and float results repeat bit for bit.
//!
//! ```
//! use warpline_device::{Slice, SliceMut, block, kernel, thread};
//!
//! kernel! {
//!     /// Moves the values that are not 0 to the front and counts them, in one block.
//!     pub fn compact(values: Slice<u32>, kept: SliceMut<u32>, count: SliceMut<u32>) {
//!         // A thread without a value takes part too.
//!         let value = values.get(thread::index_1d()).unwrap_or(0);
//!         let (place, total) = block::exclusive_scan(u32::from(value != 0), 0, |a, b| a + b);
//!         if value != 0 {
//!             kept.write(place as usize, value);
//!         }
//!         if thread::block_rank() == 0 {
//!             count.write(0, total);
//!         }
//!     }
//! }
//!
//! let device = warpline::Device::emulator();
//! let values = device.upload(&[0, 7, 0, 9])?;
//! let (mut kept, mut count) = (device.zeros(4)?, device.zeros(1)?);
//! device.launch(compact(), warpline::Launch::blocks(1, 64), (&values, &mut kept, &mut count))?;
//! assert_eq!((kept.download()?, count.download()?), (vec![7, 9, 0, 0], vec![2]));
//! # Ok::<(), warpline::Error>(())
//! ```

mod scan;
mod sort;

pub use scan::{exclusive_scan, inclusive_scan, reduce};
pub use sort::sort;
