//! Tells each value of a warp's tile something about its row, in a few instructions whatever the rows' lengths.
//!
//! A row's *head* is its first value in the tile.
//!
//! 1. The lanes share out the tile's rows. Each row sets its head's bit in a bitmap, and leaves an *entry* of 64 bits
//!    in a table, at its head's place.
//! 2. Each word of the bitmap gets the place of the last head before it.
//! 3. A value's head is the last set bit up to its own place, or else that earlier head. Its entry lies there.
//!
//! ```text
//! rows     [a b] [] [c d e] [f]
//! bitmap    1 0      1 0 0   1
//! entries   0 .      2 . .   3      here, the row's index
//! ```

use super::cuts::{Cuts, Row, Tile};
use super::lanes::lane;
use super::tuning::{TILE, WARPS};
use crate::unroll::unrolled;
use crate::{Shared, shared_array, thread, warp};

const WORDS: usize = TILE / 32;

/// A warp's bitmap and entries.
#[derive(Clone, Copy)]
pub(crate) struct Heads {
    /// Each word of the bitmap, and after it the last head before it.
    words: Shared<u32>,
    entries: Shared<u64>,
}

impl Heads {
    /// This warp's memory, in a block of [`WARPS`] warps.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn of_warp() -> Self {
        let own = thread::thread_idx_x() as usize / 32 % WARPS;
        Self {
            words: shared_array![u32; WARPS * 2 * WORDS].part(own * 2 * WORDS, 2 * WORDS),
            entries: shared_array![u64; WARPS * TILE].part(own * TILE, TILE),
        }
    }

    /// Marks the rows of a tile of up to [`TILE`] values. The whole warp calls this, once.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn mark(self, cuts: Cuts, tile: Tile, entry: impl Fn(Row) -> u64) {
        cuts.prefetch(tile, lane());
        self.words.write(lane() as usize % (2 * WORDS), 0);
        warp::sync_warp();
        cuts.for_each_row(tile, lane(), 32, |row, place| {
            let place = place as usize % TILE;
            self.words.atomic_or(place / 32 * 2, 1 << (place % 32));
            self.entries.write(place, entry(row));
        });
        self.link();
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    fn link(self) {
        warp::sync_warp();
        let own = lane() as usize % WORDS;
        let word = self.words.read(2 * own);
        let earlier = warp::ballot(word != 0) & ((1 << own) - 1);
        let before = warp::shuffle(32 * own as u32 + (word | 1).ilog2(), (earlier | 1).ilog2());
        if (lane() as usize) < WORDS {
            self.words.write(2 * own + 1, before);
        }
        warp::sync_warp();
    }

    /// The word of the bitmap that holds `place`, and the place of its head.
    ///
    /// # Safety
    /// The rows are marked, and `place` is below [`TILE`].
    #[cfg_attr(target_os = "cuda", inline(always))]
    unsafe fn head(self, place: u32) -> (u32, usize) {
        // SAFETY: the pair is aligned to its size.
        let [word, before]: [u32; 2] = unsafe { self.words.read_packed(place as usize / 32 * 2) };
        // Place 0 is a head, so every place has one.
        let up_to_own = word << (31 - place % 32);
        (word, if up_to_own == 0 { before } else { place - up_to_own.leading_zeros() } as usize)
    }

    /// The entry of the row that holds `place`. Past the tile's end, it is that of the last row.
    ///
    /// # Safety
    /// As for [`head`](Self::head).
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn entry(self, place: u32) -> u64 {
        // SAFETY: passed on to the caller.
        unsafe { self.entries.read_unchecked(self.head(place).1) }
    }

    /// The low halves of the entries for the four places from `first` on, for the price of about two.
    ///
    /// # Safety
    /// As for [`head`](Self::head), and `first` is a multiple of 4.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn four_entries(self, first: u32) -> [u32; 4] {
        // SAFETY: passed on to the caller. The four entries are aligned, and a low half comes first.
        unsafe {
            let (word, head) = self.head(first);
            let (own, bits): ([u32; 8], _) = (self.entries.read_packed(first as usize), word >> (first % 32));
            let mut entries = [self.entries.read_packed::<u32>(head); 4];
            unrolled(3, |at| {
                entries[at + 1] = if bits >> (at + 1) & 1 == 1 { own[2 * at + 2] } else { entries[at] }
            });
            entries
        }
    }
}
