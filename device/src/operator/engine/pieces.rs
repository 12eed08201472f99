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

use super::common::{lane, unrolled};
use super::tile::{Stage, Tile};
use super::tuning::LEAST_PIECE;
use crate::operator::run::Run;
use crate::{arch, warp};

/// This lane's part in a round.
#[derive(Clone, Copy)]
pub struct Pieces<T> {
    stage: Stage<T>,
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
    /// The units in a piece, if the rows fill the tile.
    const MOST_UNITS: u32 = Tile::<T>::LEN / Self::UNIT / 32;

    /// Shares out the rows, of which this lane owns the places `from..to` of the tile.
    pub fn of(stage: Stage<T>, base: u64, from: u32, to: u32) -> Self {
        let row = [from, to];
        let whole = Self { stage, base, row, piece: row, is_split: false, owner: lane(), rank: 0, last: 0 };
        let first = from / Self::UNIT;
        let units = if from < to { (to - 1) / Self::UNIT + 1 - first } else { 0 };
        if warp::ballot(units > LEAST_PIECE) == 0 {
            return whole;
        }
        // Pieces a half longer than a lane's even part leave room for those that end early with their rows.
        let all = (warp::shuffle(to, 31) - warp::shuffle(from, 0)) / Self::UNIT;
        let shift = (all * 3 / 32).clamp(LEAST_PIECE, Self::MOST_UNITS).ilog2();
        if warp::ballot(units > 1 << shift) == 0 {
            return whole;
        }

        let count = (units + (1 << shift) - 1) >> shift;
        let through = warp::inclusive_scan(count, |a, b| a + b).min(32);
        let before = warp::shuffle_up(through, 1) * u32::from(lane() > 0);
        let to = to.min((first + ((through - before) << shift)) * Self::UNIT).max(from);
        let mut owner = 0;
        for step in [16, 8, 4, 2, 1] {
            owner += if warp::shuffle(through, owner + step - 1) <= lane() { step } else { 0 };
        }
        let packed = warp::shuffle(from | to << 13 | before << 26, owner);
        let (start, end, rank) = (packed % (1 << 13), (packed >> 13) % (1 << 13), lane() - (packed >> 26));
        let place = |rank: u32| (start / Self::UNIT + (rank << shift)) * Self::UNIT;
        let piece = [place(rank).max(start), place(rank + 1).min(end)];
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
        let mut unit = |place: u32, is_own: &dyn Fn(u32) -> bool| {
            // SAFETY: the unit holds a place of the piece.
            let values = unsafe { self.stage.unit(place) };
            unrolled(Self::UNIT as usize, |at| {
                if is_own(place + at as u32) {
                    sums = push(sums, values[at], place + at as u32);
                }
            });
        };
        if from < to {
            let mut place = from - from % Self::UNIT;
            unit(place, &|place| place.wrapping_sub(from) < to - from);
            place += Self::UNIT;
            while place + Self::UNIT <= to {
                arch::keep_rolled(0);
                unit(place, &|_| true);
                place += Self::UNIT;
            }
            if place < to {
                unit(place, &|other| other == place || (other < place + Self::UNIT - 1 && other < to));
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

    /// The last such value, as a first one is more often an outlier.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn sample(self, is_kept: impl Fn(T) -> bool) -> T {
        let ([from, mut place], mut value) = (self.row, T::zeroed());
        while from < place {
            place = arch::keep_rolled(place) - 1;
            // SAFETY: the place is one of the row's.
            value = unsafe { self.stage.value(place) };
            if is_kept(value) {
                break;
            }
        }
        if self.is_split { warp::shuffle(value, self.owner) } else { value }
    }

    #[inline(always)]
    fn index(self, place: u32) -> u64 {
        self.base.wrapping_add(place.into())
    }
}
