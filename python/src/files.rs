//! Reading tables of numbers.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use dlpark::ffi::DLDataType;
use pyo3::prelude::*;
use warpline::io::{Decimal, Input, Missing, Note, Real, Separator, TableReader};

use crate::error::{Result, with_keywords};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::names::choose;
use crate::stream::{Stream, interruptible};

/// The keyword arguments of `read_files`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    separator: Option<String>,
    decimal: Option<String>,
    missing: String,
    missing_as: Vec<String>,
    use_columns: Vec<String>,
    header: bool,
    skip: Option<u64>,
    keep_blank: bool,
    include: Vec<String>,
}

pub fn separator(name: Option<&str>) -> PyResult<Option<Separator>> {
    use Separator::*;
    #[rustfmt::skip]
    let choices = [
        (",", Comma), (";", Semicolon), ("\t", Tab), ("|", Bar), (" ", Blank),
        ("comma", Comma), ("semicolon", Semicolon), ("tab", Tab), ("bar", Bar), ("blank", Blank),
    ];
    name.map(|name| choose("separator", name, &choices)).transpose()
}

pub fn decimal(name: Option<&str>) -> PyResult<Option<Decimal>> {
    use Decimal::*;
    name.map(|name| {
        choose("decimal", name, &[(".", Point), (",", Comma), ("point", Point), ("comma", Comma)])
    })
    .transpose()
}

impl Options {
    /// The texts of the notes, without those that only tell of the header that was asked for.
    pub fn notes(&self, notes: &[Note]) -> Vec<String> {
        notes.iter().filter(|note| !self.header || note.skipped_lines() != 1).map(with_keywords).collect()
    }

    pub fn reader<'a>(&self, stop: &'a AtomicBool) -> PyResult<TableReader<'a>> {
        let missing = [("refuse", Missing::Refuse), ("skip", Missing::Skip), ("nan", Missing::Nan)];
        Ok(TableReader::new()
            .separator(separator(self.separator.as_deref())?)
            .decimal(decimal(self.decimal.as_deref())?)
            .missing(choose("missing", &self.missing, &missing)?)
            .missing_as(&self.missing_as)
            .use_columns(&self.use_columns)
            .header(self.header)
            .skip(self.skip)
            .keep_blank(self.keep_blank)
            .include(&self.include)
            .__stop_at(stop))
    }
}

/// The files at these paths, in the order in which they are read, with their sizes.
#[pyfunction]
pub fn list_files(py: Python, paths: Vec<PathBuf>, options: Options) -> Result<Vec<(OsString, Option<u64>)>> {
    interruptible(py, move |stop| {
        let (reader, mut files) = (options.reader(stop)?, Vec::new());
        for path in paths {
            files.extend(
                reader.files(Input::path(path))?.iter().map(|file| (file.name().into(), file.size())),
            );
        }
        Ok(files)
    })
}

/// The values, their layout, each file's name and header, and the notes.
type Files = (Memory, Layout, Vec<(String, Vec<String>)>, Vec<String>);

#[pyfunction]
pub fn read_files(
    py: Python,
    stream: Py<Stream>,
    paths: Vec<PathBuf>,
    options: Options,
    dtype: &str,
) -> Result<Files> {
    fn read<T: Real>(
        stream: &Stream,
        options: &Options,
        stop: &AtomicBool,
        paths: Vec<PathBuf>,
        dtype: DLDataType,
    ) -> Result<Files> {
        let dataset = stream.device.read_files::<T>(&options.reader(stop)?, paths)?;
        let label = |(file, name): (usize, &String)| (name.clone(), dataset.header(file).to_vec());
        let (labels, notes) =
            (dataset.names().iter().enumerate().map(label).collect(), options.notes(dataset.notes()));
        let (values, files) = dataset.into_parts().1.into_parts();
        let layout = Layout::of(files.row_layout().clone(), Some(files))?;
        Ok((Memory::of_buffer(stream, values, dtype), layout, labels, notes))
    }
    let dtype = crate::dtype::by_name(dtype)?;
    interruptible(
        py,
        move |stop| with_type!(floats, dtype, T => read::<T>(stream.get(), &options, stop, paths, dtype)),
    )
}
