//! The public methods.

use std::any::TypeId;

use warpline_device::function::Cast;
use warpline_device::kernels::map::{column_rescalings, rescaling};
use warpline_device::kernels::normalize::Method;

use super::real::{Real, ToFloat};
use super::{cpu, plan};
use crate::error::Result;
use crate::ops::map::{AsOperand, Input, Operands, PerColumn, Supply, check_output, map_rows};
use crate::resident::{ByColumn, Columns, Shaped, ShapedParts};
use crate::runtime::{Buffer, Device, Scratch, View, ViewMut};
use crate::sys::parallel;

impl Device {
    /// The softmax of each row: `exp(x)`, divided by the row's sum of those. A flat buffer is one row.
    ///
    /// The row's greatest value is subtracted first, so large values do not overflow. -infinity gives 0. A row that
    /// holds NaN, +infinity, or only -infinity gives NaN throughout.
    ///
    /// ```
    /// use warpline::{Device, Jagged};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1000.0_f64, 1000.0], vec![], vec![1.0, 3.0]]))?;
    /// assert_eq!(device.softmax_rows(&rows)?.download()?[0], [0.5, 0.5]);
    /// assert_eq!(device.log_sum_exp_rows(&rows)?.download()?[1], f64::NEG_INFINITY);
    /// assert!((device.standardize_rows(&rows)?.download()?[2][0] + 1.0).abs() < 1e-15);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn softmax_rows<T: ToFloat, S: Shaped<T>>(&self, rows: S) -> Result<S::Like<T::Float>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.softmax_rows_into(rows, &mut out)?;
        rows.__like(out)
    }

    /// [`softmax_rows`](Self::softmax_rows) into an element for each value, row after row.
    pub fn softmax_rows_into<'b, T: ToFloat>(
        &self,
        rows: impl Shaped<T>,
        out: impl Into<ViewMut<'b, T::Float>>,
    ) -> Result<()> {
        by_row(self, Method::SOFTMAX, rows.shaped(), out.into())
    }

    /// The logarithm of each row's sum of `exp(x)`, without overflow. It is -infinity for an empty row, and NaN for one
    /// that holds NaN. [`softmax_rows`](Self::softmax_rows) has an example.
    pub fn log_sum_exp_rows<T: ToFloat>(&self, rows: impl Shaped<T>) -> Result<Buffer<T::Float>> {
        let mut out = self.uninit(rows.shaped().columns.rows.count())?;
        self.log_sum_exp_rows_into(rows, &mut out).map(|()| out)
    }

    /// [`log_sum_exp_rows`](Self::log_sum_exp_rows) into an element for each row.
    pub fn log_sum_exp_rows_into<'b, T: ToFloat>(
        &self,
        rows: impl Shaped<T>,
        out: impl Into<ViewMut<'b, T::Float>>,
    ) -> Result<()> {
        by_row(self, Method::LOG_SUM_EXP, rows.shaped(), out.into())
    }

    /// Each value's standard score: its distance from its row's mean, divided by the population's standard deviation.
    ///
    /// It stays accurate for a large mean. A row of equal values gives zeros, and one that holds NaN or an infinity
    /// gives NaN throughout. [`softmax_rows`](Self::softmax_rows) has an example.
    pub fn standardize_rows<T: ToFloat, S: Shaped<T>>(&self, rows: S) -> Result<S::Like<T::Float>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.standardize_rows_into(rows, &mut out)?;
        rows.__like(out)
    }

    /// [`standardize_rows`](Self::standardize_rows) into an element for each value, row after row.
    pub fn standardize_rows_into<'b, T: ToFloat>(
        &self,
        rows: impl Shaped<T>,
        out: impl Into<ViewMut<'b, T::Float>>,
    ) -> Result<()> {
        by_row(self, Method::STANDARDIZE, rows.shaped(), out.into())
    }

    /// [Standardizes](Self::standardize_rows) each column, over the rows of all groups that are long enough to have it.
    ///
    /// The first call on a layout of uneven rows builds an index, as in [`reduce_columns`](Self::reduce_columns).
    pub fn standardize_columns<T: ToFloat, S: Shaped<T>>(&self, rows: S) -> Result<S::Like<T::Float>> {
        let mut out = self.uninit(rows.shaped().held())?;
        self.standardize_columns_into(rows, &mut out)?;
        rows.__like(out)
    }

    /// [`standardize_columns`](Self::standardize_columns) into an element for each value, row after row.
    pub fn standardize_columns_into<'b, T: ToFloat>(
        &self,
        rows: impl Shaped<T>,
        out: impl Into<ViewMut<'b, T::Float>>,
    ) -> Result<()> {
        by_column(self, rows.shaped(), out.into())
    }
}

