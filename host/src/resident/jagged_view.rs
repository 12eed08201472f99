//! Jagged data that borrows its values and its layout.

use bytemuck::Pod;
use warpline_device::{Jagged3Ref, JaggedRef};

use super::layout::{GroupLayout, RowLayout};
use super::parts::{ByColumn, ByRow, Rows};
use crate::error::Result;
use crate::runtime::{Device, View};

/// Rows of unequal length on a device, borrowed for reading: any [`View`] with a [`RowLayout`].
///
/// The operations on rows and columns take it, and a kernel takes it as a [`JaggedRef`].
///
/// ```
/// use warpline::{Device, JaggedView, RowLayout, Sum};
///
/// let device = Device::best()?;
/// let values = device.upload(&[9i32, 1, 2, 3, 9])?;
/// let layout = RowLayout::from_offsets(device.upload(&[0, 2, 3])?)?;
/// let rows = JaggedView::new(values.slice(1..4)?, &layout)?;
/// assert_eq!(device.reduce_rows(rows, Sum)?.download()?, [3, 3]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct JaggedView<'a, T> {
    values: View<'a, T>,
    layout: &'a RowLayout,
}

impl<'a, T: Pod> JaggedView<'a, T> {
    /// Cuts `values` into rows. It copies nothing and does not wait.
    ///
    /// Fails unless the layout is on the same device, and ends where the values do.
    pub fn new(values: impl Into<View<'a, T>>, layout: &'a RowLayout) -> Result<Self> {
        let values = values.into();
        layout.check_cuts(values.device(), values.len()).map(|()| Self::of_checked(values, layout))
    }

    pub(super) fn of_checked(values: View<'a, T>, layout: &'a RowLayout) -> Self {
        Self { values, layout }
    }

    /// The device that holds the rows.
    pub fn device(self) -> &'a Device {
        self.values.device()
    }

    /// All values, row after row.
    pub fn values(self) -> View<'a, T> {
        self.values
    }

    /// Where the rows lie among the values.
    pub fn layout(self) -> &'a RowLayout {
        self.layout
    }

    pub(super) fn row_parts(self) -> ByRow<'a, T> {
        ByRow { values: self.values, rows: self.layout.all_columns().rows }
    }

    pub(crate) fn column_parts(self) -> ByColumn<'a, T> {
        ByColumn { values: self.values, columns: self.layout.all_columns() }
    }

    /// The rows as a kernel parameter.
    pub(super) fn param(self) -> JaggedRef<T> {
        JaggedRef::new(self.values.param(), self.layout.offsets().param())
    }
}

/// Groups of rows on a device, borrowed for reading: any [`View`] with a [`GroupLayout`].
///
/// The operations on rows and columns take it and ignore the groups. Those on groups are its own methods. A kernel
/// takes it as a [`Jagged3Ref`].
///
/// ```
/// use warpline::{Device, GroupLayout, Jagged3View, RowLayout, Sum};
///
/// let device = Device::best()?;
/// let lines = RowLayout::from_lengths(device.upload(&[2, 1, 2])?)?;
/// let layout = GroupLayout::from_lengths(lines, device.upload(&[2, 1])?)?;
/// let values = device.upload(&[1i32, 2, 3, 5, 4])?;
/// let files = Jagged3View::new(&values, &layout)?;
/// assert_eq!(device.reduce_rows(files, Sum)?.download()?, [3, 3, 9]);
/// assert_eq!(files.reduce_groups(Sum)?.download()?, [6, 9]);
/// assert_eq!(files.reduce_group_columns(Sum)?.download()?, [4, 2, 5, 4]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Jagged3View<'a, T> {
    values: View<'a, T>,
    layout: &'a GroupLayout,
}

impl<'a, T: Pod> Jagged3View<'a, T> {
    /// Cuts `values` into rows and groups. It copies nothing and does not wait.
    ///
    /// Fails unless the layout is on the same device, and ends where the values do.
    pub fn new(values: impl Into<View<'a, T>>, layout: &'a GroupLayout) -> Result<Self> {
        JaggedView::new(values, layout.row_layout()).map(|rows| Self::of_checked(rows.values, layout))
    }

    pub(super) fn of_checked(values: View<'a, T>, layout: &'a GroupLayout) -> Self {
        Self { values, layout }
    }

    /// The device that holds the groups.
    pub fn device(self) -> &'a Device {
        self.values.device()
    }

    /// All values, row after row.
    pub fn values(self) -> View<'a, T> {
        self.values
    }

    /// Where the groups and rows lie among the values.
    pub fn layout(self) -> &'a GroupLayout {
        self.layout
    }

    /// The rows of all groups, one after another.
    pub fn as_jagged(self) -> JaggedView<'a, T> {
        JaggedView::of_checked(self.values, self.layout.row_layout())
    }

    pub(crate) fn by_group(self) -> ByRow<'a, T> {
        ByRow { values: self.values, rows: Rows::Offsets(self.layout.first_values()) }
    }

    pub(crate) fn by_group_column(self) -> ByColumn<'a, T> {
        ByColumn { values: self.values, columns: self.layout.group_columns() }
    }

    /// The groups as a kernel parameter.
    pub(super) fn param(self) -> Jagged3Ref<T> {
        Jagged3Ref::new(self.as_jagged().param(), self.layout.offsets().param())
    }
}
