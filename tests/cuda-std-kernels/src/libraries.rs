//! Wide and narrow numbers, maths, and other people's `no_std` crates.

use cuda_std::glam::{Quat, Vec3};
use cuda_std::*;
use sha2::{Digest, Sha256};

/// What `wide` writes for a pair.
pub fn wide_results([a, b]: [u128; 2]) -> [u128; 8] {
    let (signed, shift) = ([a as i128, b as i128], b as u32 % 128);
    [
        a.wrapping_mul(b),
        a / b,
        (signed[0] % signed[1]) as u128,
        (signed[0] >> shift) as u128,
        a.checked_mul(b >> 70).unwrap_or(1),
        a.count_ones().into(),
        (a as f64).to_bits().into(),
        (b as f32 * 0.75) as u128,
    ]
}

#[kernel]
pub unsafe fn wide(pairs: &[[u128; 2]], out: *mut [u128; 8]) {
    let index = thread::index_1d() as usize;
    if let Some(&pair) = pairs.get(index) {
        *out.add(index) = wide_results(pair);
    }
}

/// Each thread hashes as many bytes as its index says.
#[kernel]
pub unsafe fn digests(bytes: &[u8], out: *mut [u8; 32]) {
    let index = thread::index_1d() as usize;
    if index <= bytes.len() {
        *out.add(index) = Sha256::digest(&bytes[..index]).into();
    }
}

/// Writes some functions of each value, through each of the ways to call one.
#[kernel]
pub unsafe fn maths(values: &[f32], out: *mut [f32; 10]) {
    let index = thread::index_1d() as usize;
    let Some(&x) = values.get(index) else { return };
    let turned = Quat::from_rotation_z(x) * Vec3::new(3.0, 0.0, 4.0).normalize();
    *out.add(index) = [
        x.sqrt(),
        x.log2(),
        f64::from(x).powf(1.5) as f32,
        x.error_function(),
        x.cospi(),
        intrinsics::fast_expf(x),
        turned.y,
        (f16::from_f32(x) * f16::from_f32(0.5)).to_f32(),
        (bf16::from_f32(x) + bf16::ONE).to_f32(),
        1.0 / x,
    ];
}
