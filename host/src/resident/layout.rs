//! Where rows and groups lie among some values, apart from the values.
//!
//! Kernels follow a layout's offsets without checks. So a layout holds only offsets that were checked, in memory of
//! its own that nothing can write. Those that come from the device are checked in `ops/layout`.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::column_index::ColumnIndex;
use super::parts::{Columns, Groups, Rows, first_columns, last_start};
use crate::data::longest_row;
use crate::error::{Error, Result, ensure};
use crate::runtime::{Buffer, Device, View};

/// Where each row lies among some values, on a device.
///
/// It never changes, and a clone shares its memory. So any number of arrays, of any element types, can have one
/// layout, and the index that operations on columns need is built once for all of them. A
/// [`DeviceJagged`](crate::DeviceJagged) or a [`JaggedView`](crate::JaggedView) joins it with values.
///
/// ```
/// use warpline::{Device, JaggedView, Max, RowLayout, Sum};
///
/// let device = Device::best()?;
/// let layout = RowLayout::from_lengths(device.upload(&[2, 0, 1])?)?;
/// assert_eq!((layout.rows(), layout.columns(), layout.value_count()), (3, 2, 3));
///
/// let (prices, amounts) = (device.upload(&[1.5, 2.5, 4.0])?, device.upload(&[3u8, 1, 2])?);
/// assert_eq!(device.reduce_columns(JaggedView::new(&prices, &layout)?, Max)?.download()?, [4.0, 2.5]);
/// assert_eq!(device.reduce_rows(JaggedView::new(&amounts, &layout)?, Sum)?.download()?, [4, 0, 2]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RowLayout(Arc<RowState>);

#[derive(Debug)]
struct RowState {
    offsets: Buffer<u64>,
    values: usize,
    longest: usize,
    last_start: usize,
    index: OnceLock<ColumnIndex>,
    first_rows: OnceLock<(usize, Buffer<u64>)>,
}

impl RowLayout {
    /// `offsets` are valid and end at `values`. `last_start` is the one before the last, or else 0.
    pub(crate) fn of_checked(offsets: Buffer<u64>, values: usize, longest: usize, last_start: usize) -> Self {
        Self(Arc::new(RowState {
            offsets,
            values,
            longest,
            last_start,
            index: OnceLock::new(),
            first_rows: OnceLock::new(),
        }))
    }

    /// The same rows, with `offsets` in place of this layout's own, which they equal.
    pub(crate) fn with_offsets(&self, offsets: Buffer<u64>) -> Self {
        Self::of_checked(offsets, self.0.values, self.0.longest, self.0.last_start)
    }

    /// Uploads valid offsets.
    pub(super) fn upload(device: &Device, offsets: Cow<[u64]>) -> Result<Self> {
        let longest = longest_row(&offsets);
        Self::upload_measured(device, offsets, longest)
    }

    fn upload_measured(device: &Device, offsets: Cow<[u64]>, longest: usize) -> Result<Self> {
        let (values, last_start) = (offsets[offsets.len() - 1] as usize, last_start(&offsets));
        Ok(Self::of_checked(upload(device, offsets)?, values, longest, last_start))
    }

    /// The device that holds the layout.
    pub fn device(&self) -> &Device {
        self.0.offsets.device()
    }

    /// The number of rows, empty ones included.
    pub fn rows(&self) -> usize {
        self.0.offsets.len() - 1
    }

    /// The number of columns, which is the length of the longest row.
    pub fn columns(&self) -> usize {
        self.0.longest
    }

    /// The number of values in all rows together.
    pub fn value_count(&self) -> usize {
        self.0.values
    }

    /// Where each row starts among the values, and then where the last one ends.
    pub fn offsets(&self) -> View<'_, u64> {
        self.0.offsets.view()
    }

    /// Where the first map that needs it keeps the length of its tiles, and the row at which each starts.
    pub(crate) fn first_rows(&self) -> &OnceLock<(usize, Buffer<u64>)> {
        &self.0.first_rows
    }

    /// The rows as the operations see them.
    pub(crate) fn cuts(&self) -> Rows<View<'_, u64>> {
        self.all_columns().rows
    }

    pub(super) fn all_columns(&self) -> Columns<'_> {
        Columns::of_rows(self.offsets(), self.0.longest, self.0.last_start, &self.0.index)
    }

    /// Fails unless the rows hold exactly `len` values of `device`.
    pub(super) fn check_cuts(&self, device: &Device, len: usize) -> Result<()> {
        device.check_owns(self.device(), "the layout")?;
        let end = self.value_count();
        ensure!(
            end >= len,
            "the row offsets end at {end} and leave out some of the {len} values; give only the first {end}"
        );
        if end == len {
            return Ok(());
        }
        // A binary search for the first row that ends past the values, which downloads a word in each round.
        let (mut low, mut row, mut row_end) = (0, self.rows() - 1, end);
        while low < row {
            let middle = low.midpoint(row);
            match self.offsets().slice(middle + 1..middle + 2)?.download()?[0] as usize {
                offset if offset > len => (row, row_end) = (middle, offset),
                _ => low = middle + 1,
            }
        }
        Err(Error::invalid(format_args!(
            "the row offsets overrun: row {row} ends at {row_end}, past the {len} values; give {end} values"
        )))
    }

    /// The offsets, which on the CPU takes no copy unless they are shared.
    pub(super) fn into_host(self) -> Result<Vec<u64>> {
        Arc::try_unwrap(self.0).map_or_else(|shared| shared.offsets.download(), |own| own.offsets.into_host())
    }
}

