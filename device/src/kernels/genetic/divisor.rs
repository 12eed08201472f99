//! Division by a number that the host knows. The GPU's own 64-bit division is a subroutine.

use bytemuck::{Pod, Zeroable};

use crate::genetic::scale;

/// A divisor and its reciprocal.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Divisor {
    value: usize,
    reciprocal: u64,
}

impl Divisor {
    /// Prepares to divide by `value`, which is not 0.
    #[inline]
    pub fn new(value: usize) -> Self {
        Self { value, reciprocal: u64::MAX / value as u64 }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    pub fn divide(self, dividend: usize) -> (usize, usize) {
        // The reciprocal is short by at most 2⁻⁶⁴, so the estimate is short by at most 1.
        let quotient = scale(dividend as u64, self.reciprocal) as usize;
        let rest = dividend - quotient * self.value;
        if rest < self.value { (quotient, rest) } else { (quotient + 1, rest - self.value) }
    }
}
