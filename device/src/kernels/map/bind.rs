//! Joins each built-in function with its kernel and with the CPU's loops.
//!
//! All of this is generic or inlined, so that a program compiles only the functions and widths that it uses.

use core::any::type_name;
use core::marker::PhantomData;
use std::format;
use std::string::String;

use super::arithmetic::{Loop, calculate, compare, is_transcendental, transcend};
use super::convert::convert;
use super::functions::{Calculate, Convert, Repeat, Rescale, Test, Transcend};
use super::kinds::kind;
use crate::function::engine::{KeyRange, MapKernel, on_cpu};
use crate::function::{Binary, Cast, Compare, Mapping, Position, Unary};
use crate::operator::Number;

/// Describes the kernel of `$function` that takes words as wide as `$value`.
macro_rules! by_width {
    ($value:ty, $function:expr, [$byte:ident, $narrow:ident, $wide:ident]) => {
        // SAFETY: only warpline's launch plans get the handle.
        unsafe {
            if const { size_of::<$value>() == 1 } {
                MapKernel::new::<u8, _>($function, super::$byte())
            } else if const { size_of::<$value>() == 4 } {
                MapKernel::new::<u32, _>($function, super::$narrow())
            } else {
                MapKernel::new::<u64, _>($function, super::$wide())
            }
        }
    };
}

fn calculation<T: Number>(opcode: u32) -> MapKernel {
    let kind = kind::<T>();
    if const { T::IS_FLOAT } && is_transcendental(opcode) {
        // SAFETY: only warpline's launch plans get the handle.
        return unsafe {
            if const { size_of::<T>() == 4 } {
                MapKernel::new::<u32, _>(Transcend { opcode, kind }, super::transcend_32())
            } else {
                MapKernel::new::<u64, _>(Transcend { opcode, kind }, super::transcend_64())
            }
        };
    }
    by_width!(T, Calculate { opcode, kind }, [calculate_8, calculate_32, calculate_64])
}

/// The kernel that writes each value's operand of type `T`, and reads no values.
pub fn repetition<T: Number>() -> MapKernel {
    by_width!(T, Repeat, [repeat_8, repeat_32, repeat_64])
}

/// A [`calculation`] on the CPU.
#[inline(always)]
fn calculate_slices<T: Number>(opcode: u32, slices: Slices<T, T>) {
    if is_transcendental(opcode) { transcend(opcode, slices) } else { calculate(opcode, slices) }
}

/// The CPU's loop over some values and their operands.
struct Slices<'a, T, U>(&'a [T], &'a [T], &'a mut [U]);

impl<T: Copy, U> Loop<T, U> for Slices<'_, T, U> {
    #[inline(always)]
    fn cheap(self, function: impl Fn(T, T) -> U) {
        let Self(values, operands, out) = self;
        let (values, operands) = (&values[..out.len()], &operands[..out.len()]);
        for at in 0..out.len() {
            out[at] = function(values[at], operands[at]);
        }
    }

    #[inline(always)]
    fn costly(self, function: impl Fn(T, T) -> U) {
        one_by_one(self, &function);
    }
}

#[inline(never)]
fn one_by_one<T: Copy, U>(slices: Slices<T, U>, function: &dyn Fn(T, T) -> U) {
    slices.cheap(function);
}

fn refusal(function: &dyn core::fmt::Debug, value: &str, needs_floats: bool) -> Option<String> {
    let (wanted, example) = if needs_floats { ("floats", "F64") } else { ("integers", "I64") };
    Some(format!(
        "{function:?} takes {wanted}, but the values are {value}; map them with `Cast::{example}` first"
    ))
}

// SAFETY: the kernel takes words of `T`'s width. Without operands, it gets a scalar that it ignores.
unsafe impl<T: Number> Mapping<T> for Unary {
    type Operand = ();
    type Output = T;

    fn __kernel(self) -> MapKernel {
        calculation::<T>(self.opcode())
    }

    #[inline(always)]
    fn __on_cpu(self, values: &[T], _: &[()], _: Position, out: &mut [T]) {
        calculate_slices(self.opcode(), Slices(values, values, out));
    }

    fn __refusal(self) -> Option<String> {
        let is_taken = T::IS_FLOAT || self.opcode() <= Self::Trunc.opcode();
        if is_taken { None } else { refusal(&self, type_name::<T>(), true) }
    }
}

// SAFETY: the kernel takes words of `T`'s width.
unsafe impl<T: Number> Mapping<T> for Binary {
    type Operand = T;
    type Output = T;

    fn __kernel(self) -> MapKernel {
        calculation::<T>(self.opcode())
    }

    #[inline(always)]
    fn __on_cpu(self, values: &[T], operands: &[T], _: Position, out: &mut [T]) {
        calculate_slices(self.opcode(), Slices(values, operands, out));
    }

    fn __refusal(self) -> Option<String> {
        let is_taken = self != if T::IS_FLOAT { Self::Rem } else { Self::Pow };
        if is_taken { None } else { refusal(&self, type_name::<T>(), !T::IS_FLOAT) }
    }
}

// SAFETY: the kernel takes words of `T`'s width, and gives bytes.
unsafe impl<T: Number> Mapping<T> for Compare {
    type Operand = T;
    type Output = u8;

    fn __kernel(self) -> MapKernel {
        by_width!(T, Test { opcode: self.opcode(), kind: kind::<T>() }, [compare_8, compare_32, compare_64])
    }

    #[inline(always)]
    fn __on_cpu(self, values: &[T], operands: &[T], _: Position, out: &mut [u8]) {
        compare(self.opcode(), Slices(values, operands, out));
    }

    fn __range(self, operand: T) -> Option<KeyRange> {
        Some(KeyRange::of(self, operand))
    }
}

// SAFETY: the kernel takes words of `T`'s width, and gives words of `U`'s.
unsafe impl<T: Number, U: Number> Mapping<T> for Cast<U> {
    type Operand = ();
    type Output = U;

    fn __kernel(self) -> MapKernel {
        let kinds = [kind::<T>(), kind::<U>()];
        if const { size_of::<U>() == 1 } {
            by_width!(T, Convert::<u8>(kinds, PhantomData), [cast_8_to_8, cast_32_to_8, cast_64_to_8])
        } else if const { size_of::<U>() == 4 } {
            by_width!(T, Convert::<u32>(kinds, PhantomData), [cast_8_to_32, cast_32_to_32, cast_64_to_32])
        } else {
            by_width!(T, Convert::<u64>(kinds, PhantomData), [cast_8_to_64, cast_32_to_64, cast_64_to_64])
        }
    }

    #[inline(always)]
    fn __on_cpu(self, values: &[T], _: &[()], _: Position, out: &mut [U]) {
        Slices(values, values, out).cheap(|value, _| convert(value));
    }
}

macro_rules! rescale {
    ($($float:ty: $kernel:ident),*) => {$(
        // SAFETY: the kernel was made for this function and this type.
        unsafe impl Mapping<$float> for Rescale {
            type Operand = [f64; 2];
            type Output = $float;

            #[inline]
            fn __kernel(self) -> MapKernel {
                // SAFETY: only warpline's launch plans get the handle.
                MapKernel::new::<$float, _>(self, unsafe { super::$kernel() })
            }

            #[inline(always)]
            fn __on_cpu(self, values: &[$float], operands: &[[f64; 2]], first: Position, out: &mut [$float]) {
                on_cpu(self, values, operands, first, out);
            }
        }
    )*};
}
rescale!(f32: rescale_f32, f64: rescale_f64);
