//! Reducing and scanning columns.
//!
//! Each group's columns are cut into [strips](strips), which know only the rows that reach them. A strip's rows are
//! [halved](halves) until they make one task. All of that is compiled once; this file adds the operator's part.

#![allow(unsafe_code)]

mod halves;
mod long_rows;
mod states;
mod strips;

use std::marker::PhantomData;
use std::ops::Range;

use warpline_device::operator::Operator;
use warpline_device::operator::on_cpu::{Block, FoldColumns, Piece};

use crate::error::Result;
use crate::resident::Columns;
use crate::runtime::Device;
use halves::Fold;
pub use long_rows::scratch_words;
use states::States;

pub fn reduce<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    columns: Columns,
    out: &mut [O::Output],
) -> Result<()> {
    let (fold, out) = (Folder { operator, values }, Shared::new(out));
    strips::for_each(device, columns, values.len(), &|strip, room| {
        let states = halves::reduce(&fold, strip, room).get::<O::State>();
        // SAFETY: each strip has results of its own.
        let results = unsafe { out.range(strip.first_result..strip.first_result + strip.width) };
        for (at, result) in results.iter_mut().enumerate() {
            // A matrix without rows has columns, but no states.
            *result = operator.finish(states.get(at).copied().unwrap_or(operator.identity()), strip.origin);
        }
    })
}

pub fn scan<T: Copy + Sync, O: Operator<T>>(
    device: &Device,
    operator: O,
    values: &[T],
    columns: Columns,
    out: &mut [O::Output],
) -> Result<()> {
    let (fold, out) = (Folder { operator, values }, Shared::new(out));
    strips::for_each(device, columns, values.len(), &|strip, room| {
        halves::scan(&fold, strip, room, &|pieces: &[Piece], width, states: &mut States| {
            let known = states.len().min(width);
            let states = states.resize::<O::State>(width);
            states[known..].fill(operator.identity());
            for piece in pieces {
                let index = piece.start - piece.row as usize * strip.layout.gap;
                // SAFETY: each value is in one piece, which is swept once.
                let results = unsafe { out.range(index..index + piece.len) };
                for ((result, state), &value) in
                    results.iter_mut().zip(&mut *states).zip(&values[piece.start..])
                {
                    *state = operator.push(*state, value, piece.row);
                    *result = operator.finish(*state, strip.origin);
                }
            }
        });
    })
}

struct Folder<'a, T, O> {
    operator: O,
    values: &'a [T],
}

impl<T: Copy + Sync, O: Operator<T>> Fold for Folder<'_, T, O> {
    fn fold(&self, block: Block, states: &mut States) {
        let states = states.resize(block.width);
        self.operator.__on_cpu::<false>(FoldColumns { values: self.values, block, states }, 0);
    }

    fn append(&self, states: &mut States, later: &States) {
        let (known, later) = (states.len(), later.get::<O::State>());
        let (states, common) = (states.resize(known.max(later.len())), known.min(later.len()));
        for at in 0..common {
            states[at] = self.operator.combine(states[at], later[at]);
        }
        states[common..later.len()].copy_from_slice(&later[common..]);
    }
}

/// Results of which many threads each write their own.
struct Shared<'a, R> {
    start: *mut R,
    len: usize,
    marker: PhantomData<&'a mut [R]>,
}

// SAFETY: threads get disjoint ranges.
unsafe impl<R: Send> Sync for Shared<'_, R> {}

impl<'a, R> Shared<'a, R> {
    fn new(results: &'a mut [R]) -> Self {
        Self { start: results.as_mut_ptr(), len: results.len(), marker: PhantomData }
    }

    /// # Safety
    /// No other call is given any part of `range`.
    #[inline]
    unsafe fn range(&self, range: Range<usize>) -> &'a mut [R] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range lies within the results, and the caller has it alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}
