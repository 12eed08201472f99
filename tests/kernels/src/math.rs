//! Kernels that call each method of `Float`, chosen by a number at run time to keep the code small.

use warpline_device::math::directed::{Directed, Rounding};
use warpline_device::{Float, Slice, SliceMut, kernel, thread};

/// Hands the list of functions to another macro. Each has a name, its number of arguments, its bounds in ulp
/// for `f32` and `f64` as docs/maths.md states them, and a call. A bound of 0 asks for the bits that `std` gives.
///
/// The calls find warpline's methods on a generic type, and `std`'s on a plain `f32` or `f64`.
#[macro_export]
macro_rules! with_math_functions {
    ($then:ident) => {
        $then! { x, y;
            "abs", 1, [0.0, 0.0], x.abs();
            "signum", 1, [0.0, 0.0], x.signum();
            "copysign", 2, [0.0, 0.0], x.copysign(y);
            "min", 2, [0.0, 0.0], x.min(y);
            "max", 2, [0.0, 0.0], x.max(y);
            "floor", 1, [0.0, 0.0], x.floor();
            "ceil", 1, [0.0, 0.0], x.ceil();
            "round", 1, [0.0, 0.0], x.round();
            "round_ties_even", 1, [0.0, 0.0], x.round_ties_even();
            "trunc", 1, [0.0, 0.0], x.trunc();
            "fract", 1, [0.0, 0.0], x.fract();
            "mul_add", 2, [0.0, 0.0], x.mul_add(y, -(x * y));
            "div_euclid", 2, [0.0, 0.0], x.div_euclid(y);
            "rem_euclid", 2, [0.0, 0.0], x.rem_euclid(y);
            "recip", 1, [0.0, 0.0], x.recip();
            "sqrt", 1, [0.0, 0.0], x.sqrt();
            "rsqrt", 1, [1.5, 1.5], x.rsqrt();
            "cbrt", 1, [1.0, 1.0], x.cbrt();
            "hypot", 2, [1.5, 1.5], x.hypot(y);
            "powi", 2, [1.5, 1.5], x.powi(Into::<f64>::into(y) as i32);
            "powf", 2, [1.5, 1.5], x.powf(y);
            "exp", 1, [1.5, 1.0], x.exp();
            "exp2", 1, [1.5, 1.0], x.exp2();
            "exp_m1", 1, [1.0, 1.0], x.exp_m1();
            "ln", 1, [1.0, 1.0], x.ln();
            "log", 2, [1.0, 1.0], x.log(y);
            "log2", 1, [1.5, 1.0], x.log2();
            "log10", 1, [1.0, 1.0], x.log10();
            "ln_1p", 1, [1.0, 1.0], x.ln_1p();
            "sin", 1, [2.0, 1.0], x.sin();
            "cos", 1, [2.0, 1.0], x.cos();
            "tan", 1, [2.0, 1.5], x.tan();
            "sin_cos.0", 1, [2.0, 1.0], x.sin_cos().0;
            "sin_cos.1", 1, [2.0, 1.0], x.sin_cos().1;
            "asin", 1, [1.0, 1.0], x.asin();
            "acos", 1, [1.0, 1.0], x.acos();
            "atan", 1, [1.0, 1.0], x.atan();
            "atan2", 2, [2.0, 2.0], x.atan2(y);
            "sinh", 1, [1.0, 1.0], x.sinh();
            "cosh", 1, [1.0, 1.0], x.cosh();
            "tanh", 1, [1.5, 1.0], x.tanh();
            "asinh", 1, [1.0, 1.0], x.asinh();
            "acosh", 1, [1.0, 1.0], x.acosh();
            "atanh", 1, [1.0, 1.0], x.atanh();
            "erf", 1, [1.5, 1.5], Float::erf(x);
            "erfc", 1, [1.5, 1.5], Float::erfc(x);
        }
    };
}

/// What the list says about a function.
pub struct Function {
    /// The method's name.
    pub name: &'static str,
    /// 1 or 2.
    pub arguments: u32,
    /// The greatest error in ulp, for `f32` and `f64`.
    pub bounds: [f64; 2],
}

macro_rules! declare {
    ($x:ident, $y:ident; $($name:literal, $arguments:literal, $bounds:expr, $call:expr;)*) => {
        /// The functions, by number.
        pub const FUNCTIONS: &[Function] = &[$(Function { name: $name, arguments: $arguments, bounds: $bounds }),*];

        /// Calls warpline's function of this number.
        #[inline(never)]
        pub fn evaluate<T: Float>(number: u32, $x: T, $y: T) -> T {
            let mut numbers = 0..;
            $(if numbers.next() == Some(number) {
                return $call;
            })*
            panic!("no function has this number")
        }
    };
}

