//! Rows of unequal length, and groups of such rows, as a kernel sees them.

use bytemuck::Pod;

use crate::kernel::{Param, Region};
use crate::signature::Footprint;
use crate::space::{self, Space};
use crate::{Slice, Span};

/// Rows that the kernel only reads.
pub type JaggedRef<T> = JaggedSpan<T, space::ReadOnly>;
/// Rows whose values the kernel reads and writes.
pub type JaggedMut<T> = JaggedSpan<T, space::Global>;
/// Groups of rows that the kernel only reads.
///
/// ```
/// use warpline_device::{Jagged3Ref, SliceMut, kernel, thread};
///
/// kernel! {
///     /// Takes the third number of the second line of each file, where there is one.
///     pub fn pick(files: Jagged3Ref<f32>, picked: SliceMut<f32>) {
///         let file = thread::index_1d();
///         if let Some(value) = files.value(file, 1, 2) {
///             picked.write(file, value);
///         }
///     }
/// }
///
/// let device = warpline::Device::emulator();
/// let files = vec![vec![vec![], vec![1.0, 2.0, 3.0]], vec![vec![4.0]]];
/// let (files, mut picked) = (device.upload(warpline::Jagged3::from(files))?, device.zeros(2)?);
/// device.launch(pick(), files.groups(), (&files, &mut picked))?;
/// assert_eq!(picked.download()?, [3.0, 0.0]);
/// # Ok::<(), warpline::Error>(())
/// ```
pub type Jagged3Ref<T> = Jagged3Span<T, space::ReadOnly>;
/// Groups of rows whose values the kernel reads and writes.
pub type Jagged3Mut<T> = Jagged3Span<T, space::Global>;

/// Rows of unequal length: a [`JaggedRef`] or [`JaggedMut`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct JaggedSpan<T, S> {
    values: Span<T, S>,
    offsets: Slice<u64>,
}

impl<T: Pod, S: Space> JaggedSpan<T, S> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(values: Span<T, S>, offsets: Slice<u64>) -> Self {
        Self { values, offsets }
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(self) -> usize {
        self.offsets.len() - 1
    }

    /// The values of one row. Fails the launch if there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn row(self, row: usize) -> Span<T, S> {
        let (start, end) = (self.offsets.read(row), self.offsets.read(row + 1));
        self.values.part(start as usize, (end - start) as usize)
    }

    /// One value, or `None` if there is no such row or column.
    #[inline(always)]
    pub fn value(self, row: usize, column: usize) -> Option<T> {
        if row < self.rows() { self.row(row).get(column) } else { None }
    }

    /// The values that the [`offsets`](Self::offsets) point into. For a group, those of all groups.
    #[inline(always)]
    pub fn values(self) -> Span<T, S> {
        self.values
    }

    /// Where each row starts in [`values`](Self::values), and then where the last one ends.
    #[inline(always)]
    pub fn offsets(self) -> Slice<u64> {
        self.offsets
    }
}

/// Groups of rows, such as the lines of many files: a [`Jagged3Ref`] or [`Jagged3Mut`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Jagged3Span<T, S> {
    rows: JaggedSpan<T, S>,
    offsets: Slice<u64>,
}

impl<T: Pod, S: Space> Jagged3Span<T, S> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(rows: JaggedSpan<T, S>, offsets: Slice<u64>) -> Self {
        Self { rows, offsets }
    }

    /// The number of groups.
    #[inline(always)]
    pub fn groups(self) -> usize {
        self.offsets.len() - 1
    }

    /// The rows of one group, counted from its start. Fails the launch if there is no such group.
    #[inline(always)]
    #[track_caller]
    pub fn group(self, group: usize) -> JaggedSpan<T, S> {
        let (start, end) = (self.offsets.read(group), self.offsets.read(group + 1));
        JaggedSpan::new(self.rows.values, self.rows.offsets.part(start as usize, (end - start) as usize + 1))
    }

    /// One value, or `None` if there is no such group, row or column.
    #[inline(always)]
    pub fn value(self, group: usize, row: usize, column: usize) -> Option<T> {
        if group < self.groups() { self.group(group).value(row, column) } else { None }
    }

    /// The rows of all groups, one after another.
    #[inline(always)]
    pub fn as_jagged(self) -> JaggedSpan<T, S> {
        self.rows
    }

    /// The first row of each group, and then the number of rows.
    #[inline(always)]
    pub fn group_offsets(self) -> Slice<u64> {
        self.offsets
    }
}

// SAFETY: two spans in C's layout.
unsafe impl<T: Pod, S: Space> Param for JaggedSpan<T, S>
where
    Span<T, S>: Param,
{
    const FOOTPRINT: Footprint = Footprint::of::<Self>("rows").holding(Span::<T, S>::FOOTPRINT);

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.values.regions(visit);
        self.offsets.regions(visit);
    }
}

// SAFETY: three spans in C's layout.
unsafe impl<T: Pod, S: Space> Param for Jagged3Span<T, S>
where
    Span<T, S>: Param,
{
    const FOOTPRINT: Footprint = Footprint::of::<Self>("groups").holding(Span::<T, S>::FOOTPRINT);

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.rows.regions(visit);
        self.offsets.regions(visit);
    }
}