/// Where each group lies among the rows of a [`RowLayout`], on a device.
///
/// It never changes, and a clone shares its memory. A [`DeviceJagged3`](crate::DeviceJagged3) or a
/// [`Jagged3View`](crate::Jagged3View) joins it with values.
///
/// ```
/// use warpline::{Device, GroupLayout, RowLayout};
///
/// let device = Device::best()?;
/// let lines = RowLayout::from_lengths(device.upload(&[2, 1, 3])?)?;
/// let files = GroupLayout::from_lengths(lines, device.upload(&[2, 0, 1])?)?;
/// assert_eq!((files.groups(), files.columns()), (3, 5));
/// assert_eq!(files.column_offsets().download()?, [0, 2, 2, 5]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GroupLayout(Arc<GroupState>);

#[derive(Debug)]
struct GroupState {
    rows: RowLayout,
    tables: GroupTables,
    columns: usize,
    /// The host's copy of the first columns, once an owner of values has needed one.
    on_host: OnceLock<Arc<Vec<u64>>>,
    index: OnceLock<ColumnIndex>,
}

/// Where each group starts, and then where the last one ends: among the rows, the values, and the groups' columns.
#[derive(Debug)]
pub(crate) struct GroupTables {
    pub first_rows: Buffer<u64>,
    pub first_values: Buffer<u64>,
    pub first_columns: Buffer<u64>,
}

impl GroupLayout {
    /// `tables` are valid for `rows`, and their first columns end at `columns`.
    pub(crate) fn of_checked(rows: RowLayout, tables: GroupTables, columns: usize) -> Self {
        Self(Arc::new(GroupState { rows, tables, columns, on_host: OnceLock::new(), index: OnceLock::new() }))
    }

    /// Uploads valid offsets.
    pub(super) fn upload(device: &Device, row_offsets: Cow<[u64]>, offsets: Cow<[u64]>) -> Result<Self> {
        let on_host = first_columns(&row_offsets, &offsets);
        let tables = GroupTables {
            first_values: device.adopt(offsets.iter().map(|&row| row_offsets[row as usize]).collect())?,
            first_rows: upload(device, offsets)?,
            first_columns: device.buffer_from(&on_host)?,
        };
        // The widest group has as many columns as the longest row has values.
        let rows = RowLayout::upload_measured(device, row_offsets, longest_row(&on_host))?;
        let layout = Self::of_checked(rows, tables, on_host[on_host.len() - 1] as usize);
        layout.0.on_host.get_or_init(|| Arc::new(on_host));
        Ok(layout)
    }

    /// The device that holds the layout.
    pub fn device(&self) -> &Device {
        self.0.rows.device()
    }

    /// The rows of all groups, one after another.
    pub fn row_layout(&self) -> &RowLayout {
        &self.0.rows
    }

    /// The number of groups, empty ones included.
    pub fn groups(&self) -> usize {
        self.offsets().len() - 1
    }

    /// The number of columns in all groups together. A group has as many as its longest row has values.
    pub fn columns(&self) -> usize {
        self.0.columns
    }

    /// The first row of each group, and then the number of rows.
    pub fn offsets(&self) -> View<'_, u64> {
        self.0.tables.first_rows.view()
    }

    /// Where each group starts among the results of [`Device::reduce_group_columns`], and then their number.
    pub fn column_offsets(&self) -> View<'_, u64> {
        self.0.tables.first_columns.view()
    }

    /// Downloads the [`column_offsets`](Self::column_offsets), unless the host has them.
    pub(super) fn column_offsets_on_host(&self) -> Result<Arc<Vec<u64>>> {
        if let Some(known) = self.0.on_host.get() {
            return Ok(Arc::clone(known));
        }
        let downloaded = self.column_offsets().download()?;
        Ok(Arc::clone(self.0.on_host.get_or_init(|| Arc::new(downloaded))))
    }

    pub(crate) fn first_values(&self) -> View<'_, u64> {
        self.0.tables.first_values.view()
    }

    pub(crate) fn group_columns(&self) -> Columns<'_> {
        let groups = Some(Groups { first_rows: self.offsets(), first_columns: self.column_offsets() });
        Columns { groups, count: self.columns(), index: Some(&self.0.index), ..self.0.rows.all_columns() }
    }

    /// The groups' offsets, which on the CPU takes no copy unless they are shared.
    pub(super) fn into_host(self) -> Result<Vec<u64>> {
        Arc::try_unwrap(self.0).map_or_else(
            |shared| shared.tables.first_rows.download(),
            |own| own.tables.first_rows.into_host(),
        )
    }
}

/// On the CPU, offsets that are owned take no copy.
fn upload(device: &Device, offsets: Cow<[u64]>) -> Result<Buffer<u64>> {
    match offsets {
        Cow::Borrowed(offsets) => device.buffer_from(offsets),
        Cow::Owned(offsets) => device.adopt(offsets),
    }
}
