//! The loops of the built-in operators, on vectors of 32 bytes.
//!
//! A row is read a vector at a time, and then the lanes are joined. Columns are taken a vector's width at a time,
//! down all rows of the block that reach them. Either way a mask cuts off a row's end, which needs no loop of its own.

mod tally;
mod vector;

use core::arch::x86_64::*;

use super::figures::{FromFigures, GREATEST, IGNORES, LEAST, SPREAD, tiny_row};
use super::plain::{self, PAGE, prefetch};
use super::{BLOCK_ROWS, Block, FoldColumns, FoldRows, Piece};
use crate::operator::Number;
use tally::{Tally, wants};
use vector::*;

/// Columns that no more rows than this reach are faster value by value.
const FEW_ROWS: usize = 2;
/// So are rows of no more values than this.
const TINY: usize = 4;
/// How many bytes ahead each piece asks for its own memory, in a block without a sequel. Pieces of bytes
/// are shorter, and ask a quarter as far.
const PIECE_AHEAD: usize = 512;

#[inline(never)]
#[target_feature(enable = "avx2")]
pub fn rows<T: Number, O: FromFigures<T>>(operator: O, job: FoldRows<T, O::State>) {
    let (rows, values) = (job.states.len(), job.bounds[job.bounds.len() - 1] - job.bounds[0]);
    // Among longer rows, a second way would cost more in mispredicted branches than it saves.
    let tiny = if values < (TINY * rows) as u64 { TINY } else { 0 };
    job.each(operator, |values, len, first, state| {
        let is_done = if len <= tiny {
            tiny_row::<T, O>(&values[..len], first, state)
        } else {
            row(operator, values, len, first, state)
        };
        if !is_done {
            core::hint::cold_path();
            *state = plain::row(operator, &values[..len], first);
        }
    });
}

#[inline(never)]
#[target_feature(enable = "avx2")]
pub fn columns<T: Number, O: FromFigures<T>>(operator: O, job: FoldColumns<T, O::State>) {
    let FoldColumns { values, block: Block { mut pieces, mut sequel, .. }, mut states } = job;
    assert!(pieces.len() <= BLOCK_ROWS);
    let mut column = 0;
    while pieces.len() > FEW_ROWS {
        let (own, rest) = states.split_at_mut(states.len().min(lanes::<T>()));
        let ended = band(operator, values, pieces, column, &mut sequel, own);
        (column, states) = (column + lanes::<T>(), rest);
        if states.is_empty() {
            return;
        }
        // Dropping the pieces that have ended takes a pass of its own, so it waits until they are many.
        if 4 * ended >= pieces.len() {
            pieces = reaching(pieces, column);
        }
    }
    plain::columns(operator, values, pieces, column, states);
}

/// Moves the pieces that have `column` to the front, without a branch for each.
fn reaching(pieces: &mut [Piece], column: usize) -> &mut [Piece] {
    let mut kept = 0;
    for at in 0..pieces.len() {
        let piece = pieces[at];
        pieces[kept] = piece;
        kept += usize::from(piece.len > column);
    }
    &mut pieces[..kept]
}

avx2! {
    /// The lanes of `mask` whose values the operator does not leave out.
    fn kept<T: Number, O: FromFigures<T>>(operator: O, values: Vector, mask: Vector) -> Vector {
        if wants!(IGNORES) { _mm256_andnot_si256(ignored::<T>(values, operator.limit()), mask) } else { mask }
    }

    /// Sets the state of the first `len` values, the first of which has the index `first`. A NaN may prevent that.
    fn row<T: Number, O: FromFigures<T>>(
        operator: O,
        mut values: &[T],
        mut len: usize,
        mut first: u64,
        state: &mut O::State,
    ) -> bool {
        if wants!(IGNORES) {
            let counts = |value: &T| !value.is_nan_near_gap(operator.limit());
            let Some(skipped) = values[..len].iter().position(counts) else {
                *state = operator.identity();
                return true;
            };
            (values, len, first) = (&values[skipped..], len - skipped, first + skipped as u64);
        }
        let row = &values[..len];
        let mut tally = Tally::<T, O, true>::new(splat(row[0]), zeros());
        let (mut counts, mut rest) = (zeros(), row);
        while rest.len() > lanes::<T>() {
            prefetch(rest, PAGE);
            let vector = load(rest, 0);
            let mask = kept(operator, vector, ones());
            tally.push(vector, mask);
            (counts, rest) = (_mm256_sub_epi32(counts, mask), &rest[lanes::<T>()..]);
        }
        prefetch(rest, PAGE);
        let vector = load(values, len - rest.len());
        let mask = kept(operator, vector, first_lanes::<T>(rest.len()));
        tally.push(vector, mask);
        if tally.has_missed_nan() {
            return false;
        }
        let mut count = len as u64;
        if wants!(IGNORES) {
            // Each 32 bits of a value have been counted.
            let halves = sum_of::<u64>(_mm256_sub_epi32(counts, mask));
            count = ((halves >> 32) + (halves & 0xffff_ffff)) / (size_of::<T>() as u64).div_ceil(4);
        }
        *state = tally.of_row(row, first, count);
        true
    }

    /// Sets the states of up to a vector of columns from `column` on, which some piece has. Returns the number of
    /// pieces that have no later ones, and moves `sequel` past what it has asked for.
    fn band<T: Number, O: FromFigures<T>>(
        operator: O,
        values: &[T],
        pieces: &[Piece],
        column: usize,
        sequel: &mut Option<usize>,
        states: &mut [O::State],
    ) -> usize {
        let read = |piece: &Piece| {
            let vector = load(values, piece.start + column);
            (vector, kept(operator, vector, first_lanes::<T>(piece.len.saturating_sub(column))))
        };
        let (mut pivots, mut steps) = (zeros(), zeros());
        if wants!(SPREAD | LEAST | GREATEST) {
            let mut lacking = first_lanes::<T>(states.len());
            for piece in pieces {
                let (vector, mask) = read(piece);
                pivots = select(lacking, vector, pivots);
                lacking = _mm256_andnot_si256(mask, lacking);
                if bits(lacking) == 0 {
                    break;
                }
                steps = _mm256_sub_epi8(steps, lacking);
            }
            // A lane without values may have met an ignored NaN.
            pivots = _mm256_andnot_si256(lacking, pivots);
        }

        let mut tally = Tally::<T, O, false>::new(pivots, steps);
        let (mut counts, mut ended) = (zeros(), 0);
        let (has_sequel, mut next) = (sequel.is_some(), sequel.unwrap_or(0));
        for piece in pieces {
            // The next block is asked for in the order of its addresses, as fast as this one is read.
            let own = piece.start + column + PIECE_AHEAD / size_of::<T>().max(4);
            prefetch(values, if has_sequel { next } else { own } * size_of::<T>());
            next += piece.len.saturating_sub(column).min(lanes::<T>());
            let (vector, mask) = read(piece);
            tally.push(vector, mask);
            counts = _mm256_sub_epi8(counts, mask);
            ended += usize::from(piece.len <= column + lanes::<T>());
        }
        *sequel = has_sequel.then_some(next);
        if tally.has_missed_nan() {
            core::hint::cold_path();
            plain::columns(operator, values, pieces, column, states);
            return ended;
        }
        for (at, state) in states.iter_mut().enumerate() {
            *state = match lane::<u8>(&counts, at * size_of::<T>()) {
                0 if wants!(IGNORES) => operator.identity(),
                count => tally.of_lane(at, count.into(), |step| pieces[step as usize].row),
            };
        }
        ended
    }
}
