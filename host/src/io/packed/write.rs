//! Writes packed files.

use std::io::{self, Seek, Write};

use super::archive::{self, Content, Counts, Destination};
use super::gaps;
use crate::data::Jagged3;
use crate::io::chunk::End;
use crate::io::element::compiled_once;
use crate::io::{Dataset, Real};

type WriteWhole<T> = fn(&mut dyn Destination, &Dataset<T>) -> io::Result<()>;

/// Writes a dataset as a packed `.npz` file, which [`TableReader`](crate::io::TableReader) and `numpy.load`
/// read without parsing. The same dataset always gives the same bytes.
///
/// A name of more than 65,536 characters, or with U+0000 in it, is refused before anything is written.
///
/// | array | type and shape | holds |
/// | --- | --- | --- |
/// | `version` | int64 `()` | 1 |
/// | `names` | Unicode `(files,)` | the files' names |
/// | `file_offsets` | int64 `(files + 1,)` | each file's first row, then the number of rows |
/// | `row_offsets` | int64 `(rows + 1,)` | each row's first value, then the number of values |
/// | `values` | float32 or float64 `(values,)` | all values, row after row |
/// | `gap_places` | int64 `(gaps, 2)` | the row and the column of each gap, in order; only if there are any |
///
/// A [`Real::GAP`] is no value: `values` and `row_offsets` leave it out. A reader that
/// [keeps gaps](crate::io::TableReader::keep_gaps) puts it back.
///
/// ```
/// use std::io::Cursor;
/// use warpline::io::{Dataset, Input, TableReader, write_packed};
///
/// let dataset = Dataset::new(vec!["a.txt".into()], vec![vec![vec![1.0, 2.0], vec![3.0]]].into())?;
/// let mut file = Cursor::new(Vec::new());
/// write_packed(&mut file, &dataset)?;
///
/// file.set_position(0);
/// assert_eq!(TableReader::new().read_files::<f64>([Input::stream("a.npz", file)])?, dataset);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_packed<T: Real>(mut out: impl Write + Seek, dataset: &Dataset<T>) -> io::Result<()> {
    compiled_once!(write_whole as WriteWhole<T>)(&mut out, dataset)
}

fn write_whole<T: Real>(out: &mut dyn Destination, dataset: &Dataset<T>) -> io::Result<()> {
    let part = Part::new(dataset, Counts::default(), 0, End::Input)?;
    archive::write(out, T::TYPE, part.after, &mut |content, out| part.write(content, out))
}

/// A stretch of a packed file's rows, which may be all of them.
pub(super) struct Part<'a, T> {
    /// Those of the files that end in it.
    pub names: &'a [String],
    data: &'a Jagged3<T>,
    /// The column at which its first row starts.
    column: u64,
    /// What has ended before it, and with it.
    before: Counts,
    pub after: Counts,
}

impl<'a, T: Real> Part<'a, T> {
    pub(super) fn new(dataset: &'a Dataset<T>, before: Counts, column: u64, end: End) -> io::Result<Self> {
        let (names, data) = (dataset.names(), dataset.data());
        let width = before.width.max(archive::width_of(names)?);
        let names = &names[..names.len().saturating_sub((end < End::File).into())];
        let gaps = gaps::count(data.values());
        let after = Counts {
            width,
            files: before.files + names.len(),
            rows: before.rows + data.rows().saturating_sub((end < End::Row).into()),
            values: before.values + data.values().len() - gaps,
            gaps: before.gaps + gaps,
        };
        Ok(Self { names, data, column, before, after })
    }

    /// Writes its share of `content`.
    pub(super) fn write(&self, content: Content, out: &mut dyn Write) -> io::Result<()> {
        let Self { names, data, column, before, after } = *self;
        let (rows, has_gaps) = (after.rows - before.rows, after.gaps > before.gaps);
        match content {
            Content::Names => names.iter().try_for_each(|name| archive::write_name(out, name, after.width)),
            Content::FileEnds => write_ends(out, &data.group_offsets()[1..][..names.len()], before.rows),
            Content::RowEnds if has_gaps => gaps::closed_ends(data)
                .take(rows)
                .try_for_each(|end| out.write_all(&(before.values as u64 + end).to_ne_bytes())),
            Content::RowEnds => write_ends(out, &data.row_offsets()[1..][..rows], before.values),
            Content::GapPlaces if has_gaps => gaps::places(data).try_for_each(|[row, own]| {
                let place = [before.rows as u64 + row, if row == 0 { column + own } else { own }];
                out.write_all(bytemuck::bytes_of(&place))
            }),
            Content::GapPlaces => Ok(()),
            Content::Values if has_gaps => data
                .values()
                .split(|value| value.is_gap())
                .try_for_each(|run| out.write_all(bytemuck::cast_slice(run))),
            Content::Values => out.write_all(bytemuck::cast_slice(data.values())),
        }
    }
}

/// Writes each of `ends` plus `base`.
fn write_ends(out: &mut dyn Write, ends: &[u64], base: usize) -> io::Result<()> {
    if base == 0 {
        return out.write_all(bytemuck::cast_slice(ends));
    }
    ends.chunks(archive::BUFFER / 8).try_for_each(|ends| {
        out.write_all(bytemuck::cast_slice(&Vec::from_iter(ends.iter().map(|end| base as u64 + end))))
    })
}
