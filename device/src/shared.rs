//! Arrays in shared memory.
//!
//! rustc cannot declare shared memory. Each array is therefore a symbol named after its place in
//! the source and its size, and `warpline-builder` adds the declarations to the PTX.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::arch;
use crate::slice::Shared;

/// An array of `LEN` elements of `T` that a block's threads share: `shared_array![T; LEN]`.
///
/// It yields a [`Shared<T>`](crate::Shared), aligned to 16 bytes, whose content starts out
/// unspecified. Like a `static`, one use of the macro is one array for each size, however often it
/// runs. A kernel's arrays may take 48 KiB in all.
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
/// ```
#[macro_export]
macro_rules! shared_array {
    ($element:ty; $len:expr) => {
        $crate::internal::shared_array::<
            $element,
            { $len },
            { $crate::internal::shared_site(module_path!(), line!(), column!(), stringify!($element; $len)) },
        >()
    };
}

/// The identity and size of one array.
pub trait Site {
    const ID: u64;
    const BYTES: usize;
}

struct Array<T, const LEN: usize, const ID: u64>(PhantomData<T>);

impl<T, const LEN: usize, const ID: u64> Site for Array<T, LEN, ID> {
    const ID: u64 = ID;
    const BYTES: usize = size_of::<[T; LEN]>();
}

/// The array behind one use of [`shared_array!`].
#[inline(always)]
pub fn array<T: Pod, const LEN: usize, const ID: u64>() -> Shared<T> {
    const { assert!(align_of::<T>() <= 16 && size_of::<[T; LEN]>() > 0) };
    // SAFETY: the address is that of a 16-byte-aligned shared array of this size.
    unsafe { Shared::from_raw_parts(arch::shared_address::<Array<T, LEN, ID>>(), LEN) }
}

/// Hashes a place in the source (FNV-1a).
pub const fn site(module: &str, line: u32, column: u32, text: &str) -> u64 {
    const fn mix(mut hash: u64, mut bytes: &[u8]) -> u64 {
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01B3);
            bytes = rest;
        }
        hash
    }
    let hash = mix(mix(0xCBF2_9CE4_8422_2325, module.as_bytes()), text.as_bytes());
    mix(mix(hash, &line.to_le_bytes()), &column.to_le_bytes())
}
