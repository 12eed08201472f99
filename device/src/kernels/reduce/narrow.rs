//! The narrow sums into which the built-in operators fold a [run](crate::operator::run), and their widening.
//!
//! Bytes have sums of their own, as memory delivers them faster than a GPU converts them to floats.

use bytemuck::{Pod, Zeroable};

use crate::Float;
use crate::operator::builtin::Best;
use crate::operator::moments::{CountedSum, Moments, Total};
use crate::operator::run::{MOST_VALUES, Run};
use crate::operator::summary::Running;
use crate::operator::{Max, Min, NO_INDEX, Number};

/// The place of no value.
const NOWHERE: u32 = u32::MAX;

/// A number, and the sum in which a run of them is exact, or for floats an `f64`.
pub trait Narrow: Number {
    type Total: Pod + core::ops::Add<Output = Self::Total>;

    fn term(self) -> Self::Total;
    fn counted(count: u32, total: Self::Total) -> CountedSum;
}

macro_rules! narrow {
    ($($($type:ty),* => $total:ty, $widen:ident;)*) => {$($(
        impl Narrow for $type {
            type Total = $total;

            #[inline(always)]
            fn term(self) -> $total {
                self.into()
            }
            #[inline(always)]
            fn counted(count: u32, total: $total) -> CountedSum {
                CountedSum::$widen(count.into(), total.into())
            }
        }
    )*)*};
}

narrow! {
    u8 => u32, integer;
    i32, u32 => i64, integer;
    i64, u64 => i128, integer;
    f32, f64 => f64, float;
}

/// Two sums, with no padding that a shuffle would have to carry.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Both<A, B>(A, B);

/// The least or the greatest value so far, and its place.
type Extreme<T> = Both<T, u32>;

#[inline(always)]
fn better<T: Number>(earlier: Extreme<T>, later: Extreme<T>, replaces: fn(T, T) -> bool) -> Extreme<T> {
    let is_later = replaces(later.0, earlier.0) | (earlier.1 == NOWHERE);
    // Choosing between whole structs would put them in local memory.
    Both(if is_later { later.0 } else { earlier.0 }, if is_later { later.1 } else { earlier.1 })
}

#[inline(always)]
fn best<T: Number>(run: impl Run<T>, Both(value, place): Extreme<T>) -> Best {
    Best { word: value.to_word(), index: if place == NOWHERE { NO_INDEX } else { run.index(place) } }
}

/// A byte above its place, so that the least key is the first least byte. With `flip` 255 it is the first greatest.
#[inline(always)]
fn key<T: Number>(byte: T, place: u32, flip: u32) -> u32 {
    const { assert!(MOST_VALUES <= 1 << 24) };
    // A product, as the GPU's multipliers are idle while its logic units are not.
    (byte.to_word() as u32).wrapping_mul((flip | 1) << 24).wrapping_add(flip << 24).wrapping_add(place)
}

#[inline(always)]
fn from_key<T: Number>(key: u32, flip: u32) -> Extreme<T> {
    Both(T::from_word((key >> 24 ^ flip).into()), if key == NOWHERE { NOWHERE } else { key % (1 << 24) })
}

/// The sum of bytes.
#[inline(always)]
pub fn sum_of_bytes<T: Number>(run: impl Run<T>) -> u64 {
    run.fold(0u32, |sum, byte, _| sum + byte.to_word() as u32, |a, b| a + b).into()
}

/// The first least of the values whose bits are XORed with `flip`. For bytes, that is all bits or none.
#[inline(always)]
pub fn least<T: Number>(run: impl Run<T>, flip: u64) -> Best {
    if const { size_of::<T>() == 1 } {
        let push = |least: u32, byte, place| least.min(key(byte, place, flip as u32 & 255));
        return best(run, from_key(run.fold(NOWHERE, push, u32::min), 0));
    }
    let merge = |earlier, later| better(earlier, later, Min::replaces);
    let push = |earlier, value: T, place| merge(earlier, Both(T::from_word(value.to_word() ^ flip), place));
    best(run, run.fold(Both(T::GREATEST, NOWHERE), push, merge))
}

/// What the mean needs.
#[inline(always)]
pub fn total<T: Narrow>(run: impl Run<T>) -> Total {
    let add = |a: Both<u32, T::Total>, b: Both<u32, T::Total>| Both(a.0 + b.0, a.1 + b.1);
    if const { size_of::<T>() == 1 } {
        // The sum of bytes is exact as an `f64`, so their mean needs no bounds.
        let Both(count, sum) = run.fold(Both::zeroed(), |sums, byte, _| add(sums, Both(1, byte.term())), add);
        return Total::new(T::counted(count, sum), T::LEAST, T::GREATEST);
    }
    let merge = |Both(a, Both(low, high)): Both<_, Both<T, T>>,
                 Both(b, Both(least, most)): Both<_, Both<T, T>>| {
        Both(add(a, b), Both(low.lesser(least), high.greater(most)))
    };
    let push = |sums, value: T, _| merge(sums, Both(Both(1, value.term()), Both(value, value)));
    let Both(Both(count, sum), Both(least, greatest)) =
        run.fold(Both(Both::zeroed(), Both(T::GREATEST, T::LEAST)), push, merge);
    Total::new(T::counted(count, sum), least, greatest)
}

/// A count, one of the values, and the sums of the values' distances from it and of their squares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Spread {
    pivot: f64,
    distances: f64,
    squares: f64,
    count: u32,
}

