//! Arrays in shared memory.
//!
//! rustc cannot declare shared memory. Each array is therefore a symbol named after a type of its
//! own and its size, and `warpline-builder` adds the declarations to the PTX.

use bytemuck::Pod;

use crate::arch;
use crate::slice::Shared;

/// An array of `LEN` elements of `T` that a block's threads share: `shared_array![T; LEN]`.
///
/// It yields a [`Shared<T>`](crate::Shared), aligned to 16 bytes, whose content starts out
/// unspecified. Like a `static`, one use of the macro is one array for each size, however often it
/// runs. A kernel's arrays may take 48 KiB in all; [`dynamic_shared`](crate::dynamic_shared) gives more.
/// With more than that, its build for the GPU fails, and so does its launch on the host. An empty array, or a `T` that
/// is aligned to more than 16 bytes, does not compile.
///
/// ```
/// use warpline_device::{SliceMut, kernel, shared_array, thread};
///
/// kernel! {
///     /// Reverses 64 values, in one block of 64 threads.
///     pub fn reverse(values: SliceMut<u32>) {
///         let tile = shared_array![u32; 64];
///         let i = thread::index_1d();
///         tile.write(i, values.read(i));
///         thread::sync_threads();
///         values.write(i, tile.read(63 - i));
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let mut values = device.upload(Vec::from_iter(0..64))?;
/// device.launch(reverse(), warpline::Launch::blocks(1, 64), (&mut values,))?;
/// assert_eq!(values.download()?[..3], [63, 62, 61]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[macro_export]
macro_rules! shared_array {
    ($element:ty; $len:expr) => {{
        // A type, because line numbers do not tell apart the uses inside another macro.
        enum WarplineSite {}
        $crate::internal::shared_array::<WarplineSite, $element, { $len }>()
    }};
}

/// The array behind the use of [`shared_array!`] that declared `Site`.
#[inline(always)]
pub fn array<Site: 'static, T: Pod, const LEN: usize>() -> Shared<T> {
    const { assert!(align_of::<T>() <= 16 && size_of::<[T; LEN]>() > 0) };
    // SAFETY: the address is that of a 16-byte-aligned shared array of this size.
    unsafe { Shared::from_raw_parts(arch::shared_address::<Site, [T; LEN]>(), LEN) }
}

/// The shared memory whose size the launch chose with `Launch::shared_memory`, as the elements that fit in it.
///
/// Every call gives the same memory. It is aligned to 16 bytes, and its content starts out unspecified.
///
/// ```
/// use warpline_device::{SliceMut, dynamic_shared, kernel, thread};
///
/// kernel! {
///     /// Reverses the values, in one block with a thread for each.
///     pub fn reverse(values: SliceMut<u32>) {
///         let (tile, i) = (dynamic_shared::<u32>(), thread::index_1d());
///         tile.write(i, values.read(i));
///         thread::sync_threads();
///         values.write(i, tile.read(tile.len() - 1 - i));
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let mut values = device.upload(&[1, 2, 3])?;
/// device.launch(reverse(), warpline::Launch::blocks(1, 3).shared_memory(3 * 4), (&mut values,))?;
/// assert_eq!(values.download()?, [3, 2, 1]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[inline(always)]
pub fn dynamic_shared<T: Pod>() -> Shared<T> {
    const { assert!(align_of::<T>() <= 16 && size_of::<T>() > 0) };
    let len = arch::dynamic_shared_bytes() as usize / size_of::<T>();
    // SAFETY: the launch gave the block this many bytes there.
    unsafe { Shared::from_raw_parts(arch::dynamic_shared_address(), len) }
}
