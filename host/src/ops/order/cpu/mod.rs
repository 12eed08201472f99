//! Sorting and selecting on the CPU.
//!
//! Rows that fit a core's cache are spread over the cores, and each is sorted there by `cached.rs`. A longer row takes
//! all cores: radix passes sort it, and radix selection finds its quantiles.

#![allow(unsafe_code)]

mod batch;
mod cached;
mod columns;
mod radix;
mod rows;
mod select;

use warpline_device::kernels::order::key::Word;
use warpline_device::operator::NO_INDEX;

use self::batch::Batch;
use self::cached::Key;
pub use self::columns::transpose;
pub use self::rows::LONGEST_CACHED;
use self::rows::{HostRows, Shared};
use super::job::{Input, Sorted, Top};
use super::passes;
use crate::error::Result;
use crate::resident::Rows;
use crate::sys::{GRAIN, parallel};

pub fn sort(input: Input, mut out: Sorted) -> Result<()> {
    let rows = HostRows::new(input);
    let long = rows.long();
    if !long.is_empty() {
        passes::run(input, &mut out, &mut radix::Passes { rows, long: &long })?;
    }
    if rows.size() == 8 {
        sort_cached::<u64>(rows, out)
    } else {
        sort_cached::<u32>(rows, out)
    }
    Ok(())
}

fn sort_cached<K: Key>(rows: HostRows, out: Sorted) {
    // SAFETY (all uses below): each batch goes to one task, and writes only where its own rows lie.
    match out {
        Sorted::Values(values) => {
            let values = Shared::new(values.host());
            batch::for_each::<K, 1>(rows, &|batch| {
                batch.sort(&|_, _| true);
                // SAFETY: see above.
                batch.write_values(unsafe { values.elements(batch.places(), rows.size()) });
            });
        }
        Sorted::Columns(columns) => {
            let columns = Shared::new(columns.bytes().host());
            batch::for_each::<K, 2>(rows, &|batch| {
                batch.sort(&|_, _| true);
                // SAFETY: see above.
                let out = bytemuck::cast_slice_mut(unsafe { columns.elements(batch.places(), 8) });
                batch.for_rows(|_, places, items| write_columns(items, places.start, &mut out[places]));
            });
        }
        Sorted::Pairs { keys, source, target, size } => {
            let (keys, source, target) =
                (Shared::new(keys.host()), source.host(), Shared::new(target.host()));
            batch::for_each::<K, 2>(rows, &|batch| {
                batch.sort(&|_, _| true);
                let places = batch.places();
                // SAFETY: see above.
                let (keys, target) = unsafe {
                    (keys.elements(places.clone(), rows.size()), target.elements(places.clone(), size))
                };
                gather(batch.items(), batch.source(), rows.size(), keys);
                gather(batch.items(), &source[places.start * size..], size, target);
            });
        }
    }
}

fn write_columns<K: Word>(items: &[[K; 2]], row_start: usize, out: &mut [u64]) {
    out.iter_mut().zip(items).for_each(|(column, item)| *column = item[1].into() - row_start as u64);
}

/// Writes the element of `source` that each item's tag names.
fn gather<K: Word>(items: &[[K; 2]], source: &[u8], size: usize, out: &mut [u8]) {
    rows::by_size(size, |size| {
        for (item, element) in items.iter().zip(out.chunks_exact_mut(size)) {
            element.copy_from_slice(&source[item[1].into() as usize * size..][..size]);
        }
    });
}

pub fn quantiles(input: Input, fractions: &[f64], out: &mut [f64]) {
    let rows = HostRows::new(input);
    let out = Shared::new(bytemuck::cast_slice_mut(out));
    // SAFETY: each row's results are taken once, by the task that has the row.
    let results =
        |row: usize| bytemuck::cast_slice_mut(unsafe { out.elements(row..row + 1, size_of_val(fractions)) });
    fn of_width<'a, K: Key>(
        rows: HostRows,
        fractions: &[f64],
        results: &(dyn Fn(usize) -> &'a mut [f64] + Sync),
    ) {
        rows::for_each(&rows.long(), &|row| select::quantiles::<K>(rows, row, fractions, results(row)));
        batch::for_each::<K, 1>(rows, &|batch: &mut Batch<K, 1>| batch.write_quantiles(fractions, results));
    }
    if rows.size() == 8 {
        of_width::<u64>(rows, fractions, &results)
    } else {
        of_width::<u32>(rows, fractions, &results)
    }
}

/// Writes the first values of each row. Those of a long row are in the order of their columns.
pub fn top(input: Input, out: Top) {
    let (rows, k, len, out_rows) = (HostRows::new(input), out.k, out.columns.len(), out.rows.host());
    let (values, columns) = (Shared::new(out.values.host()), Shared::new(out.columns.bytes().host()));
    let results = |row: usize| {
        let (places, size) = (out_rows.range(row, len), rows.size());
        // SAFETY: each row's results are taken once, by the task that has the row.
        let (values, columns) =
            unsafe { (values.elements(places.clone(), size), columns.elements(places, 8)) };
        let (columns, count) = (bytemuck::cast_slice_mut::<u8, u64>(columns), k.min(rows.places(row).len()));
        if let Rows::Even(_) = out_rows {
            columns[count..].fill(NO_INDEX);
            let last = &rows.codec.last.to_le_bytes()[..size];
            values[count * size..].chunks_exact_mut(size).for_each(|value| value.copy_from_slice(last));
        }
        (&mut values[..count * size], &mut columns[..count])
    };
    type Results<'r, 'a> = &'r (dyn Fn(usize) -> (&'a mut [u8], &'a mut [u64]) + Sync);
    fn of_width<K: Key>(rows: HostRows, k: usize, results: Results) {
        rows::for_each(&rows.long(), &|row| select::top::<K>(rows, row, results(row)));
        batch::for_each::<K, 2>(rows, &|batch| {
            batch.sort(&|_, ranks| ranks.start < k);
            batch.for_rows(|row, places, items| {
                let (values, columns) = results(row);
                write_columns(items, places.start, columns);
                gather(items, batch.source(), rows.size(), values);
            });
        });
    }
    if rows.size() == 8 { of_width::<u64>(rows, k, &results) } else { of_width::<u32>(rows, k, &results) }
}

/// Writes each row's length, or `limit` if that is less.
pub fn lengths(input: Input, limit: usize, out: &mut [u64]) {
    let (rows, each) = (HostRows::new(input), GRAIN / size_of::<u64>());
    parallel::for_chunks(out, each, &|chunk, out| {
        for (row, len) in (chunk * each..).zip(out) {
            *len = rows.places(row).len().min(limit) as u64;
        }
    });
}
