//! Reads tables of numbers from files of any format, on all cores.

pub(crate) mod batches;
mod binary;
mod choose;
mod chunks;
mod jobs;
mod ledger;
mod matrix;
pub(crate) mod merge;
mod pipeline;
mod reading;
mod sink;
mod steps;
mod values;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use globset::{GlobBuilder, GlobSet};

pub use self::chunks::Chunks;
pub(crate) use self::ledger::Count;
use self::pipeline::Pipeline;
use self::reading::OnProgress;
pub(crate) use self::reading::{Meter, Reading};
use self::sink::Rows;
use super::chunk::Cutting;
use super::element::compiled_once;
use super::input::Content;
use super::text::{Choice, Options};
use super::{Dataset, Decimal, Input, Missing, Note, Real, Separator, Whole, npy};
use crate::data::{Jagged3, Matrix};
use crate::error::{Error, Result};

type ReadMatrix<T> = fn(&TableReader, Input) -> Result<(Matrix<T>, Vec<Note>)>;
type ReadPlanes<T> = fn(Input) -> Result<(Jagged3<T>, Vec<Note>)>;

/// Reads numbers from text tables, `.npy` arrays and packed `.npz` files.
///
/// Text is read as people and spreadsheets save it. The encoding, the separator and a decimal comma are
/// found for each file, and comments, blank lines and titles are skipped. Whatever is wrong or could be
/// read in two ways is an [`Error::Format`] with its line and column. The methods that set options have
/// the names of the command line's flags, which those errors mention.
///
/// Files are parsed on all of rayon's threads, large ones in pieces. Beside the result, a few dozen
/// megabytes of text are in memory at a time. Numbers are rounded once, straight to `T`.
///
/// ```
/// use warpline::io::{Input, Missing, TableReader};
///
/// let text = Input::stream("prices.csv", "left;right\n1,5;2\n;4\n".as_bytes());
/// let dataset = TableReader::new().missing(Missing::Skip).read_files::<f64>([text])?;
/// assert_eq!(dataset.data().to_groups(), [[vec![1.5, 2.0], vec![4.0]]]);
/// assert_eq!(dataset.notes()[0].to_string(), "prices.csv:1: skipped the title or header `left;right`");
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct TableReader<'a> {
    options: Options,
    include: Vec<String>,
    progress: Option<Arc<OnProgress<'a>>>,
    stop: Option<&'a AtomicBool>,
    cutting: Cutting,
}

impl<'a> TableReader<'a> {
    /// A reader that detects all it can.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the separator. By default it is `;`, else tab, else comma, else blanks, for each file.
    pub fn separator(mut self, separator: impl Into<Option<Separator>>) -> Self {
        self.options.separator = separator.into();
        self
    }

    /// Sets the decimal mark. By default it is a point, or a comma where that can mean nothing else.
    pub fn decimal(mut self, decimal: impl Into<Option<Decimal>>) -> Self {
        self.options.decimal = decimal.into();
        self
    }

    /// Sets what becomes of an empty cell inside a row. By default it is refused.
    pub fn missing(mut self, missing: Missing) -> Self {
        self.options.missing = missing;
        self
    }

    /// Adds marks of a missing value, such as `?` or `-9999`. Letter case does not count, and a number is
    /// found in any spelling and in arrays too.
    pub fn missing_as(mut self, marks: impl IntoIterator<Item: AsRef<str>>) -> Self {
        marks.into_iter().for_each(|mark| self.options.add_missing_mark(mark.as_ref()));
        self
    }

