//! Kernels in the attribute form, with each kind of parameter.

use core::sync::atomic::{AtomicU32, Ordering};

use half::f16;
use warpline_device::prelude::*;

/// Writes `factor * value` for each value, negated on request.
#[kernel(instances(<f32>, <f64>))]
pub fn scale<T: Float>(values: &[T], factor: &T, negates: bool, out: SliceMut<T>) {
    let i = thread::index_1d();
    if let Some(&value) = values.get(i) {
        out.write(i, if negates { -(*factor * value) } else { *factor * value });
    }
}

/// Each of the first `STEP` threads sums every `STEP`th value.
#[kernel(instances(<3>, <5>))]
pub fn strided_sums<const STEP: usize>(values: Slice<u32>, sums: SliceMut<u32>) {
    let (first, mut sum) = (thread::index_1d(), 0_u32);
    if first < STEP {
        for value in values.into_iter().skip(first).step_by(STEP) {
            sum = sum.wrapping_add(value);
        }
        sums.write(first, sum);
    }
}

/// Counts the bytes by their two low bits. The parameters are patterns.
#[kernel]
pub fn count(bytes: &[u8], [mask, _]: [u8; 2], mut weight: u32, counts: &[AtomicU32]) {
    weight += 1;
    if let Some(byte) = bytes.get(thread::index_1d()) {
        counts[usize::from(byte & mask)].fetch_add(weight, Ordering::Relaxed);
    }
}

/// Applies each atomic operation, with each value, to an element of its own.
#[kernel(instances(<i32>, <i64>, <u32>, <f32>, <f64>))]
pub fn every_atomic<T: warpline_device::Atomic>(values: &[T], figures: SliceMut<T>) {
    if let Some(&value) = values.get(thread::index_1d()) {
        figures.atomic_add(0, value);
        figures.atomic_sub(1, value);
        figures.atomic_min(2, value);
        figures.atomic_max(3, value);
        figures.atomic_and(4, value);
        figures.atomic_or(5, value);
        figures.atomic_xor(6, value);
    }
}

/// Each block reverses as many values as its dynamic shared memory holds, and adds the first to them.
#[kernel]
pub fn reverse_tiles(values: SliceMut<u32>) {
    let (tile, first) = (dynamic_shared::<u32>(), shared_array![u32; 1]);
    let own = values.slice(thread::block_idx_x() as usize * tile.len()..);
    let places = || (thread::block_rank() as usize..tile.len()).step_by(thread::block_size() as usize);
    places().for_each(|place| tile.write(place, own.read(place)));
    if thread::block_rank() == 0 {
        first.write(0, own.read(0));
    }
    thread::sync_threads();
    places()
        .for_each(|place| own.write(place, tile.read(tile.len() - 1 - place).wrapping_add(first.read(0))));
}

/// Writes the remainder of each pair, in both widths.
#[kernel]
pub fn remainders(pairs: &[[f32; 2]], out: SliceMut<[f64; 2]>) {
    if let Some(&[a, b]) = pairs.get(thread::index_1d()) {
        out.write(thread::index_1d(), [(a % b).into(), f64::from(a) * 1e9 % f64::from(b)]);
    }
}

/// Writes the sum, product and quotient of each pair, and their quotient rounded from f32.
#[kernel]
pub fn halves(pairs: &[[f16; 2]], out: SliceMut<[f16; 4]>) {
    if let Some(&[a, b]) = pairs.get(thread::index_1d()) {
        out.write(thread::index_1d(), [a + b, a * b, a / b, f16::from_f32(a.to_f32() * 0.3)]);
    }
}

/// Has methods with the names of a float's, and is not `Copy`.
struct Journal(f32);

impl Journal {
    fn log(&mut self, entry: f32) {
        self.0 += entry;
    }

    fn exp(self) -> f32 {
        self.0
    }

    fn hypot(&self, other: &mut Self) {
        other.0 += self.0;
    }

    fn powf(&self, change: impl Fn(f32) -> f32) -> f32 {
        change(self.0)
    }
}

#[device]
fn damped(x: f32) -> f32 {
    (-x).exp() * x.sin()
}

/// Calls maths methods in each way that the host must redirect, or leave alone.
#[kernel]
pub fn methods(values: &[f32], out: SliceMut<[f32; 7]>) {
    let (i, mut calls, mut journal) = (thread::index_1d(), 0, Journal(1.0));
    let Some(x) = values.get(i) else { return };
    let mut next = || {
        calls += 1;
        i
    };
    let once = values[next()].tanh();
    journal.log(calls as f32);
    let by_path = [*x].map(f32::exp)[0];
    out.write(
        i,
        [x.cos(), once, by_path, x.abs().powf(x.cos()).ln(), x.sin_cos().0, damped(*x), journal.exp()],
    );
}

/// Method calls that mean what they do in plain Rust, though their names are those of a float's.
#[kernel]
#[allow(clippy::unused_unit, reason = "a kernel may spell its result out")]
pub fn plain_calls(out: SliceMut<[f32; 4]>) -> () {
    let (mut journals, mut side) = ([Journal(1.0), Journal(2.0)], 3.0_f32);
    journals[thread::index_1d() % 2].log(4_u8.into());
    let [first, second] = &mut journals;
    first.hypot(second);
    first.hypot(second);
    let grow = |side: &mut f32| {
        *side += 1.0;
        *side
    };
    out.write(0, [second.0, first.powf(|value| value.abs()), side.hypot(grow(&mut side)), <f32>::exp(0.0)]);
}

macro_rules! with_expressions {
    ($sum:expr, $negative:expr, $choice:expr) => {
        /// Computes with expressions that a macro has put in.
        #[kernel]
        pub fn grouped(out: SliceMut<[i32; 3]>) {
            let last = { $choice * 2 };
            out.write(0, [$sum * 2, $negative.pow(2), last]);
        }

        warpline_device::kernel! {
            /// The same, beside the name of a float's method.
            pub fn grouped_in_the_macro(out: SliceMut<[i32; 3]>) {
                let exp = 2;
                out.write(0, [$sum * exp, $negative.pow(2), $choice * exp]);
            }
        }
    };
}
with_expressions!(1 + 2, -3_i32, if thread::index_1d() == 0 { 4 } else { 5 });

macro_rules! namesakes {
    ($($module:ident $value:literal),*) => {$(
        /// Holds a kernel whose name another module has too.
        pub mod $module {
            warpline_device::kernel! {
                /// Writes this module's number.
                pub fn namesake(out: warpline_device::SliceMut<u32>) {
                    out.write(0, $value);
                }
            }
        }
    )*};
}
namesakes!(first 1, second 2);
