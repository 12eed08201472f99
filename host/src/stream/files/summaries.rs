//! The library's call that summarises files.

use super::summarize::{Found, Request};
use crate::data::Per;
use crate::error::{Error, Result};
use crate::io::dataset::Labels;
use crate::io::{Input, Note, Real, TableReader};
use crate::ops::reduce::{Ignore, Number, PartialStats, PartialSummary, Reduction, Summary};
use crate::runtime::Device;
use crate::stream::StreamTimes;
use crate::sys::reserve;

/// The statistics of some files, from [`Device::summarize_files`].
#[derive(Clone, Debug)]
pub struct FileSummaries<T: Number> {
    labels: Labels,
    summaries: Vec<Summary<T>>,
    /// Where each file's summaries start, as far as the last file that has any.
    starts: Vec<usize>,
}

impl<T: Number> FileSummaries<T> {
    /// The files' names.
    pub fn names(&self) -> &[String] {
        &self.labels.names
    }

    /// As [`Dataset::header`](crate::io::Dataset::header).
    pub fn header(&self, file: usize) -> &[String] {
        self.labels.header(file)
    }

    /// As [`Dataset::notes`](crate::io::Dataset::notes).
    pub fn notes(&self) -> &[Note] {
        &self.labels.notes
    }

    /// Each part's summary, in the order of the files, and then of their rows or columns.
    pub fn summaries(&self) -> &[Summary<T>] {
        &self.summaries
    }

    /// The summaries of one file. Those of [`Per::Column`] and [`Per::All`] count as the first file's.
    pub fn of_file(&self, file: usize) -> &[Summary<T>] {
        let start = |file: usize| self.starts.get(file).copied().unwrap_or(self.summaries.len());
        &self.summaries[start(file)..start(file.saturating_add(1))]
    }
}

impl Device {
    /// The [`Summary`] of each row, file or column of files and folders of any size. A file is a group.
    ///
    /// The input goes through the device in [chunks](Self::read_chunks), so only the results need to fit in memory.
    /// With the same input, device and [limit](Self::set_memory_limit), they have the same bits on any number of
    /// threads. [Gaps](TableReader::keep_gaps) are left out. Fails as [`TableReader::read_files`] does.
    ///
    /// ```
    /// use warpline::io::TableReader;
    /// use warpline::{Device, Per};
    ///
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("a.csv"), "1,2\n3,6\n")?;
    /// std::fs::write(folder.path().join("b.csv"), "5\n")?;
    ///
    /// let found = Device::best()?.summarize_files::<f64>(&TableReader::new(), [folder.path()], Per::GroupColumn)?;
    /// assert_eq!((found.of_file(0)[1].mean(), found.of_file(1).len()), (Some(4.0), 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn summarize_files<T: Real + Number>(
        &self,
        reader: &TableReader,
        inputs: impl IntoIterator<Item: Into<Input>>,
        per: Per,
    ) -> Result<FileSummaries<T>>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        self.summarize_files_ignoring(reader, inputs, per, Ignore::Nothing)
    }

    /// [`summarize_files`](Self::summarize_files) of only the values that `ignore` leaves. Positions count all values.
    pub fn summarize_files_ignoring<T: Real + Number>(
        &self,
        reader: &TableReader,
        inputs: impl IntoIterator<Item: Into<Input>>,
        per: Per,
        ignore: Ignore,
    ) -> Result<FileSummaries<T>>
    where
        PartialStats: Reduction<T, Output = PartialSummary<T>>,
    {
        let mut all = FileSummaries { labels: Labels::default(), summaries: Vec::new(), starts: Vec::new() };
        let (inputs, request) =
            (inputs.into_iter().map(Into::into).collect(), Request { per, ignore, fractions: &[] });
        self.for_each_in_files(reader, inputs, request, &mut StreamTimes::default(), &mut |found| {
            match found {
                Found::File(name, header) => all.labels.push(name.into(), header),
                Found::Notes(notes, _) => all.labels.notes.extend_from_slice(notes),
                Found::End(_) => {}
                Found::Part(file, _, summary, _) => {
                    let len = all.summaries.len();
                    reserve(&mut all.summaries, 1)?;
                    all.starts.resize(file + 1, len);
                    all.summaries.push(summary.finish());
                }
            }
            Ok::<(), Error>(())
        })?;
        Ok(all)
    }
}
