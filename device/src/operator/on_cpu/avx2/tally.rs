//! The running figures of each lane of a vector. In the end the lanes are joined for a row, or read as columns.

use core::arch::x86_64::*;
use core::marker::PhantomData;

use super::super::figures::{Figures, FromFigures, GREATEST, LEAST, PLACES, SPREAD, SUM, WIDE_SUM};
use super::vector::*;
use crate::operator::Number;
use crate::operator::builtin::Best;
use crate::operator::moments::CountedSum;
use crate::operator::number::Arithmetic;

/// Whether the operator `O` wants any of some figures.
macro_rules! wants {
    ($figures:expr) => {
        const { O::WANTS & ($figures) != 0 }
    };
}
pub(super) use wants;

/// The best value of each lane, and the *mark* that came with it.
///
/// A mark is the number of earlier steps in each byte of the lane. But in rows of anything wider than bytes, it is the
/// value's place in the row in each 32 bits, which is quicker to read.
#[derive(Clone, Copy)]
struct Extreme<const UP: bool, const BY_ROW: bool> {
    values: Vector,
    marks: Vector,
}

const fn marks_are_places<T>(by_row: bool) -> bool {
    by_row && size_of::<T>() > 1
}

/// What the operator `O` wants to know of a row of up to `LEAF` values, or of up to `BLOCK_ROWS` rows.
/// The compiler drops the rest.
///
/// Each lane has a *pivot*: a value of its own or of its row, before which it has none. A value that is left out
/// counts as 0 in the sums, and as the pivot in the rest, where that changes nothing.
pub struct Tally<T, O, const BY_ROW: bool> {
    pivots: Vector,
    /// Floats for a [`SUM`] of them. Else for bytes, see [`push_bytes`](Self::push_bytes); for 64-bit integers their
    /// wrapping sum and that of their upper halves; and for the rest `f64`, in which 32-bit integers add up exactly.
    sums: [Vector; 2],
    /// Two vectors of distances and two of squares, as `f64`; but bytes have their own squares as integers.
    spread: [Vector; 4],
    least: Extreme<false, BY_ROW>,
    greatest: Extreme<true, BY_ROW>,
    /// The marks of the next values.
    marks: Vector,
    nans: Vector,
    marker: PhantomData<(T, O)>,
}

const fn is_long<T: Number>() -> bool {
    size_of::<T>() == 8 && !T::IS_FLOAT
}

impl<const UP: bool, const BY_ROW: bool> Extreme<UP, BY_ROW> {
    avx2! {
        fn push<T: Number, O: FromFigures<T>>(&mut self, values: Vector, marks: Vector) {
            if wants!(PLACES) {
                // Marks only grow, so the greater one is the later.
                let later = _mm256_and_si256(beats::<T, UP>(values, self.values), marks);
                self.marks = match const { marks_are_places::<T>(BY_ROW) } {
                    true => better::<u32, true>(later, self.marks),
                    false => better::<u8, true>(later, self.marks),
                };
            }
            self.values = better::<T, UP>(values, self.values);
        }

        /// The first best value of a row that starts with its pivot, which has the index `first`.
        fn of_row<T: Number, O: FromFigures<T>>(self, row: &[T], first: u64) -> Best {
            let best = best_of::<T, UP>(self.values);
            let mut value: T = lane(&best, 0);
            if wants!(PLACES) {
                let holders = equal::<T>(self.values, best);
                let marks = _mm256_or_si256(self.marks, _mm256_xor_si256(holders, ones()));
                let at = if const { marks_are_places::<T>(BY_ROW) } {
                    lane::<u32>(&best_of::<u32, false>(marks), 0) as usize
                } else {
                    let step = least_byte(marks);
                    let earliest = bits(equal::<u8>(marks, splat(step)));
                    step as usize * lanes::<T>() + earliest.trailing_zeros() as usize
                };
                // Equal floats may differ in the sign of a zero.
                let word = if const { T::IS_FLOAT } { row[at] } else { value }.to_word();
                return Best { word, index: first + at as u64 };
            }
            // The first zero wins, whatever its sign.
            if const { T::IS_FLOAT && O::WANTS & WIDE_SUM == 0 } && value == T::zeroed() {
                value = row.iter().copied().find(|&other| other == value).unwrap_or(value);
            }
            Best { word: value.to_word(), index: 0 }
        }
    }

    #[inline(always)]
    fn of_lane<T: Number, O: FromFigures<T>>(&self, at: usize, index: impl Fn(u8) -> u64) -> Best {
        let index = if wants!(PLACES) { index(lane(&self.marks, at * size_of::<T>())) } else { 0 };
        Best { word: lane::<T>(&self.values, at).to_word(), index }
    }
}

