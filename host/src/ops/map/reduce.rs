//! The public methods that reduce each row's results of a function.

use bytemuck::Pod;
use warpline_device::function::MapReduction;
use warpline_device::operator::Operator;

use super::input::{Input, check_output};
use super::operand::{Operand, Operands};
use super::{cpu, plan};
use crate::error::Result;
use crate::resident::Shaped;
use crate::runtime::{Buffer, Device, ViewMut};

impl Device {
    /// [`map_with`](Self::map_with) and then [`reduce_rows`](Self::reduce_rows) in one pass, which stores none of the
    /// function's results. A flat buffer is one row.
    ///
    /// The function is your own. [`function_kernels!`](warpline_device::function_kernels) lists its operators, and has
    /// an example. If it takes no operand, give `()`.
    ///
    /// On a GPU and the emulator, this fails if the values' address is no multiple of one value's size.
    pub fn map_reduce_rows<T: Pod + Sync, F: MapReduction<T, O>, O: Operator<F::Output>>(
        &self,
        rows: impl Shaped<T>,
        function: F,
        operand: impl Operand<F::Operand>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        let mut out = self.uninit(rows.shaped().columns.rows.count())?;
        self.map_reduce_rows_into(rows, function, operand, operator, &mut out).map(|()| out)
    }

    /// [`map_reduce_rows`](Self::map_reduce_rows) into an element for each row.
    pub fn map_reduce_rows_into<'b, T: Pod + Sync, F: MapReduction<T, O>, O: Operator<F::Output>>(
        &self,
        rows: impl Shaped<T>,
        function: F,
        operand: impl Operand<F::Operand>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        let (input, out) = (Input::new(self, rows.shaped(), "the input")?, out.into());
        let operands = Operands::new(self, operand.supply(), &input, "the operand")?;
        check_output(self, &out, input.rows.count(), "row")?;
        if out.is_empty() {
            return Ok(());
        }
        if !self.is_cpu() {
            return plan::reduce(
                &function.__kernel(),
                &function.__fused_kernel(operator),
                &input,
                &operands,
                out.bytes(),
            );
        }
        cpu::reduce(function, operator, &input, &operands, out.host());
        Ok(())
    }
}
