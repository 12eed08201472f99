//! The launches that sort long rows: one that counts all digits, and one for each pass.

use warpline_device::kernels::order::key::DIGITS;
use warpline_device::kernels::order::params::{Cargo, LongRows};
use warpline_device::kernels::order::radix::{Pass, TICKETS};
use warpline_device::kernels::order::tuning::{THREADS, pass_items};
use warpline_device::kernels::order::{
    count_digits_32, count_digits_64, key_halves, radix_pass_32, radix_pass_64, radix_pass_cargo_32,
    radix_pass_cargo_64,
};

use super::lists::Lists;
use super::params::{elements, no_cargo, nothing};
use crate::error::Result;
use crate::ops::order::job::{Input, Sorted};
use crate::ops::order::passes::{self, Load, Runner, Step};
use crate::runtime::{Launch, View, ViewMut};

/// The keys in a tile of the passes that write `out`.
pub fn tile_len(input: Input, out: &Sorted) -> usize {
    let items = match out {
        Sorted::Values(_) => pass_items(input.size(), false),
        Sorted::Columns(_) => pass_items(4, true),
        Sorted::Pairs { .. } => pass_items(input.size(), true),
    };
    items * THREADS as usize
}

/// Sorts the long rows, whose tiles have [`tile_len`].
pub fn sort(input: Input, lists: &Lists, out: &mut Sorted) -> Result<()> {
    let (device, Some(long)) = (input.device(), lists.long()) else { return Ok(()) };
    let totals = lists.room.long * input.size() * DIGITS;
    let mut tables = device.scratch::<u64>(totals + TICKETS + lists.room.tiles * DIGITS)?;
    tables.view_mut().fill_zero()?;
    let (totals, board) = tables.view_mut().split_at(totals)?;
    // SAFETY: the lists were made for these values, and all memory is this device's and borrowed.
    unsafe {
        let count = if input.size() == 8 { count_digits_64() } else { count_digits_32() };
        let launch = Launch::blocks(device.blocks_at_once(count, THREADS)?.min(lists.room.tiles), THREADS);
        device.launch_params(count, launch, (input.codec, input.values.param(), long, totals.param()))?;
    }
    passes::run(input, out, &mut Launcher { input, long, totals: totals.view(), board })
}

struct Launcher<'a> {
    input: Input<'a>,
    long: LongRows,
    totals: View<'a, u64>,
    board: ViewMut<'a, u64>,
}

impl Launcher<'_> {
    fn block_for_each_tile(&self) -> Launch {
        Launch::blocks(self.long.tiles.len(), THREADS)
    }
}

impl Runner for Launcher<'_> {
    fn pass(&mut self, step: Step) -> Result<()> {
        let cargo = match &step.load {
            Load::Nothing => no_cargo(),
            Load::Columns { target, size } => {
                Cargo { target: target.param(), number_bytes: *size as u64, ..no_cargo() }
            }
            Load::Elements { source, target, size, widens } => {
                Cargo { number_bytes: if *widens { 8 } else { 0 }, ..elements(*source, target, *size) }
            }
        };
        let pass = Pass {
            keys: step.keys.param(),
            sorted: step.sorted.as_ref().map_or(nothing(), ViewMut::param),
            cargo,
            index: step.index as u32,
            passes: self.input.size() as u32,
            shift: step.shift,
            reads_input: step.reads_input.into(),
            totals: self.totals.param(),
            board: self.board.param(),
        };
        // SAFETY: the step's buffers are borrowed and hold all rows, and earlier passes only moved the counted keys.
        unsafe {
            let kernel = match (step.codec.bytes == 8, cargo.target.is_empty()) {
                (false, true) => radix_pass_32(),
                (false, false) => radix_pass_cargo_32(),
                (true, true) => radix_pass_64(),
                (true, false) => radix_pass_cargo_64(),
            };
            self.input.device().launch_params(
                kernel,
                self.block_for_each_tile(),
                (step.codec, self.long, pass),
            )
        }
    }

    fn halves(&mut self, columns: Option<(View<u8>, usize)>, halves: ViewMut<u8>) -> Result<()> {
        let columns = columns.map_or(no_cargo(), |(columns, size)| Cargo {
            source: columns.param(),
            number_bytes: size as u64,
            ..no_cargo()
        });
        let params =
            (self.input.codec, self.input.values.cast()?.param(), self.long, columns, halves.cast()?.param());
        // SAFETY: all memory is borrowed, and the columns start where a `u64` does.
        unsafe { self.input.device().launch_params(key_halves(), self.block_for_each_tile(), params) }
    }
}
