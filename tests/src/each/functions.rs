//! What each built-in function computes, for every type and on its edges.

use std::any::type_name;

use warpline::{Binary, Cast, Compare, Device, Unary};

use super::shapes::{Exact, Sample, assert_identical, each_type, exact};
use crate::harness::{Outcome, Trial};
use crate::random;

pub fn tests() -> Vec<Trial> {
    tests![every_device: exact_functions, casts_saturate, transcendental_functions]
}

pub const COMPARISONS: [Compare; 8] = {
    use Compare::*;
    [Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater, AbsLess, AbsGreater]
};

pub fn holds(compare: Compare, x: Exact, y: Exact) -> bool {
    let size = match x {
        Exact::Integer(x) => Exact::Integer(x.abs()),
        Exact::Float(x) => Exact::Float(x.abs()),
    };
    match compare {
        Compare::Less => x < y,
        Compare::LessOrEqual => x <= y,
        Compare::Equal => x == y,
        Compare::NotEqual => x != y,
        Compare::GreaterOrEqual => x >= y,
        Compare::Greater => x > y,
        Compare::AbsLess => size < y,
        _ => size > y,
    }
}

/// A function for floats, if it takes them, and for integers. An `f64` has enough digits to round an `f32`'s result
/// twice.
type Reference<F> = (F, Option<fn(f64, f64) -> f64>, Option<fn(i128, i128) -> i128>);

const BINARY: [Reference<Binary>; 9] = [
    (Binary::Add, Some(|x, y| x + y), Some(|x, y| x + y)),
    (Binary::Sub, Some(|x, y| x - y), Some(|x, y| x - y)),
    (Binary::ReverseSub, Some(|x, y| y - x), Some(|x, y| y - x)),
    (Binary::Mul, Some(|x, y| x * y), Some(i128::wrapping_mul)),
    (Binary::Div, Some(|x, y| x / y), Some(|x, y| x.checked_div(y).unwrap_or(0))),
    (Binary::ReverseDiv, Some(|x, y| y / x), Some(|x, y| y.checked_div(x).unwrap_or(0))),
    (Binary::Rem, None, Some(|x, y| x.checked_rem(y).unwrap_or(0))),
    (Binary::Min, Some(|x, y| if x.is_nan() || x <= y { x } else { y }), Some(i128::min)),
    (Binary::Max, Some(|x, y| if x.is_nan() || x >= y { x } else { y }), Some(i128::max)),
];

const UNARY: [Reference<Unary>; 10] = [
    (Unary::Neg, Some(|x, _| -x), Some(|x, _| -x)),
    (Unary::Abs, Some(|x, _| x.abs()), Some(|x, _| x.abs())),
    (Unary::Square, Some(|x, _| x * x), Some(|x, _| x.wrapping_mul(x))),
    (Unary::Sign, Some(|x, _| if x == 0.0 { x } else { x.signum() }), Some(|x, _| x.signum())),
    (Unary::Floor, Some(|x, _| x.floor()), Some(|x, _| x)),
    (Unary::Ceil, Some(|x, _| x.ceil()), Some(|x, _| x)),
    (Unary::Round, Some(|x, _| x.round_ties_even()), Some(|x, _| x)),
    (Unary::Trunc, Some(|x, _| x.trunc()), Some(|x, _| x)),
    (Unary::Recip, Some(|x, _| 1.0 / x), None),
    (Unary::Sqrt, Some(|x, _| x.sqrt()), None),
];

/// The results for each pair, rounded or wrapped by `fit`, if the function takes their type.
fn expected<F>(
    (_, floats, integers): &Reference<F>,
    pairs: &[(Exact, Exact)],
    fit: fn(Exact) -> Exact,
) -> Option<Vec<Exact>> {
    let result = |pair: &(Exact, Exact)| match *pair {
        (Exact::Float(x), Exact::Float(y)) => floats.map(|function| Exact::Float(function(x, y))),
        (Exact::Integer(x), Exact::Integer(y)) => integers.map(|function| Exact::Integer(function(x, y))),
        _ => None,
    };
    pairs.iter().map(|pair| result(pair).map(fit)).collect()
}