/// A copy of integers as floats. Floats need none.
fn converted<'a, T: ToFloat>(input: &Input<'a>) -> Result<Option<Scratch<'a, T::Float>>> {
    if TypeId::of::<T>() == TypeId::of::<T::Float>() {
        return Ok(None);
    }
    let (device, cast) = (input.device(), Cast::<T::Float>::default());
    let mut floats = device.scratch(input.len)?;
    map_rows::<T, _>(input, cast, &Operands::new(device, Supply::Scalar(()), input, "")?, floats.view_mut())?;
    Ok(Some(floats))
}

fn by_row<T: ToFloat>(
    device: &Device,
    method: Method,
    parts: ShapedParts<T>,
    out: ViewMut<T::Float>,
) -> Result<()> {
    let input = Input::new(device, parts, "the input")?;
    match method {
        Method::LOG_SUM_EXP => check_output(device, &out, input.rows.count(), "row")?,
        _ => check_output(device, &out, input.len, "value")?,
    }
    if out.is_empty() {
        return Ok(());
    }
    let floats = converted::<T>(&input)?;
    let input = input.with_values(floats.as_ref().map_or(input.bytes(), |floats| floats.view().bytes()));
    if !device.is_cpu() {
        return plan::run(&plan::Kernels::of::<T::Float>(), method, &input, out.bytes());
    }
    cpu::run(method, &input, out.host());
    Ok(())
}

fn by_column<T: ToFloat>(device: &Device, parts: ShapedParts<T>, out: ViewMut<T::Float>) -> Result<()> {
    let input = Input::new(device, parts, "the input")?;
    check_output(device, &out, input.len, "value")?;
    if input.len == 0 {
        return Ok(());
    }
    let floats = converted::<T>(&input)?;
    let input = input.with_values(floats.as_ref().map_or(input.bytes(), |floats| floats.view().bytes()));
    let columns =
        ByColumn { values: input.bytes().cast()?, columns: Columns { rows: input.rows, ..parts.columns } };
    let (mut moments, mut rescalings) = (device.scratch(2 * input.longest)?, device.scratch(input.longest)?);
    let (mut means, mut variances) = moments.view_mut().split_at(input.longest)?;
    T::Float::moments(columns, means.view_mut(), variances.view_mut())?;
    column_steps(means.view(), variances.view(), rescalings.view_mut())?;
    let operand = PerColumn(rescalings.view());
    T::Float::rescale(&input, &Operands::new::<[f64; 2]>(device, operand.supply(), &input, "")?, out)
}

fn column_steps(means: View<f64>, variances: View<f64>, out: ViewMut<[f64; 2]>) -> Result<()> {
    const CHUNK: usize = parallel::GRAIN / size_of::<[f64; 2]>();
    if !out.device().is_cpu() {
        return out.device().launch(column_rescalings(), out.len(), (means, variances, out));
    }
    let (means, variances) = (means.host(), variances.host());
    parallel::for_chunks(out.host(), CHUNK, &|chunk, out| {
        (chunk * CHUNK..)
            .zip(out)
            .for_each(|(column, out)| *out = rescaling(means[column], variances[column]));
    });
    Ok(())
}
