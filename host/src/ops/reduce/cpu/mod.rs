//! Reduce and scan on the CPU. Work is cut by its size alone, so the number of threads changes no bit.

mod columns;
mod fold;
mod scan;

use warpline_device::operator::Operator;

use crate::error::Result;
use crate::resident::{Bands, Columns, Rows};
use crate::runtime::Device;
use crate::sys::{parallel, with_simd};
use fold::{LEAF, fold, fold_leaf, is_one_task};

pub fn all<T: Copy + Sync, O: Operator<T>>(operator: O, values: &[T]) -> O::Output {
    operator.finish(fold(operator, values, 0), 0)
}

pub fn rows<T: Copy + Sync, O: Operator<T>>(
    operator: O,
    values: &[T],
    rows: Rows<&[u64]>,
    out: &mut [O::Output],
) {
    let Rows::Offsets(offsets) = rows else { todo!() };
    let cost = |row: usize| offsets[row] as usize + row;
    parallel::divide(0..out.len(), out, &|row| row, &|rows| is_one_task(rows, cost), &|rows, out| {
        with_simd(
            #[inline(always)]
            || {
                for (result, &[start, end]) in out.iter_mut().zip(offsets[rows.start..].array_windows()) {
                    let row = &values[start as usize..end as usize];
                    let state = if row.len() <= LEAF {
                        fold_leaf(operator, row, start)
                    } else {
                        fold(operator, row, start)
                    };
                    *result = operator.finish(state, start);
                }
            },
        );
    });
}

pub fn scan_rows<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    rows: Rows<&[u64]>,
    out: &mut [O::Output],
) -> Result<()> {
    let Rows::Offsets(offsets) = rows else { todo!() };
    scan::rows(operator, values, offsets, device.scratch(scan::chunks(values.len()))?.view_mut().host(), out);
    Ok(())
}

pub fn columns<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    columns: Columns,
    out: &mut [O::Output],
) -> Result<()> {
    let (offsets, bands) = Bands::of(device, columns, values.len())?;
    let columns = columns::Columns { values, offsets: offsets.view().host(), bands: &bands };
    columns.reduce(operator, device.scratch(bands.states())?.view_mut().host(), out);
    Ok(())
}

pub fn scan_columns<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    columns: Columns,
    out: &mut [O::Output],
) -> Result<()> {
    let (offsets, bands) = Bands::of(device, columns, values.len())?;
    let columns = columns::Columns { values, offsets: offsets.view().host(), bands: &bands };
    columns.scan(operator, device.scratch(bands.states())?.view_mut().host(), out);
    Ok(())
}