impl<T: Number, O: FromFigures<T>, const BY_ROW: bool> Tally<T, O, BY_ROW> {
    avx2! {
        /// `marks` are those of the pivots.
        pub fn new(pivots: Vector, marks: Vector) -> Self {
            Self {
                pivots,
                sums: [zeros(); 2],
                spread: [zeros(); 4],
                least: Extreme { values: pivots, marks },
                greatest: Extreme { values: pivots, marks },
                marks: match const { marks_are_places::<T>(BY_ROW) } {
                    true if size_of::<T>() == 4 => _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                    true => _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3),
                    false => zeros(),
                },
                nans: zeros(),
                marker: PhantomData,
            }
        }

        /// Takes the lanes of `values` that `mask` has.
        pub fn push(&mut self, values: Vector, mask: Vector) {
            let (or_zeros, or_pivots) = (_mm256_and_si256(values, mask), select(mask, values, self.pivots));
            if const { size_of::<T>() == 1 } {
                self.push_bytes(or_zeros);
            } else {
                if wants!(SUM | WIDE_SUM) {
                    self.push_sums(or_zeros);
                }
                if wants!(SPREAD) {
                    let (values, pivots) = (doubles::<T>(or_pivots), doubles::<T>(self.pivots));
                    let ([a, b], [c, d]) = (distance(values[0], pivots[0]), distance(values[1], pivots[1]));
                    let [e, f, g, h] = self.spread;
                    self.spread = [add::<f64>(e, a), add::<f64>(f, c), add::<f64>(g, b), add::<f64>(h, d)];
                }
            }
            if wants!(LEAST) {
                self.least.push::<T, O>(or_pivots, self.marks);
            }
            if wants!(GREATEST) {
                self.greatest.push::<T, O>(or_pivots, self.marks);
            }
            self.marks = match const { marks_are_places::<T>(BY_ROW) } {
                true => _mm256_add_epi32(self.marks, splat(lanes::<T>() as u32)),
                false => _mm256_sub_epi8(self.marks, ones()),
            };
            if const { T::IS_FLOAT } {
                self.nans = _mm256_or_si256(self.nans, nans::<T>(or_pivots));
            }
        }

        fn push_sums(&mut self, values: Vector) {
            let [first, second] = self.sums;
            self.sums = if const { is_long::<T>() } {
                [add::<u64>(first, values), add::<u64>(second, upper_halves::<T>(values))]
            } else if const { T::IS_FLOAT && O::WANTS & SUM != 0 } {
                [add::<T>(first, values), second]
            } else {
                let [low, high] = doubles::<T>(values);
                [add::<f64>(first, low), add::<f64>(second, high)]
            };
        }

        /// A row has one vector of sums and one of squares. Columns have the sums of their even and their odd lanes
        /// in 16 bits, and the squares of every fourth lane in 32.
        fn push_bytes(&mut self, bytes: Vector) {
            let even = _mm256_and_si256(bytes, _mm256_set1_epi16(0xff));
            let odd = _mm256_srli_epi16::<8>(bytes);
            if const { BY_ROW } {
                self.sums[0] = add::<u64>(self.sums[0], _mm256_sad_epu8(bytes, zeros()));
                let squares = _mm256_add_epi32(_mm256_madd_epi16(even, even), _mm256_madd_epi16(odd, odd));
                self.spread[0] = _mm256_add_epi32(self.spread[0], squares);
                return;
            }
            self.sums = [_mm256_add_epi16(self.sums[0], even), _mm256_add_epi16(self.sums[1], odd)];
            let (even, odd) = (_mm256_mullo_epi16(even, even), _mm256_mullo_epi16(odd, odd));
            let (low, [a, b, c, d]) = (splat(0xffffu32), self.spread);
            self.spread = [
                _mm256_add_epi32(a, _mm256_and_si256(even, low)),
                _mm256_add_epi32(b, _mm256_and_si256(odd, low)),
                _mm256_add_epi32(c, _mm256_srli_epi32::<16>(even)),
                _mm256_add_epi32(d, _mm256_srli_epi32::<16>(odd)),
            ];
        }

        /// Whether a NaN has come that the extremes must report. They cannot, so their values need another loop.
        pub fn has_missed_nan(&self) -> bool {
            // A mean's bounds do not matter once its sum is NaN.
            let matters = wants!(PLACES) || wants!(LEAST | GREATEST) && !wants!(WIDE_SUM);
            // Where there is a sum, a NaN shows in it.
            let [low, high] = self.sums;
            let sums = if const { size_of::<T>() == 4 } { add::<f64>(low, high) } else { low };
            let nans = if wants!(WIDE_SUM) { nans::<f64>(sums) } else { self.nans };
            T::IS_FLOAT && matters && bits(nans) != 0
        }

