//! Scanning all values, rows, groups and columns.

use bytemuck::Pod;
use warpline_device::operator::Reduction;

use super::dispatch::Parts;
use crate::error::Result;
use crate::resident::{DeviceJagged3, DeviceRows};
use crate::runtime::{Buffer, Device, View, ViewMut};

impl Device {
    /// For each value, what [`reduce`](Self::reduce) gives for the values up to and including it.
    ///
    /// ```
    /// use warpline::{Device, Sum};
    ///
    /// let device = Device::best()?;
    /// let values = device.upload(&[3i32, 1, 4, 1])?;
    /// assert_eq!(device.scan(&values, Sum)?.download()?, [3, 4, 8, 9]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan<'a, T: Pod + Sync, O: Reduction<T>>(
        &self,
        values: impl Into<View<'a, T>>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        values.into().scan(self, operator)
    }

    /// [`scan`](Self::scan) into an element for each value.
    ///
    /// ```
    /// use warpline::{Device, Sum};
    ///
    /// let device = Device::best()?;
    /// let values = device.upload(&[3i32, 1, 4, 1])?;
    /// let mut out = device.zeros(values.len())?;
    /// device.scan_into(&values, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [3, 4, 8, 9]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_into<'a, 'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        values: impl Into<View<'a, T>>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        values.into().scan_into(self, operator, out.into())
    }

    /// [Scans](Self::scan) each row. The results lie as the values do.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// assert_eq!(device.scan_rows(&rows, Sum)?.download()?, [1, 3, 4, 7, 12]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_rows<T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        rows.by_row().scan(self, operator)
    }

    /// [`scan_rows`](Self::scan_rows) into an element for each value.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// let mut out = device.zeros(rows.values().len())?;
    /// device.scan_rows_into(&rows, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [1, 3, 4, 7, 12]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_rows_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        rows.by_row().scan_into(self, operator, out.into())
    }

    /// [Scans](Self::scan) all values of each group. The results lie as the values do.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Min};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// assert_eq!(device.scan_groups(&files, Min)?.download()?, [1, 1, 1, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_groups<T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        groups.view().by_group().scan(self, operator)
    }

    /// [`scan_groups`](Self::scan_groups) into an element for each value.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Min};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// let mut out = device.zeros(files.values().len())?;
    /// device.scan_groups_into(&files, Min, &mut out)?;
    /// assert_eq!(out.download()?, [1, 1, 1, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_groups_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        groups.view().by_group().scan_into(self, operator, out.into())
    }

    /// [Scans](Self::scan) down each column, past the rows that lack it. The results lie as the values do.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// assert_eq!(device.scan_columns(&rows, Sum)?.download()?, [1, 2, 5, 5, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_columns<T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        rows.by_column().scan(self, operator)
    }

    /// [`scan_columns`](Self::scan_columns) into an element for each value.
    ///
    /// ```
    /// use warpline::{Device, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1i32, 2], vec![], vec![4, 3, 5]]))?;
    /// let mut out = device.zeros(rows.values().len())?;
    /// device.scan_columns_into(&rows, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [1, 2, 5, 5, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_columns_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        rows: impl DeviceRows<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        rows.by_column().scan_into(self, operator, out.into())
    }

    /// [Scans](Self::scan) down each column of each group. The results lie as the values do.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Sum};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// assert_eq!(device.scan_group_columns(&files, Sum)?.download()?, [1, 2, 4, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_group_columns<T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
    ) -> Result<Buffer<O::Output>> {
        groups.view().by_group_column().scan(self, operator)
    }

    /// [`scan_group_columns`](Self::scan_group_columns) into an element for each value.
    ///
    /// ```
    /// use warpline::{Device, Jagged3, Sum};
    ///
    /// let device = Device::best()?;
    /// let files = device.upload(Jagged3::from(vec![vec![vec![1i32, 2], vec![3]], vec![vec![5, 4]]]))?;
    /// let mut out = device.zeros(files.values().len())?;
    /// device.scan_group_columns_into(&files, Sum, &mut out)?;
    /// assert_eq!(out.download()?, [1, 2, 4, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn scan_group_columns_into<'b, T: Pod + Sync, O: Reduction<T>>(
        &self,
        groups: &DeviceJagged3<T>,
        operator: O,
        out: impl Into<ViewMut<'b, O::Output>>,
    ) -> Result<()> {
        groups.view().by_group_column().scan_into(self, operator, out.into())
    }
}
