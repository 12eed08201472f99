//! What the Python package needs beyond the public API. It may change in any release.

use warpline_device::kernels::map::repetition;
use warpline_device::operator::Number;

use super::input::{Input, check_output};
use super::operand::{Operand, Operands};
use super::{cpu, plan};
use crate::error::Result;
use crate::resident::RowLayout;
use crate::runtime::{Device, ViewMut};

impl Device {
    /// Writes the operand of each value of `layout`, such as the number of its row.
    #[doc(hidden)]
    pub fn __broadcast<T: Number>(
        &self,
        layout: &RowLayout,
        numbers: impl Operand<T>,
        out: ViewMut<T>,
    ) -> Result<()> {
        self.check_owns(layout.device(), "the layout")?;
        let input = Input::without_values(layout)?;
        let operands = Operands::new(self, numbers.supply(), &input, "the operand")?;
        check_output(self, &out, input.len, "value")?;
        if self.is_cpu() {
            cpu::repeat(&input, &operands, out.host());
        } else if input.len > 0 {
            plan::map(&repetition::<T>(), &input, &operands, out.bytes())?;
        }
        Ok(())
    }
}
