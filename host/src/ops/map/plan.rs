//! The plans of the map and of the fused reduction, and the table by which a tile finds its rows.

#![allow(unsafe_code)]

use warpline_device::function::engine::tuning::{THREADS, TILE, WARPS, map_tile};
use warpline_device::function::engine::{Context, Cuts, MapKernel, fused};
use warpline_device::kernels::select::first_rows;
use warpline_device::operator::engine::rows::RowShape;
use warpline_device::operator::engine::{OperatorKernel, tuning as reduce};

use super::input::Input;
use super::operand::Operands;
use crate::error::{Result, ensure};
use crate::ops::reduce::{seam_bytes, shares};
use crate::resident::{RowLayout, Rows};
use crate::runtime::{Device, Launch, Scratch, View, ViewMut};

/// Rows as the kernels take them, with the memory that they borrow.
pub(crate) struct DeviceCuts<'a> {
    pub cuts: Cuts,
    _table: Option<Scratch<'a, u64>>,
}

impl<'a> DeviceCuts<'a> {
    /// Rows without gaps that hold `len` values, for a kernel that asks only where rows start.
    pub fn without_tiles(rows: Rows<View<'a, u64>>, len: usize) -> Self {
        let cuts = match rows {
            Rows::Even(even) => Cuts::even(len, even.len, TILE),
            // SAFETY: the offsets are valid, and a table of no tiles needs no rows.
            Rows::Offsets(offsets) => unsafe {
                Cuts::uneven(len, offsets.param(), View::param_or_empty(None), TILE)
            },
        };
        Self { cuts, _table: None }
    }

    /// The same rows, in tiles of `tile` values. Uneven rows take a launch, and a word of scratch memory for each tile.
    pub fn new(device: &'a Device, rows: Rows<View<'a, u64>>, len: usize, tile: usize) -> Result<Self> {
        let offsets = match rows {
            Rows::Even(even) => return Ok(Self { cuts: Cuts::even(len, even.len, tile), _table: None }),
            Rows::Offsets(offsets) => offsets,
        };
        let mut table = device.scratch::<u64>(table_len(len, tile))?;
        fill_table(offsets, len, tile, table.view_mut())?;
        // SAFETY: the offsets are valid and borrowed, and that is their table.
        let cuts = unsafe { Cuts::uneven(len, offsets.param(), table.view().param(), tile) };
        Ok(Self { cuts, _table: Some(table) })
    }

    /// [`new`](Self::new) for all of `input`. Its layout keeps the table of the first length of tile that is asked for.
    fn of_input(input: &Input<'a>, tile: usize) -> Result<Self> {
        let (device, len) = (input.device(), input.len);
        if let (Rows::Offsets(offsets), Some(kept)) = (input.rows, input.layout.map(RowLayout::first_rows)) {
            // A table that is filled in a capture holds nothing until the graph is launched.
            if kept.get().is_none() && !device.is_captured()? {
                let mut table = device.uninit(table_len(len, tile))?;
                fill_table(offsets, len, tile, table.view_mut())?;
                kept.get_or_init(|| (tile, table));
            }
            if let Some((_, table)) = kept.get().filter(|(kept_tile, _)| *kept_tile == tile) {
                // SAFETY: the offsets are the layout's, which is borrowed, and that is their table.
                let cuts = unsafe { Cuts::uneven(len, offsets.param(), table.view().param(), tile) };
                return Ok(Self { cuts, _table: None });
            }
        }
        Self::new(device, input.rows, len, tile)
    }

    /// The launch that gives each tile a warp.
    pub fn warps(&self) -> Launch {
        Launch::blocks(self.cuts.tiles().div_ceil(WARPS), THREADS)
    }
}

fn table_len(len: usize, tile: usize) -> usize {
    if len == 0 { 0 } else { len.div_ceil(tile) + 1 }
}

/// Writes the row at which each tile of `len` values starts.
fn fill_table(offsets: View<u64>, len: usize, tile: usize, table: ViewMut<u64>) -> Result<()> {
    // SAFETY: the offsets are valid and borrowed. The launch that fills the table does not read one.
    unsafe {
        let cuts = Cuts::uneven(len, offsets.param(), View::param_or_empty(None), tile);
        table.device().launch_params(
            first_rows(),
            table.len().into(),
            (cuts, offsets.len() - 1, table.param()),
        )
    }
}

fn context(cuts: &DeviceCuts, operands: &Operands) -> Context {
    let each = View::param_or_empty(operands.each.as_ref().map(Input::bytes));
    Context { cuts: cuts.cuts, per: operands.per, scalar: operands.scalar, operands: each }
}

/// Maps at least one value. The input, the operands and `out` have the kernel's types.
pub fn map(kernel: &MapKernel, input: &Input, operands: &Operands, out: ViewMut<u8>) -> Result<()> {
    let (device, tile) = (input.device(), map_tile(kernel.value_bytes));
    let cuts = match kernel.uses_position || operands.need_rows() {
        true => DeviceCuts::of_input(input, tile)?,
        false => DeviceCuts { cuts: Cuts::even(input.len, input.len, tile), _table: None },
    };
    let params = (kernel.settings, input.bytes().param(), context(&cuts, operands), out.param());
    // SAFETY: the views are this device's and borrowed, their sizes were checked, and the tiles are the kernel's.
    unsafe { device.launch_params(kernel.handle(), cuts.warps(), params) }
}

/// Reduces at least one row, with the shares that a plain reduction of the values would have.
pub fn reduce(
    function: &MapKernel,
    kernel: &OperatorKernel<fused::Params>,
    input: &Input,
    operands: &Operands,
    out: ViewMut<u8>,
) -> Result<()> {
    let (device, values, count, size) =
        (input.device(), input.bytes(), input.rows.count(), function.value_bytes);
    ensure!(
        values.is_empty() || values.address().is_multiple_of(size),
        "the values at {:#x} must be aligned to their size of {size} bytes",
        values.address()
    );
    let cuts = match function.uses_position || operands.need_rows() {
        true => DeviceCuts::of_input(input, TILE)?,
        false => DeviceCuts::without_tiles(input.rows, input.len),
    };
    // SAFETY: this is the kernel's launch plan.
    let handle = unsafe { kernel.handle() };
    let (blocks, shape) = shares(input.len, count, size, &|| device.blocks_at_once(handle, reduce::THREADS))?;
    let shape =
        RowShape { pitch: if let Rows::Even(even) = input.rows { even.len as u64 } else { 0 }, ..shape };
    let mut seams = device.scratch::<u8>(seam_bytes(blocks, kernel.state_bytes))?;
    let (settings, context) = ([function.settings, kernel.settings], context(&cuts, operands));
    let params =
        (settings, values.param(), context, shape, seams.view_mut().param(), device.tally()?, out.param());
    // SAFETY: the views are this device's and borrowed, and the sizes are the ones worked out above.
    unsafe { device.launch_params(handle, Launch::blocks(blocks, reduce::THREADS), params) }
}
