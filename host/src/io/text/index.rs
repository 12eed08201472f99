//! Where the cells and lines of a stretch of text end, if quotes and comments are taken for text.
//!
//! Comparing 64 bytes at once gives a bit for each end. With all ends known in advance, no cell's conversion
//! waits for that of the cell before it.

use std::ops::Range;
use std::sync::atomic::{Ordering, compiler_fence};

use bytemuck::pod_read_unaligned;
use wide::u8x16;

use super::Separator;

/// The most bytes in a stretch: few enough for the text, its index and its values to stay in the first cache.
pub(super) const STRETCH: usize = if cfg!(fuzzing) { 128 } else { 8192 };

const BLOCK: usize = 64;

/// The length of a stretch that starts at byte `at`. The first cells of a piece often change which others are plain,
/// so its first stretches are short.
pub(super) fn stretch_length(at: usize) -> usize {
    STRETCH.min(4 * (BLOCK + at))
}

/// What a scan does beside finding each end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extra {
    Nothing,
    /// A line that ends with a separator may end there already, and not with an empty cell.
    TrimLines,
    FindSpecials,
}

/// A cell runs from after one bound up to the next. It may start with what is left of a line end, and with further
/// blanks if blanks separate. Text after the last bound belongs to no cell.
#[derive(Default)]
pub(super) struct Index {
    /// Starts with the position before the stretch, which wraps around at 0. Past `cells`, it is spare room.
    bounds: Vec<u32>,
    pub cells: usize,
    /// The number of cells up to the end of each line.
    pub lines: Vec<u32>,
    /// Where each `"` and `#` is, if they were asked for.
    pub specials: Vec<u32>,
}

impl Index {
    #[inline]
    pub(super) fn bounds(&self) -> &[u32] {
        &self.bounds[..=self.cells]
    }

    /// Indexes a stretch that starts with a cell.
    #[inline(never)]
    pub(super) fn scan(&mut self, text: &[u8], stretch: Range<usize>, separator: Separator, extra: Extra) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx) = crate::sys::Avx2::detect() {
            return avx.run(
                #[inline(always)]
                || {
                    self.scan_by(
                        text,
                        stretch,
                        separator,
                        extra,
                        #[inline(always)]
                        |block, byte| {
                            let ([low, high], byte) = (bytemuck::cast(*block), bytemuck::cast([byte; 32]));
                            let (low, high) = (avx.equal_8(low, byte), avx.equal_8(high, byte));
                            u64::from(avx.signs_8(low) as u32) | (avx.signs_8(high) as u64) << 32
                        },
                    )
                },
            );
        }
        self.scan_by(text, stretch, separator, extra, places_of);
    }

    #[inline(always)]
    fn scan_by(
        &mut self,
        text: &[u8],
        stretch: Range<usize>,
        separator: Separator,
        extra: Extra,
        places_of: impl Fn(&[u8; BLOCK], u8) -> u64,
    ) {
        self.lines.clear();
        self.specials.clear();
        self.bounds.resize(self.bounds.len().max(stretch.len() + BLOCK + 1), 0);
        self.bounds[0] = (stretch.start as u32).wrapping_sub(1);
        let (bounds, between) = (&mut self.bounds[1..], separator.byte());
        let (blocks, rest) = text[stretch.clone()].as_chunks();
        let mut last = [0; BLOCK];
        last[..rest.len()].copy_from_slice(rest);

        let (mut cells, mut after_return, mut after_gap) = (0, 0, 1);
        for number in 0..stretch.len().div_ceil(BLOCK) {
            let (block, start) =
                (blocks.get(number).unwrap_or(&last), (stretch.start + number * BLOCK) as u32);
            let (feeds, returns) = (places_of(block, b'\n'), places_of(block, b'\r'));
            let mut line_ends = returns | feeds & !(returns << 1 | after_return);
            after_return = returns >> 63;
            let mut ends = places_of(block, between);
            if separator == Separator::Blank {
                ends |= places_of(block, b'\t');
                let gaps = ends | feeds | returns;
                ends &= !(gaps << 1 | after_gap);
                after_gap = gaps >> 63;
            }
            if extra == Extra::TrimLines {
                let trailing = ends & line_ends >> 1;
                line_ends ^= trailing | trailing << 1;
            }
            ends |= line_ends;

            while line_ends != 0 {
                self.lines.push(cells as u32 + (ends & (line_ends ^ (line_ends - 1))).count_ones());
                line_ends &= line_ends - 1;
            }
            if extra == Extra::FindSpecials {
                let mut found = places_of(block, b'"') | places_of(block, b'#');
                while found != 0 {
                    self.specials.push(start + found.trailing_zeros());
                    found &= found - 1;
                }
            }
            // Writing some bounds too many is cheaper than a branch on each.
            let room = &mut bounds[cells..cells + BLOCK];
            cells += ends.count_ones() as usize;
            for group in room.as_chunks_mut::<8>().0 {
                for bound in group {
                    *bound = start + ends.trailing_zeros();
                    ends &= ends.wrapping_sub(1);
                    // Keeps the compiler from gathering the bounds in a vector, which is slower.
                    compiler_fence(Ordering::SeqCst);
                }
                if ends == 0 {
                    break;
                }
            }
        }
        self.cells = cells;
    }
}

/// A bit for each place of `byte` in `block`.
#[inline(always)]
fn places_of(block: &[u8; BLOCK], byte: u8) -> u64 {
    block.as_chunks::<16>().0.iter().rfold(0, |later, part| {
        later << 16
            | u64::from(pod_read_unaligned::<u8x16>(part).simd_eq(u8x16::splat(byte)).to_bitmask() as u16)
    })
}

/// Where the line starts that follows the one whose last bound is `end`.
#[inline(always)]
pub(super) fn next_line(text: &[u8], end: u32) -> usize {
    let end = end as usize + usize::from(!matches!(text[end as usize], b'\n' | b'\r'));
    end + 1 + usize::from(text[end..].starts_with(b"\r\n"))
}