with_math_functions!(declare);

/// How many units in the last place `found` is from `exact`. Infinity counts as the float after the greatest.
pub fn ulps(found: f32, exact: f64) -> f64 {
    if found.is_nan() || exact.is_nan() {
        return if found.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY };
    }
    let beyond = f64::from_bits((1023 + 128) << 52);
    let (found, exact) = (f64::from(found).clamp(-beyond, beyond), exact.clamp(-beyond, beyond));
    let exponent = (exact.abs().to_bits() >> 52).clamp(1023 - 126, 1023 + 127);
    (found - exact).abs() / f64::from_bits((exponent - 23) << 52)
}

/// Each approximation, beside the function that it approximates.
fn approximations<T: Float>(x: T, y: T) -> [[T; 2]; 11] {
    [
        [x.sin_approx(), x.sin()],
        [x.cos_approx(), x.cos()],
        [x.exp_approx(), x.exp()],
        [x.exp2_approx(), x.exp2()],
        [x.ln_approx(), x.ln()],
        [x.log2_approx(), x.log2()],
        [x.powf_approx(y), x.powf(y)],
        [x.sqrt_approx(), x.sqrt()],
        [x.rsqrt_approx(), x.rsqrt()],
        [x.recip_approx(), x.recip()],
        [x.div_approx(y), x / y],
    ]
}

/// The sum, product, quotient, root and fused multiply-add, each rounded to nearest, down, up and towards zero.
pub fn in_each_direction<T: Directed>(x: T, y: T) -> [[T; 5]; 4] {
    [Rounding::Nearest, Rounding::Down, Rounding::Up, Rounding::ToZero].map(|rounding| {
        let (sum, product) = (x.add_rounded(y, rounding), x.mul_rounded(y, rounding));
        [sum, product, x.div_rounded(y, rounding), x.sqrt_rounded(rounding), x.fma_rounded(y, -x, rounding)]
    })
}

kernel! {
    /// Applies [`in_each_direction`] to each pair, as `f32` and as `f64`, and writes 20 results of each.
    pub fn directed(arguments: Slice<[f64; 2]>, singles: SliceMut<f32>, doubles: SliceMut<f64>) {
        if let Some([x, y]) = arguments.get(thread::index_1d()) {
            let (narrow, wide) = (in_each_direction(x as f32, y as f32), in_each_direction(x, y));
            for index in 0..20 {
                singles.write(thread::index_1d() * 20 + index, narrow.as_flattened()[index]);
                doubles.write(thread::index_1d() * 20 + index, wide.as_flattened()[index]);
            }
        }
    }

    /// Applies a function to each pair of arguments.
    pub fn evaluate_f32(number: u32, arguments: Slice<[f32; 2]>, out: SliceMut<f32>) {
        if let Some([x, y]) = arguments.get(thread::index_1d()) {
            out.write(thread::index_1d(), evaluate(number, x, y));
        }
    }

    /// Applies a function to each pair of arguments.
    pub fn evaluate_f64(number: u32, arguments: Slice<[f64; 2]>, out: SliceMut<f64>) {
        if let Some([x, y]) = arguments.get(thread::index_1d()) {
            out.write(thread::index_1d(), evaluate(number, x, y));
        }
    }

    /// Writes each approximation and its accurate value: those of `f32`, and last the one of `f64`.
    pub fn approximate(arguments: Slice<[f32; 2]>, out: SliceMut<[f64; 2]>) {
        if let Some([x, y]) = arguments.get(thread::index_1d()) {
            let out = out.slice(thread::index_1d() * 12..);
            for (index, pair) in approximations(x, y).iter().enumerate() {
                out.write(index, pair.map(f64::from));
            }
            out.write(11, [f64::from(x).rsqrt_approx(), f64::from(x).rsqrt()]);
        }
    }

    /// Compares a function of `f32` with that of `f64` at every `stride`-th bit pattern. Raises `worst[0]` to
    /// the greatest error, whose bits as an `f32` are the high half, above those of its argument.
    pub fn sweep(number: u32, stride: u64, worst: SliceMut<u64>) {
        let (mut bits, mut own) = (thread::index_1d() as u64 * stride, 0);
        while bits < 1 << 32 {
            let x = f32::from_bits(bits as u32);
            let error = ulps(evaluate(number, x, 0.0), evaluate(number, f64::from(x), 0.0)) as f32;
            own = own.max(u64::from(error.to_bits()) << 32 | bits);
            bits += thread::count_1d() as u64 * stride;
        }
        worst.atomic_max(0, own);
    }
}
