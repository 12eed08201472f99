//! An operator's kernel, as a launch plan sees it.

use super::common::Settings;
use super::scan;
use crate::Kernel;
use crate::operator::Operator;

/// One kernel of an operator, with the sizes that its launch plan needs. The types are erased, so that one
/// compiled plan serves every operator.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct OperatorKernel<P> {
    handle: Kernel<P>,
    /// The operator's own bytes, which the kernel takes as its first parameter.
    pub settings: Settings,
    /// The size of one input value.
    pub value_bytes: usize,
    /// The size of the operator's state.
    pub state_bytes: usize,
    /// The size of one result.
    pub output_bytes: usize,
    /// The number of values that one block of the operator's scan takes.
    pub scan_tile: usize,
    /// Whether a result is known to depend on no index but as a distance from the origin.
    pub is_relative: bool,
}

impl<P: Copy> OperatorKernel<P> {
    /// Describes a kernel that was made for `T` and `O`.
    pub fn new<T, O: Operator<T>>(operator: O, handle: Kernel<P>) -> Self {
        let mut settings = Settings::default();
        bytemuck::bytes_of_mut(&mut settings)[..size_of::<O>()]
            .copy_from_slice(bytemuck::bytes_of(&operator));
        Self {
            handle,
            settings,
            value_bytes: size_of::<T>(),
            state_bytes: size_of::<O::State>(),
            output_bytes: size_of::<O::Output>(),
            scan_tile: scan::tile_len::<T, O>(),
            is_relative: false,
        }
    }

    /// The kernel itself, which checks none of its arguments.
    ///
    /// ```compile_fail,E0133
    /// use warpline_device::operator::{Reduction, Sum};
    /// Reduction::<f32>::rows_kernel(Sum).handle();
    /// ```
    ///
    /// # Safety
    /// Only warpline's launch plans may launch it.
    pub unsafe fn handle(&self) -> Kernel<P> {
        self.handle
    }
}
