//! Keys: unsigned words whose order is that of the sort.
//!
//! A [`Codec`] holds the element type and the direction as run-time values, so one kernel serves all types of a width.
//! An integer's key is `value * scale + bias`, where the scale is 1 or -1. A float's key is the same with its
//! magnitude, and with the scale negated for a negative value. Both zeros so get one key. Every NaN gets the greatest.
//!
//! A sorting network is not stable, and the only equal values that can be told apart are zeros and NaN. A *placed* key
//! gives each of these a key of its own, with the value's place in its low 16 bits:
//!
//! ```text
//! 0x007F0000      0x7FFF0000     0x80000000      0xFFFF0000     0xFFFFFFFF
//! │ negative      │ zeros        │ positive      │ NaN          │ ignored
//! ```

use core::hint::select_unpredictable;
use core::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use crate::operator::Number;
use crate::space::{Space, Writable};
use crate::{Pod, Span, Zeroable, arch};

/// The bits in a digit of a key.
pub const DIGIT_BITS: u32 = 8;
/// The number of different digits.
pub const DIGITS: usize = 1 << DIGIT_BITS;
/// The bits of a placed key that hold a place.
const PLACES: u64 = 0xFFFF;

/// The bits of a value or of a key: `u32` for values of up to 4 bytes, or `u64`.
pub trait Word:
    Pod
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + Into<u64>
    + From<u32>
{
    /// All bits set.
    const MAX: Self;
    /// The highest bit.
    const SIGN: Self;

    /// The low bits.
    fn of(bits: u64) -> Self;
    /// Subtracts, wrapping.
    fn minus(self, other: Self) -> Self;
    /// Multiplies and adds, wrapping.
    fn times_plus(self, factor: Self, addend: Self) -> Self;

    /// The same word, of which the compiler knows nothing. It then leaves later work out of the branch of a load.
    #[inline(always)]
    fn hidden(self) -> Self {
        let bits: u64 = self.into();
        Self::of(if size_of::<Self>() == 4 {
            arch::opaque_32(bits as u32).into()
        } else {
            arch::opaque(bits as usize) as u64
        })
    }

    /// The digit that starts at bit `shift`, a multiple of 8.
    #[inline(always)]
    fn digit(self, shift: u32) -> u32 {
        let bits: u64 = self.into();
        arch::byte_permute(bits as u32, (bits >> 32) as u32, 0x4440 | (shift / DIGIT_BITS))
            & if size_of::<Self>() == 4 { !0 } else { DIGITS as u32 - 1 }
    }

    /// The values of `bytes` from `index` on, if any. The accesses at constant distances from there share one address.
    #[inline(always)]
    fn from_on<S: Space>(bytes: Span<u8, S>, index: u64, is_narrow: bool) -> Span<u8, S> {
        let first = index as usize * if is_narrow { 1 } else { size_of::<Self>() };
        // SAFETY: these bytes are in the span.
        unsafe {
            Span::from_raw_parts(
                arch::opaque(bytes.address().wrapping_add(first)),
                bytes.len().saturating_sub(first),
            )
        }
    }

    /// The value at `index`, which has one byte if `is_narrow`.
    ///
    /// # Safety
    /// `bytes` holds that value, and is aligned for it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn load<S: Space>(bytes: Span<u8, S>, index: usize, is_narrow: bool) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            match is_narrow {
                true => u32::from(bytes.read_unchecked(index)).into(),
                false => bytes.read_packed(index * size_of::<Self>()),
            }
        }
    }

    /// The reverse of [`load`](Self::load).
    ///
    /// # Safety
    /// As for `load`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn store<S: Writable>(self, bytes: Span<u8, S>, index: usize, is_narrow: bool) {
        // SAFETY: passed on to the caller.
        unsafe {
            match is_narrow {
                true => bytes.write_unchecked(index, Into::<u64>::into(self) as u8),
                false => bytes.write_packed(index * size_of::<Self>(), self),
            }
        }
    }
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const MAX: Self = Self::MAX;
            const SIGN: Self = 1 << (Self::BITS - 1);

            #[inline(always)]
            fn of(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn times_plus(self, factor: Self, addend: Self) -> Self {
                self.wrapping_mul(factor).wrapping_add(addend)
            }
        }
    )*};
}
words!(u32, u64);

