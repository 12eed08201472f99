//! The conversion between any two types of numbers.

use super::kinds::{SIGNED, kind, same_bits};
use crate::operator::Number;

/// The nearest float, or the integer part within the integer type's range. Nothing is rounded twice.
#[inline(always)]
pub fn convert<T: Number, U: Number>(value: T) -> U {
    let is_narrow = size_of::<U>() <= 4;
    match (T::IS_FLOAT, U::IS_FLOAT) {
        (true, true) if size_of::<T>() == size_of::<U>() => same_bits(value),
        // Most GPUs are slow with `f64`, so an `f32` does not go through it.
        (true, false) if size_of::<T>() == 4 && is_narrow => match kind::<U>() {
            SIGNED => same_bits(same_bits::<T, f32>(value) as i32),
            _ => same_bits((same_bits::<T, f32>(value) as u32).min(U::GREATEST.to_word() as u32)),
        },
        (true, _) => U::from_f64(value.as_f64()),
        (false, true) if !is_narrow => U::from_f64(value.as_f64()),
        (false, true) if kind::<T>() == SIGNED => same_bits(value.to_word() as i64 as f32),
        (false, true) => same_bits(value.to_word() as f32),
        (false, false) if value < T::zeroed() => {
            U::from_word((value.to_word() as i64).max(U::LEAST.to_word() as i64) as u64)
        }
        (false, false) => U::from_word(value.to_word().min(U::GREATEST.to_word())),
    }
}
