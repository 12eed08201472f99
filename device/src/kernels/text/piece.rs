//! One block's walk through its piece, a tile at a time.
//!
//! 1. Each thread loads a strip of the tile, and marks its tokens, separators and line ends.
//! 2. A scan tells it how much of the current line came before. From that it knows its tokens' columns, and which of
//!    its line ends end rows.
//! 3. A second scan tells it how many values and rows came before.
//! 4. It reads each number that starts in its strip, however far that reaches.
//!
//! The few numbers that need all their digits compared are left for the end.

use super::halfway::{self, LIMBS};
use super::lines::{self, Choice, Line};
use super::masks::{Strip, Text, bits_below, each_bit};
use super::number;
use super::round::Format;
use super::scan::{self, FLAG, WARPS, counts};
use super::task::{Column, NOWHERE, Tally, Task};
use super::tuning::{BLOCKS, SETTLERS, STRIP, THREADS, TILE};
use crate::{Slice, SliceMut, shared_array, thread};

/// A piece's values.
#[derive(Clone, Copy)]
struct Values {
    words: SliceMut<u32>,
    format: Format,
}

impl Values {
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn read(self, index: u32) -> u64 {
        let word = |index: u32| u64::from(self.words.read(index as usize));
        if self.format.is_f64 { word(2 * index) | word(2 * index + 1) << 32 } else { word(index) }
    }

    /// Drops a value that lies outside the slot, as one of a piece that is declined may.
    #[cfg_attr(target_os = "cuda", inline(always))]
    fn write(self, index: u32, bits: u64) {
        match (index as usize) << u32::from(self.format.is_f64) {
            word if word >= self.words.len() => {}
            // SAFETY: the slot holds whole values, and is aligned for them.
            word if self.format.is_f64 => unsafe { self.words.write_packed(word, bits) },
            word => self.words.write(word, bits as u32),
        }
    }
}

/// Gives each thread the piece's tally.
///
/// # Safety
/// As for [`parse`](super::parse).
#[cfg_attr(target_os = "cuda", inline(always))]
#[cfg_attr(not(target_os = "cuda"), inline(never))]
pub unsafe fn run(
    all: Slice<u8>,
    task: Task,
    columns: Slice<Column>,
    format: Format,
    values: SliceMut<u32>,
    row_ends: SliceMut<u32>,
) -> Tally {
    thread::launch_bounds::<THREADS, BLOCKS>();
    let (text, words) = (Text::new(all, task), 1 + usize::from(format.is_f64));
    let (slot, room) = (task.slot as usize, task.room() as usize);
    let values = Values { words: values.part(slot * words, room * words), format };
    let row_ends = row_ends.part(slot, room);
    let choice = Choice(columns.part(task.first_column as usize, task.columns as usize));

    // `tally` is this thread's share. The others count what came before the tile, and are alike in all threads.
    let (mut tally, mut line, mut value_count, mut row_count) = (Tally::EMPTY, Line::default(), 0, 0);
    let mut tile = task.start / STRIP * STRIP;
    while tile <= task.start + task.len {
        // SAFETY: passed on to the caller.
        let strip = unsafe { Strip::load(all, text, tile + STRIP * thread::thread_idx_x()) };
        let own_line;
        (own_line, line) = line.scan(strip);
        tally.decline_if(strip.is_odd);
        let cells =
            if task.columns > 0 { choice.tokens(text, strip, own_line, &mut tally) } else { strip.tokens };
        let rows = lines::row_ends(task, choice, strip, own_line, &mut tally);

        let own = scan::word(cells.count_ones(), rows.count_ones(), tally.flags & Tally::DECLINED != 0);
        let (before, in_tile) =
            scan::scan(own, shared_array![u32; WARPS], |a, b| ((a & !FLAG) + b) | a & FLAG);
        let (first_value, first_row) = (value_count + counts(before).0, row_count + counts(before).1);
        (value_count, row_count) = (value_count + counts(in_tile).0, row_count + counts(in_tile).1);
        if in_tile & FLAG != 0 || row_count > task.room() {
            tally.decline_if(true);
            break;
        }

        let index_at = |bit: u32| first_value + (cells & bits_below(bit)).count_ones();
        each_bit(rows, |bit| {
            row_ends.write((first_row + (rows & bits_below(bit)).count_ones()) as usize, index_at(bit));
        });
        each_bit(cells, |bit| {
            let (line, mut index) = (own_line.up_to(strip, bit), index_at(bit));
            if task.columns > 0 {
                let Column { rank, place } = choice.get(line.column(task));
                index = index.wrapping_add(place).wrapping_sub(rank);
            } else {
                // An empty cell came before it.
                tally.decline_if(line.column(task) != line.tokens);
            }
            values.write(index, number::value(text, strip.origin.wrapping_add(bit), format, &mut tally));
        });
        tile += TILE;
    }

    // An empty cell comes before the rest of an open line.
    tally.decline_if(line.column(task) != line.tokens);
    let mut tally = gather(tally);
    // An empty cell is chosen.
    tally.decline_if(task.columns > 0 && tally.values != value_count);
    if tally.flags & (Tally::HALFWAY | Tally::DECLINED) == Tally::HALFWAY {
        let overflows = settle_halfway_cases(text, values, value_count);
        tally.decline_if(scan::scan(overflows.into(), shared_array![u32; WARPS], u32::max).1 == 1);
    }
    Tally { values: value_count, rows: row_count, ..tally }
}

/// All threads' shares of the tally together. The whole block calls this.
#[cfg_attr(target_os = "cuda", inline(always))]
fn gather(own: Tally) -> Tally {
    let all = shared_array![u32; 7];
    if thread::thread_idx_x() < 7 {
        all.write(thread::thread_idx_x() as usize, if thread::thread_idx_x() < 4 { 0 } else { NOWHERE });
    }
    thread::sync_threads();
    all.atomic_or(0, own.flags);
    all.atomic_add(1, own.values);
    all.atomic_add(2, own.lines);
    all.atomic_max(3, own.widest);
    all.atomic_min(4, own.doubtful_point);
    all.atomic_min(5, own.doubtful_comma);
    all.atomic_min(6, own.rounded);
    thread::sync_threads();
    let [flags, values, lines, widest, doubtful_point, doubtful_comma, rounded] =
        [0, 1, 2, 3, 4, 5, 6].map(|field| all.read(field));
    Tally { flags, values, rows: 0, lines, widest, doubtful_point, doubtful_comma, rounded }
}

/// Replaces the placeholders among the first `count` values. Returns whether one of this thread's overflows.
#[cfg_attr(target_os = "cuda", inline(always))]
fn settle_halfway_cases(text: Text, values: Values, count: u32) -> bool {
    let (thread, format) = (thread::thread_idx_x(), values.format);
    let (mut index, mut overflows) = (thread, false);
    while thread < SETTLERS && index < count {
        if let Some(at) = format.placeholder_of(values.read(index)) {
            let limbs = shared_array![u32; SETTLERS as usize * LIMBS].part(thread as usize * LIMBS, LIMBS);
            let bits = halfway::settle(text, at, format, limbs);
            values.write(index, bits);
            overflows |= bits & !format.sign() == format.infinity();
        }
        index += SETTLERS;
    }
    overflows
}
