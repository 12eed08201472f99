//! The public methods that map.

use bytemuck::Pod;
use warpline_device::function::Mapping;

use super::input::{Input, check_output};
use super::operand::{Operand, Operands};
use super::{cpu, plan};
use crate::error::{Error, Result};
use crate::resident::Shaped;
use crate::runtime::{Device, ViewMut};

impl Device {
    /// Applies a function to each value: a [`Unary`](crate::Unary) one, a [`Cast`](crate::Cast), or a
    /// [`Function`](crate::Function) of your own. The results have the shape of the input.
    ///
    /// Fails if a built-in function does not take the values' type, as `Sqrt` does not take integers.
    ///
    /// ```
    /// use warpline::{Binary, Cast, Device, Jagged, Max, PerRow, Unary};
    ///
    /// let device = Device::best()?;
    /// let counts = device.upload(Jagged::from(vec![vec![1, 16], vec![], vec![9]]))?;
    /// let roots = device.map(&device.map(&counts, Cast::F32)?, Unary::Sqrt)?;
    /// let greatest = device.reduce_rows(&roots, Max)?;
    /// let scaled = device.map_with(&roots, Binary::Div, PerRow(&greatest))?;
    /// assert_eq!(scaled.download()?.to_rows(), [vec![0.25, 1.0], vec![], vec![1.0]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn map<T: Pod + Sync, S: Shaped<T>, F: Mapping<T, Operand = ()>>(
        &self,
        rows: S,
        function: F,
    ) -> Result<S::Like<F::Output>> {
        self.map_with(rows, function, ())
    }

    /// [`map`](Self::map) into an element for each value, row after row.
    pub fn map_into<'b, T: Pod + Sync, F: Mapping<T, Operand = ()>>(
        &self,
        rows: impl Shaped<T>,
        function: F,
        out: impl Into<ViewMut<'b, F::Output>>,
    ) -> Result<()> {
        self.map_with_into(rows, function, (), out)
    }

    /// [`map`](Self::map) for a function that takes an [`Operand`] too: a [`Binary`](crate::Binary) one, a
    /// [`Compare`](crate::Compare), or one of your own.
    ///
    /// It also fails unless the operand has an element for each row, column or value.
    pub fn map_with<T: Pod + Sync, S: Shaped<T>, F: Mapping<T>>(
        &self,
        rows: S,
        function: F,
        operand: impl Operand<F::Operand>,
    ) -> Result<S::Like<F::Output>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.map_with_into(rows, function, operand, &mut out)?;
        rows.__like(out)
    }

    /// [`map_with`](Self::map_with) into an element for each value, row after row.
    pub fn map_with_into<'b, T: Pod + Sync, F: Mapping<T>>(
        &self,
        rows: impl Shaped<T>,
        function: F,
        operand: impl Operand<F::Operand>,
        out: impl Into<ViewMut<'b, F::Output>>,
    ) -> Result<()> {
        let input = Input::new(self, rows.shaped(), "the input")?;
        run(&input, function, &Operands::new(self, operand.supply(), &input, "the operand")?, out.into())
    }
}

/// Maps `input`, which holds values of type `T`, with operands of the function's type.
pub(crate) fn run<T: Pod + Sync, F: Mapping<T>>(
    input: &Input,
    function: F,
    operands: &Operands,
    out: ViewMut<F::Output>,
) -> Result<()> {
    if let Some(refusal) = function.__refusal() {
        return Err(Error::invalid(refusal));
    }
    check_output(input.device(), &out, input.len, "value")?;
    if input.len == 0 {
        return Ok(());
    }
    if !input.device().is_cpu() {
        return plan::map(&function.__kernel(), input, operands, out.bytes());
    }
    cpu::map(function, input, operands, out.host());
    Ok(())
}
