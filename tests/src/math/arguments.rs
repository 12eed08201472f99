//! Arguments that reach every path of the functions.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;

/// Every pair of the values at which functions have a rule of their own.
pub fn special() -> Vec<[f64; 2]> {
    let sizes = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 40.0, 1e-40, 1e30, f64::INFINITY];
    let values: Vec<_> = sizes.iter().flat_map(|&size| [size, -size]).chain([f64::NAN]).collect();
    values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y])).collect()
}

/// Seeded pairs for the function `name`, with exponents up to `range`, which is a little past the type's.
fn random(name: &str, range: f64, count: usize) -> Vec<[f64; 2]> {
    let mut random = Rng::with_seed(count as u64);
    let mut pair = || {
        let x = one(&mut random, range);
        // A power of two random numbers is nearly always 0 or infinite, so choose the size of the result.
        let power = (2.0 * random.f64() - 1.0) * range / x.abs().log2();
        match name {
            "powi" => [x, power.clamp(-3e7, 3e7)],
            "powf" => [x, if x < 0.0 { power.round() } else { power }],
            _ if random.bool() => [x, x * (8.0 * random.f64() - 4.0)],
            _ => [x, one(&mut random, range)],
        }
    };
    (0..count).map(|_| pair()).collect()
}

fn one(random: &mut Rng, range: f64) -> f64 {
    let signed = 2.0 * random.f64() - 1.0;
    let size = match random.u32(..8) {
        0 => (signed * range).exp2(),
        1 => (signed * 30.0).exp2(),
        2 => signed * range,
        3 => 1.0 + signed * (-range.sqrt() * 2.0 * random.f64()).exp2(),
        4 => (18.0 * random.f64()).exp2().round() * FRAC_PI_2,
        5 => (signed * 200.0).round() / 2.0,
        6 => signed * 10.0,
        _ => signed * 1.5,
    };
    if random.u32(..3) == 0 { -size.abs() } else { size.abs() }
}

pub fn of_f32(name: &str, count: usize) -> Vec<[f32; 2]> {
    random(name, 152.0, count).iter().map(|pair| pair.map(|value| value as f32)).collect()
}

pub fn of_f64(name: &str, count: usize) -> Vec<[f64; 2]> {
    random(name, 1078.0, count)
}
