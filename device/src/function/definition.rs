//! The trait that a user's function implements.

use bytemuck::Pod;

/// Where a value lies among its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The index of the value's row. The rows of all groups are counted together.
    pub row: usize,
    /// The value's index in its row.
    pub column: usize,
}

impl Position {
    /// The position of a row's value, such as for a test of a [`Function`].
    #[inline(always)]
    pub const fn new(row: usize, column: usize) -> Self {
        Self { row, column }
    }
}

/// A way to make a result from each value of type `T`. [`function_kernels!`](crate::function_kernels) makes it
/// usable on every device, and has an example.
///
/// The function itself may hold up to 32 bytes of settings, and its operand up to 32 bytes. A `T` and an output have
/// 1 to 16 bytes. Other sizes do not compile.
pub trait Function<T>: Pod + Send + Sync {
    /// What the caller gives beside each value, such as a number of the value's row. It is `()` if there is nothing.
    type Operand: Pod + Send + Sync;
    /// The result. A predicate gives a `u8`, which is 0 for false.
    type Output: Pod + Send + Sync;

    /// Whether [`apply`](Self::apply) reads its position. If not, it gets an unspecified one, which is faster.
    const USES_POSITION: bool = true;

    /// Whether the function is known to need few registers.
    #[doc(hidden)]
    const __IS_LIGHT: bool = false;

    /// Whether the function looks at the value. If not, a map gives it zeros, and needs no values.
    #[doc(hidden)]
    const __READS_VALUE: bool = true;

    /// The result for one value. It may be called more than once for a value, and in any order.
    fn apply(self, value: T, operand: Self::Operand, at: Position) -> Self::Output;

    /// The results for the four values that a kernel takes together. A built-in function reads its opcode once for all.
    #[doc(hidden)]
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn __apply_four(
        self,
        values: [T; 4],
        operands: [Self::Operand; 4],
        at: [Position; 4],
    ) -> [Self::Output; 4]
    where
        T: Copy,
    {
        let one = |index: usize| self.apply(values[index], operands[index], at[index]);
        [one(0), one(1), one(2), one(3)]
    }
}
