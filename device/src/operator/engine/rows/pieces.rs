//! How the lanes of a warp fold the 32 rows of a round, however those differ in length.
//!
//! Lane `i` *owns* row `i`, and gets its result. If all rows are short, each lane simply folds its own. Otherwise:
//!
//! 1. Each owner cuts its row into pieces of equally many units. A prefix sum numbers the pieces.
//! 2. Lane `j` finds piece `j` by a binary search among the owners, and folds it. Pieces past 32 are left over.
//! 3. A segmented scan merges the pieces of each row, and the owner fetches the total from the last of them.
//!
//! ```text
//! rows     1 2 ┃ ┃ 3 4 5 6 7 8 9 ┃ 1 ┃
//! pieces   └0┘     └ 1 ┘ └ 2 ┘ 3   4
//! ```

use bytemuck::Pod;

use super::tile::Tile;
use crate::operator::engine::common::lane;
use crate::operator::engine::tuning::{LEAST_PIECE, PIECE_SLACK};
use crate::operator::run::Run;
use crate::unroll::{doublings, unrolled};
use crate::{Float, arch, warp};

/// This lane's part in a round.
#[derive(Clone, Copy)]
pub struct Pieces<T> {
    tile: Tile<T>,
    /// The index of place 0.
    base: u64,
    /// The places of the lane's own row that the round folds.
    pub row: [u32; 2],
    /// The places that the lane folds.
    piece: [u32; 2],
    is_split: bool,
    /// The owner of the piece, and the number of its row's pieces before it.
    owner: u32,
    rank: u32,
    /// The lane that folds the last piece of this lane's row.
    last: u32,
}

impl<T: Pod> Pieces<T> {
    const UNIT: u32 = Tile::<T>::UNIT;

    /// Shares out the rows, of which this lane owns the places `from..to` of the tile. They are left whole unless one
    /// is `margin` units longer than a piece would be.
    pub fn of(tile: Tile<T>, base: u64, [from, to]: [u32; 2], margin: u32) -> Self {
        let row = [from, to];
        let whole = Self { tile, base, row, piece: row, is_split: false, owner: lane(), rank: 0, last: 0 };
        let first = from / Self::UNIT;
        let units = if from < to { (to - 1) / Self::UNIT + 1 - first } else { 0 };
        if warp::ballot(units > LEAST_PIECE + margin) == 0 {
            return whole;
        }
        // A lane's even part, and more for each row but one, whose last piece is only partly filled.
        let all = (warp::shuffle(to, 31) - 1) / Self::UNIT + 1 - warp::shuffle(first, 0);
        let size =
            (all + PIECE_SLACK * (warp::ballot(units > 0).count_ones() - 1)).div_ceil(32).max(LEAST_PIECE);
        if warp::ballot(units > size + margin) == 0 {
            return whole;
        }

        // The half keeps the quotient away from whole numbers, so a rough reciprocal gives the exact result.
        let count = (((units + size) as f32 - 0.5) * (size as f32).recip_approx()).min(32.0) as u32;
        let mut through = count;
        doublings(true, |distance| {
            let below = warp::shuffle_up(through, distance);
            through += if lane() >= distance { below } else { 0 };
        });
        let (before, through) = ((through - count).min(32), through.min(32));
        let to = to.min((first + (through - before) * size) * Self::UNIT).max(from);
        let mut owner = 0;
        for step in [16, 8, 4, 2, 1] {
            owner += if warp::shuffle(through, owner + step - 1) <= lane() { step } else { 0 };
        }
        let (start, end) = (warp::shuffle(from, owner), warp::shuffle(to, owner));
        let rank = lane() - warp::shuffle(before, owner);
        let place = (start / Self::UNIT + rank * size) * Self::UNIT;
        let piece = [place.max(start), end.min(place + size * Self::UNIT)];
        let rank = if piece[0] < piece[1] { rank } else { 0 };
        Self {
            row: [from, to],
            piece,
            is_split: true,
            owner,
            rank,
            last: through.wrapping_sub(1) % 32,
            ..whole
        }
    }

    /// Folds the piece. Only its first and its last unit can hold places that are not its own.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn fold_piece<S: Copy>(self, mut sums: S, push: impl Fn(S, T, u32) -> S) -> S {
        let [from, to] = self.piece;
        let mut unit = |place: u32, own: u32| {
            // SAFETY: the unit holds a place of the piece.
            let values = unsafe { self.tile.unit(place) };
            unrolled(Self::UNIT as usize, |at| {
                if own >> at & 1 == 1 {
                    sums = push(sums, values[at], place + at as u32);
                }
            });
        };
        if from < to {
            let (mut place, last) = (from - from % Self::UNIT, to - to % Self::UNIT);
            unit(place, ((1 << (to - from).min(Self::UNIT)) - 1) << (from % Self::UNIT));
            place += Self::UNIT;
            while place < last {
                place = arch::keep_rolled(place);
                unit(place, !0);
                place += Self::UNIT;
            }
            if place < to {
                unit(place, ((1 << (to % Self::UNIT)) - 1) & ((1 << (Self::UNIT - 1)) - 1) | 1);
            }
        }
        sums
    }
}

impl<T: Pod> Run<T> for Pieces<T> {
    const IS_SHARED: bool = true;

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn fold<S: Pod>(self, empty: S, push: impl Fn(S, T, u32) -> S, merge: impl Fn(S, S) -> S) -> S {
        let mut sums = self.fold_piece(empty, push);
        if !self.is_split {
            return sums;
        }
        let mut distance = 1;
        while warp::ballot(self.rank >= distance) != 0 {
            distance = arch::keep_rolled(distance);
            let earlier = warp::shuffle_up(sums, distance);
            if self.rank >= distance {
                sums = merge(earlier, sums);
            }
            distance *= 2;
        }
        let total = warp::shuffle(sums, self.last);
        if self.row[0] < self.row[1] { total } else { empty }
    }

    /// The last such value, as a first one is more often an outlier. A row in pieces offers its first and middle too.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn sample(self, is_kept: impl Fn(T) -> bool, choose: impl Fn([T; 3]) -> T) -> T {
        let ([from, mut place], mut value) = (self.row, T::zeroed());
        while from < place {
            place = arch::keep_rolled(place - 1);
            // SAFETY: the place is one of the row's.
            value = unsafe { self.tile.value(place) };
            if is_kept(value) {
                break;
            }
        }
        if !self.is_split {
            return value;
        }
        if from < place {
            // SAFETY: the places are the row's.
            let (first, middle) = unsafe { (self.tile.value(from), self.tile.value((from + place) / 2)) };
            let or_last = |other| if is_kept(other) { other } else { value };
            value = choose([or_last(first), or_last(middle), value]);
        }
        warp::shuffle(value, self.owner)
    }

    #[inline(always)]
    fn index(self, place: u32) -> u64 {
        self.base.wrapping_add(place.into())
    }
}
