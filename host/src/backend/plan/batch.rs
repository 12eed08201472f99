//! The plans of the batched copy, the pitched copy and row gather.

use bytemuck::Pod;
use warpline_device::Slice;
use warpline_device::kernels::batch::{self as kernels, Elements, MAX_RANGES, Range, Rows};
use warpline_device::tuning::batch::{HEAVY_WAVES, PIECE, THREADS, WARPS};

use crate::backend::{Device, Launch, MatrixView, MatrixViewMut, View, ViewMut};
use crate::error::Result;

/// The fault of a range on the device.
pub const BAD_RANGE: &str = "range {} of a batched copy lies outside the source or the destination";
/// The fault of a row index.
pub const BAD_ROW: &str = "the index at position {} of a row gather is past the source's last row";

/// The offsets that the kernels compute with.
#[derive(Clone, Copy)]
enum Offsets {
    Narrow,
    Wide,
}

impl Offsets {
    fn reaching<T: Pod>(source: View<T>, destination: View<T>) -> Self {
        if source.len().max(destination.len()) * size_of::<T>() <= 1 << 32 {
            Self::Narrow
        } else {
            Self::Wide
        }
    }
}

/// Copies the ranges that lie in both buffers, and reports the others.
pub fn ranges<T: Pod>(
    device: &Device,
    source: View<T>,
    ranges: View<Range>,
    destination: ViewMut<T>,
) -> Result<()> {
    let offsets = Offsets::reaching(source, destination.view());
    // SAFETY: the offsets reach both buffers.
    unsafe { launch_ranges(device, offsets, MAX_RANGES, source, ranges, destination) }
}

/// # Safety
/// `offsets` reach both buffers, and `per_launch` is at most `MAX_RANGES`.
unsafe fn launch_ranges<T: Pod>(
    device: &Device,
    offsets: Offsets,
    per_launch: usize,
    source: View<T>,
    ranges: View<Range>,
    destination: ViewMut<T>,
) -> Result<()> {
    let elements = Elements {
        size: size_of::<T>(),
        source: source.len(),
        destination: destination.len(),
        first_range: 0,
    };
    let (source, destination) = (source.bytes().param(), destination.bytes().param());
    for first_range in (0..ranges.len()).step_by(per_launch) {
        let ranges = ranges.slice(first_range..ranges.len().min(first_range + per_launch))?.param();
        let (elements, groups) = (Elements { first_range, ..elements }, ranges.len().div_ceil(32));
        let mut queue = device.scratch::<u64>(1 + groups)?;
        queue.view_mut().slice(..1)?.fill_zero()?;

        // SAFETY: the views are this device's and borrowed, the block size is the kernels' own, the
        // queue is as they need it, and the caller vouches for the rest.
        unsafe {
            let (light, heavy) = match offsets {
                Offsets::Narrow => (kernels::copy_light_32(), kernels::copy_heavy_32()),
                Offsets::Wide => (kernels::copy_light_64(), kernels::copy_heavy_64()),
            };
            let params =
                (source, destination, elements, ranges, queue.view_mut().param(), device.faults(BAD_RANGE));
            device.launch_params(light, Launch::blocks(groups.div_ceil(WARPS), THREADS), params)?;

            // Only the device knows the number of pieces. Blocks stride over them, so any grid is right.
            let blocks = destination
                .len()
                .div_ceil(PIECE * WARPS)
                .min(HEAVY_WAVES * device.resident_blocks(heavy, THREADS)?);
            let params = (source, destination, elements, ranges, queue.view().param());
            device.launch_params(heavy, Launch::blocks(blocks, THREADS), params)?;
        }
    }
    Ok(())
}

/// Copies to each row of `destination` the row of `source` at its index or, without indices, at its position.
pub fn rows<T: Pod>(
    device: &Device,
    source: MatrixView<T>,
    indices: Option<View<u32>>,
    destination: MatrixViewMut<T>,
) -> Result<()> {
    let offsets = Offsets::reaching(source.cells(), destination.view().cells());
    // SAFETY: the offsets reach both matrices.
    unsafe { launch_rows(device, offsets, source, indices, destination) }
}

/// # Safety
/// `offsets` reach both matrices.
unsafe fn launch_rows<T: Pod>(
    device: &Device,
    offsets: Offsets,
    source: MatrixView<T>,
    indices: Option<View<u32>>,
    destination: MatrixViewMut<T>,
) -> Result<()> {
    assert_eq!(source.columns(), destination.columns());
    let side = |matrix: MatrixView<T>| (matrix.rows(), matrix.pitch() * size_of::<T>());
    let rows = Rows::new(source.columns() * size_of::<T>(), side(source), side(destination.view()));
    let (source, destination) = (source.cells().bytes().param(), destination.into_cells().bytes().param());
    // SAFETY: the views are this device's and borrowed, and an empty span covers no memory. The block
    // size is the kernel's own, `rows` has the matrices' shapes, and the caller vouches for the offsets.
    unsafe {
        let indices = indices.map_or(Slice::from_raw_parts(align_of::<u32>(), 0), View::param);
        let kernel = match offsets {
            Offsets::Narrow => kernels::copy_rows_32(),
            Offsets::Wide => kernels::copy_rows_64(),
        };
        let launch = Launch::blocks(rows.warps().div_ceil(WARPS), THREADS);
        device.launch_params(kernel, launch, (source, destination, rows, indices, device.faults(BAD_ROW)))
    }
}

/// The paths that otherwise need gigabytes.
#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(len: usize) -> Vec<u8> {
        (0..len).map(|index| (index % 251) as u8).collect()
    }

    #[test]
    fn wide_offsets_and_several_launches() -> Result<()> {
        let device = Device::emulator();
        let (source, mut expected) = (bytes(100_000), vec![0; 110_000]);
        let mut list: Vec<Range> = (0..100).map(|index| [7 * index, 101 * index, index]).collect();
        list.push([1, 10_203, 99_000]);
        for &[from, to, len] in &list {
            expected[to..to + len].copy_from_slice(&source[from..from + len]);
        }
        list.push([100_000, 0, 1]);
        let (source, list, mut copy) = (device.upload(source)?, device.upload(list)?, device.zeros(110_000)?);
        // SAFETY: wide offsets reach any buffer.
        unsafe { launch_ranges(&device, Offsets::Wide, 40, source.view(), list.view(), copy.view_mut())? };
        assert_eq!(device.wait().unwrap_err().to_string(), BAD_RANGE.replace("{}", "101"));
        assert_eq!(copy.download()?, expected);
        Ok(())
    }

    #[test]
    fn wide_offsets_in_rows() -> Result<()> {
        let (device, cells) = (Device::emulator(), bytes(50 * 128));
        let (source, mut copy) = (device.upload(&cells)?, device.zero_matrix(50, 101)?);
        // SAFETY: wide offsets reach any buffer.
        unsafe {
            launch_rows(
                &device,
                Offsets::Wide,
                MatrixView::new(&source, 50, 101, 128)?,
                None,
                copy.view_mut(),
            )?
        };
        let expected: Vec<_> = cells.chunks(128).map(|row| &row[..101]).collect();
        assert_eq!(copy.download()?.to_rows(), expected);
        Ok(())
    }
}
