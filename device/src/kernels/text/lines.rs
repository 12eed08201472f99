//! Where each token stands in its line, which tokens are values, and which lines are rows.

use super::masks::{Strip, Text, bits_below, each_bit};
use super::scan::{self, FLAG, WARPS, counts};
use super::task::{Column, NOWHERE, Tally, Task};
use crate::{Slice, shared_array};

/// What a line holds up to some byte.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub separators: u32,
    pub tokens: u32,
}

impl Line {
    /// The line up to `bit` of `strip`, where `self` is the line up to the strip.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn up_to(self, strip: Strip, bit: u32) -> Self {
        let ends = strip.line_ends & bits_below(bit);
        let own = bits_below(bit) & !bits_below(32 - ends.leading_zeros());
        let earlier = if ends == 0 { self } else { Self::default() };
        Self {
            separators: earlier.separators + (strip.separators & own).count_ones(),
            tokens: earlier.tokens + (strip.tokens & own).count_ones(),
        }
    }

    /// The line up to this thread's `strip` and up to the tile's end, where `self` is the line up to the tile. This is a
    /// segmented scan, which the whole block calls.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn scan(self, strip: Strip) -> (Self, Self) {
        let last = Self::default().up_to(strip, 32);
        let (own, totals) =
            (scan::word(last.separators, last.tokens, strip.line_ends != 0), shared_array![u32; WARPS]);
        let (before, all) = scan::scan(own, totals, |a, b| if b & FLAG != 0 { b } else { a + b });
        let extend = |word: u32| {
            let (earlier, (separators, tokens)) =
                (if word & FLAG == 0 { self } else { Self::default() }, counts(word));
            Self { separators: earlier.separators + separators, tokens: earlier.tokens + tokens }
        };
        (extend(before), extend(all))
    }

    /// The column of a token that comes next.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn column(self, task: Task) -> u32 {
        if task.splits_at_blanks() { self.tokens } else { self.separators }
    }
}

/// A task's columns.
#[derive(Clone, Copy)]
pub struct Choice(pub Slice<Column>);

impl Choice {
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn get(self, column: u32) -> Column {
        let listed = column.min(self.0.len() as u32 - 1);
        let (Column { rank, place }, more) = (self.0.read(listed as usize), column - listed);
        if place == NOWHERE {
            Column { rank, place }
        } else {
            Column { rank: rank + more, place: place + more }
        }
    }

    /// The strip's tokens that lie in chosen columns. `line` is the line up to the strip.
    ///
    /// The other cells may hold anything, unless it could make a comment or hide a separator.
    #[cfg_attr(target_os = "cuda", inline(always))]
    pub fn tokens(self, text: Text, strip: Strip, line: Line, tally: &mut Tally) -> u32 {
        let mut chosen = 0;
        each_bit(strip.tokens, |bit| {
            let (line, at) = (line.up_to(strip, bit), strip.origin.wrapping_add(bit));
            chosen |= u32::from(self.get(line.column(text.task)).place != NOWHERE) << bit;
            // The bytes beyond ASCII are those that a no-break space or a byte-order mark starts with.
            let may_be_comment = matches!(text.byte(at), b'%' | b'/' | b'`' | 0xa0 | 0xc2 | 0xe2 | 0xef);
            tally.decline_if(
                line.tokens == 0 && may_be_comment || text.byte(at) == b'"' && !closes_soon(text, at),
            );
        });
        chosen
    }
}

/// Whether the quote at `at` is closed before the next separator or line end.
#[cfg_attr(target_os = "cuda", inline(always))]
fn closes_soon(text: Text, mut at: u32) -> bool {
    loop {
        at += 1;
        match text.byte(at) {
            b'"' => return text.byte(at + 1) != b'"',
            byte if text.ends_cell(byte) => return false,
            _ => {}
        }
    }
}

/// The strip's line ends that end rows. `line` is the line up to the strip.
///
/// If columns are chosen, the values that these rows should have are added to the tally's.
#[cfg_attr(target_os = "cuda", inline(always))]
pub fn row_ends(task: Task, choice: Choice, strip: Strip, line: Line, tally: &mut Tally) -> u32 {
    let mut rows = 0;
    each_bit(strip.line_ends, |bit| {
        let line = line.up_to(strip, bit);
        rows |= u32::from(line.tokens > 0 || task.has(Task::KEEP_BLANK)) << bit;
        tally.decline_if(line.tokens == 0 && line.separators > 0);
        if task.columns > 0 && line.tokens > 0 {
            let cells = line.column(task) + u32::from(!task.splits_at_blanks());
            tally.decline_if(cells < task.least_cells || cells > task.most_cells);
            tally.widest = tally.widest.max(cells);
            tally.values += choice.get(cells).rank;
        }
    });
    tally.lines += strip.line_ends.count_ones();
    rows
}
