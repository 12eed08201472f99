//! A user's own functions, for map, filter and fused reductions.

use bytemuck::{Pod, Zeroable};
use warpline_device::function::{Function, Position};
use warpline_device::function_kernels;
use warpline_device::operator::{ArgMax, Sum};

/// Mixes everything that a function can see into one word. It holds a setting of its own.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Mix(pub u64);

impl Function<u32> for Mix {
    type Operand = [u32; 3];
    type Output = u64;

    fn apply(self, value: u32, operand: [u32; 3], at: Position) -> u64 {
        let seen = [operand[0].into(), operand[2].into(), at.row as u64, at.column as u64];
        // A made-up value of 0 would fail the launch here.
        seen.iter().fold(self.0 / u64::from(value), |mixed, &part| {
            (mixed ^ part).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    }
}

function_kernels!(Mix, u32 => mix, Sum => mix_sum, ArgMax => mix_arg_max);

/// A predicate that needs no operand.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OddInEvenColumns;

impl Function<u32> for OddInEvenColumns {
    type Operand = ();
    type Output = u8;

    fn apply(self, value: u32, (): (), at: Position) -> u8 {
        (value % 2 == 1 && at.column.is_multiple_of(2)).into()
    }
}

function_kernels!(OddInEvenColumns, u32 => odd_in_even_columns);

/// The squared distance from the operand, wherever the value lies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SquaredError;

impl Function<f32> for SquaredError {
    type Operand = f32;
    type Output = f32;
    const USES_POSITION: bool = false;

    fn apply(self, value: f32, target: f32, _: Position) -> f32 {
        (value - target) * (value - target)
    }
}

function_kernels!(SquaredError, f32 => squared_error, Sum => squared_error_sum);