impl Spread {
    /// An outlier as the pivot would multiply the rounding error by the length of the run. So a long run takes the
    /// median of three values, which a lone outlier cannot be.
    #[inline(always)]
    fn empty<T: Number>(run: impl Run<T>) -> Self {
        let median = |[a, b, c]: [T; 3]| a.lesser(b).greater(a.greater(b).lesser(c));
        Self { pivot: run.sample(|_| true, median).as_f64(), ..Self::zeroed() }
    }

    /// Lanes that share a run agree on the pivot beforehand, so merging is adding.
    #[inline(always)]
    fn push<T: Number, R: Run<T>>(self, _: R, value: T) -> Self {
        let pivot = if !R::IS_SHARED && self.count == 0 { value.as_f64() } else { self.pivot };
        let distance = value.as_f64() - pivot;
        // A host may lack the fused instruction.
        let squares = if cfg!(target_os = "cuda") {
            Float::mul_add(distance, distance, self.squares)
        } else {
            self.squares + distance * distance
        };
        Self { pivot, distances: self.distances + distance, squares, count: self.count + 1 }
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        let (distances, squares) = (self.distances + other.distances, self.squares + other.squares);
        Self { distances, squares, count: self.count + other.count, ..other }
    }

    #[inline(always)]
    fn widen(self, total: CountedSum) -> Moments {
        Moments::new(total, if self.count == 0 { 0.0 } else { self.pivot }, self.distances, self.squares)
    }
}

/// The count of bytes, their sum, and the sum of their squares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Powers([u32; 3]);

impl Powers {
    #[inline(always)]
    fn push<T: Number>(self, byte: T) -> Self {
        const { assert!(MOST_VALUES as u64 * 255 * 255 <= u32::MAX as u64) };
        let byte = byte.to_word() as u32;
        self.merge(Self([1, byte, byte * byte]))
    }

    #[inline(always)]
    fn merge(self, Self([count, sum, squares]): Self) -> Self {
        Self([self.0[0] + count, self.0[1] + sum, self.0[2] + squares])
    }

    /// The sums move to a `pivot` among the bytes without rounding.
    #[inline(always)]
    fn widen(self, pivot: u32) -> Moments {
        let [count, sum, squares] = self.0;
        let pivot = if count == 0 { 0 } else { pivot };
        let distances = sum.wrapping_sub(count * pivot);
        let squares = squares.wrapping_sub(pivot.wrapping_mul(sum.wrapping_add(distances)));
        Moments::new(u8::counted(count, sum), pivot.into(), (distances as i32).into(), squares.into())
    }
}

/// What the variance needs, which the sum is not.
#[inline(always)]
pub fn moments<T: Narrow>(run: impl Run<T>) -> Moments {
    if const { size_of::<T>() == 1 } {
        let push = |sums: Both<Powers, u32>, byte: T, _| Both({ sums.0 }.push(byte), byte.to_word() as u32);
        let merge = |a: Both<Powers, u32>, b: Both<Powers, u32>| Both({ a.0 }.merge(b.0), b.1);
        let Both(powers, last) = run.fold(Both::zeroed(), push, merge);
        return powers.widen(last);
    }
    let spread = run.fold(Spread::empty(run), |spread, value, _| spread.push(run, value), Spread::merge);
    spread.widen(T::counted(spread.count, Zeroable::zeroed()))
}

/// Every statistic.
#[inline(always)]
pub fn running<T: Narrow>(run: impl Run<T>) -> Running {
    if const { size_of::<T>() == 1 } {
        type Sums = Both<Powers, [u32; 2]>;
        let keys = |[a, b]: [u32; 2], [c, d]: [u32; 2]| [a.min(c), b.min(d)];
        let push = |sums: Sums, byte: T, place| {
            Both({ sums.0 }.push(byte), keys(sums.1, [key(byte, place, 0), key(byte, place, 255)]))
        };
        let merge = |a: Sums, b: Sums| Both({ a.0 }.merge(b.0), keys(a.1, b.1));
        let Both(powers, [min, max]) = run.fold(Both(Powers::zeroed(), [NOWHERE; 2]), push, merge);
        return Running::new(
            powers.widen(min >> 24),
            best(run, from_key(min, 0)),
            best(run, from_key(max, 255)),
        );
    }
    type Extremes<T> = Both<Extreme<T>, Extreme<T>>;
    type Sums<T> = Both<Both<Spread, <T as Narrow>::Total>, Extremes<T>>;
    let extremes = |a: Extremes<T>, b: Extremes<T>| {
        Both(better(a.0, b.0, Min::replaces), better(a.1, b.1, Max::replaces))
    };
    let push = |Both(Both(spread, sum), both): Sums<T>, value: T, place| {
        let own = Both(value, place);
        Both(Both(spread.push(run, value), sum + value.term()), extremes(both, Both(own, own)))
    };
    let merge = |Both(a, both): Sums<T>, Both(b, other): Sums<T>| {
        Both(Both({ a.0 }.merge(b.0), a.1 + b.1), extremes(both, other))
    };
    let none = Both(Both(T::GREATEST, NOWHERE), Both(T::LEAST, NOWHERE));
    let Both(Both(spread, sum), Both(min, max)) =
        run.fold(Both(Both(Spread::empty(run), Zeroable::zeroed()), none), push, merge);
    Running::new(spread.widen(T::counted(spread.count, sum)), best(run, min), best(run, max))
}
