//! A function as the host sees it: a kernel for the launch plans, and a loop for the CPU.

use bytemuck::Pod;

use super::map::Params;
use crate::Kernel;
use crate::function::{Function, Position};
use crate::operator::engine::Settings;

/// The kernel that maps with a function. The types are erased, so that one compiled plan serves every function.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct MapKernel {
    handle: Kernel<Params>,
    /// The function's own bytes, which the kernel takes as its first parameter.
    pub settings: Settings,
    /// The size of one input value.
    pub value_bytes: usize,
    /// Whether the function needs to know the rows.
    pub uses_position: bool,
}

impl MapKernel {
    /// Describes a kernel that was made for `T` and `F`.
    pub fn new<T, F: Function<T>>(function: F, handle: Kernel<Params>) -> Self {
        Self {
            handle,
            settings: pack(function),
            value_bytes: size_of::<T>(),
            uses_position: F::USES_POSITION,
        }
    }

    /// The kernel itself, which checks none of its arguments.
    ///
    /// # Safety
    /// Only warpline's launch plans may launch it.
    pub unsafe fn handle(&self) -> Kernel<Params> {
        self.handle
    }
}

/// The bytes of a function or an operand, as a kernel takes them.
pub fn pack<P: Pod>(value: P) -> Settings {
    const { assert!(size_of::<P>() <= size_of::<Settings>(), "a function or an operand may have 32 bytes") };
    let mut settings = Settings::default();
    bytemuck::bytes_of_mut(&mut settings)[..size_of::<P>()].copy_from_slice(bytemuck::bytes_of(&value));
    settings
}

/// Maps consecutive values of the row that `first` lies in.
#[inline(always)]
pub fn on_cpu<T: Copy, F: Function<T>>(
    function: F,
    values: &[T],
    operands: &[F::Operand],
    first: Position,
    out: &mut [F::Output],
) {
    let (values, operands) = (&values[..out.len()], &operands[..out.len()]);
    for at in 0..out.len() {
        out[at] = function.apply(values[at], operands[at], Position::new(first.row, first.column + at));
    }
}