    /// Reads only these columns, in this order. The other cells of a text table may then hold anything.
    ///
    /// An item is a name from the header in any letter case, a number from 0, or a range such as `2-5` or `1-`.
    /// Names are looked up in each file. One that looks like a number goes in quotes.
    ///
    /// ```
    /// use warpline::io::{Input, TableReader};
    ///
    /// let text = Input::stream("days.csv", "day,low,high\nMonday,1,5\n".as_bytes());
    /// let days = TableReader::new().use_columns(["HIGH", "1"]).header(true).read_files::<f64>([text])?;
    /// assert_eq!(days.data().values(), [5.0, 1.0]);
    /// assert_eq!(days.header(0), ["high", "low"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn use_columns(mut self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.options.columns = columns.into_iter().map(|item| Choice::parse(item.as_ref())).collect();
        self
    }

    /// Says that each text table has a header, and keeps its names for [`Dataset::header`].
    pub fn header(mut self, header: bool) -> Self {
        self.options.header = header;
        self
    }

    /// Reads only those files of a folder that match one of these patterns, such as `*.csv`. A pattern is
    /// matched in any letter case against the file's name, and against its path below the folder.
    pub fn include(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.include.extend(patterns.into_iter().map(|pattern| pattern.as_ref().into()));
        self
    }

    /// The [files](Input::into_files) of `input` that this reader [includes](Self::include).
    pub fn files(&self, input: Input) -> Result<Vec<Input>> {
        if self.include.is_empty() {
            return input.into_files();
        }
        let globs: Result<Vec<_>, _> = self
            .include
            .iter()
            .map(|pattern| GlobBuilder::new(pattern).case_insensitive(true).build())
            .collect();
        let globs = globs
            .and_then(GlobSet::new)
            .map_err(|cause| Error::invalid(format_args!("--include: {cause}")))?;
        let folder = input.name().to_owned();
        let mut files = input.into_files()?;
        files.retain(|file| {
            let below = file.name().strip_prefix(&folder).unwrap_or(file.name());
            below.file_name().is_none_or(|name| globs.is_match(name) || globs.is_match(below))
        });
        Ok(files)
    }

    /// Leaves a [`Real::GAP`] where [`Missing::Skip`] drops a cell, so that the cells after it stay in their
    /// columns. A packed file's gaps are opened again too. By default gaps are closed.
    pub fn keep_gaps(mut self, keep: bool) -> Self {
        self.options.keep_gaps = keep;
        self
    }

    /// Skips exactly so many lines of each text file. By default, leading lines with more words than
    /// numbers are skipped, with a [`Note`], and refused if they could be rows.
    pub fn skip(mut self, lines: impl Into<Option<u64>>) -> Self {
        self.options.skip = lines.into();
        self
    }

    /// Makes blank lines empty rows. By default they are skipped.
    pub fn keep_blank(mut self, keep: bool) -> Self {
        self.options.keep_blank = keep;
        self
    }

    /// Calls `report` now and then with the bytes read so far, and the bytes in all if they are known.
    /// The calls come from any thread, one at a time, and hold up the others.
    pub fn progress(mut self, report: impl Fn(u64, Option<u64>) + Send + Sync + 'a) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Makes reading fail soon after `stop` is set. It is not part of the public API.
    #[doc(hidden)]
    pub fn __stop_at(mut self, stop: &'a AtomicBool) -> Self {
        self.stop = Some(stop);
        self
    }

    /// Sets the bytes that the values and offsets of a [chunk](Self::chunks) should not exceed. The default is 32 MiB.
    pub fn chunk_size(mut self, bytes: usize) -> Self {
        self.cutting.bytes = bytes;
        self
    }

    /// Sets what a [chunk](Self::chunks) does not end inside of. By default that is a row.
    pub fn keep_whole(mut self, whole: Whole) -> Self {
        self.cutting.whole = whole.into();
        self
    }

    /// Reads files and folders, in the order given, into a group of rows per file.
    ///
    /// A folder stands for [its files](Self::files), and a packed file for those that were packed.
    /// A `.npy` of two dimensions gives its rows, and one of fewer gives one row. One of three gives the rows
    /// of all its planes in turn. A `.npz` of one array is read as that array.
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("10.txt"), "4 5 6\n")?;
    /// std::fs::write(folder.path().join("2.csv"), "1,2\n3\n")?;
    ///
    /// let dataset = warpline::io::TableReader::new().read_files::<f64>([folder.path()])?;
    /// assert!(dataset.names()[0].ends_with("2.csv"));
    /// assert_eq!(dataset.data().get(1, 0), Some(&[4.0, 5.0, 6.0][..]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_files<T: Real>(&self, inputs: impl IntoIterator<Item: Into<Input>>) -> Result<Dataset<T>> {
        let reading = Reading { cutting: Cutting::NEVER, ..self.reading(inputs)? };
        Ok(Chunks::new(reading).next().expect("there is a chunk")?.dataset)
    }

    /// Reads what [`read_files`](Self::read_files) does, a chunk at a time, so that any amount fits in memory.
    ///
    /// Where the chunks end depends only on the rows and the [size](Self::chunk_size), not on the files' format or
    /// the number of threads. A bad file may be refused after some of its rows were handed out, as only its end may show
    /// that a number could be read in two ways. This call itself fails only if a folder cannot be listed.
    ///
    /// ```
    /// use warpline::io::{Input, TableReader};
    ///
    /// let text = Input::stream("long.txt", std::io::Cursor::new("1 2 3\n".repeat(1000)));
    /// let (mut rows, mut sum) = (0, 0.0);
    /// for chunk in TableReader::new().chunk_size(4096).chunks::<f64>([text])? {
    ///     let chunk = chunk?;
    ///     assert_eq!((chunk.first_file(), chunk.first_row()), (0, rows));
    ///     rows += chunk.dataset().data().rows() as u64;
    ///     sum += chunk.dataset().data().values().iter().sum::<f64>();
    /// }
    /// assert_eq!((rows, sum), (1000, 6000.0));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn chunks<T: Real>(&self, inputs: impl IntoIterator<Item: Into<Input>>) -> Result<Chunks<'a, T>> {
        self.reading(inputs).map(Chunks::new)
    }

    /// Lists the files of `inputs`.
    pub(crate) fn reading(&self, inputs: impl IntoIterator<Item: Into<Input>>) -> Result<Reading<'a>> {
        let mut files = Vec::new();
        for input in inputs {
            files.extend(self.files(input.into())?);
        }
        Ok(self.reading_of(files, self.options.clone(), self.cutting))
    }

    fn reading_of(&self, inputs: Vec<Input>, options: Options, cutting: Cutting) -> Reading<'a> {
        Reading {
            meter: Meter::new(&inputs, self.progress.clone(), self.stop),
            inputs,
            options: options.into(),
            cutting,
        }
    }

    /// Reads a text table whose rows have one length, or a `.npy` of two dimensions. Also returns notes
    /// for its user, as [`Dataset::notes`] does.
    ///
    /// ```
    /// use warpline::io::{Input, TableReader};
    ///
    /// let text = Input::stream("m.txt", "x y\n1 2\n3 4.5\n".as_bytes());
    /// let (matrix, notes) = TableReader::new().read_matrix::<f32>(text)?;
    /// assert_eq!(matrix.to_rows(), [[1.0, 2.0], [3.0, 4.5]]);
    /// assert_eq!(notes[0].skipped_lines(), 1);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_matrix<T: Real>(&self, input: impl Into<Input>) -> Result<(Matrix<T>, Vec<Note>)> {
        compiled_once!(matrix_of as ReadMatrix<T>)(self, input.into())
    }

    /// Reads a `.npy` of three dimensions, or a `.npz` of one such array, into a group for each plane.
    /// Element `[p, r, c]` becomes value `c` of row `r` in group `p`. Also returns notes for its user.
    ///
    /// ```no_run
    /// let (frames, _notes) = warpline::io::TableReader::new().read_planes::<f32>("frames.npy")?;
    /// println!("{} frames, of which the first starts with {:?}", frames.groups(), frames.get(0, 0));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_planes<T: Real>(&self, input: impl Into<Input>) -> Result<(Jagged3<T>, Vec<Note>)> {
        compiled_once!(binary::planes_of as ReadPlanes<T>)(input.into())
    }
}

fn matrix_of<T: Real>(reader: &TableReader, mut input: Input) -> Result<(Matrix<T>, Vec<Note>)> {
    match input.open()? {
        Content::Npy(mut source) => {
            let (matrix, note) = npy::read_matrix(source.array(input.name())?, npy::Array::append_floats)?;
            Ok((choose::from_matrix(input.name(), &reader.options, matrix)?, Vec::from_iter(note)))
        }
        Content::Packed(_) => {
            Err(Error::format(input.name(), "found a packed file, expected text or a single array"))
        }
        text @ Content::Text(_) => {
            input.put_back(text);
            let keep_padding = reader.options.missing == Missing::Nan;
            let rows = if keep_padding { Rows::Padded(Vec::new()) } else { Rows::Even };
            let options = Options { keep_padding, ..reader.options.clone() };
            let mut pipeline = Pipeline::new(reader.reading_of(vec![input], options, Cutting::NEVER), rows);
            let dataset = pipeline.chunk()?.dataset;
            pipeline.sink().matrix(dataset)
        }
    }
}

impl fmt::Debug for TableReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableReader").field("options", &self.options).finish_non_exhaustive()
    }
}