/// Turns the values of one type into keys for one direction, and back.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Codec {
    /// The size of a value.
    pub bytes: u64,
    /// The bits of a value that sorts last.
    pub last: u64,
    /// All bits of an integer, and all but the sign of a float.
    magnitude: u64,
    /// The greatest magnitude that is not NaN.
    infinity: u64,
    /// For a positive and for a negative value.
    scale: [u64; 2],
    /// The same for both. As two numbers they make two multiplications, which are cheaper than a choice.
    bias: [u64; 2],
    placed_bias: [u64; 2],
    /// One less than a magnitude is above this if it is zero or NaN.
    ordinary: u64,
    /// A placed key's `magnitude` bits are above this if it holds a place.
    unplaced: u64,
    /// A NaN is ignored if the XOR of its bits and `gap` is below `ignore_limit`.
    gap: u64,
    ignore_limit: u64,
    is_signed: u64,
}

impl Codec {
    /// The codec of `T`, which gives ignored values a key above that of NaN.
    #[cfg(not(target_os = "cuda"))]
    pub fn new<T: Number>(is_descending: bool, ignore: crate::operator::Ignore) -> Self {
        let (all, is_wide) = (u64::MAX >> (64 - 8 * size_of::<T>()), size_of::<T>() == 8);
        let (sign, scale) = (all / 2 + 1, if is_descending { u64::MAX } else { 1 });
        let [least, greatest] = [T::LEAST, T::GREATEST].map(|value| value.to_word() & all);
        let bias = if is_descending { greatest } else { least };
        let integer = Self {
            bytes: size_of::<T>() as u64,
            last: if is_descending { least } else { greatest },
            magnitude: u64::MAX,
            infinity: u64::MAX,
            scale: [scale; 2],
            bias: [bias; 2],
            placed_bias: [bias; 2],
            ordinary: u64::MAX,
            unplaced: u64::MAX,
            gap: if is_wide { crate::__gap_bits!(f64) } else { crate::__gap_bits!(f32).into() },
            ignore_limit: crate::operator::Count.ignoring(ignore).limit,
            is_signed: (least != 0).into(),
        };
        if !T::IS_FLOAT {
            return integer;
        }
        let (lower, upper) = (sign - 1 - PLACES, sign - 1);
        Self {
            last: T::from_f64(f64::NAN).to_word(),
            magnitude: sign - 1,
            infinity: greatest,
            scale: [scale, scale.wrapping_neg()],
            bias: [sign; 2],
            placed_bias: if is_descending { [lower, upper] } else { [upper, lower] },
            ordinary: greatest - 1,
            unplaced: lower - 1,
            ..integer
        }
    }

    /// Whether the values are floats.
    #[inline(always)]
    pub fn is_float(&self) -> bool {
        self.magnitude != u64::MAX
    }

    /// 1, as a number that only the running kernel knows.
    #[inline(always)]
    pub fn one(&self) -> u32 {
        (self.scale[0] as u32).wrapping_mul(self.scale[0] as u32)
    }

    /// Whether a value has one byte.
    #[inline(always)]
    pub fn is_narrow<W>(&self) -> bool {
        size_of::<W>() == 4 && self.bytes == 1
    }

