//! The plan of softmax, log-sum-exp and standardizing. `kernels/normalize` in the device crate explains its launches.

#![allow(unsafe_code)]

use bytemuck::Pod;
use warpline_device::function::engine::Cuts;
use warpline_device::kernels::normalize::tuning::{FAN_IN, THREADS, TILE_BYTES, WARPS};
use warpline_device::kernels::normalize::{self as kernels, Method, Sums};
use warpline_device::{Kernel, Slice, SliceMut};

use crate::error::Result;
use crate::ops::map::{DeviceCuts, Input};
use crate::resident::Rows;
use crate::runtime::{Launch, View, ViewMut};

type MergeKernel = Kernel<(Method, Cuts, usize, SliceMut<Sums>, SliceMut<u8>)>;
type TileKernel = Kernel<(Method, Slice<u8>, Cuts, Slice<Sums>, SliceMut<u8>)>;

/// The kernels for one type of float.
pub struct Kernels {
    value_bytes: usize,
    sum_parts: Kernel<(Method, Slice<u8>, Cuts, SliceMut<Sums>)>,
    merge_parts: MergeKernel,
    softmax: TileKernel,
    standardize: TileKernel,
    empty_rows: Kernel<(Cuts, usize, SliceMut<u8>)>,
}

impl Kernels {
    pub fn of<T>() -> Self {
        macro_rules! of {
            ($($field:ident: $kernel:ident),*) => {
                // SAFETY: only the plan below gets the handles.
                unsafe { Self { value_bytes: size_of::<T>(), $($field: kernels::$kernel()),* } }
            };
        }
        if const { size_of::<T>() == 4 } {
            of!(sum_parts: sum_parts_f32, merge_parts: merge_parts_f32, softmax: softmax_f32,
                standardize: standardize_f32, empty_rows: empty_rows_f32)
        } else {
            of!(sum_parts: sum_parts_f64, merge_parts: merge_parts_f64, softmax: softmax_f64,
                standardize: standardize_f64, empty_rows: empty_rows_f64)
        }
    }
}

/// The length of a tile of whole rows of `len` values. It starts on a line of the cache, or else on a sector, if that
/// costs at most an eighth of its room.
fn whole_rows(len: usize, value_bytes: usize) -> usize {
    let rows = TILE_BYTES / (len * value_bytes);
    let step = |bytes: usize| bytes >> (len * value_bytes).trailing_zeros().min(bytes.ilog2());
    let step = [step(128), step(32)].into_iter().find(|step| rows % step <= rows / 8).unwrap_or(1);
    (rows - rows % step) * len
}

/// The sizes were checked. If rows cross tiles, the scratch memory is 72 bytes for each 32 KiB of values.
pub fn run(kernels: &Kernels, method: Method, input: &Input, out: ViewMut<u8>) -> Result<()> {
    let (device, count) = (input.device(), input.rows.count());
    let is_even = matches!(input.rows, Rows::Even(_));
    if method == Method::LOG_SUM_EXP {
        // Even rows are empty only after the last value.
        let first = if is_even { input.len.div_ceil(input.longest.max(1)) } else { 0 };
        let params = (DeviceCuts::without_tiles(input.rows, input.len).cuts, first, out.param());
        // SAFETY: the views are this device's and borrowed, and `out` has an aligned result for each row.
        unsafe { device.launch_params(kernels.empty_rows, (count - first).into(), params)? };
    }
    let values = input.bytes().param();
    let kernel = if method == Method::STANDARDIZE { kernels.standardize } else { kernels.softmax };
    // SAFETY: the views are this device's and borrowed, and `in_tiles` keeps to the kernels' terms.
    unsafe {
        in_tiles(
            kernels,
            method,
            input,
            out.param(),
            &|warps, cuts, parts| {
                device.launch_params(kernels.sum_parts, warps, (method, values, cuts, parts))
            },
            &|blocks, cuts, parts| {
                device.launch_params(kernel, blocks, (method, values, cuts, parts, out.param()))
            },
        )
    }
}

/// The gradient of a softmax with these `results`. The other two are as long.
pub fn gradient<T: Pod>(results: &Input, gradients: View<T>, out: ViewMut<T>) -> Result<()> {
    let (device, out) = (results.device(), out.bytes().param());
    let (y, g) = (results.bytes().param(), gradients.bytes().param());
    // SAFETY: the views are this device's and borrowed, and `in_tiles` keeps to the kernels' terms.
    unsafe {
        let (sum, tile) = match size_of::<T>() {
            4 => (kernels::sum_products_f32(), kernels::softmax_gradient_f32()),
            _ => (kernels::sum_products_f64(), kernels::softmax_gradient_f64()),
        };
        in_tiles(
            &Kernels::of::<T>(),
            Method::GRADIENT,
            results,
            out,
            &|warps, cuts, parts| device.launch_params(sum, warps, (y, g, cuts, parts)),
            &|blocks, cuts, parts| device.launch_params(tile, blocks, (y, g, cuts, parts, out)),
        )
    }
}

/// Cuts `input` into tiles. Has `sum_parts` and a merge see to the rows that cross them, and then calls `run_tiles`.
///
/// # Safety
/// `out` is this device's and borrowed, and has the results of `method`.
unsafe fn in_tiles(
    kernels: &Kernels,
    method: Method,
    input: &Input,
    out: SliceMut<u8>,
    sum_parts: &dyn Fn(Launch, Cuts, SliceMut<Sums>) -> Result<()>,
    run_tiles: &dyn Fn(Launch, Cuts, Slice<Sums>) -> Result<()>,
) -> Result<()> {
    if input.len == 0 {
        return Ok(());
    }
    let (device, room) = (input.device(), TILE_BYTES / kernels.value_bytes);
    let is_whole = matches!(input.rows, Rows::Even(_)) && input.longest <= room;
    let tile = if is_whole { whole_rows(input.longest, kernels.value_bytes) } else { room };
    let cuts = DeviceCuts::new(device, input.rows, input.len, tile)?;
    let (cuts, tiles) = (cuts.cuts, cuts.cuts.tiles());
    let mut parts = device.scratch::<Sums>(if is_whole || tiles == 1 { 0 } else { 2 * tiles })?;
    if !parts.view().is_empty() {
        let (warps, parts) = (Launch::blocks((tiles - 1).div_ceil(WARPS), THREADS), parts.view_mut().param());
        sum_parts(warps, cuts, parts)?;
        // The most tiles that a row reaches after its first.
        let (later, mut stride) = (input.longest.div_ceil(tile), 1);
        while stride == 1 || stride < later {
            // SAFETY: the launches are in their order, and the caller vouches for `out`.
            unsafe { device.launch_params(kernels.merge_parts, warps, (method, cuts, stride, parts, out))? };
            stride *= FAN_IN;
        }
    }
    run_tiles(Launch::blocks(tiles, THREADS), cuts, parts.view().param())
}