fn exact_functions(device: &Device) -> Outcome {
    fn check<T: Sample>(device: &Device) -> Outcome {
        let (edges, name, fit) = (T::edges(), type_name::<T>(), |number| T::of(number).exact());
        let xs = edges.repeat(edges.len());
        let ys: Vec<T> = (0..xs.len()).map(|at| edges[at / edges.len()]).collect();
        let pairs: Vec<_> = exact(&xs).into_iter().zip(exact(&ys)).collect();
        let (xs, ys) = (device.upload(xs)?, device.upload(ys)?);
        let compare = |found: warpline::Result<Vec<T>>,
                       expected: Option<Vec<Exact>>,
                       function: &dyn std::fmt::Debug| {
            assert_eq!(found.is_ok(), expected.is_some(), "{function:?} of {name}");
            assert_identical(
                &exact(&found.unwrap_or_default()),
                &expected.unwrap_or_default(),
                format_args!("{function:?} of {name}"),
            );
        };
        for reference in &BINARY {
            let found = device.map_with(&xs, reference.0, &ys).and_then(|found| found.download());
            compare(found, expected(reference, &pairs, fit), &reference.0);
        }
        for reference in &UNARY {
            let found = device.map(&xs, reference.0).and_then(|found| found.download());
            compare(found, expected(reference, &pairs, fit), &reference.0);
        }
        for function in COMPARISONS {
            let expected: Vec<u8> = pairs.iter().map(|&(x, y)| holds(function, x, y).into()).collect();
            assert_eq!(device.map_with(&xs, function, &ys)?.download()?, expected, "{function:?} of {name}");
        }
        Ok(())
    }
    each_type!(check: device)
}

fn casts_saturate(device: &Device) -> Outcome {
    fn check<T: Sample, U: Sample>(device: &Device) -> Outcome {
        // A full tile, whose values move in vectors, and the start of another.
        let values = T::edges().repeat(45);
        let expected: Vec<_> = values.iter().map(|value| U::saturating(value.exact()).exact()).collect();
        let found = device.map(&device.upload(values)?, Cast::<U>::default())?.download()?;
        assert_identical(
            &exact(&found),
            &expected,
            format_args!("{} to {}", type_name::<T>(), type_name::<U>()),
        );
        Ok(())
    }
    fn from<T: Sample>(device: &Device) -> Outcome {
        each_type!(check, T: device)
    }
    assert_eq!(device.map(&device.upload(&[-1, 300])?, Cast::U8)?.download()?, [0, 255]);
    each_type!(from: device)
}

fn transcendental_functions(device: &Device) -> Outcome {
    type Standard = fn(f64) -> f64;
    const FUNCTIONS: [(Unary, Standard); 10] = [
        (Unary::Exp, f64::exp),
        (Unary::ExpM1, f64::exp_m1),
        (Unary::Ln, f64::ln),
        (Unary::Ln1p, f64::ln_1p),
        (Unary::Log2, f64::log2),
        (Unary::Log10, f64::log10),
        (Unary::Sin, f64::sin),
        (Unary::Cos, f64::cos),
        (Unary::Tanh, f64::tanh),
        (Unary::Sigmoid, |x| if x < -700.0 { x.exp() } else { 1.0 / (1.0 + (-x).exp()) }),
    ];
    fn check<T: Sample + Into<f64>>(device: &Device, ulp: f64, least: f64) -> Outcome {
        let spread = random::floats(1, 300)
            .into_iter()
            .map(|value| value / 4096.0)
            .chain([709.7, -744.0, 88.7, -103.0]);
        let values: Vec<T> = spread.map(|value| T::of(Exact::Float(value))).chain(T::edges()).collect();
        let uploaded = device.upload(&values)?;
        let compare = |found: Vec<T>, reference: &dyn Fn(f64) -> f64, function: &dyn std::fmt::Debug| {
            for (&x, found) in values.iter().zip(found) {
                let (found, expected): (f64, f64) =
                    (found.into(), T::of(Exact::Float(reference(x.into()))).into());
                let is_near =
                    expected.is_finite() && (found - expected).abs() <= 3.0 * least.max(ulp * expected.abs());
                assert!(
                    is_near || found == expected || found.is_nan() && expected.is_nan(),
                    "{function:?}({x:?}) is {found:e}, not {expected:e}"
                );
            }
        };
        for (function, reference) in FUNCTIONS {
            compare(device.map(&uploaded, function)?.download()?, &reference, &function);
        }
        let powers = device.map_with(&uploaded, Binary::Pow, T::of(Exact::Float(-1.5)))?;
        compare(powers.download()?, &|x| x.powf(-1.5), &Binary::Pow);
        Ok(())
    }
    check::<f32>(device, f32::EPSILON.into(), f32::from_bits(1).into())?;
    check::<f64>(device, f64::EPSILON, f64::from_bits(1))
}
