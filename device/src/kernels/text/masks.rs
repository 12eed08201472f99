//! Turns a strip of 32 bytes into words that have a bit for each byte.

use super::task::Task;
use super::tuning::STRIP;
use crate::{Slice, arch};

/// A piece's bytes. Past its end, all are line feeds.
#[derive(Clone, Copy)]
pub struct Text {
    bytes: Slice<u8>,
    pub task: Task,
}

impl Text {
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn new(all: Slice<u8>, task: Task) -> Self {
        Self { bytes: all.part(task.start as usize, task.len as usize), task }
    }

    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn byte(self, at: u32) -> u8 {
        // SAFETY: the bytes have the task's length.
        if at < self.task.len { unsafe { self.bytes.read_unchecked(at as usize) } } else { b'\n' }
    }

    /// Whether `byte` ends a cell.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn ends_cell(self, byte: u8) -> bool {
        u32::from(byte) == self.task.separator
            || matches!(byte, b'\n' | b'\r')
            || byte == b'\t' && self.task.splits_at_blanks()
    }
}

/// One thread's part of a tile.
#[derive(Clone, Copy, Default)]
pub struct Strip {
    /// The position of bit 0 in the piece. It wraps around in a strip that starts before the piece.
    pub origin: u32,
    /// The first byte of each *token*, which is a run of bytes other than separators, padding and line ends.
    pub tokens: u32,
    /// None if blanks separate the cells, as those count as padding.
    pub separators: u32,
    /// Line feeds, and the byte after a last line that lacks one.
    pub line_ends: u32,
    /// Whether it holds a byte that is left to the host.
    pub is_odd: bool,
}

impl Strip {
    /// Loads the strip at byte `at` of `all`, in which `text` lies.
    ///
    /// # Safety
    /// `all` is aligned to 16 bytes, and holds whole strips up to the one with the byte after `text`. One starts at `at`.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub unsafe fn load(all: Slice<u8>, text: Text, at: u32) -> Self {
        let task = text.task;
        let (origin, end) = (at.wrapping_sub(task.start), task.start + task.len);
        if at > end {
            return Self::default();
        }
        // SAFETY: passed on to the caller.
        let words: [u32; 8] = unsafe { all.read_packed(at as usize) };
        let equal = |byte: u32| below(&words, byte, 1);
        let inside = bits_below(end - at) & !bits_below(task.start.saturating_sub(at));

        let mut line_ends = equal(b'\n'.into()) & inside;
        let separators = if task.splits_at_blanks() { 0 } else { equal(task.separator) & inside };
        let low = below(&words, 0, u32::from(b' ') + 1) & inside;
        let (in_token, mut padding) = (inside & !low & !separators, low & !line_ends & !separators);
        if padding != 0 {
            padding &= !equal(b' '.into());
        }
        let mut is_odd = task.columns > 0 && equal(b'#'.into()) & inside != 0;
        each_bit(padding, |bit| {
            let at = origin.wrapping_add(bit);
            is_odd |= text.byte(at) != b'\t' && (text.byte(at), text.byte(at + 1)) != (b'\r', b'\n');
        });

        if end - at < STRIP && !task.has(Task::OPEN) && text.byte(task.len.wrapping_sub(1)) != b'\n' {
            line_ends |= 1 << (end - at);
        }
        let previous = text.byte(origin.wrapping_sub(1));
        let goes_on = previous > b' ' && u32::from(previous) != task.separator;
        let tokens = in_token & !(in_token << 1 | u32::from(goes_on));
        Self { origin, tokens, separators, line_ends, is_odd }
    }
}

/// A bit for each byte that is below `limit` once it is XORed with `flip`. `limit` is from 1 to 128.
#[cfg_attr(target_os = "cuda", inline(always))]
fn below(words: &[u32; 8], flip: u32, limit: u32) -> u32 {
    const EACH: u32 = 0x0101_0101;
    // The top bit of each such byte. Without their own top bits, the bytes carry nothing into each other.
    let tops = |word: u32| {
        let bytes = word ^ flip.wrapping_mul(EACH);
        !(((bytes & (0x7f * EACH)) + (0x80 - limit) * EACH) | bytes) & (0x80 * EACH)
    };
    let eight = |first: usize| {
        arch::dot4(tops(words[first]), 0x0804_0201, arch::dot4(tops(words[first + 1]), 0x8040_2010, 0))
    };
    eight(0) >> 7 | eight(2) << 1 | eight(4) << 9 | eight(6) << 17
}

/// The lowest `count` bits, or all.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn bits_below(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

/// Calls `visit` with the index of each set bit, from the lowest up.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn each_bit(mut bits: u32, mut visit: impl FnMut(u32)) {
    while bits != 0 {
        visit(bits.trailing_zeros());
        bits &= bits - 1;
    }
}
