//! Jagged data that owns its values on a device.

use std::sync::Arc;

use bytemuck::Pod;
use warpline_device::{Jagged3Mut, Jagged3Ref, JaggedMut, JaggedRef};

use super::jagged_view::{Jagged3View, JaggedView};
use super::layout::{GroupLayout, RowLayout};
use super::upload::Upload;
use crate::data::{Jagged, Jagged3};
use crate::error::Result;
use crate::runtime::{Arg, Buffer, Device, Sealed, View, ViewMut, memory_args};

/// Rows of unequal length on a device: an uploaded [`Jagged`], or a buffer with a [`RowLayout`]. The values can
/// change, the lengths not.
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
    layout: RowLayout,
}

impl<T: Pod> DeviceJagged<T> {
    /// Cuts `values` into rows. It copies nothing and does not wait.
    ///
    /// Fails unless the layout is on the same device, and ends where the values do.
    ///
    /// ```
    /// use warpline::{Device, DeviceJagged, Jagged, Sum};
    ///
    /// let device = Device::best()?;
    /// let rows = device.upload(Jagged::from(vec![vec![1u8, 2], vec![], vec![3]]))?;
    /// let sums = DeviceJagged::new(device.scan_rows(&rows, Sum)?, rows.layout().clone())?;
    /// assert_eq!(sums.download()?.to_rows(), [vec![1u64, 3], vec![], vec![3]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(values: Buffer<T>, layout: RowLayout) -> Result<Self> {
        layout.check_cuts(values.device(), values.len())?;
        Ok(Self { values, layout })
    }

    /// The values and the layout, without a copy.
    pub fn into_parts(self) -> (Buffer<T>, RowLayout) {
        (self.values, self.layout)
    }

    /// Where the rows lie among the values. Other arrays can share it.
    pub fn layout(&self) -> &RowLayout {
        &self.layout
    }

    /// The rows, to read.
    pub fn view(&self) -> JaggedView<'_, T> {
        JaggedView::of_checked(self.values(), &self.layout)
    }

    /// The device that holds the rows.
    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// The number of rows, empty ones included.
    pub fn rows(&self) -> usize {
        self.layout.rows()
    }

    /// The number of columns, which is the length of the longest row.
    pub fn columns(&self) -> usize {
        self.layout.columns()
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
        self.layout.offsets()
    }

    /// Waits for queued work, and copies the rows to the host.
    pub fn download(&self) -> Result<Jagged<T>> {
        Jagged::from_parts(self.values.download()?, self.offsets().download()?)
    }

    /// [`download`](Self::download), which on the CPU copies only offsets that something else shares.
    pub fn into_host(self) -> Result<Jagged<T>> {
        Jagged::from_parts(self.values.into_host()?, self.layout.into_host()?)
    }
}

/// Groups of rows on a device: an uploaded [`Jagged3`], or a buffer with a [`GroupLayout`].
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
    layout: GroupLayout,
    column_offsets: Arc<Vec<u64>>,
}

