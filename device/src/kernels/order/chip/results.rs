//! Reading a round's results off the stage, once its rows are sorted.

use super::item::Item;
use super::seat::{Round, Seat};
use super::stage::Stage;
use crate::kernels::order::key::{Codec, Word};
use crate::kernels::order::params::{Cargo, RowsRef, parameter, read_cell, write_cell};
use crate::kernels::order::quantile::Position;
use crate::kernels::order::tuning::STAGE_LOADS;
use crate::unroll::{rolled, unrolled};
use crate::{Slice, SliceMut};

parameter! {
    /// Where the results go. Those that are not wanted are empty.
    Results {
        /// The sorted values.
        values: SliceMut<u8>,
        /// What moves with them. It needs tagged items.
        cargo: Cargo,
        /// If it has rows, only each row's first values and their columns are written, to these rows.
        top: RowsRef,
        /// The quantiles to find, which need plain items, and as many results for each row.
        fractions: Slice<f64>,
        quantiles: SliceMut<f64>,
    }
}

impl Results {
    /// # Safety
    /// The results have room for the row.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn of_empty_row<I: Item>(self, row: u64) {
        let count = if I::IS_TAGGED { 0 } else { self.fractions.len() };
        // SAFETY: passed on to the caller.
        rolled(0, count as u32, |index| unsafe {
            self.quantiles.write_unchecked(row as usize * count + index as usize, f64::NAN)
        });
    }

    /// # Safety
    /// The round is on the stage and in `source`, and the results have room for it.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn write<I: Item>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<I::Word>,
        round: &Round,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            match I::IS_TAGGED {
                false if self.fractions.is_empty() => self.write_values(codec, source, stage, round),
                false => self.write_quantiles(codec, stage, round.seat),
                true if self.top.count > 0 => self.write_top(codec, source, stage, round),
                true if self.cargo.source.is_empty() => self.write_columns(stage, round),
                true => self.write_pairs(codec, source, stage, round),
            }
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_values<W: Word>(self, codec: &Codec, source: Slice<u8>, stage: Stage<W>, round: &Round) {
        codec.by_width::<W>(|is_narrow| {
            Stage::<W>::for_batches(round, |index, batch| {
                // SAFETY: the caller vouches for the stage.
                let keys = unsafe { stage.read_batch(batch, W::of(0)) };
                let (mut values, mut has_places) = (keys, false);
                unrolled(keys.len(), |load| {
                    values[load] = codec.unplaced_value(keys[load]);
                    has_places |= codec.place(keys[load]).is_some();
                });
                if has_places && !is_narrow {
                    unrolled(keys.len(), |load| {
                        if let Some(place) = codec.place(keys[load]) {
                            // SAFETY: the key was made from the value at this place.
                            values[load] = unsafe { W::load(source, round.source_of(place) as usize, false) };
                        }
                    });
                }
                let own = W::from_on(self.values.streamed(), round.start + u64::from(index), is_narrow);
                // SAFETY: the caller vouches for the room.
                batch.each(|load| unsafe { values[load].store(own, 32 * load, is_narrow) });
            });
        });
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_columns<W: Word>(self, stage: Stage<W>, round: &Round) {
        Stage::<W>::for_batches(round, |index, batch| {
            let own = u64::from_on(self.cargo.target.streamed(), round.start + u64::from(index), false);
            // SAFETY: passed on to the caller.
            unsafe {
                let tags = stage.read_batch(batch, W::of(0));
                batch.each(|load| u64::store(tags[load].into() >> 16, own, 32 * load, false));
            }
        });
    }

    /// The keys and their cargo. The round has just read the keys, so they come from the cache.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_pairs<W: Word>(self, codec: &Codec, source: Slice<u8>, stage: Stage<W>, round: &Round) {
        let (cargo, word_bytes, words) =
            (self.cargo, u64::from(self.cargo.word_bytes), u64::from(self.cargo.words));
        // SAFETY: the tags name values of the round, and the caller vouches for the rest.
        Stage::<W>::for_batches(round, |index, batch| unsafe {
            let tags = stage.read_batch(batch, W::of(0));
            let from = |load: usize| round.source_of(tags[load].into() as u16 as u32);
            let to = |load: usize| round.start + u64::from(index) + 32 * load as u64;
            let mut cells = [0; STAGE_LOADS];
            batch.each(|load| cells[load] = read_cell(source, codec.bytes, from(load)));
            batch.each(|load| write_cell(self.values, codec.bytes, to(load), cells[load]));
            rolled(0, cargo.words, |word| {
                // The cargo has no gaps between its rows.
                let (word, gaps) = (u64::from(word), round.source() - round.start);
                batch.each(|load| {
                    cells[load] = read_cell(cargo.source, word_bytes, (from(load) - gaps) * words + word)
                });
                batch.each(|load| write_cell(cargo.target, word_bytes, to(load) * words + word, cells[load]));
            });
        });
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_top<W: Word>(self, codec: &Codec, source: Slice<u8>, stage: Stage<W>, round: &Round) {
        let seat = round.seat;
        let (first, mut rank) = (self.top.start(seat.row), seat.team.member);
        let count = self.top.len_of(seat.row).min(seat.len.into()) as u32;
        while rank < count {
            // SAFETY: the rank is in the thread's row, and in its row of the results.
            unsafe {
                let tag: u64 = stage.read(seat.place + rank).into();
                let value = read_cell(source, codec.bytes, round.source_of(tag as u16 as u32));
                write_cell(self.values, codec.bytes, first + u64::from(rank), value);
                write_cell(self.cargo.target, 8, first + u64::from(rank), tag >> 16);
            }
            rank += seat.team.size;
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_quantiles<W: Word>(self, codec: &Codec, stage: Stage<W>, seat: Seat) {
        let mut index = seat.team.member as usize;
        if seat.len == 0 || index >= self.fractions.len() {
            return;
        }
        // SAFETY: every rank below is within the thread's row.
        let key = |rank: u32| unsafe { stage.read(seat.place + rank) };
        let mut count = seat.len;
        if codec.is_placed_nan(key(count - 1)) {
            // The ignored values come last. A NaN before them leaves no quantile, just as no values do.
            let mut kept = 0;
            while kept < count {
                let middle = kept.midpoint(count);
                (kept, count) = if key(middle) == W::MAX { (kept, middle) } else { (middle + 1, count) };
            }
            if count > 0 && codec.is_placed_nan(key(count - 1)) {
                count = 0;
            }
        }
        let value = |rank: u64| match key(rank as u32) {
            key if codec.place(key).is_some() => 0.0,
            key => codec.as_f64(codec.unplaced_value(key)),
        };
        while index < self.fractions.len() {
            let mut quantile = f64::NAN;
            if let (1.., Some(fraction)) = (count, self.fractions.get(index)) {
                let position = Position::new(fraction, count.into());
                quantile = position.between(value(position.rank), value(position.upper_rank()));
            }
            // SAFETY: the caller vouches for the room.
            unsafe {
                self.quantiles.write_unchecked(seat.row as usize * self.fractions.len() + index, quantile)
            };
            index += seat.team.size as usize;
        }
    }
}
