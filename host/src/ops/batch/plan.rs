//! The plans of the batched copy, the pitched copy and row gather.

#![allow(unsafe_code)]

use bytemuck::Pod;
use warpline_device::kernels::batch::tuning::{HEAVY_WAVES, SHARE, THREADS, TINY, WARPS};
use warpline_device::kernels::batch::{self as kernels, Elements, MAX_RANGES, Range, RowCopy};

use crate::error::Result;
use crate::resident::{MatrixView, MatrixViewMut};
use crate::runtime::{Device, Launch, View, ViewMut};

/// The fault of a range on the device.
pub const BAD_RANGE: &str = "range {} of a batched copy lies outside the source or the destination";
/// The fault of a row index.
pub const BAD_ROW: &str = "the index at position {} of a row gather is past the source's last row";

/// Copies the ranges that lie in both buffers, and reports the others.
pub fn ranges<T: Pod>(
    device: &Device,
    source: View<T>,
    ranges: View<Range>,
    destination: ViewMut<T>,
) -> Result<()> {
    in_launches_of(MAX_RANGES, device, source, ranges, destination)
}

/// The scratch memory of one launch for `ranges` ranges: a count, and a word for each warp's 32 ranges.
fn queue_words(ranges: usize) -> usize {
    1 + ranges.div_ceil(32)
}

fn in_launches_of<T: Pod>(
    per_launch: usize,
    device: &Device,
    source: View<T>,
    ranges: View<Range>,
    destination: ViewMut<T>,
) -> Result<()> {
    assert!(per_launch <= MAX_RANGES);
    let elements = Elements {
        size: size_of::<T>(),
        source: source.len(),
        destination: destination.len(),
        first_range: 0,
    };
    let (source, destination) = (source.bytes().param(), destination.bytes().param());
    // Only the device knows the ranges, so the buffers' sizes stand in for theirs. That affects speed alone.
    let tiny = destination.len() / TINY < ranges.len() && source.len().max(destination.len()) <= 1 << 32;
    let waves = if tiny { 1 } else { HEAVY_WAVES };

    for first_range in (0..ranges.len()).step_by(per_launch) {
        let ranges = ranges.slice(first_range..ranges.len().min(first_range + per_launch))?.param();
        let (elements, groups) = (Elements { first_range, ..elements }, ranges.len().div_ceil(32));
        let mut queue = device.scratch::<u64>(queue_words(ranges.len()))?;
        queue.view_mut().slice(..1)?.fill_zero()?;

        // SAFETY: the views are this device's and borrowed, the block size is the kernels' own, and
        // the sizes and the queue are as they need them.
        unsafe {
            let light = if tiny { kernels::copy_tiny() } else { kernels::copy_light() };
            let faults = device.faults(BAD_RANGE);
            let params = (source, destination, elements, ranges, queue.view_mut().param(), faults);
            device.launch_params(light, Launch::blocks(groups.div_ceil(WARPS), THREADS), params)?;

            let resident = device.blocks_at_once(kernels::copy_heavy(), THREADS)?;
            let blocks = destination.len().div_ceil(SHARE * WARPS).min(waves * resident);
            let params = (source, destination, elements, ranges, queue.view().param());
            device.launch_params(kernels::copy_heavy(), Launch::blocks(blocks, THREADS), params)?;
        }
    }
    Ok(())
}

/// Copies to each row of `destination` the row of `source` at its index or, without indices, at its position.
pub fn rows<T: Pod>(
    device: &Device,
    source: MatrixView<T>,
    indices: Option<View<u64>>,
    destination: MatrixViewMut<T>,
) -> Result<()> {
    assert_eq!(source.columns(), destination.columns());
    let side = |matrix: MatrixView<T>| (matrix.rows(), matrix.pitch() * size_of::<T>());
    let rows = RowCopy::new(source.columns() * size_of::<T>(), side(source), side(destination.view()));
    let (source, destination) = (source.cells().bytes().param(), destination.into_cells().bytes().param());
    let launch = Launch::blocks(rows.warps().div_ceil(WARPS), THREADS);
    // SAFETY: the views are this device's and borrowed. The block
    // size is the kernel's own, and `rows` has the matrices' shapes.
    unsafe {
        let params = (source, destination, rows, View::param_or_empty(indices), device.faults(BAD_ROW));
        device.launch_params(kernels::copy_rows(), launch, params)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_longer_than_one_launch_takes() -> Result<()> {
        let device = Device::emulator();
        let source: Vec<u8> = (0..100_000).map(|index| (index % 251) as u8).collect();
        let mut list: Vec<Range> = (0..100).map(|index| [7 * index, 101 * index, index]).collect();
        list.push([1, 10_203, 99_000]);
        let mut expected = vec![0; 110_000];
        for &[from, to, len] in &list {
            expected[to..to + len].copy_from_slice(&source[from..from + len]);
        }
        list.push([100_000, 0, 1]);
        let (source, list, mut copy) = (device.upload(source)?, device.upload(list)?, device.zeros(110_000)?);
        in_launches_of(40, &device, source.view(), list.view(), copy.view_mut())?;
        assert_eq!(device.wait().unwrap_err().to_string(), BAD_RANGE.replace("{}", "101"));
        assert_eq!(copy.download()?, expected);
        Ok(())
    }
}
