//! The public methods that filter.

use warpline_device::function::Mapping;
use warpline_device::function::engine::{KeyRange, Per};
use warpline_device::operator::Number;

use super::kept::Filterable;
use super::{cpu, plan};
use crate::error::{Result, ensure};
use crate::ops::map::{Input, Operand, Operands, Supply, check_output, map_rows};
use crate::resident::{DeviceJagged, RowLayout, Shaped};
use crate::runtime::{Device, View, ViewMut};

impl Device {
    /// Keeps the values whose byte in `mask` is not 0, in their order. Every row and group stays, even if it is left
    /// empty.
    ///
    /// The mask is flat or has the input's shape, as the results of a [`Compare`](crate::Compare) do. It fails unless
    /// there is a byte for each value. Bytes and values are paired by their index, as for an [`Operand`].
    ///
    /// This waits for queued work, and moves four words to the host. Groups take four more, and one for each group.
    ///
    /// ```
    /// use warpline::{Compare, Device, Jagged};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1, 7], vec![2], vec![9, 8]]))?;
    /// let kept = device.filter(&rows, &device.upload(&[1u8, 0, 0, 1, 1])?)?;
    /// assert_eq!(kept.download()?.to_rows(), [vec![1], vec![], vec![9, 8]]);
    /// assert_eq!(device.filter_by(&rows, Compare::Less, 8)?.download()?.to_rows(), [vec![1, 7], vec![2], vec![]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn filter<T: Number, S: Filterable<T>>(&self, rows: S, mask: impl Shaped<u8>) -> Result<S::Kept> {
        self.kept(rows, &mut |values, offsets| self.filter_into(rows, mask, values, offsets))
    }

    /// Queues [`filter`](Self::filter), and does not wait.
    ///
    /// `values` must have room for all of the input's. The kept ones go to its front, and the rest stays as it is.
    /// `offsets` gets the start of each row, and then the number of values that are kept. A flat buffer is one row.
    pub fn filter_into<'b, 'c, T: Number>(
        &self,
        rows: impl Shaped<T>,
        mask: impl Shaped<u8>,
        values: impl Into<ViewMut<'b, T>>,
        offsets: impl Into<ViewMut<'c, u64>>,
    ) -> Result<()> {
        let (input, mask) = (Input::new(self, rows.shaped(), "the input")?, mask.shaped());
        let has_rows = mask.layout.is_some() || mask.columns.rows.count() != 1;
        let mask = Operands::new(self, Supply::Each(Per::Value, mask, has_rows), &input, "the mask")?;
        run(&input, mask.each.as_ref().map(Input::bytes), KeyRange::NOT_ZERO, values.into(), offsets.into())
    }

    /// [`filter`](Self::filter) by a predicate: a [`Compare`](crate::Compare), or a [`Function`](crate::Function) of
    /// your own that gives a `u8`. If that takes no operand, give `()`.
    ///
    /// A comparison with a scalar is part of the filter's one pass. Any other predicate first writes a mask to scratch
    /// memory.
    pub fn filter_by<T: Number, S: Filterable<T>, F: Mapping<T, Output = u8>>(
        &self,
        rows: S,
        predicate: F,
        operand: impl Operand<F::Operand>,
    ) -> Result<S::Kept> {
        self.kept(rows, &mut |values, offsets| {
            by_predicate(
                &Input::new(self, rows.shaped(), "the input")?,
                predicate,
                operand.supply(),
                values,
                offsets,
            )
        })
    }

    /// Queues [`filter_by`](Self::filter_by), with the outputs of [`filter_into`](Self::filter_into).
    pub fn filter_by_into<'b, 'c, T: Number, F: Mapping<T, Output = u8>>(
        &self,
        rows: impl Shaped<T>,
        predicate: F,
        operand: impl Operand<F::Operand>,
        values: impl Into<ViewMut<'b, T>>,
        offsets: impl Into<ViewMut<'c, u64>>,
    ) -> Result<()> {
        let input = Input::new(self, rows.shaped(), "the input")?;
        by_predicate(&input, predicate, operand.supply(), values.into(), offsets.into())
    }

    /// Has `filter` fill new buffers, and makes rows of them.
    fn kept<T: Number, S: Filterable<T>>(&self, rows: S, filter: &mut Filter<T>) -> Result<S::Kept> {
        let parts = rows.shaped();
        let (mut values, mut offsets) =
            (self.uninit(parts.held())?, self.uninit(parts.columns.rows.count().saturating_add(1))?);
        filter(values.view_mut(), offsets.view_mut())?;
        let layout = RowLayout::from_offsets(offsets)?;
        // A result holds on to at most twice the memory that it needs.
        match layout.value_count() {
            len if len >= values.len() / 2 => values.truncate(len),
            len => values = self.copy(values.slice(..len)?)?,
        }
        rows.__kept(DeviceJagged::new(values, layout)?)
    }
}

type Filter<'a, T> = dyn FnMut(ViewMut<T>, ViewMut<u64>) -> Result<()> + 'a;

fn by_predicate<T: Number, F: Mapping<T, Output = u8>>(
    input: &Input,
    predicate: F,
    supply: Supply<F::Operand>,
    values: ViewMut<T>,
    offsets: ViewMut<u64>,
) -> Result<()> {
    if let Supply::Scalar(scalar) = supply
        && let Some(range) = predicate.__range(scalar)
    {
        return run(input, None, range, values, offsets);
    }
    let operands = Operands::new(input.device(), supply, input, "the operand")?;
    let mut mask = input.device().scratch(input.len)?;
    map_rows(input, predicate, &operands, mask.view_mut())?;
    run(input, Some(mask.view()), KeyRange::NOT_ZERO, values, offsets)
}

/// Keeps the values that `mask` marks, or without a mask those in `range`.
fn run<T: Number>(
    input: &Input,
    mask: Option<View<u8>>,
    range: KeyRange,
    values: ViewMut<T>,
    mut offsets: ViewMut<u64>,
) -> Result<()> {
    let (device, room, len) = (input.device(), values.len(), input.len);
    device.check_owns(values.device(), "the output")?;
    ensure!(
        room >= len,
        "the output has {room} elements, but a filter may keep all {len}; give it room for those"
    );
    check_output(device, &offsets, input.rows.count().saturating_add(1), "row, and one more")?;
    if len == 0 {
        return offsets.fill_zero();
    }
    if device.is_cpu() {
        return cpu::filter(input, mask.map(View::host), range, values.host(), offsets.host());
    }
    plan::filter(plan::filter_kernel::<T>(), size_of::<T>(), input, mask, range, values.bytes(), offsets)
}
