//! Reading the results off the stage, once its rows are sorted.

use super::item::Item;
use super::seat::Seat;
use super::stage::Stage;
use crate::kernels::order::key::{Codec, Word};
use crate::kernels::order::params::{Cargo, RowsRef, parameter, read_cell, write_cell};
use crate::kernels::order::quantile::Position;
use crate::kernels::order::tuning::BATCH;
use crate::unroll::{rolled, unrolled};
use crate::{Slice, SliceMut, arch};

parameter! {
    /// Where the results go. Those that are not wanted are empty.
    Results {
        /// The sorted values.
        values: SliceMut<u8>,
        /// What moves with them, which needs tagged items; or the columns of a top-k.
        cargo: Cargo,
        /// If not 0, only so many of each row's first values and their columns are written, to the rows `top`.
        k: u64,
        top: RowsRef,
        /// The quantiles to find, which need plain items, and as many results for each row.
        fractions: Slice<f64>,
        quantiles: SliceMut<f64>,
    }
}

/// # Safety
/// For all methods: the stage's rows are sorted and lie in `source`, and the results have room for every row.
impl Results {
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn of_empty_row<I: Item>(self, row: u64) {
        let count = if I::IS_TAGGED { 0 } else { arch::opaque(self.fractions.len()) };
        // SAFETY: passed on to the caller.
        rolled(0, count as u32, |index| unsafe {
            self.quantiles.write_unchecked(row as usize * count + index as usize, f64::NAN)
        });
    }

    /// Writes the results that there is one of for each value, for all that rounds have taken.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn of_values<I: Item, const N: usize>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<I::Word, N>,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            match I::IS_TAGGED {
                _ if self.k > 0 => {}
                false if !self.fractions.is_empty() => {}
                false if stage.has_places => self.write_placed_values(codec, source, stage),
                false => self.write_values(codec, stage),
                true if self.cargo.source.is_empty() => self.write_columns(stage),
                true => self.write_pairs(codec, source, stage),
            }
        }
    }

    /// Writes the results that the seat's row has a few of.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub(super) unsafe fn of_row<I: Item, const N: usize>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<I::Word, N>,
        seat: Seat,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            match I::IS_TAGGED {
                false if !self.fractions.is_empty() => self.write_quantiles(codec, stage, seat),
                _ if self.k > 0 => self.write_top(codec, source, stage, seat),
                _ => {}
            }
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_values<W: Word, const N: usize>(self, codec: &Codec, stage: Stage<W, N>) {
        let origin = stage.origin();
        codec.by_width::<W>(|is_narrow| {
            stage.for_taken(true, |index, batch| {
                let (keys, own) = (
                    batch.read(),
                    W::from_on(self.values.streamed(), origin.start + u64::from(index), is_narrow),
                );
                // SAFETY: the caller vouches for the room.
                batch.each(|load| unsafe {
                    codec.unplaced_value(keys[load]).store(own, 32 * load, is_narrow)
                });
            });
        });
    }

    /// A zero or a NaN is read again from its place in the input.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_placed_values<W: Word, const N: usize>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<W, N>,
    ) {
        let origin = stage.origin();
        let first = origin.address_in::<W>(source);
        stage.for_taken(true, |index, batch| {
            let (keys, own) =
                (batch.read(), W::from_on(self.values.streamed(), origin.start + u64::from(index), false));
            let mut values = keys;
            unrolled(BATCH, |load| values[load] = codec.unplaced_value(keys[load]).hidden());
            unrolled(BATCH, |load| {
                if let Some(place) = codec.place(keys[load]) {
                    // SAFETY: the key was made from the float at this place.
                    values[load] = unsafe {
                        Slice::from_raw_parts(first.wrapping_add(place as usize * size_of::<W>()), 1)
                    }
                    .read(0);
                }
            });
            // SAFETY: the caller vouches for the room.
            batch.each(|load| unsafe { values[load].store(own, 32 * load, false) });
        });
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_columns<W: Word, const N: usize>(self, stage: Stage<W, N>) {
        let origin = stage.origin();
        stage.for_taken(true, |index, batch| {
            let (tags, own) = (
                batch.read(),
                u64::from_on(self.cargo.target.streamed(), origin.start + u64::from(index), false),
            );
            // SAFETY: the caller vouches for the room.
            batch.each(|load| unsafe { u64::store(tags[load].into() >> 16, own, 32 * load, false) });
        });
    }

    /// The keys and their cargo. The stage has just read the keys, so they come from the cache.
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_pairs<W: Word, const N: usize>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<W, N>,
    ) {
        let (cargo, word_bytes, words) =
            (self.cargo, u64::from(self.cargo.word_bytes), u64::from(self.cargo.words));
        let origin = stage.origin();
        // SAFETY: the tags name values of the stage, and the caller vouches for the rest.
        stage.for_taken(false, |index, batch| unsafe {
            let (tags, mut cells) = (batch.read(), [0; BATCH]);
            let from = |load: usize| origin.source_of(tags[load].into() as u16 as u32);
            let to = |load: usize| origin.start + u64::from(index) + 32 * load as u64;
            batch.each(|load| cells[load] = read_cell(source, codec.bytes, from(load)));
            batch.each(|load| write_cell(self.values, codec.bytes, to(load), cells[load]));
            rolled(0, cargo.words, |word| {
                // The cargo has no gaps between its rows.
                let (word, gaps) = (u64::from(word), origin.source - origin.start);
                batch.each(|load| {
                    cells[load] = read_cell(cargo.source, word_bytes, (from(load) - gaps) * words + word)
                });
                batch.each(|load| write_cell(cargo.target, word_bytes, to(load) * words + word, cells[load]));
            });
        });
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_top<W: Word, const N: usize>(
        self,
        codec: &Codec,
        source: Slice<u8>,
        stage: Stage<W, N>,
        seat: Seat,
    ) {
        let (first, mut rank) = (self.top.start(seat.row), seat.member);
        let (origin, count) = (stage.origin(), self.k.min(seat.len.into()) as u32);
        while rank < count {
            // SAFETY: the rank is in the thread's row, and in its row of the results.
            unsafe {
                let tag: u64 = stage.read(seat.place + rank).into();
                let value = read_cell(source, codec.bytes, origin.source_of(tag as u16 as u32));
                write_cell(self.cargo.target, 8, first + u64::from(rank), tag >> 16);
                write_cell(self.values, codec.bytes, first + u64::from(rank), value);
            }
            rank += seat.size;
        }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn write_quantiles<W: Word, const N: usize>(self, codec: &Codec, stage: Stage<W, N>, seat: Seat) {
        let mut index = seat.member as usize;
        if seat.len == 0 || index >= self.fractions.len() {
            return;
        }
        let key = |rank: u32| {
            // SAFETY: every rank below is within the thread's row, of which each thread has packed its part.
            unsafe { stage.run(seat.place + rank - rank % N as u32).packed(rank as usize % N) }.read(0)
        };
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
            index += seat.size as usize;
        }
    }
}
