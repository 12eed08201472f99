//! The first k values of each row in sorted order.

use warpline_device::operator::Number;

use super::dispatch;
use super::job::{Input, Top};
use super::options::Order;
use crate::error::Result;
use crate::resident::{DeviceJagged, EvenRows, RowLayout, Rows, Shaped};
use crate::runtime::{Device, ViewMut};

impl Device {
    /// The first `k` values of each row as [`sort`](Self::sort) would order them, and their columns. A shorter row gives
    /// all that it has. [`Order::Descending`] gives the greatest values.
    ///
    /// The two results share a layout, with a row for each row of the input. Making it waits for the device.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Order};
    ///
    /// let device = Device::best()?;
    /// let scores = device.upload(Jagged::from(vec![vec![3.0, 9.0, 1.0, 9.0], vec![5.0]]))?;
    /// let (best, columns) = device.top_k(&scores, 2, Order::Descending)?;
    /// assert_eq!(best.download()?.to_rows(), [vec![9.0, 9.0], vec![5.0]]);
    /// assert_eq!(columns.download()?.to_rows(), [vec![1, 3], vec![0]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k<T: Number>(
        &self,
        rows: impl Shaped<T>,
        k: usize,
        order: Order,
    ) -> Result<(DeviceJagged<T>, DeviceJagged<u64>)> {
        let input = self.to_order(&rows, order)?;
        let layout = truncated(input, k)?;
        let (mut values, mut columns) =
            (self.uninit(layout.value_count())?, self.uninit(layout.value_count())?);
        let (k, rows) = (layout.columns(), Rows::Offsets(layout.offsets()));
        dispatch::top(
            input,
            Top { k, rows, values: values.view_mut().bytes(), columns: columns.view_mut() },
        )?;
        Ok((DeviceJagged::new(values, layout.clone())?, DeviceJagged::new(columns, layout)?))
    }

    /// Queues [`top_k`](Self::top_k) into `k` elements for each row, and does not wait.
    ///
    /// The places that a shorter row leaves get the column [`NO_INDEX`](crate::NO_INDEX), and the value that sorts last:
    /// NaN, or else the greatest or least integer.
    pub fn top_k_into<'b, 'c, T: Number>(
        &self,
        rows: impl Shaped<T>,
        k: usize,
        order: Order,
        values: impl Into<ViewMut<'b, T>>,
        columns: impl Into<ViewMut<'c, u64>>,
    ) -> Result<()> {
        let (input, values, columns) = (self.to_order(&rows, order)?, values.into(), columns.into());
        let count = input.rows.count();
        self.check_room(values.device(), values.len(), count.saturating_mul(k), "the output for the values")?;
        self.check_room(
            columns.device(),
            columns.len(),
            count.saturating_mul(k),
            "the output for the columns",
        )?;
        let rows = Rows::Even(EvenRows { count, len: k, pitch: k });
        dispatch::top(input, Top { k, rows, values: values.bytes(), columns })
    }
}

/// The layout of the rows cut to at most `k` values.
fn truncated(input: Input, k: usize) -> Result<RowLayout> {
    let mut lengths = input.device().scratch(input.rows.count())?;
    dispatch::lengths(input, k, lengths.view_mut())?;
    RowLayout::from_lengths(lengths.view())
}
