//! Loops over one row, in arrays that the compiler turns into vectors.
//!
//! Each gets the values from the row's start on, and the row's length. Its last vector reaches into the next row, and
//! is masked, because a scalar loop over the rest would take longer than a short row does.

use std::hint::{black_box, select_unpredictable};

use warpline_device::Float;
use warpline_device::kernels::normalize::INVERSE_FACTORIALS;

pub const LANES: usize = 8;
/// Each stretch of this is the mask of a last vector.
const IS_OWN: [i32; 2 * LANES] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];

/// The nearest `T`, which is `f32` or `f64`.
#[inline(always)]
pub fn narrow<T: Float>(value: f64) -> T {
    if size_of::<T>() == 4 { T::from(value as f32) } else { bytemuck::cast(value) }
}

/// Hands `push` the row's values in vectors, with `padding` after the last.
#[inline(always)]
fn for_each_vector<T: Float>(row: &[T], len: usize, padding: T, mut push: impl FnMut([T; LANES])) {
    let (whole, rest) = row[..len].as_chunks();
    for &vector in whole {
        push(vector);
    }
    let mut last = [padding; LANES];
    match row[len - rest.len()..].first_chunk::<LANES>() {
        Some(next) => {
            // If the compiler knew the table, it would work out each lane by itself.
            let is_own = &black_box(&IS_OWN)[LANES - rest.len()..][..LANES];
            for lane in 0..LANES {
                last[lane] = select_unpredictable(is_own[lane] < 0, next[lane], padding);
            }
        }
        None => last = padded(rest, padding),
    }
    push(last);
}

#[cold]
#[inline(never)]
fn padded<T: Float>(rest: &[T], padding: T) -> [T; LANES] {
    std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(padding))
}

#[inline(always)]
fn lanewise<A: Copy, B: Copy>(totals: &mut [A; LANES], vector: [B; LANES], push: impl Fn(A, B) -> A) {
    for lane in 0..LANES {
        totals[lane] = push(totals[lane], vector[lane]);
    }
}

#[inline(always)]
fn of_lanes<A: Copy>(lanes: [A; LANES], combine: impl Fn(A, A) -> A) -> A {
    // Seeing this pattern, the compiler would cut the vectors of the loop before it into pairs.
    let lanes = black_box(lanes);
    let [a, b, c, d] = [0, 1, 2, 3].map(|lane| combine(lanes[lane], lanes[lane + 4]));
    combine(combine(a, c), combine(b, d))
}

/// The greatest value that is not NaN.
#[inline(always)]
pub fn greatest<T: Float>(row: &[T], len: usize) -> T {
    let (least, greater) = (T::from(f32::NEG_INFINITY), |a: T, b: T| if b > a { b } else { a });
    let mut lanes = [least; LANES];
    for_each_vector(
        row,
        len,
        least,
        #[inline(always)]
        |vector| lanewise(&mut lanes, vector, greater),
    );
    of_lanes(lanes, greater)
}

#[inline(always)]
pub fn sum<T: Float>(row: &[T], len: usize) -> T {
    let mut lanes = [T::zeroed(); LANES];
    for_each_vector(
        row,
        len,
        T::zeroed(),
        #[inline(always)]
        |vector| lanewise(&mut lanes, vector, T::add),
    );
    of_lanes(lanes, T::add)
}

/// The sums of the differences to the first value, and of their squares.
#[inline(always)]
pub fn differences<T: Float>(row: &[T], len: usize) -> [f64; 2] {
    let (first, mut sums, mut squares): (f64, _, _) = (row[0].into(), [0.0; LANES], [0.0; LANES]);
    for_each_vector(
        row,
        len,
        row[0],
        #[inline(always)]
        |vector| {
            let mut differences = [first; LANES];
            lanewise(&mut differences, vector, |first, value| value.into() - first);
            lanewise(&mut sums, differences, |sum, difference| sum + difference);
            lanewise(&mut squares, differences, |sum, difference| sum + difference * difference);
        },
    );
    [of_lanes(sums, |a, b| a + b), of_lanes(squares, |a, b| a + b)]
}

/// Writes what `function` makes of each value to the start of `out`. It may overwrite up to a vector after those.
#[inline(always)]
pub fn transform<T: Float>(row: &[T], len: usize, out: &mut [T], function: impl Fn(T) -> T) {
    let vectors = len.div_ceil(LANES).min(row.len().min(out.len()) / LANES);
    for (out, &vector) in out.as_chunks_mut().0[..vectors].iter_mut().zip(row.as_chunks().0) {
        lanewise(out, vector, |_, value| function(value));
        // Without this, the compiler vectorises the loop over vectors once more, which only long rows repay.
        black_box(());
    }
    for at in vectors * LANES..len {
        out[black_box(at)] = function(row[at]);
    }
}

/// Replaces each value, which is at most 0, +infinity or NaN, with its exponential. What would be subnormal becomes 0.
///
/// `exp(x)` is `2^n * exp(r)`, where `n` is the integer nearest to `x / ln(2)`. Taylor's series gives `exp(r)`.
#[inline(always)]
pub fn exponentials<T: Float>(values: &mut [T]) {
    let is_narrow = size_of::<T>() == 4;
    let (least, terms, fraction_bits) = if is_narrow { (-87.0, 7, 23) } else { (-708.0, 13, 52) };
    // The first part of ln(2) has so few bits that its product with `n` is exact.
    let (high, low) = if is_narrow {
        (0.693_359_375, -2.121_944_400_546_905_8e-4)
    } else {
        (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10)
    };
    // Adding this rounds to an integer, and leaves that in the lowest bits.
    let round = narrow::<T>(1.5 * (1_u64 << fraction_bits) as f64);
    for value in values {
        let x = *value;
        let rounded = x * narrow(std::f64::consts::LOG2_E) + round;
        let r = x - (rounded - round) * narrow(high) - (rounded - round) * narrow(low);
        // The even and the odd terms are two chains, which the processor works on together.
        let [mut even, mut odd] =
            [narrow::<T>(INVERSE_FACTORIALS[terms - 1]), narrow(INVERSE_FACTORIALS[terms])];
        for pair in (0..terms / 2).rev() {
            even = even * (r * r) + narrow(INVERSE_FACTORIALS[2 * pair]);
            odd = odd * (r * r) + narrow(INVERSE_FACTORIALS[2 * pair + 1]);
        }
        let series = even + odd * r;
        let power: T = match is_narrow {
            true => bytemuck::cast((bytemuck::cast::<T, u32>(rounded) << 23).wrapping_add(1.0_f32.to_bits())),
            false => {
                bytemuck::cast((bytemuck::cast::<T, u64>(rounded) << 52).wrapping_add(1.0_f64.to_bits()))
            }
        };
        *value = if x < narrow(least) {
            T::zeroed()
        } else if x > T::zeroed() {
            x
        } else {
            series * power
        };
    }
}
