//! The plans of the filter and of the gather.

#![allow(unsafe_code)]

use warpline_device::function::engine::tuning::TILE;
use warpline_device::function::engine::{Cuts, KeyRange};
use warpline_device::kernels::select::{self as kernels, Mark, Source, tuning};
use warpline_device::{Kernel, Slice, SliceMut};

use crate::error::Result;
use crate::ops::map::{DeviceCuts, Input};
use crate::resident::{ByRow, Rows};
use crate::runtime::{Launch, View, ViewMut};

/// The fault of a row index.
pub const BAD_ROW: &str =
    "the row index at position {} is past the input's last row; rows are counted from 0";

type FilterKernel = Kernel<(
    Slice<u8>,
    Slice<u8>,
    KeyRange,
    SliceMut<u64>,
    Cuts,
    SliceMut<u64>,
    SliceMut<Mark>,
    SliceMut<u8>,
)>;
type GatherKernel = Kernel<(Slice<u8>, Source, Cuts, usize, u64, SliceMut<u8>)>;

/// Declares functions that give the kernel for the width of `T`, so that a program holds only the widths that it uses.
macro_rules! by_width {
    ($($name:ident: $type:ty = $byte:ident, $narrow:ident, $wide:ident;)*) => {$(
        pub fn $name<T>() -> $type {
            // SAFETY: only the plans below get the handle.
            unsafe {
                if const { size_of::<T>() == 1 } {
                    kernels::$byte()
                } else if const { size_of::<T>() == 4 } {
                    kernels::$narrow()
                } else {
                    kernels::$wide()
                }
            }
        }
    )*};
}

by_width! {
    filter_kernel: FilterKernel = filter_8, filter_32, filter_64;
    gather_kernel: GatherKernel = gather_8, gather_32, gather_64;
}

/// Filters at least one value of `value_bytes` bytes, which is the kernel's width. The sizes were checked.
///
/// The scratch memory is a word for each tile, and for uneven rows a word for each 32 values.
pub fn filter(
    kernel: FilterKernel,
    value_bytes: usize,
    input: &Input,
    mask: Option<View<u8>>,
    range: KeyRange,
    values: ViewMut<u8>,
    offsets: ViewMut<u64>,
) -> Result<()> {
    let (device, tile) = (input.device(), tuning::tile(value_bytes));
    let tiles = input.len.div_ceil(tile);
    let is_even = matches!(input.rows, Rows::Even(_));
    let marks = if is_even { 0 } else { tiles * tile / 32 };
    // The marks start on a line of the cache.
    let words = (tiles + 1).next_multiple_of(16);
    let mut scratch = device.scratch::<u64>(words + marks)?;
    let (mut board, marks) = scratch.view_mut().split_at(words)?;
    board.fill_zero()?;
    let (source, mask) = (input.bytes().param(), View::param_or_empty(mask));
    let rows = DeviceCuts::without_tiles(input.rows, input.len);
    let even_rows = if is_even { offsets.len() } else { 0 };
    let (even, offsets) = offsets.split_at(even_rows)?;
    // SAFETY: the views are this device's and borrowed, and the sizes are the ones worked out above.
    unsafe {
        let params =
            (source, mask, range, board.param(), rows.cuts, even.param(), marks.param(), values.param());
        device.launch_params(kernel, Launch::blocks(tiles, tuning::THREADS), params)?;
        let params = (rows.cuts, tile.ilog2(), board.view().param(), marks.view().param(), offsets.param());
        device.launch_params(kernels::kept_offsets(), offsets.len().into(), params)
    }
}

fn source(rows: Rows<View<u64>>, values: usize, indices: Option<View<u64>>) -> Source {
    let (offsets, len, pitch) = match rows {
        Rows::Offsets(offsets) => (Some(offsets), 0, 0),
        Rows::Even(even) => (None, even.len, even.pitch),
    };
    let [offsets, indices] = [offsets, indices].map(View::param_or_empty);
    Source { offsets, indices, rows: rows.count(), values, len, pitch }
}

/// Writes the length of the row at each index, and reports the indices that have none.
pub fn lengths(rows: Rows<View<u64>>, values: usize, indices: View<u64>, out: ViewMut<u64>) -> Result<()> {
    let device = out.device();
    let params = (source(rows, values, Some(indices)), out.param(), device.faults(BAD_ROW));
    // SAFETY: the views are this device's and borrowed.
    unsafe { device.launch_params(kernels::taken_lengths(), out.len().into(), params) }
}

/// Gathers at least one value. `fill` is the bytes of one, which is as wide as the kernel's. `rows` cut `out`.
pub fn gather(
    kernel: GatherKernel,
    from: ByRow<u8>,
    indices: Option<View<u64>>,
    rows: Rows<View<u64>>,
    width: usize,
    fill: &[u8],
    out: ViewMut<u8>,
) -> Result<()> {
    let (device, size, mut word) = (out.device(), fill.len(), [0; 8]);
    word[..size].copy_from_slice(fill);
    let cuts = DeviceCuts::new(device, rows, out.len() / size, TILE)?;
    let source = source(from.rows, from.values.len() / size, indices);
    let params = (from.values.param(), source, cuts.cuts, width, u64::from_le_bytes(word), out.param());
    // SAFETY: the views are this device's and borrowed, their rows lie in them, and the tiles are the kernel's.
    unsafe { device.launch_params(kernel, cuts.warps(), params) }
}
