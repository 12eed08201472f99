//! Jagged data on a device.

use bytemuck::Pod;
use warpline_device::{Jagged3Mut, Jagged3Ref, JaggedMut, JaggedRef};

use super::column_index::ColumnIndex;
use super::parts::{ByColumn, ByRow, Columns, Groups, Rows, first_columns, last_start, longest_row};
use super::upload::Upload;
use crate::data::{Jagged, Jagged3};
use crate::error::Result;
use crate::runtime::{Arg, Buffer, Device, Sealed, View, ViewMut};
use std::sync::OnceLock;

/// Rows of unequal length on a device: an uploaded [`Jagged`]. The values can change, the lengths not.
///
/// A kernel takes `&rows` as a [`JaggedRef`], and `&mut rows` as a
/// [`JaggedMut`].
///
/// ```
/// use warpline::{Device, Jagged};
///
/// let mut rows = Device::best()?.upload(Jagged::from(vec![vec![1, 2], vec![], vec![3]]))?;
/// rows.values_mut().upload(&[4, 5, 6])?;
/// assert_eq!(rows.download()?.to_rows(), [vec![4, 5], vec![], vec![6]]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceJagged<T> {
    values: Buffer<T>,
    offsets: Buffer<u64>,
    longest: usize,
    last_start: usize,
    index: OnceLock<ColumnIndex>,
}

impl<T: Pod> DeviceJagged<T> {
    fn new(values: Buffer<T>, [longest, last_start]: [usize; 2], offsets: Buffer<u64>) -> Self {
        Self { values, offsets, longest, last_start, index: OnceLock::new() }
    }

    fn all_columns(&self) -> Columns<'_> {
        Columns::of_rows(self.offsets(), self.longest, self.last_start, &self.index)
    }

    /// The device that holds the rows.
    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// The number of rows, empty ones included.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns, which is the length of the longest row.
    pub fn columns(&self) -> usize {
        self.longest
    }

    /// All values, row after row.
    pub fn values(&self) -> View<'_, T> {
        self.values.view()
    }

    /// All values, row after row, for changing them.
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        self.values.view_mut()
    }

    /// Where each row starts in [`values`](Self::values), and then where the last one ends.
    pub fn offsets(&self) -> View<'_, u64> {
        self.offsets.view()
    }

    /// Waits for queued work, and copies the rows to the host.
    pub fn download(&self) -> Result<Jagged<T>> {
        Jagged::from_parts(self.values.download()?, self.offsets.download()?)
    }

    /// [`download`](Self::download), which on the CPU takes no copy.
    pub fn into_host(self) -> Result<Jagged<T>> {
        Jagged::from_parts(self.values.into_host()?, self.offsets.into_host()?)
    }
}

/// Groups of rows on a device: an uploaded [`Jagged3`].
///
/// Operations on rows and columns take it as they take a [`DeviceJagged`], and ignore the groups. A
/// kernel takes `&groups` as a [`Jagged3Ref`], and `&mut groups` as a
/// [`Jagged3Mut`].
///
/// ```
/// use warpline::{Device, Jagged3};
///
/// let files = Jagged3::from(vec![vec![vec![1, 2], vec![3]], vec![], vec![vec![4, 5, 6]]]);
/// let uploaded = Device::best()?.upload(&files)?;
/// assert_eq!((uploaded.groups(), uploaded.rows()), (3, 3));
/// assert_eq!(uploaded.column_offsets(), [0, 2, 2, 5]);
/// assert_eq!(uploaded.download()?, files);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceJagged3<T> {
    rows: DeviceJagged<T>,
    group_offsets: Buffer<u64>,
    /// Where each group starts among the values.
    value_offsets: Buffer<u64>,
    first_columns: Buffer<u64>,
    column_offsets: Vec<u64>,
    index: OnceLock<ColumnIndex>,
}

