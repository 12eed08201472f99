//! Parsing tables of numbers.
//!
//! The host cuts text into *pieces* of whole lines, and says in a [`Task`] how each is written. [`parse`] gives each
//! piece a block, which leaves the numbers and the rows' ends in a *slot* that is large enough for any text. Once the
//! host has added up the pieces' counts, [`place`] moves the slots' contents to where they belong.
//!
//! The kernels know no errors. They *decline* a piece that holds anything but plain numbers in plain rows, and the
//! host's reader then takes it. So a kernel may decline too much, but must never accept what that reader would refuse
//! or read in another way.

#![cfg(any(not(target_os = "cuda"), warpline_family = "text"))]

mod halfway;
mod lines;
mod masks;
mod number;
mod piece;
mod powers;
mod round;
mod scan;
mod task;
pub mod tuning;

pub use task::{Column, Move, NOWHERE, Tally, Task};

use self::tuning::{BLOCKS_PER_MOVE, THREADS};
use crate::{Slice, SliceMut, thread};

family_ptx!("text.ptx");

family_kernel! {
    /// Parses each task's piece with a block of [`THREADS`] threads. A value takes two words if `is_f64` is 1, else one.
    ///
    /// # Safety
    /// `text` and `values` are aligned to 16 bytes. The length of `text` is a multiple of [`tuning::STRIP`], and
    /// greater than each piece's end.
    #[cfg_attr(not(target_os = "cuda"), inline)]
    pub unsafe fn parse(
        text: Slice<u8>,
        tasks: Slice<Task>,
        columns: Slice<Column>,
        is_f64: u32,
        values: SliceMut<u32>,
        row_ends: SliceMut<u32>,
        tallies: SliceMut<Tally>,
    ) {
        let (index, format) = (thread::block_idx_x() as usize, round::Format::new(is_f64 == 1));
        // SAFETY: passed on to the caller.
        let tally = unsafe { piece::run(text, tasks.read(index), columns, format, values, row_ends) };
        if thread::thread_idx_x() == 0 {
            tallies.write(index, tally);
        }
    }

    /// Makes each move with [`BLOCKS_PER_MOVE`] blocks of [`THREADS`] threads. A value takes `words` words.
    #[cfg_attr(not(target_os = "cuda"), inline)]
    pub fn place(
        moves: Slice<Move>,
        words: usize,
        values: Slice<u32>,
        row_ends: Slice<u32>,
        all_values: SliceMut<u32>,
        all_row_ends: SliceMut<u64>,
    ) {
        const STEP: usize = (BLOCKS_PER_MOVE * THREADS) as usize;
        let (own, first) = (moves.read(thread::index_1d() / STEP), thread::index_1d() % STEP);
        let len = own.values as usize * words;
        let from = values.part(own.first_value as usize * words, len);
        let to = all_values.part(own.values_before as usize * words, len);
        let mut at = first;
        while at < len {
            let places = [at, at + STEP, at + 2 * STEP, at + 3 * STEP];
            let loaded = places.map(|at| from.get(at).unwrap_or(0));
            for (&at, &word) in places.iter().zip(&loaded) {
                if at < len {
                    to.write(at, word);
                }
            }
            at += 4 * STEP;
        }
        let mut row = first;
        while row < own.rows as usize {
            let end = row_ends.read(own.first_row as usize + row);
            all_row_ends.write(own.rows_before as usize + row, own.values_before + u64::from(end));
            row += STEP;
        }
    }
}