impl<T: Pod> DeviceJagged3<T> {
    /// Cuts `values` into rows and groups, without a copy.
    ///
    /// [`column_offsets`](Self::column_offsets) are on the host. So the first use of a layout that was made from
    /// device data waits, and downloads a word for each group and one more. A [`Jagged3View`] does neither.
    ///
    /// Fails unless the layout is on the same device, and ends where the values do.
    ///
    /// ```
    /// use warpline::{Device, DeviceJagged3, GroupLayout, RowLayout};
    ///
    /// let device = Device::best()?;
    /// let rows = RowLayout::from_lengths(device.upload(&[2, 1, 1])?)?;
    /// let layout = GroupLayout::from_lengths(rows, device.upload(&[2, 1])?)?;
    /// let groups = DeviceJagged3::new(device.upload(b"abcd")?, layout)?;
    /// assert_eq!(groups.download()?[(1, 0)], *b"d");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(values: Buffer<T>, layout: GroupLayout) -> Result<Self> {
        let rows = DeviceJagged::new(values, layout.row_layout().clone())?;
        Ok(Self { rows, column_offsets: layout.column_offsets_on_host()?, layout })
    }

    /// Cuts values that are on a device already into rows and groups, as [`Jagged3::from_parts`] does.
    ///
    /// ```
    /// let values = warpline::Device::best()?.upload(&[1, 2, 3])?;
    /// let groups = warpline::DeviceJagged3::from_parts(values, &[0, 2, 3], &[0, 2])?;
    /// assert_eq!(groups.download()?.to_groups(), [[vec![1, 2], vec![3]]]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_parts(values: Buffer<T>, row_offsets: &[u64], group_offsets: &[u64]) -> Result<Self> {
        // Values without a size let the offsets be checked.
        let shape = Jagged3::from_parts(vec![(); values.len()], row_offsets.into(), group_offsets.into())?;
        let (_, row_offsets, group_offsets) = shape.into_parts();
        let layout = GroupLayout::upload(values.device(), row_offsets.into(), group_offsets.into())?;
        Self::new(values, layout)
    }

    /// The values and the layout, without a copy.
    pub fn into_parts(self) -> (Buffer<T>, GroupLayout) {
        (self.rows.values, self.layout)
    }

    /// Where the groups and rows lie among the values. Other arrays can share it.
    pub fn layout(&self) -> &GroupLayout {
        &self.layout
    }

    /// The groups, to read.
    pub fn view(&self) -> Jagged3View<'_, T> {
        Jagged3View::of_checked(self.values(), &self.layout)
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
        self.layout.groups()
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
        self.layout.offsets()
    }

    /// Where each group starts among the results of [`Device::reduce_group_columns`], and then
    /// their number. A group has as many columns as its longest row has values.
    pub fn column_offsets(&self) -> &[u64] {
        &self.column_offsets
    }

    /// Waits for queued work, and copies the groups to the host.
    pub fn download(&self) -> Result<Jagged3<T>> {
        Jagged3::from_jagged(self.rows.download()?, self.group_offsets().download()?)
    }

    /// [`download`](Self::download), which on the CPU copies only offsets that something else shares.
    pub fn into_host(self) -> Result<Jagged3<T>> {
        // First, because the groups' layout shares that of the rows.
        let group_offsets = self.layout.into_host()?;
        Jagged3::from_jagged(self.rows.into_host()?, group_offsets)
    }
}

impl<T: Pod> Upload for &Jagged<T> {
    type Output = DeviceJagged<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged<T>> {
        DeviceJagged::new(
            device.buffer_from(self.values())?,
            RowLayout::upload(device, self.offsets().into())?,
        )
    }
}

impl<T: Pod> Upload for Jagged<T> {
    type Output = DeviceJagged<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged<T>> {
        let (values, offsets) = self.into_parts();
        DeviceJagged::new(device.adopt(values)?, RowLayout::upload(device, offsets.into())?)
    }
}

impl<T: Pod> Upload for &Jagged3<T> {
    type Output = DeviceJagged3<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged3<T>> {
        let layout = GroupLayout::upload(device, self.row_offsets().into(), self.group_offsets().into())?;
        DeviceJagged3::new(device.buffer_from(self.values())?, layout)
    }
}

impl<T: Pod> Upload for Jagged3<T> {
    type Output = DeviceJagged3<T>;

    fn upload_to(self, device: &Device, _: Sealed) -> Result<DeviceJagged3<T>> {
        let (values, row_offsets, group_offsets) = self.into_parts();
        let layout = GroupLayout::upload(device, row_offsets.into(), group_offsets.into())?;
        DeviceJagged3::new(device.adopt(values)?, layout)
    }
}

impl<'a, T: Pod> From<&'a DeviceJagged<T>> for JaggedView<'a, T> {
    fn from(rows: &'a DeviceJagged<T>) -> Self {
        rows.view()
    }
}

impl<'a, T: Pod> From<&'a DeviceJagged3<T>> for Jagged3View<'a, T> {
    fn from(groups: &'a DeviceJagged3<T>) -> Self {
        groups.view()
    }
}

memory_args! {
    JaggedRef: &DeviceJagged<T>, JaggedView;
    Jagged3Ref: &DeviceJagged3<T>, Jagged3View;
}

impl<T: Pod> Arg<JaggedMut<T>> for &mut DeviceJagged<T> {
    fn bind(self, device: &Device, sealed: Sealed) -> Result<JaggedMut<T>> {
        Ok(JaggedMut::new((&mut self.values).bind(device, sealed)?, self.offsets().param()))
    }
}

impl<T: Pod> Arg<Jagged3Mut<T>> for &mut DeviceJagged3<T> {
    fn bind(self, device: &Device, sealed: Sealed) -> Result<Jagged3Mut<T>> {
        Ok(Jagged3Mut::new((&mut self.rows).bind(device, sealed)?, self.group_offsets().param()))
    }
}
