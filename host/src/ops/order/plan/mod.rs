//! The launch plans. The kernels' module, `warpline_device::kernels::order`, explains the kinds of row.
//!
//! The plans know the longest row, which a layout keeps, and launch nothing for a kind of row that cannot occur.

#![allow(unsafe_code)]

mod chip;
mod columns;
mod lists;
mod params;
mod radix;
mod select;

use warpline_device::kernels::order::chip::Results;
use warpline_device::kernels::order::clear_top;
use warpline_device::kernels::order::params::Cargo;
use warpline_device::kernels::order::select::Goal;
use warpline_device::kernels::order::tuning::{MOST_PICKED, SELECT_TILE};

pub use self::columns::{lengths, transpose};
pub use self::lists::longest_on_chip;
use self::lists::{Lists, Tags};
use self::params::{elements, no_cargo, no_results, rows_ref, words};
use super::job::{Input, Sorted, Top};
use crate::error::Result;
use crate::ops::batch::packed_rows;
use crate::resident::Rows;
use crate::runtime::ViewMut;

pub fn sort(input: Input, mut out: Sorted) -> Result<()> {
    let tags = if matches!(out, Sorted::Values(_)) { Tags::NONE } else { Tags::ALL };
    with_short_rows_packed(input, tags, |input| {
        let lists = Lists::new(input, tags, radix::tile_len(input, &out))?;
        radix::sort(input, &lists, &mut out)?;
        let results = match &out {
            Sorted::Values(values) => Results { values: values.param(), ..no_results() },
            Sorted::Columns(columns) => with_columns(columns),
            Sorted::Pairs { keys, source, target, size } => {
                Results { values: keys.param(), cargo: elements(*source, target, *size), ..no_results() }
            }
        };
        // SAFETY: the results are borrowed, and have an element for each value.
        unsafe { chip::sort(input, &lists, results) }
    })
}

pub fn quantiles(input: Input, fractions: &[f64], out: ViewMut<f64>) -> Result<()> {
    let fractions = words(input.device(), bytemuck::cast_slice(fractions))?;
    let (fractions, quantiles) = (fractions.view().cast::<f64>()?.param(), out.param());
    with_short_rows_packed(input, Tags::NONE, |input| {
        let lists = Lists::new(input, Tags::NONE, SELECT_TILE)?;
        // SAFETY: the fractions and the results are borrowed, and each row has a result for each fraction.
        unsafe {
            select::quantiles(input, &lists, Goal { k: 0, fractions, first: 0, quantiles })?;
            chip::sort(input, &lists, Results { fractions, quantiles, ..no_results() })
        }
    })
}

/// The most scratch memory that [`quantiles`] takes for rows without gaps.
pub fn quantiles_scratch_bytes(values: usize, rows: usize, size: usize, fractions: usize) -> usize {
    let room = lists::Room::new(values, rows, values, size, Tags::NONE, SELECT_TILE);
    size_of::<f64>() * fractions
        + room.bytes()
        + select::scratch_words(room.long, fractions) * size_of::<u64>()
}

/// Writes the first values of each row. Those of a long row are in the order of their columns.
pub fn top(input: Input, out: Top) -> Result<()> {
    let (device, top) = (input.device(), rows_ref(out.rows, out.columns.len(), 0));
    let filled = match (out.rows, input.rows) {
        (Rows::Offsets(_), _) => out.columns.len(),
        (_, Rows::Even(even)) if even.len >= out.k => (even.count - 1) * out.k,
        _ => 0,
    };
    let params = (input.codec, filled as u64, out.values.param(), out.columns.param());
    // SAFETY: the outputs are this device's, borrowed, and aligned for their types.
    unsafe { device.launch_params(clear_top(), (out.columns.len() - filled).into(), params)? };
    let tags = Tags { short: out.k > MOST_PICKED, medium: true };
    with_short_rows_packed(input, tags, |input| {
        let lists = Lists::new(input, tags, SELECT_TILE)?;
        let results =
            Results { values: out.values.param(), k: out.k as u64, top, ..with_columns(&out.columns) };
        // SAFETY: the results are borrowed, and `top` cuts them into a row for each row.
        unsafe {
            select::top(input, &lists, &out, top)?;
            chip::sort(input, &lists, results)
        }
    })
}

fn with_columns(columns: &ViewMut<u64>) -> Results {
    let cargo = Cargo { target: columns.param().as_bytes(), number_bytes: 8, ..no_cargo() };
    Results { cargo, ..no_results() }
}

/// A warp loads many short rows as one run of values, so there must be no gaps between them.
fn with_short_rows_packed(input: Input, tags: Tags, work: impl FnOnce(Input) -> Result<()>) -> Result<()> {
    if input.longest > lists::warp_len(input.size(), tags.short) {
        work(input)
    } else {
        without_gaps(input, work)
    }
}

/// Runs `work` on the input, or on a copy of it if there are gaps between its rows. Works on the CPU too.
pub fn without_gaps(input: Input, work: impl FnOnce(Input) -> Result<()>) -> Result<()> {
    let (Rows::Even(even), 1..) = (input.rows, input.gap()) else { return work(input) };
    let (packed, even) = packed_rows(input.values, input.size(), even)?;
    work(Input { values: packed.view(), rows: Rows::Even(even), ..input })
}
