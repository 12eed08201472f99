//! The pitched copy and row gather: a warp takes several short rows, or a part of a long one.

use super::group::{Buffers, Extent, Group};
use super::spread::lane;
use super::tuning::ROW_SHARE;
use crate::mailbox::Faults;
use crate::{Pod, Slice, Zeroable, thread};

/// The shapes of the two matrices, in bytes, and how warps share them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RowCopy {
    width: usize,
    source_rows: usize,
    source_pitch: usize,
    destination_rows: usize,
    destination_pitch: usize,
    rows_per_warp: usize,
    warps_per_row: usize,
    part: usize,
}

impl RowCopy {
    /// Rows of `width` bytes. `source` and `destination` are a number of rows and a pitch.
    pub fn new(width: usize, source: (usize, usize), destination: (usize, usize)) -> Self {
        let warps_per_row = width.div_ceil(ROW_SHARE).max(1);
        Self {
            width,
            source_rows: source.0,
            source_pitch: source.1,
            destination_rows: destination.0,
            destination_pitch: destination.1,
            rows_per_warp: (ROW_SHARE / width.max(1)).clamp(1, 32),
            warps_per_row,
            part: width.div_ceil(warps_per_row),
        }
    }

    /// The number of warps to launch.
    pub fn warps(self) -> usize {
        self.destination_rows.div_ceil(self.rows_per_warp) * self.warps_per_row
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) fn strides(self) -> usize {
        self.width | self.source_pitch | self.destination_pitch
    }
}

/// Copies this warp's share.
///
/// # Safety
/// As for the kernel that calls it.
#[cfg_attr(target_os = "cuda", inline(always))]
pub(super) unsafe fn copy(buffers: Buffers, rows: RowCopy, indices: Slice<u64>, faults: Faults) {
    let warp = thread::index_1d() / 32;
    // Parts of rows have kilobytes each, so no memory holds 2^32 of them.
    let band = if rows.warps_per_row > 1 { (warp as u32 / rows.warps_per_row as u32) as usize } else { warp };
    let start = (warp - band * rows.warps_per_row) * rows.part;
    let row = band * rows.rows_per_warp + lane() as usize;

    let mut extent = Extent::default();
    if (lane() as usize) < rows.rows_per_warp && row < rows.destination_rows {
        let picked = indices.get(row).map_or(row, |index| index as usize);
        if picked < rows.source_rows {
            let whole = Extent {
                from: picked * rows.source_pitch,
                to: row * rows.destination_pitch,
                len: rows.width,
            };
            extent = whole.part(buffers, start, start + rows.part);
        } else {
            faults.report(row);
        }
    }
    // SAFETY: the rows lie in the buffers, and the warp has less than `ROW_SHARE + LINE` bytes of them.
    unsafe { Group::new(buffers, extent).copy() };
}
