//! The files that a command reads, and the flags that say how.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use warpline::Matrix;
use warpline::io::{Dataset, Decimal, ElementType, Input, Missing, Note, Number, Separator, TableReader};

use crate::failure::{Failure, Result, note};
use crate::output::Output;
use crate::progress::Progress;

/// The most notes about titles that are printed one by one.
const MAX_NOTES: usize = 10;

/// A path from the command line, where `-` is standard input.
pub fn open(path: &Path) -> Input {
    if path == "-" { Input::stream(path, io::stdin()) } else { Input::path(path) }
}

/// The files that `paths` stand for. A folder's files do not include the one that is about to be written.
pub fn list(paths: &[PathBuf], output: &Output) -> Result<Vec<Input>> {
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
            if file.name() != path && output.replaces(file.name()) {
                if !holds_results(file.name()) {
                    return Err(Failure::usage(format_args!(
                        "{}: the output would replace this input",
                        file.name().display()
                    )));
                }
                note(format_args!("{}: not read, as it is the output", file.name().display()));
            } else {
                inputs.push(file);
            }
        }
    }
    Ok(inputs)
}

/// Whether a file is empty, or starts as the output of `jagged` or `pack` does.
fn holds_results(path: &Path) -> bool {
    const WORDS: &str = "file row column count sum mean min max argmin argmax var std";
    let mut start = Vec::new();
    if File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_err() {
        return false;
    }
    let text = String::from_utf8_lossy(&start);
    let mut header =
        text.lines().next().unwrap_or_default().split([',', ' ']).filter(|word| !word.is_empty());
    text.is_empty()
        || ["PK\x03\x04", "[\n{", "[]"].iter().any(|magic| text.starts_with(magic))
        || (!text.starts_with(char::is_control)
            && header.all(|word| WORDS.split(' ').any(|known| known == word)))
}

/// The type that numbers are read as.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Dtype {
    #[value(alias = "float32")]
    F32,
    #[value(alias = "float64")]
    F64,
}

/// The flags of every command that reads tables of numbers.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableArgs {
    /// Read numbers as this type [default: a float array's own; for text, f32 in stencil and f64 elsewhere]
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    dtype: Option<Dtype>,
    /// What stands between cells: semicolon, tab, comma, bar, blank, or that character [default: found per file]
    #[arg(long, value_name = "NAME", value_parser = separator)]
    separator: Option<Separator>,
    /// The decimal mark: point or comma. Naming it also allows marks between thousands
    #[arg(long, value_name = "MARK", value_parser = decimal)]
    decimal: Option<Decimal>,
    /// What becomes of an empty cell inside a row: refuse, skip or nan
    #[arg(long, value_name = "WHAT", value_parser = missing, default_value = "refuse")]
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

    pub fn read_matrix<T: Number>(&self, input: Input) -> Result<Matrix<T>> {
        let (matrix, skipped) = self.reader().read_matrix(input)?;
        print_notes(skipped.as_slice());
        Ok(matrix)
    }

    pub fn read_files<T: Number>(&self, inputs: Vec<Input>) -> Result<Dataset<T>> {
        let dataset = self.reader().read_files(inputs)?;
        print_notes(dataset.notes());
        let mut seen = HashSet::new();
        if let Some(name) = dataset.names().iter().find(|&name| !seen.insert(name)) {
            note(format_args!(
                "{name}: counted more than once, as it is given twice or is also in a packed file"
            ));
        }
        Ok(dataset)
    }

    fn reader(&self) -> TableReader<'static> {
        let progress = Progress::new("reading");
        TableReader::new()
            .separator(self.separator)
            .decimal(self.decimal)
            .missing(self.missing)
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

fn separator(name: &str) -> Result<Separator, &'static str> {
    match name.to_ascii_lowercase().as_str() {
        "semicolon" | ";" => Ok(Separator::Semicolon),
        "tab" | "\t" | "\\t" => Ok(Separator::Tab),
        "comma" | "," => Ok(Separator::Comma),
        "bar" | "pipe" | "|" => Ok(Separator::Bar),
        "blank" | "blanks" | "space" | "whitespace" | " " => Ok(Separator::Blank),
        _ => Err("expected semicolon, tab, comma, bar or blank"),
    }
}

fn decimal(name: &str) -> Result<Decimal, &'static str> {
    match name.to_ascii_lowercase().as_str() {
        "point" | "dot" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("expected point or comma"),
    }
}

fn missing(name: &str) -> Result<Missing, &'static str> {
    match name.to_ascii_lowercase().as_str() {
        "refuse" => Ok(Missing::Refuse),
        "skip" => Ok(Missing::Skip),
        "nan" => Ok(Missing::Nan),
        _ => Err("expected refuse, skip or nan"),
    }
}
