//! The files that a command reads, and the flags that say how.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use warpline::Matrix;
use warpline::io::{Dataset, ElementType, Input, Note, Real, TableReader};

use crate::failure::{Failure, Result, note};
use crate::flags::{Decimal, Dtype, Missing, Separator};
use crate::output::Output;
use crate::progress::Progress;

/// The most notes about titles that are printed one by one.
const MAX_NOTES: usize = 10;

/// A path from the command line, where `-` is standard input.
pub fn open(path: &Path) -> Input {
    if path == "-" { Input::stream(path, io::stdin()) } else { Input::path(path) }
}

/// Fails if the output would replace the input at `path`.
pub fn protect(path: &Path, output: &Output) -> Result {
    if path != "-" && output.replaces(path) {
        return Err(Failure::usage(format_args!("{}: the output would replace this input", path.display())));
    }
    Ok(())
}

/// The files that `paths` stand for, none of which the output may replace. A folder may hold the output of
/// an earlier run, which `is_output` knows by its first bytes. That is left out.
pub fn list(paths: &[PathBuf], output: &Output, is_output: fn(&[u8]) -> bool) -> Result<Vec<Input>> {
    if paths.iter().filter(|&path| path == "-").count() > 1 {
        return Err(Failure::usage("standard input (-) can be read only once"));
    }
    let mut inputs = Vec::new();
    for path in paths {
        let files = open(path).into_files()?;
        if files.is_empty() {
            note(format_args!("{}: the folder holds no files", path.display()));
        }
        for file in files {
            let name = file.name();
            if name != path
                && output.replaces(name)
                && start_of(name).is_ok_and(|start| start.is_empty() || is_output(&start))
            {
                note(format_args!("{}: not read, as it is the output", name.display()));
            } else {
                protect(name, output)?;
                inputs.push(file);
            }
        }
    }
    Ok(inputs)
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    Ok(start)
}

/// The flags of every command that reads tables of numbers.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableArgs {
    /// Read numbers as this type [default: a float array's own; for text, f32 in stencil and f64 elsewhere]
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    dtype: Option<Dtype>,
    /// What stands between cells, by name or as that character [default: semicolon, tab, comma or blanks, per file]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    separator: Option<Separator>,
    /// The decimal mark. Naming it also allows marks between thousands
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<Decimal>,
    /// What becomes of an empty cell inside a row
    #[arg(long, value_name = "WHAT", ignore_case = true, default_value = "refuse")]
    missing: Missing,
    /// Skip exactly N lines of each file [default: leading lines with more words than numbers]
    #[arg(long, value_name = "N")]
    skip: Option<u64>,
    /// Read blank lines as empty rows
    #[arg(long)]
    keep_blank: bool,
}

impl TableArgs {
    /// Whether a flag is given that has a meaning only for cells of numbers.
    pub fn describes_cells(&self) -> bool {
        self.dtype.is_some()
            || self.separator.is_some()
            || self.decimal.is_some()
            || self.missing != Missing::Refuse
    }

    pub fn lines_to_skip(&self) -> usize {
        self.skip.unwrap_or(0) as usize
    }

    /// The type to read `inputs` as: the one asked for, else the narrowest that suits them all.
    pub fn dtype(&self, inputs: &mut [Input], for_text: Dtype) -> Result<Dtype> {
        if let Some(dtype) = self.dtype {
            return Ok(dtype);
        }
        let mut dtype = for_text;
        for input in inputs {
            dtype = match input.element_type()? {
                None => for_text,
                Some(ElementType::F32) => Dtype::F32,
                Some(_) => Dtype::F64,
            };
            if dtype == Dtype::F64 {
                break;
            }
        }
        Ok(dtype)
    }

    pub fn read_matrix<T: Real>(&self, input: Input) -> Result<Matrix<T>> {
        let (matrix, skipped) = self.reader().read_matrix(input)?;
        print_notes(&skipped);
        Ok(matrix)
    }

    pub fn read_files<T: Real>(&self, inputs: Vec<Input>, keep_gaps: bool) -> Result<Dataset<T>> {
        let dataset = self.reader().keep_gaps(keep_gaps).read_files(inputs)?;
        print_notes(dataset.notes());
        let mut seen = HashSet::new();
        if let Some(name) = dataset.names().iter().find(|&name| !seen.insert(name)) {
            note(format_args!(
                "{name}: counted more than once, as it is given twice or is also in a packed file"
            ));
        }
        Ok(dataset)
    }

    pub fn separator(&self) -> Option<warpline::io::Separator> {
        self.separator.map(Separator::into)
    }

    fn reader(&self) -> TableReader<'static> {
        let progress = Progress::new("reading");
        TableReader::new()
            .separator(self.separator())
            .decimal(self.decimal.map(Decimal::into))
            .missing(self.missing.into())
            .skip(self.skip)
            .keep_blank(self.keep_blank)
            .progress(move |done, total| progress.set(done, total))
    }
}

fn print_notes(notes: &[Note]) {
    let (first, rest) = notes.split_at(notes.len().min(MAX_NOTES));
    first.iter().for_each(note);
    if !rest.is_empty() {
        let lines: u64 = rest.iter().map(Note::skipped_lines).sum();
        note(format_args!("skipped {lines} more title or header lines in {} more files", rest.len()));
    }
}
