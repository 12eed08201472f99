//! The functions on the host, against `std` and against a table from mpmath.

use std::collections::BTreeMap;

use warpline_device::Float;
use warpline_device::math::special;
use warpline_test_kernels::math::{FUNCTIONS, evaluate, in_each_direction, ulps};
use warpline_test_kernels::with_math_functions;

use super::arguments;
use crate::harness::Outcome;

type Call<T> = fn(T, T) -> T;

macro_rules! from_std {
    ($x:ident, $y:ident; $($name:literal, $arguments:literal, $bounds:expr, $call:expr;)*) => {
        /// `std` lacks `rsqrt`, `erf` and `erfc`. For those this is warpline's `f64`, which the table checks.
        #[allow(unused_variables, reason = "most functions have one argument")]
        const STD: &[(Call<f32>, Call<f64>)] = &[$((|$x, $y| $call, |$x, $y| $call)),*];
    };
}

with_math_functions!(from_std);

/// The functions behind `cuda_std::FloatExt`, and their bounds in ulp.
const SPECIAL: [(&str, Call<f64>, f64); 8] = [
    ("sinpi", |x, _| special::sin_cos_pi(x).0, 1.5),
    ("cospi", |x, _| special::sin_cos_pi(x).1, 1.5),
    ("rcbrt", |x, _| special::rcbrt(x), 1.5),
    ("erfcx", |x, _| special::erfcx(x), 3.0),
    ("erfinv", |x, _| special::erfinv(x), 3.0),
    ("erfcinv", |x, _| special::erfcinv(x), 3.0),
    ("norm_cdf", |x, _| special::norm_cdf(x), 3.0),
    ("inv_norm_cdf", |x, _| special::inv_norm_cdf(x), 4.0),
];

/// Whether the bits are equal, or both are NaN.
pub fn same<T: Float>(a: T, b: T) -> bool {
    bytemuck::bytes_of(&a) == bytemuck::bytes_of(&b) || a.is_nan() && b.is_nan()
}

pub fn exact_functions_give_the_bits_of_std() -> Outcome {
    fn check<T: Float>(number: u32, name: &str, std: Call<T>, pairs: Vec<[T; 2]>) {
        for [x, y] in pairs {
            let (found, expected) = (evaluate(number, x, y), std(x, y));
            let may_be_either_zero = matches!(name, "min" | "max") && x == y && found == x;
            assert!(same(found, expected) || may_be_either_zero, "{name}({x:?}, {y:?}) is {found:?}");
        }
    }
    for ((number, function), std) in (0..).zip(FUNCTIONS).zip(STD).filter(|((_, f), _)| f.bounds[0] == 0.0) {
        let (mut singles, mut doubles) = (arguments::of_f32("", 2000), arguments::of_f64("", 2000));
        singles.extend(arguments::special().iter().map(|pair| pair.map(|value| value as f32)));
        singles.extend([[0.5_f32.next_down(), 8388609.0], [8388609.0, 3.0]]);
        doubles.extend(arguments::special());
        doubles.extend([[0.5_f64.next_down(), 1.0], [4503599627370497.0, 3.0]]);
        check(number, function.name, std.0, singles);
        check(number, function.name, std.1, doubles);
    }
    assert!(same(Float::min(0.0, -0.0), -0.0) && same(Float::min(-0.0, 0.0), -0.0));
    assert!(same(Float::max(0.0, -0.0), 0.0) && same(Float::max(-0.0, 0.0), 0.0));
    Ok(())
}

pub fn f32_is_within_its_bounds() -> Outcome {
    for ((number, function), std) in (0..).zip(FUNCTIONS).zip(STD).filter(|((_, f), _)| f.bounds[0] > 0.0) {
        for [x, y] in arguments::of_f32(function.name, 10_000) {
            let error = ulps(evaluate(number, x, y), std.1(x.into(), y.into()));
            assert!(error <= function.bounds[0], "{}({x:?}, {y:?}) is {error} ulp off", function.name);
        }
    }
    Ok(())
}

/// `WARPLINE_MATH_TABLE` can name a longer table from `reference.py`.
pub fn f64_is_within_its_bounds() -> Outcome {
    let longer = std::env::var_os("WARPLINE_MATH_TABLE").map(std::fs::read_to_string).transpose()?;
    let mut worst = BTreeMap::new();
    for line in longer.as_deref().unwrap_or(include_str!("reference.txt")).lines() {
        let (name, numbers) = line.split_once(' ').ok_or("a line has no numbers")?;
        let numbers = numbers.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let &[x, y, nearest, rest] = numbers.as_slice() else { panic!("{line} has not four numbers") };
        let (found, bound) = match FUNCTIONS.iter().position(|function| function.name == name) {
            Some(number) => (evaluate(number as u32, x, y), FUNCTIONS[number].bounds[1]),
            None => {
                let (_, call, bound) = SPECIAL.iter().find(|entry| entry.0 == name).ok_or(name)?;
                (call(x, y), *bound)
            }
        };
        let error = ((found - nearest) / (nearest.abs().next_up() - nearest.abs()) - rest).abs();
        assert!(error <= bound, "{name}({x:?}, {y:?}) is {error} ulp off");
        worst.entry(name).and_modify(|worst| *worst = error.max(*worst)).or_insert(error);
    }
    let inexact = FUNCTIONS.iter().filter(|function| function.bounds[1] > 0.0).count();
    assert_eq!(worst.len(), inexact + SPECIAL.len(), "the table lacks a function");
    if longer.is_some() {
        worst.iter().for_each(|(name, error)| println!("{name:12} {error:.2}"));
    }
    Ok(())
}