        /// The state of all lanes, which have taken `count` values of `row`.
        pub fn of_row(&self, row: &[T], first: u64, count: u64) -> O::State {
            let ([first_sums, second_sums], [a, b, c, d]) = (self.sums, self.spread);
            let both =
                |low, high| sum_of::<f64>(if size_of::<T>() == 4 { add::<f64>(low, high) } else { low });
            let mut figures = if const { size_of::<T>() == 1 } {
                let squares = sum_of::<u64>(a);
                of_bytes(count, row[0], sum_of(first_sums), (squares >> 32) + (squares & 0xffff_ffff))
            } else if const { is_long::<T>() } {
                of_longs(count, sum_of(first_sums), sum_of(second_sums))
            } else if const { T::IS_FLOAT && O::WANTS & SUM != 0 } {
                Figures { sum: T::Sum::from_word(sum_of::<T>(first_sums).to_word()), ..Figures::blank(count) }
            } else {
                of_doubles(count, both(first_sums, second_sums))
            };
            if const { size_of::<T>() > 1 && O::WANTS & SPREAD != 0 } {
                figures.pivot = lane(&doubles::<T>(self.pivots)[0], 0);
                (figures.distances, figures.squares) = (both(a, b), both(c, d));
            }
            if wants!(LEAST) {
                figures.least = self.least.of_row::<T, O>(row, first);
            }
            if wants!(GREATEST) {
                figures.greatest = self.greatest.of_row::<T, O>(row, first);
            }
            O::state(figures)
        }
    }

    /// The state of one lane, which has taken `count` values. `index` gives that of a step's values.
    #[inline(always)]
    pub fn of_lane(&self, at: usize, count: u64, index: impl Fn(u8) -> u64) -> O::State {
        let pivot: T = lane(&self.pivots, at);
        let double = |vectors: &[Vector]| lane::<f64>(&vectors[at / 4 % (lanes::<T>() / 4).min(2)], at);
        let mut figures = if const { size_of::<T>() == 1 } {
            let squares = if wants!(SPREAD) { lane::<u32>(&self.spread[at % 4], at / 4) } else { 0 };
            of_bytes(count, pivot, lane::<u16>(&self.sums[at % 2], at / 2).into(), squares.into())
        } else if const { is_long::<T>() } {
            of_longs(count, lane(&self.sums[0], at), lane(&self.sums[1], at))
        } else if const { T::IS_FLOAT && O::WANTS & SUM != 0 } {
            Figures { sum: lane::<T>(&self.sums[0], at).into(), ..Figures::blank(count) }
        } else {
            of_doubles(count, double(&self.sums))
        };
        if const { size_of::<T>() > 1 && O::WANTS & SPREAD != 0 } {
            figures.pivot = pivot.as_f64();
            (figures.distances, figures.squares) = (double(&self.spread[..2]), double(&self.spread[2..]));
        }
        if wants!(LEAST) {
            figures.least = self.least.of_lane::<T, O>(at, &index);
        }
        if wants!(GREATEST) {
            figures.greatest = self.greatest.of_lane::<T, O>(at, &index);
        }
        O::state(figures)
    }
}

#[inline(always)]
fn of_integers<T: Number>(count: u64, sum: i128) -> Figures<T> {
    Figures {
        sum: T::Sum::from_word(sum as u64),
        total: CountedSum::integer(count, sum),
        ..Figures::blank(count)
    }
}

#[inline(always)]
fn of_doubles<T: Number>(count: u64, sum: f64) -> Figures<T> {
    match T::IS_FLOAT {
        true => Figures { total: CountedSum::float(count, sum), ..Figures::blank(count) },
        false => of_integers(count, (sum as i64).into()),
    }
}

/// The sum of the lower halves fits in 64 bits, so it is what the upper ones leave of the wrapping sum.
#[inline(always)]
fn of_longs<T: Number>(count: u64, wrapped: u64, uppers: i64) -> Figures<T> {
    let lowers = wrapped.wrapping_sub((uppers as u64) << 32);
    let total = CountedSum::integer(count, (i128::from(uppers) << 32) + i128::from(lowers));
    Figures { sum: T::Sum::from_word(wrapped), total, ..Figures::blank(count) }
}

/// The bytes' own sum and squares give those about the pivot exactly.
#[inline(always)]
fn of_bytes<T: Number>(count: u64, pivot: T, sum: u64, squares: u64) -> Figures<T> {
    let (pivot, sum) = (pivot.to_word() as i64, sum as i64);
    let distances = sum - count as i64 * pivot;
    let squares = squares as i64 - pivot * (sum + distances);
    let (pivot, distances, squares) = (pivot as f64, distances as f64, squares as f64);
    Figures { pivot, distances, squares, ..of_integers(count, sum.into()) }
}
