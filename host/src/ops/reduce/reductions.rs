//! Reducing all values, rows, groups and columns.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use super::dispatch::Parts;
use crate::error::Result;
use crate::resident::{DeviceJagged3, DeviceRows};
use crate::runtime::{Buffer, Device, View, ViewMut};

impl Device {
    /// Folds all values with `operator`, and waits for the result.
    ///
    /// The operators are [`Sum`](crate::Sum), [`Min`](crate::Min), [`Max`](crate::Max),
    /// [`ArgMin`](crate::ArgMin), [`ArgMax`](crate::ArgMax), [`Xor`](crate::Xor), [`Count`](crate::Count),
    /// [`Mean`](crate::Mean), [`Variance`](crate::Variance), [`Stats`](crate::Stats), and any
    /// [`Operator`](crate::Operator) of your own. On one device, a result has the same bits on every run.
    /// The built-in operators can [leave out NaN](crate::Ignoring).
    ///
    /// On a GPU and the emulator, this and the reductions of rows and groups fail if the values' address is no
    /// multiple of one value's size, which only a [cast](View::cast) or foreign memory can cause.
    ///
    /// ```
    /// use warpline::{ArgMin, Device, Stats, Sum};
    ///
    /// let device = Device::best()?;
    /// let values = device.upload(&[3i32, 1, 4, 1])?;
    /// assert_eq!(device.reduce(&values, Sum)?, 9);
    /// assert_eq!(device.reduce(&values, ArgMin)?, 1);
    /// let summary = device.reduce(&values, Stats)?;
    /// assert_eq!((summary.mean(), summary.max()), (Some(2.25), Some(4)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce<'a, T: Pod + Sync, O: Reduction<T>>(
        &self,
        values: impl Into<View<'a, T>>,
        operator: O,
    ) -> Result<O::Output> {
        let values = values.into();
        self.fetch(|out| self.reduce_into(values, operator, out))
    }

    /// Queues [`reduce`](Self::reduce) into a single element on the device.
    ///
    /// ```
    /// use warpline::{Device, Sum};
    ///
    /// let device = Device::best()?;
    /// let values = device.upload(&[3i32, 1, 4, 1])?;
    /// let mut out = device.zeros(1)?;
    /// device.reduce_into(&values, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [9]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    ///
    /// The output cannot be part of the input:
    ///
    /// ```compile_fail,E0502
    /// let device = warpline::Device::cpu();
    /// let mut values = device.zeros::<f32>(4).unwrap();
    /// device.reduce_into(&values, warpline::Sum, values.slice_mut(..1).unwrap());
    /// ```
    pub fn reduce_into<'a, 'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        values: impl Into<View<'a, T>>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        values.into().reduce_into(self, operator, out.into())
    }

    /// [Reduces](Self::reduce) each row. An index in a result is a column.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// assert_eq!(device.reduce_rows(&rows, Sum)?.download()?, [3, 0, 12]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_rows<T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        rows.by_row().reduce(self, operator)
    }

    /// [`reduce_rows`](Self::reduce_rows) into an element for each row.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// let mut out = device.zeros(rows.rows())?;
    /// device.reduce_rows_into(&rows, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [3, 0, 12]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_rows_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        rows.by_row().reduce_into(self, operator, out.into())
    }

    /// [Reduces](Self::reduce) all values of each group. An index in a result counts the group's values.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Max};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// assert_eq!(device.reduce_groups(&files, Max)?.download()?, [3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_groups<T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        groups.view().by_group().reduce(self, operator)
    }

    /// [`reduce_groups`](Self::reduce_groups) into an element for each group.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Max};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// let mut out = device.zeros(files.groups())?;
    /// device.reduce_groups_into(&files, Max, &mut out)?;
    /// assert_eq!(out.download()?, [3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_groups_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        groups.view().by_group().reduce_into(self, operator, out.into())
    }

    /// [Reduces](Self::reduce) each column, over the rows that are long enough to have it. An index in
    /// a result is a row.
    ///
    /// On a GPU, the first operation on the columns of a [layout](crate::RowLayout) of uneven rows waits, and
    /// allocates an index that the layout keeps. That holds for scans and the `_into` forms too.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Mean};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// assert_eq!(device.reduce_columns(&rows, Mean)?.download()?, [2.5, 2.5, 5.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_columns<T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        rows.by_column().reduce(self, operator)
    }

    /// [`reduce_columns`](Self::reduce_columns) into an element for each column.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Mean};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// let mut out = device.zeros(rows.columns())?;
    /// device.reduce_columns_into(&rows, Mean, &mut out)?;
    /// assert_eq!(out.download()?, [2.5, 2.5, 5.0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_columns_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        rows.by_column().reduce_into(self, operator, out.into())
    }

    /// [Reduces](Self::reduce) each column of each group. [`DeviceJagged3::column_offsets`] cuts the
    /// results into groups. An index in a result is a row of its group.
    ///
    /// The first call on a layout builds an index, as in [`reduce_columns`](Self::reduce_columns), also for even rows.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Sum};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// let sums = device.reduce_group_columns(&files, Sum)?.download()?;
    /// let sums = warpline::Jagged::from_parts(sums, files.column_offsets().to_vec())?;
    /// assert_eq!(sums.to_rows(), [[4, 2], [5, 4]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_group_columns<T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        groups.view().by_group_column().reduce(self, operator)
    }

    /// [`reduce_group_columns`](Self::reduce_group_columns) into an element for each group's column.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Sum};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// let mut out = device.zeros(files.column_offsets()[files.groups()] as usize)?;
    /// device.reduce_group_columns_into(&files, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [4, 2, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_group_columns_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        groups.view().by_group_column().reduce_into(self, operator, out.into())
    }
}
