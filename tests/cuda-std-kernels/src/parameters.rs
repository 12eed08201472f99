//! Each kind of parameter.

use cuda_std::glam::{Mat4, Vec3};
use cuda_std::prelude::*;

/// Has padding, and is not plain bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mixed {
    pub flag: bool,
    pub wide: f64,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Shape {
    Dot,
    Line(u16),
}

/// Holds a pointer and a lifetime, which a parameter need not spell.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Borrowed<'a>(pub Option<&'a u32>);

/// Hands back more parameters than a tuple has traits for.
#[kernel]
pub unsafe fn parameters(
    byte: u8,
    values: &[u32],
    mut short: i16,
    mixed: Mixed,
    flag: bool,
    none: &[f64],
    huge: u128,
    one: &u32,
    letter: char,
    odd: [u8; 3],
    matrix: Mat4,
    first: *const u32,
    borrowed: Borrowed,
    half: f16,
    out: *mut [f64],
) {
    short -= 1;
    let length = match mixed.shape {
        Shape::Dot => 0,
        Shape::Line(length) => length,
    };
    let integers = [
        i64::from(byte),
        values.len() as i64,
        values[2].into(),
        short.into(),
        mixed.flag.into(),
        length.into(),
        flag.into(),
        none.len() as i64,
        (huge >> 100) as i64,
        (*one).into(),
        letter as i64,
        odd[2].into(),
        (*first).into(),
        borrowed.0.map_or(-1, |&value| value.into()),
    ];
    let floats = [mixed.wide, matrix.transform_point3(Vec3::ONE).y.into(), half.to_f64()];
    for (slot, value) in (*out).iter_mut().zip(integers.map(|value| value as f64).into_iter().chain(floats)) {
        *slot = value;
    }
}
