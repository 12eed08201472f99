//! One operation of each kind that does not wait, on uneven rows.

use warpline::{
    Binary, Buffer, Device, DeviceJagged, Jagged, Max, Order, Per, PerRow, Result, Sum, View, ViewMut,
};

use crate::harness::scaled;
use crate::random;

/// Rows of many lengths, one of them long, with the same layout for every seed.
pub fn rows(device: &Device, seed: u64) -> Result<DeviceJagged<f32>> {
    let lengths = (0..scaled(device, 40, 3000))
        .map(|row| if row == 7 { scaled(device, 700, 20_000) } else { row % 37 });
    let row = |(row, len): (usize, usize)| {
        random::values::<u8>(seed << 32 | row as u64, len).into_iter().map(|byte| f32::from(byte) / 64.0)
    };
    device.upload(Jagged::from_iter(lengths.enumerate().map(row)))
}

/// Room for the results of [`run`].
pub fn room(rows: &DeviceJagged<f32>) -> Result<Buffer<f32>> {
    rows.device().zeros(3 * rows.values().len() + 2 * rows.rows() + rows.columns() + 1)
}

/// Queues the operations, some of them through buffers that are dropped at once.
pub fn run(rows: &DeviceJagged<f32>, results: ViewMut<f32>) -> Result<()> {
    let (device, mut rest) = (rows.device(), Some(results));
    let mut keep = |values: View<f32>| {
        let (part, later) = rest.take().expect("each call puts it back").split_at(values.len())?;
        rest = Some(later);
        device.copy_into(values, part)
    };
    let greatest = device.reduce_rows(rows, Max)?;
    keep(greatest.view())?;
    keep(device.map_with(rows, Binary::Sub, PerRow(&greatest))?.values())?;
    keep(device.sort(&device.softmax_rows(rows)?, Order::Descending)?.values())?;
    keep(device.scan_rows(rows, Sum)?.view())?;
    keep(device.reduce_columns(rows, Sum)?.view())?;
    keep(device.map(&device.median(rows, Per::Row)?, warpline::Cast::F32)?.view())?;
    let mut total = device.zeros(1)?;
    device.reduce_into(rows.values(), Sum, &mut total)?;
    keep(total.view())
}

/// The bits of the results of a plain call.
pub fn expected(rows: &DeviceJagged<f32>) -> Result<Vec<u32>> {
    let mut results = room(rows)?;
    run(rows, results.view_mut())?;
    results.view().cast()?.download()
}
