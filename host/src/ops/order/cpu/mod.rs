//! Sorting and selecting on the CPU.
//!
//! Rows that fit a core's cache are spread over the cores, and each is sorted there by `cached.rs`. A longer row takes
//! all cores: radix passes sort it, and radix selection finds its quantiles.

#![allow(unsafe_code)]

mod batch;
mod buckets;
mod cached;
mod columns;
mod item;
mod radix;
mod rows;
mod select;

use warpline_device::kernels::order::key::Word;
use warpline_device::operator::NO_INDEX;

pub use self::columns::transpose;
use self::item::Holds;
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
        sort_cached::<u64, i64, i128>(rows, out)
    } else {
        sort_cached::<u32, i32, i64>(rows, out)
    }
    Ok(())
}

fn sort_cached<K: Word, Plain: Holds<K>, Tagged: Holds<K>>(rows: HostRows, out: Sorted) {
    // Each batch goes to one task, which takes only the results of its own rows.
    match out {
        Sorted::Values(values) => {
            let values = Shared::new(values.host());
            batch::for_each::<K, Plain>(rows, &|batch| {
                batch.sort(usize::MAX);
                // SAFETY: see above.
                batch.write_values(unsafe { values.elements(batch.places(), rows.size()) });
            });
        }
        Sorted::Columns(columns) => {
            let columns = Shared::new(columns.bytes().host());
            for_sorted_rows::<K, Tagged>(rows, usize::MAX, &|row, order| {
                // SAFETY: see above.
                unsafe { columns.elements(rows.places(row), 8) }.copy_from_slice(bytemuck::cast_slice(order));
            });
        }
        Sorted::Pairs { keys, source, target, size } => {
            let (keys, source, target) =
                (Shared::new(keys.host()), source.host(), Shared::new(target.host()));
            for_sorted_rows::<K, Tagged>(rows, usize::MAX, &|row, order| {
                let places = rows.places(row);
                // SAFETY: see above.
                unsafe {
                    gather(order, rows.row(row), rows.size(), keys.elements(places.clone(), rows.size()));
                    gather(order, &source[places.start * size..], size, target.elements(places, size));
                }
            });
        }
    }
}

/// Calls `visit` with each row that is not long, and with the columns of its first `k` values in sorted order.
#[inline(never)]
fn for_sorted_rows<K: Word, Tagged: Holds<K>>(
    rows: HostRows,
    k: usize,
    visit: &(dyn Fn(usize, &[u64]) + Sync),
) {
    batch::for_each::<K, Tagged>(rows, &|batch| {
        let mut order = Vec::new();
        batch.sort(k);
        batch.for_rows(|row, range, items| {
            order.clear();
            order.extend(items[..k.min(items.len())].iter().map(|item| (item.index() - range.start) as u64));
            visit(row, &order);
        });
    });
}

/// Writes the element of `source` in each of the columns.
#[inline(never)]
fn gather(columns: &[u64], source: &[u8], size: usize, out: &mut [u8]) {
    rows::by_size(
        size,
        #[inline(always)]
        |size| {
            for (&column, element) in columns.iter().zip(out.chunks_exact_mut(size)) {
                element.copy_from_slice(&source[column as usize * size..][..size]);
            }
        },
    );
}

pub fn quantiles(input: Input, fractions: &[f64], out: &mut [f64]) {
    let rows = HostRows::new(input);
    let out = Shared::new(bytemuck::cast_slice_mut(out));
    // SAFETY: each row's results are taken once, by the task that has the row.
    let results =
        |row: usize| bytemuck::cast_slice_mut(unsafe { out.elements(row..row + 1, size_of_val(fractions)) });
    let bounds = fractions
        .iter()
        .fold([1.0, 0.0], |[least, greatest], fraction| [fraction.min(least), fraction.max(greatest)]);
    rows::for_each(&rows.long(), &|row| select::quantiles(rows, row, fractions, results(row)));
    match rows.size() {
        8 => batch::for_each::<u64, i64>(rows, &|batch| batch.write_quantiles(fractions, bounds, &results)),
        _ => batch::for_each::<u32, i32>(rows, &|batch| batch.write_quantiles(fractions, bounds, &results)),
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
    let write = |row: usize, order: &[u64]| {
        let (values, columns) = results(row);
        columns.copy_from_slice(order);
        gather(order, rows.row(row), rows.size(), values);
    };
    rows::for_each(&rows.long(), &|row| write(row, &select::first_columns(rows, row, k)));
    match rows.size() {
        8 => for_sorted_rows::<u64, i128>(rows, k, &write),
        _ => for_sorted_rows::<u32, i64>(rows, k, &write),
    }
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