pub fn special_values_are_those_of_std() -> Outcome {
    /// Zeros, infinities and NaN must be the same. Other results are checked more closely elsewhere.
    fn agree(found: f64, expected: f64) -> bool {
        same(found, expected) || (found / expected - 1.0).abs() < 1e-4
    }
    for ((number, function), std) in (0..).zip(FUNCTIONS).zip(STD).filter(|((_, f), _)| f.bounds[0] > 0.0) {
        for [x, y] in arguments::special() {
            let name = function.name;
            assert!(agree(evaluate(number, x, y), std.1(x, y)), "f64 {name}({x:?}, {y:?})");
            let (x, y) = (x as f32, y as f32);
            let expected = std.1(x.into(), y.into()) as f32;
            assert!(agree(evaluate(number, x, y).into(), expected.into()), "f32 {name}({x:?}, {y:?})");
        }
    }
    let edges = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let gives = |call: fn(f64) -> f64, results| edges.into_iter().zip(results).all(|(x, y)| same(call(x), y));
    assert!(gives(Float::erf, [0.0, -0.0, 1.0, -1.0, f64::NAN]));
    assert!(gives(Float::erfc, [1.0, 1.0, 0.0, 2.0, f64::NAN]));
    assert!(gives(Float::rsqrt, [f64::INFINITY, f64::NEG_INFINITY, 0.0, f64::NAN, f64::NAN]));
    Ok(())
}

/// A bound of 1 ulp would allow `log10(1000)` to be below 3, which programs do not expect.
pub fn representable_results_are_exact() -> Outcome {
    fn check<T: Float>() {
        for (base, greatest) in [(2.0, 100), (3.0, 15), (10.0, 10)] {
            let (base, mut power) = (T::from(base), T::from(1.0));
            for n in 0..=greatest {
                let exponent = T::from(n as f32);
                assert_eq!((base.powi(n), base.powf(exponent), power.log(base)), (power, power, exponent));
                assert!(base != T::from(2.0) || exponent.exp2() == power && power.log2() == exponent);
                assert!(base != T::from(10.0) || power.log10() == exponent);
                power *= base;
            }
        }
        assert_eq!(T::from(3.0).hypot(T::from(4.0)), T::from(5.0));
        assert_eq!(T::from(-27.0).cbrt(), T::from(-3.0));
    }
    check::<f32>();
    check::<f64>();
    Ok(())
}

pub fn special_functions_at_their_edges() -> Outcome {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    let edges: [&[(f64, f64)]; SPECIAL.len()] = [
        &[(1.0, 0.0), (-1.0, -0.0), (-0.0, -0.0), (1.5, -1.0), (1e300, 0.0), (infinity, nan)],
        &[(0.5, 0.0), (-1.5, 0.0), (3.0, -1.0), (1e300, 1.0), (infinity, nan)],
        &[(-0.0, -infinity), (infinity, 0.0), (8.0, 0.5)],
        &[(0.0, 1.0), (infinity, 0.0), (-30.0, infinity), (-infinity, infinity)],
        &[(-0.0, -0.0), (1.0, infinity), (-1.0, -infinity), (1.5, nan)],
        &[(0.0, infinity), (1.0, 0.0), (2.0, -infinity), (-0.5, nan), (2.5, nan)],
        &[(0.0, 0.5), (infinity, 1.0), (-infinity, 0.0)],
        &[(0.0, -infinity), (0.5, 0.0), (1.0, infinity), (1.5, nan)],
    ];
    for ((name, call, _), edges) in SPECIAL.iter().zip(edges) {
        for &(x, expected) in edges.iter().chain(&[(nan, nan)]) {
            assert!(same(call(x, 0.0), expected), "{name}({x:?}) is {:?}", call(x, 0.0));
        }
    }
    Ok(())
}

/// An `f64` holds the product of two `f32` exactly. A quotient or a root in `f64` is an `f32` only if it is exact.
pub fn directed_rounding_brackets_the_result() -> Outcome {
    for [x, y] in arguments::of_f32("", 3000) {
        let [nearest, down, up, to_zero] = in_each_direction(x, y);
        let (x, y) = (f64::from(x), f64::from(y));
        let sum = if x + y - x == y && x + y - y == x { x + y } else { f64::NAN };
        for (i, exact) in [sum, x * y, x / y, x.sqrt()].into_iter().enumerate().filter(|(_, r)| !r.is_nan()) {
            let is_right = nearest[i] == exact as f32
                && (f64::from(down[i])..=f64::from(up[i])).contains(&exact)
                && up[i] == if f64::from(nearest[i]) == exact { down[i] } else { down[i].next_up() }
                && to_zero[i] == if exact < 0.0 { up[i] } else { down[i] };
            assert!(is_right, "operation {i} of {x:?} and {y:?}");
        }
    }
    Ok(())
}
