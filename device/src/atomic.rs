//! Atomic operations on elements of global and shared memory.

use bytemuck::Pod;

use crate::arch::{self, Scope, Update};
use crate::slice::Span;
use crate::slice::space::Writable;

/// How an atomic instruction sees a type.
trait AtomicBits: Copy {
    const ADD: Update;
    fn widen(self) -> u64;
    fn narrow(bits: u64) -> Self;
    fn negated(self) -> Self;
    /// The updates that lower and raise an element to this value.
    fn min_and_max(self) -> [Update; 2];
}

/// The types that have atomic operations: the integers and floats of 32 and 64 bits.
///
/// The operations are relaxed, and atomic for the whole device. [`fence`] orders them. An index
/// out of bounds fails the launch.
///
/// For floats, the least and the greatest are those of `total_cmp`, and the bitwise operations and the
/// comparison work on the bits. A float sum depends on the order of the threads, so its last bits may differ
/// from run to run. In global memory, a sum of `f32` takes subnormal values for zero.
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

const UNSIGNED: [Update; 2] = [Update::Min, Update::Max];
const SIGNED: [Update; 2] = [Update::SignedMin, Update::SignedMax];

macro_rules! words {
    ($($word:ty: $bits:ty, $add:ident, |$value:ident| $negated:expr, $order:expr;)*) => {$(
        impl Atomic for $word {}
        impl AtomicBits for $word {
            const ADD: Update = Update::$add;
            #[inline(always)]
            fn widen(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }
            #[inline(always)]
            fn narrow(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $bits).to_ne_bytes())
            }
            #[inline(always)]
            fn negated(self) -> Self {
                let $value = self;
                $negated
            }
            #[inline(always)]
            fn min_and_max(self) -> [Update; 2] {
                $order(self)
            }
        }
    )*};
}

words! {
    u32: u32, Add, |value| value.wrapping_neg(), |_| UNSIGNED;
    u64: u64, Add, |value| value.wrapping_neg(), |_| UNSIGNED;
    i32: u32, Add, |value| value.wrapping_neg(), |_| SIGNED;
    i64: u64, Add, |value| value.wrapping_neg(), |_| SIGNED;
    f32: u32, FloatAdd, |value| -value, |value: f32| float_order(value.is_sign_negative());
    f64: u64, FloatAdd, |value| -value, |value: f64| float_order(value.is_sign_negative());
}

/// The GPU has no atomic minimum of floats. But against a positive float, any float's bits compare as signed
/// integers do. Against a negative one they compare as unsigned integers do, in reverse.
#[inline(always)]
fn float_order(is_negative: bool) -> [Update; 2] {
    if is_negative { [Update::Max, Update::Min] } else { SIGNED }
}

/// Each operation as the instruction and the operand that carry it out, for spans and for `warpline-cuda-std`.
#[allow(missing_docs)]
pub mod operations {
    use super::{Atomic, Update};

    #[inline(always)]
    pub fn to_bits<T: Atomic>(value: T) -> u64 {
        value.widen()
    }

    #[inline(always)]
    pub fn from_bits<T: Atomic>(bits: u64) -> T {
        T::narrow(bits)
    }

    macro_rules! operations {
        ($($name:ident($($parameter:ident),*) = $update:expr, $operand:expr;)*) => {$(
            #[inline(always)]
            pub fn $name<T: Atomic>($($parameter: T),*) -> (Update, u64) {
                ($update, $operand.widen())
            }
        )*};
    }

    operations! {
        add(value) = T::ADD, value;
        sub(value) = T::ADD, value.negated();
        min(value) = value.min_and_max()[0], value;
        max(value) = value.min_and_max()[1], value;
        and(value) = Update::And, value;
        or(value) = Update::Or, value;
        xor(value) = Update::Xor, value;
        exch(value) = Update::Swap, value;
        cas(current, new) = Update::Replace(current.widen()), new;
    }
}

/// Orders this thread's accesses for the whole device.
///
/// To publish data, write it, fence, and set an atomic flag. To take it, see the flag, fence, and read.
#[inline(always)]
pub fn fence() {
    arch::fence(Scope::Device, false);
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident = $operation:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, index: usize, value: T) -> T {
            self.update(index, operations::$operation(value))
        }
    )*};
}

/// Each of these fails the launch if `index` is out of bounds. [`Atomic`] has an example.
impl<T: Atomic, S: Writable> Span<T, S> {
    updates! {
        /// Adds `value` to an element, and returns what it held. Integers wrap.
        atomic_add = add;
        /// Subtracts `value` from an element, and returns what it held. Integers wrap.
        atomic_sub = sub;
        /// Lowers an element to at most `value`, and returns what it held.
        atomic_min = min;
        /// Raises an element to at least `value`, and returns what it held.
        atomic_max = max;
        /// Keeps only the bits of `value` in an element, and returns what it held.
        atomic_and = and;
        /// Sets the bits of `value` in an element, and returns what it held.
        atomic_or = or;
        /// Flips the bits of `value` in an element, and returns what it held.
        atomic_xor = xor;
        /// Sets an element, and returns what it held.
        atomic_swap = exch;
    }

    /// Sets an element to `new` if it holds `expected`, and returns what it held.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_compare_and_swap(self, index: usize, expected: T, new: T) -> T {
        self.update(index, operations::cas(expected, new))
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
    fn update(self, index: usize, (update, operand): (Update, u64)) -> T {
        // SAFETY: `element` checks the index, and the span is aligned for `T`.
        T::narrow(unsafe {
            arch::atomic_update(S::KIND, self.element(index), size_of::<T>(), update, operand)
        })
    }

    #[inline(always)]
    #[track_caller]
    fn element(self, index: usize) -> usize {
        self.check_index(index);
        self.locate(index, size_of::<T>())
    }
}