impl<T: Pod> DeviceJagged3<T> {
    /// Cuts values that are on a device already into rows and groups, as [`Jagged3::from_parts`] does.
    ///
    /// ```
    /// let values = warpline::Device::best()?.upload(&[1, 2, 3])?;
    /// let groups = warpline::DeviceJagged3::from_parts(values, &[0, 2, 3], &[0, 2])?;
    /// assert_eq!(groups.download()?.to_groups(), [[vec![1, 2], vec![3]]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_parts(values: Buffer<T>, row_offsets: &[u64], group_offsets: &[u64]) -> Result<Self> {
        let device = &values.device().clone();
        // Values without a size let the offsets be checked.
        let shape = Jagged3::from_parts(vec![(); values.len()], row_offsets.into(), group_offsets.into())?;
        Self::upload(device, shape, |shape| {
            Ok(DeviceJagged::new(values, measure(row_offsets), device.adopt(shape.into_parts().1)?))
        })
    }

    /// The device that holds the groups.
    pub fn device(&self) -> &Device {
        self.rows.device()
    }

    /// The rows of all groups, one after another.
    pub fn as_jagged(&self) -> &DeviceJagged<T> {
        &self.rows
    }

    /// The number of groups, empty ones included.
    pub fn groups(&self) -> usize {
        self.group_offsets.len() - 1
    }

    /// The number of rows in all groups together.
    pub fn rows(&self) -> usize {
        self.rows.rows()
    }

    /// All values, row after row.
    pub fn values(&self) -> View<'_, T> {
        self.rows.values()
    }

    /// All values, row after row, for changing them.
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        self.rows.values_mut()
    }

    /// The first row of each group, and then the number of rows.
    pub fn group_offsets(&self) -> View<'_, u64> {
        self.group_offsets.view()
    }

    /// Where each group starts among the results of [`Device::reduce_group_columns`], and then
    /// their number. A group has as many columns as its longest row has values.
    pub fn column_offsets(&self) -> &[u64] {
        &self.column_offsets
    }

    /// Waits for queued work, and copies the groups to the host.
    pub fn download(&self) -> Result<Jagged3<T>> {
        Jagged3::from_jagged(self.rows.download()?, self.group_offsets.download()?)
    }

    /// [`download`](Self::download), which on the CPU takes no copy.
    pub fn into_host(self) -> Result<Jagged3<T>> {
        Jagged3::from_jagged(self.rows.into_host()?, self.group_offsets.into_host()?)
    }

    pub(crate) fn by_group(&self) -> ByRow<'_, T> {
        ByRow { values: self.values(), rows: Rows::Offsets(self.value_offsets.view()) }
    }

    pub(crate) fn by_group_column(&self) -> ByColumn<'_, T> {
        let groups = Groups { first_rows: self.group_offsets(), first_columns: self.first_columns.view() };
        let (count, index) = (self.column_offsets[self.groups()] as usize, Some(&self.index));
        ByColumn {
            values: self.values(),
            columns: Columns { groups: Some(groups), count, index, ..self.rows.all_columns() },
        }
    }

    /// Uploads what the groups of `jagged` need, and then has `rows` upload its rows.
    fn upload<U, J: std::borrow::Borrow<Jagged3<U>>>(
        device: &Device,
        jagged: J,
        rows: impl FnOnce(J) -> Result<DeviceJagged<T>>,
    ) -> Result<Self> {
        let (row_offsets, groups) = (jagged.borrow().row_offsets(), jagged.borrow().group_offsets());
        let column_offsets = first_columns(row_offsets, groups);
        Ok(Self {
            group_offsets: device.buffer_from(groups)?,
            value_offsets: device.adopt(groups.iter().map(|&row| row_offsets[row as usize]).collect())?,
            first_columns: device.buffer_from(&column_offsets)?,
            column_offsets,
            index: OnceLock::new(),
            rows: rows(jagged)?,
        })
    }
}

fn measure(offsets: &[u64]) -> [usize; 2] {
    [longest_row(offsets), last_start(offsets)]
}

/// What the operations on rows and columns take: a `&`[`DeviceJagged`], or a `&`[`DeviceJagged3`] without its groups.
///
/// Only warpline implements this trait.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait DeviceRows<T>: AsParts<T> {}

pub(crate) trait AsParts<T> {
    fn by_row(&self) -> ByRow<'_, T>;
    fn by_column(&self) -> ByColumn<'_, T>;
}

impl<T: Pod> DeviceRows<T> for &DeviceJagged<T> {}

impl<T: Pod> AsParts<T> for &DeviceJagged<T> {
    fn by_row(&self) -> ByRow<'_, T> {
        ByRow { values: self.values(), rows: Rows::Offsets(self.offsets()) }
    }

    fn by_column(&self) -> ByColumn<'_, T> {
        ByColumn { values: self.values(), columns: self.all_columns() }
    }
}

impl<T: Pod> DeviceRows<T> for &DeviceJagged3<T> {}

impl<T: Pod> AsParts<T> for &DeviceJagged3<T> {
    fn by_row(&self) -> ByRow<'_, T> {
        ByRow { values: self.values(), rows: Rows::Offsets(self.rows.offsets()) }
    }

    fn by_column(&self) -> ByColumn<'_, T> {
        ByColumn { values: self.values(), columns: self.rows.all_columns() }
    }
}

impl<T: Pod> Upload for &Jagged<T> {
    type Output = DeviceJagged<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged<T>> {
        let values = device.buffer_from(self.values())?;
        Ok(DeviceJagged::new(values, measure(self.offsets()), device.buffer_from(self.offsets())?))
    }
}

impl<T: Pod> Upload for Jagged<T> {
    type Output = DeviceJagged<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged<T>> {
        let (values, offsets) = self.into_parts();
        Ok(DeviceJagged::new(device.adopt(values)?, measure(&offsets), device.adopt(offsets)?))
    }
}

impl<T: Pod> Upload for &Jagged3<T> {
    type Output = DeviceJagged3<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged3<T>> {
        DeviceJagged3::upload(device, self, |jagged| device.upload(jagged.as_jagged()))
    }
}

impl<T: Pod> Upload for Jagged3<T> {
    type Output = DeviceJagged3<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged3<T>> {
        DeviceJagged3::upload(device, self, |jagged| device.upload(jagged.into_jagged()))
    }
}

macro_rules! kernel_args {
    ($($rows:ident, $groups:ident: $($mutability:ident)?;)*) => {$(
        impl<T: Pod> Arg<$rows<T>> for &$($mutability)? DeviceJagged<T> {
            fn bind(self, device: &Device, sealed: Sealed) -> Result<$rows<T>> {
                let values = (&$($mutability)? self.values).bind(device, sealed)?;
                Ok($rows::new(values, (&self.offsets).bind(device, sealed)?))
            }
        }

        impl<T: Pod> Arg<$groups<T>> for &$($mutability)? DeviceJagged3<T> {
            fn bind(self, device: &Device, sealed: Sealed) -> Result<$groups<T>> {
                let rows = (&$($mutability)? self.rows).bind(device, sealed)?;
                Ok($groups::new(rows, (&self.group_offsets).bind(device, sealed)?))
            }
        }
    )*};
}

kernel_args! {
    JaggedRef, Jagged3Ref: ;
    JaggedMut, Jagged3Mut: mut;
}
