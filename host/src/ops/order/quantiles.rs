//! Medians and quantiles.

use warpline_device::operator::Number;

use super::dispatch::Parts;
use super::job::Input;
use super::options::{Order, Quantiles};
use crate::data::Per;
use crate::error::Result;
use crate::resident::{DeviceMatrix, Shaped};
use crate::runtime::{Buffer, Device, ViewMut};

impl Device {
    /// Some quantiles of each row, group or column, as a matrix with a row for each of those parts.
    ///
    /// They are interpolated linearly in `f64`, as numpy's are by default. A part that is empty, or that holds a NaN
    /// which is not [ignored](Quantiles::ignoring), gives NaN. Data without groups is one group, and the columns of
    /// groups come in the order of [`reduce_group_columns`](Self::reduce_group_columns).
    ///
    /// Fails if a quantile is not from 0 to 1.
    ///
    /// ```
    /// use warpline::{Device, Ignore, Jagged, Per, Quantiles};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![4.0, 1.0, 3.0, 2.0], vec![7.0, f64::NAN]]))?;
    /// let quartiles = device.quantiles(&rows, Per::Row, &[0.25, 0.75])?.download()?.to_rows();
    /// assert!(quartiles[0] == [1.75, 3.25] && quartiles[1][0].is_nan());
    ///
    /// let medians = device.quantiles(&rows, Per::Column, Quantiles::MEDIAN.ignoring(Ignore::Nan))?;
    /// assert_eq!(medians.download()?.to_rows(), [[5.5], [1.0], [3.0], [2.0]]);
    /// assert_eq!(device.median(rows.values().slice(..3)?, Per::All)?.download()?, [3.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn quantiles<'q, T: Number>(
        &self,
        data: impl Shaped<T>,
        per: Per,
        quantiles: impl Into<Quantiles<'q>>,
    ) -> Result<DeviceMatrix<f64>> {
        let quantiles = quantiles.into();
        let parts = self.parts(&data, per, quantiles)?;
        DeviceMatrix::from_buffer(
            parts.count(),
            quantiles.fractions.len(),
            self.quantiles_of(parts, quantiles)?,
        )
    }

    /// [`quantiles`](Self::quantiles) into an element for each part and quantile, part after part.
    pub fn quantiles_into<'q, 'b, T: Number>(
        &self,
        data: impl Shaped<T>,
        per: Per,
        quantiles: impl Into<Quantiles<'q>>,
        out: impl Into<ViewMut<'b, f64>>,
    ) -> Result<()> {
        let (quantiles, out) = (quantiles.into(), out.into());
        let parts = self.parts(&data, per, quantiles)?;
        self.check_room(
            out.device(),
            out.len(),
            parts.count().saturating_mul(quantiles.fractions.len()),
            "the output",
        )?;
        parts.quantiles(quantiles.fractions, out)
    }

    /// The [quantile](Self::quantiles) 0.5 of each row, group or column.
    pub fn median<T: Number>(&self, data: impl Shaped<T>, per: Per) -> Result<Buffer<f64>> {
        self.quantiles_of(self.parts(&data, per, Quantiles::MEDIAN)?, Quantiles::MEDIAN)
    }

    /// [`median`](Self::median) into an element for each part.
    pub fn median_into<'b, T: Number>(
        &self,
        data: impl Shaped<T>,
        per: Per,
        out: impl Into<ViewMut<'b, f64>>,
    ) -> Result<()> {
        self.quantiles_into(data, per, Quantiles::MEDIAN, out)
    }

    fn parts<'a, T: Number>(
        &self,
        data: &'a impl Shaped<T>,
        per: Per,
        quantiles: Quantiles,
    ) -> Result<Parts<'a>> {
        let shaped = data.shaped();
        self.check_owns(shaped.values.device(), "the input")?;
        quantiles.check()?;
        let input = Input::new(shaped, Order::Ascending, quantiles.ignore);
        Ok(Parts::new(input, per, shaped.columns, shaped.groups))
    }

    fn quantiles_of(&self, parts: Parts, quantiles: Quantiles) -> Result<Buffer<f64>> {
        let mut out = self.uninit(parts.count().saturating_mul(quantiles.fractions.len()))?;
        parts.quantiles(quantiles.fractions, out.view_mut()).map(|()| out)
    }
}