    /// Calls `work` with whether a value has one byte. The GPU gets a copy of the work for each answer.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn by_width<W: Word>(&self, mut work: impl FnMut(bool)) {
        let is_narrow = self.is_narrow::<W>();
        match cfg!(target_os = "cuda") && is_narrow {
            true => work(true),
            false => work(is_narrow),
        }
    }

    #[inline(always)]
    pub fn is_nan<W: Word>(&self, value: W) -> bool {
        value & W::of(self.magnitude) > W::of(self.infinity)
    }

    #[inline(always)]
    pub fn ignores<W: Word>(&self, value: W) -> bool {
        self.is_nan(value) & (value ^ W::of(self.gap) < W::of(self.ignore_limit))
    }

    /// The key of a value.
    #[inline(always)]
    pub fn key<W: Word>(&self, value: W) -> W {
        select_unpredictable(self.is_nan(value), W::MAX, self.biased(value, self.bias))
    }

    #[inline(always)]
    fn biased<W: Word>(&self, value: W, bias: [u64; 2]) -> W {
        let magnitude = value & W::of(self.magnitude);
        let key = |side: usize| magnitude.times_plus(W::of(self.scale[side]), W::of(bias[side]));
        select_unpredictable(magnitude == value, key(0), key(1))
    }

    /// The value that has this key, if that is not NaN. A zero is positive.
    #[inline(always)]
    pub fn value<W: Word>(&self, key: W) -> W {
        self.signed(key.minus(W::of(self.bias[0])), 0)
    }

    /// The value whose key lies `distance` from that of a positive zero, and `room` further if it is negative.
    #[inline(always)]
    fn signed<W: Word>(&self, distance: W, room: u64) -> W {
        let value = distance.times_plus(W::of(self.scale[0]), W::of(0));
        let negative = W::SIGN.minus(W::of(room)).minus(value);
        select_unpredictable(value & W::of(self.magnitude) == value, value, negative)
    }

    /// A number that [`is_odd`](Self::is_odd) for the values whose placed keys hold a place: zeros and NaN. The greatest
    /// of several tells whether any is such.
    #[inline(always)]
    pub fn oddness<W: Word>(&self, value: W) -> W {
        (value & W::of(self.magnitude)).minus(W::of(1))
    }

    #[inline(always)]
    pub fn is_odd<W: Word>(&self, oddness: W) -> bool {
        oddness > W::of(self.ordinary)
    }

    /// The placed key of a value that needs no place.
    #[inline(always)]
    pub fn unplaced_key<W: Word>(&self, value: W) -> W {
        self.biased(value, self.placed_bias)
    }

    /// The placed key of a zero or a NaN. `place` is below 65535.
    #[inline(always)]
    pub fn placed_key<W: Word>(&self, value: W, place: u32) -> W {
        let first = select_unpredictable(self.is_nan(value), W::MAX, !W::SIGN) & !W::of(PLACES);
        select_unpredictable(self.ignores(value), W::MAX, first | place.into())
    }

    /// The place that a placed key holds, if any.
    #[inline(always)]
    pub fn place<W: Word>(&self, key: W) -> Option<u32> {
        (key & W::of(self.magnitude) > W::of(self.unplaced)).then_some((key.into() & PLACES) as u32)
    }

    /// The value behind a placed key that holds no place.
    #[inline(always)]
    pub fn unplaced_value<W: Word>(&self, key: W) -> W {
        self.signed(key.minus(W::of(self.placed_bias[0])), PLACES)
    }

    /// Whether a placed key is that of a NaN, ignored or not.
    #[inline(always)]
    pub fn is_placed_nan<W: Word>(&self, key: W) -> bool {
        self.place(key).is_some() && key >= W::SIGN
    }

    /// The value that has this [key](Self::key), of either width, as the nearest `f64`.
    #[inline(always)]
    pub fn key_as_f64(&self, key: u64) -> f64 {
        if self.bytes == 8 { self.as_f64(self.value(key)) } else { self.as_f64(self.value(key as u32)) }
    }

    /// A value as the nearest `f64`.
    #[inline(always)]
    pub fn as_f64<W: Word>(&self, value: W) -> f64 {
        let bits: u64 = value.into();
        match (self.is_float(), self.is_signed != 0, size_of::<W>()) {
            (true, _, 4) => f32::from_bits(bits as u32).into(),
            (true, ..) => f64::from_bits(bits),
            (false, true, 4) => (bits as i32).into(),
            (false, true, _) => bits as i64 as f64,
            (false, false, _) => bits as f64,
        }
    }
}
