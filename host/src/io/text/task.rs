//! Tells the kernels how a piece is written, and turns what they found into what the CPU's parser would have.
//!
//! The kernels word no note and no error. Where they find a number that may need one, they give its position, and the
//! CPU parses that one line.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};
use warpline_device::kernels::text::tuning::MAX_PIECE;
use warpline_device::kernels::text::{Column, NOWHERE, Tally, Task};

use super::{Decimal, Layout, Missing, Options, Parsed, Piece, Separator};
use crate::io::Real;

/// The kernels choose among the columns below this one, and perhaps all after those.
const MAX_LISTED: usize = 1 << 16;

/// The kernels' work on one stretch of memory.
#[derive(Default)]
pub(crate) struct Tasks {
    pub tasks: Vec<Task>,
    pub columns: Vec<Column>,
    /// The room in all slots together.
    room: usize,
    /// The last layout, and where its columns are unless the kernels cannot choose them.
    last: Option<(Arc<Layout>, Option<Range<usize>>)>,
}

impl Tasks {
    /// Adds a task for a piece whose text lies at `place`, and gives its index, unless the CPU must parse the piece.
    pub(in crate::io) fn add(
        &mut self,
        piece: &Piece,
        place: Range<usize>,
        options: &Options,
    ) -> Option<usize> {
        if piece.fault.is_some() || place.len() > MAX_PIECE {
            return None;
        }
        let (point, comma) =
            (options.decimal != Some(Decimal::Comma), options.decimal != Some(Decimal::Point));
        let comma_may_be_decimal = options.decimal.is_some() || piece.separator != Separator::Blank;
        let flags = [
            (Task::POINT, point),
            (Task::COMMA, comma && comma_may_be_decimal && piece.separator != Separator::Comma),
            (Task::OPEN, piece.open),
            (Task::KEEP_BLANK, options.keep_blank),
        ];
        let mut task = Task {
            start: place.start as u32,
            len: place.len() as u32,
            slot: self.room as u32,
            separator: piece.separator.byte().into(),
            flags: flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum(),
            ..bytemuck::Zeroable::zeroed()
        };
        if let Some(layout) = &piece.layout {
            let columns = self.columns_of(layout, place.len())?;
            (task.first_column, task.columns) = (columns.start as u32, columns.len() as u32);
            let narrow = |cells: usize| u32::try_from(cells).unwrap_or(u32::MAX);
            task.least_cells = narrow(least_cells(layout, options));
            task.most_cells = narrow(if layout.has_header { layout.width } else { usize::MAX });
        }
        self.room += task.room() as usize;
        self.tasks.push(task);
        Some(self.tasks.len() - 1)
    }

    /// Where the columns of `layout` are. They take no more memory than `bytes` of text.
    fn columns_of(&mut self, layout: &Arc<Layout>, bytes: usize) -> Option<Range<usize>> {
        if self.last.as_ref().is_none_or(|(last, _)| last.ranges != layout.ranges) {
            let fits = |columns: &Vec<Column>| size_of_val(&columns[..]) <= bytes.max(256);
            let start = self.columns.len();
            let added = columns(layout).filter(fits).map(|columns| self.columns.extend(columns));
            self.last = Some((Arc::clone(layout), added.map(|()| start..self.columns.len())));
        }
        self.last.as_ref()?.1.clone()
    }
}

/// What becomes of each column, unless one is chosen twice or a range without an end is not the last.
fn columns(layout: &Layout) -> Option<Vec<Column>> {
    let (last, earlier) = layout.ranges.split_last()?;
    let (closed, open) =
        if *last.end() == usize::MAX { (earlier, Some(*last.start())) } else { (&layout.ranges[..], None) };
    let listed = closed.iter().map(|range| range.end().saturating_add(1)).chain(open).max()?;
    if listed > MAX_LISTED || open.is_some_and(|start| start < listed) {
        return None;
    }
    let mut columns = vec![Column { rank: 0, place: NOWHERE }; listed + 1];
    for (place, column) in (0..).zip(closed.iter().cloned().flatten().chain(open)) {
        if std::mem::replace(&mut columns[column].place, place) != NOWHERE {
            return None;
        }
    }
    for index in 1..=listed {
        columns[index].rank = columns[index - 1].rank + u32::from(columns[index - 1].place != NOWHERE);
    }
    Some(columns)
}

/// The fewest cells in a row that has a value, and no missing one that counts.
fn least_cells(layout: &Layout, options: &Options) -> usize {
    let ranges = || layout.ranges.iter();
    let last_needed = match ranges().is_sorted_by_key(|range| range.start()) {
        true => ranges().map(|range| *range.start()).min(),
        // The kernels place values as if the row had all these columns.
        false => ranges().map(|range| *range.end()).filter(|&end| end < usize::MAX).max(),
    };
    let last_filled_in = layout.columns(0).max().filter(|_| options.missing == Missing::Nan);
    last_needed.max(last_filled_in).map_or(0, |column| column + 1)
}

impl<T: Real> Parsed<T> {
    /// All that parsing `piece` gives but its values and rows, from the kernels' `tally` of it.
    ///
    /// `wanted` says whether the file still lacks a first number like `1.234`, one like `1,234`, and a rounded integer.
    pub(in crate::io) fn of_tally(
        piece: &Piece,
        tally: &Tally,
        wanted: [bool; 3],
        options: &Options,
    ) -> Self {
        let line_at = |at: u32, is_wanted: bool| {
            let (before, after) = piece.text.split_at_checked(at as usize).filter(|_| is_wanted)?;
            let start = memrchr(b'\n', before).map_or(0, |end| end + 1);
            let end = memchr(b'\n', after).map_or(piece.text.len(), |end| before.len() + end + 1);
            let line = Piece {
                text: piece.text[start..end].into(),
                column: if start == 0 { piece.column } else { 0 },
                layout: piece.layout.clone(),
                fault: None,
                ..*piece
            };
            Some((Self::default().parse(line, options), memchr_iter(b'\n', before).count() as u64))
        };
        let mut parsed = Self { lines: tally.lines.into(), widest: tally.widest as usize, ..Self::default() };
        if options.decimal.is_none() {
            let marks = &mut parsed.marks;
            marks.sure_comma = tally.flags & Tally::SURE_COMMA != 0;
            marks.doubtful_point = line_at(tally.doubtful_point, wanted[0])
                .and_then(|(line, lines)| Some(line.marks.doubtful_point?.after(lines)));
            marks.doubtful_comma = line_at(tally.doubtful_comma, wanted[1] && !marks.sure_comma)
                .and_then(|(line, lines)| Some(line.marks.doubtful_comma?.after(lines)));
        }
        parsed.remarks[0] = line_at(tally.rounded, wanted[2])
            .and_then(|(mut line, lines)| Some(line.remarks[0].take()?.after(lines)));
        parsed
    }
}
