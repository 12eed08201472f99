//! Atomic operations on elements of global and shared memory.

use bytemuck::Pod;

use crate::arch::{self, Update};
use crate::slice::Span;
use crate::slice::space::Writable;

trait AtomicBits {
    fn widen(self) -> u64;
    fn narrow(value: u64) -> Self;
}

/// The types that have atomic operations: `u32` and `u64`.
///
/// The operations are relaxed, and atomic for the whole device. [`fence`] orders them. An index
/// out of bounds fails the launch.
///
/// ```
/// use warpline_device::{Slice, SliceMut, kernel, thread};
///
/// kernel! {
///     /// Counts how often each digit occurs, and finds the greatest.
///     pub fn tally(digits: Slice<u8>, counts: SliceMut<u32>, greatest: SliceMut<u32>) {
///         if let Some(digit) = digits.get(thread::index_1d()) {
///             counts.atomic_add(digit.into(), 1);
///             greatest.atomic_max(0, digit.into());
///         }
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let digits = device.upload(&[2, 0, 2, 2])?;
/// let (mut counts, mut greatest) = (device.zeros(4)?, device.zeros(1)?);
/// device.launch(tally(), digits.len(), (&digits, &mut counts, &mut greatest))?;
/// assert_eq!((counts.download()?, greatest.download()?), (vec![1, 0, 3, 0], vec![2]));
/// # Ok::<(), warpline::Error>(())
/// ```
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait Atomic: Pod + AtomicBits {}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Atomic for $word {}
        impl AtomicBits for $word {
            #[inline(always)]
            fn widen(self) -> u64 {
                self.into()
            }
            #[inline(always)]
            fn narrow(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
words!(u32, u64);

/// Orders this thread's accesses for the whole device.
///
/// To publish data, write it, fence, and set an atomic flag. To take it, see the flag, fence, and read.
#[inline(always)]
pub fn fence() {
    arch::fence();
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident = $update:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, index: usize, value: T) -> T {
            self.update(index, Update::$update, value)
        }
    )*};
}

/// Each of these fails the launch if `index` is out of bounds. [`Atomic`] has an example.
impl<T: Atomic, S: Writable> Span<T, S> {
    updates! {
        /// Adds `value` to an element, wrapping, and returns what it held.
        atomic_add = Add;
        /// Lowers an element to at most `value`, and returns what it held.
        atomic_min = Min;
        /// Raises an element to at least `value`, and returns what it held.
        atomic_max = Max;
        /// Sets the bits of `value` in an element, and returns what it held.
        atomic_or = Or;
        /// Sets an element, and returns what it held.
        atomic_swap = Swap;
    }

    /// Sets an element to `new` if it holds `expected`, and returns what it held.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_compare_and_swap(self, index: usize, expected: T, new: T) -> T {
        self.update(index, Update::Replace(expected.widen()), new)
    }

    /// Reads an element that other threads may be changing.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_load(self, index: usize) -> T {
        // SAFETY: `element` checks the index, and the span is aligned for `T`.
        T::narrow(unsafe { arch::atomic_load(S::KIND, self.element(index), size_of::<T>()) })
    }

    /// Sets an element that other threads may be reading or changing.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_store(self, index: usize, value: T) {
        // SAFETY: `element` checks the index, and the span is aligned for `T`.
        unsafe { arch::atomic_store(S::KIND, self.element(index), size_of::<T>(), value.widen()) }
    }

    #[inline(always)]
    #[track_caller]
    fn update(self, index: usize, update: Update, value: T) -> T {
        // SAFETY: `element` checks the index, and the span is aligned for `T`.
        T::narrow(unsafe {
            arch::atomic_update(S::KIND, self.element(index), size_of::<T>(), update, value.widen())
        })
    }

    #[inline(always)]
    #[track_caller]
    fn element(self, index: usize) -> usize {
        self.check_index(index);
        self.locate(index, size_of::<T>())
    }
}
