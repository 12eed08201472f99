//! Making the kernels' parameters.

use bytemuck::Pod;
use warpline_device::Span;
use warpline_device::kernels::order::chip::Results;
use warpline_device::kernels::order::params::{Cargo, RowsRef};
use warpline_device::kernels::order::{WORDS_AT_ONCE, write_words};
use warpline_device::space::Space;

use crate::error::Result;
use crate::ops::order::job::Input;
use crate::resident::Rows;
use crate::runtime::{Device, Launch, Scratch, View, ViewMut};

/// A span of no elements, for what a launch does not use.
pub fn nothing<T: Pod, S: Space>() -> Span<T, S> {
    // SAFETY: no element can be reached through it.
    unsafe { Span::from_raw_parts(align_of::<T>(), 0) }
}

pub fn no_cargo() -> Cargo {
    Cargo { source: nothing(), target: nothing(), words: 0, word_bytes: 0, number_bytes: 0 }
}

pub fn no_results() -> Results {
    let top = RowsRef { offsets: nothing(), count: 0, values: 0, len: 0, gap: 0 };
    Results { values: nothing(), cargo: no_cargo(), k: 0, top, fractions: nothing(), quantiles: nothing() }
}

/// Elements of `size` bytes as cargo.
pub fn elements(source: View<u8>, target: &ViewMut<u8>, size: usize) -> Cargo {
    let word_bytes =
        if (size | source.address() | target.view().address()).is_multiple_of(4) { 4 } else { 1 };
    let words = (size / word_bytes) as u32;
    Cargo {
        source: source.param(),
        target: target.param(),
        words,
        word_bytes: word_bytes as u32,
        number_bytes: 0,
    }
}

/// Rows that hold `values` in all.
pub fn rows_ref(rows: Rows<View<u64>>, values: usize, gap: usize) -> RowsRef {
    let (offsets, len) = match rows {
        Rows::Offsets(offsets) => (offsets.param(), 0),
        Rows::Even(even) => (nothing(), even.len as u64),
    };
    RowsRef { offsets, count: rows.count() as u64, values: values as u64, len, gap: gap as u64 }
}

pub fn rows_of(input: Input) -> RowsRef {
    rows_ref(input.rows, input.held(), input.gap())
}

/// A few words in scratch memory. They travel as parameters, so that the call neither waits nor transfers.
pub fn words<'a>(device: &'a Device, words: &[u64]) -> Result<Scratch<'a, u64>> {
    let mut scratch = device.scratch(words.len())?;
    for (index, chunk) in words.chunks(WORDS_AT_ONCE).enumerate() {
        let (mut all, first) = ([0; WORDS_AT_ONCE], index * WORDS_AT_ONCE);
        all[..chunk.len()].copy_from_slice(chunk);
        let out = scratch.view_mut().slice(first..first + chunk.len())?;
        device.launch(write_words(), Launch::blocks(1, 1), (all, out))?;
    }
    Ok(scratch)
}
