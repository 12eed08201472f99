//! The files that a command reads, and the flags that say how.

use std::io;
use std::path::Path;
use std::sync::Arc;

use clap::builder::NonEmptyStringValueParser;
use warpline::Matrix;
use warpline::io::{ElementType, Input, Real, TableReader};

use crate::failure::{Failure, Result};
use crate::flags::{Decimal, Dtype, Missing, Separator};
use crate::notes::Notes;
use crate::output::Output;
use crate::progress::Progress;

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
    /// More marks of a missing value, such as '?,-9999'
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    missing_as: Vec<String>,
    /// Read only these columns: names from the header, or numbers from 0 and ranges, such as 0,2-5,7-
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    use_columns: Vec<String>,
    /// Each text table has a header. Results by column are keyed by its names
    #[arg(long)]
    pub header: bool,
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
            || self.expects_missing_values()
            || !self.use_columns.is_empty()
            || self.header
    }

    /// Whether a flag speaks of missing values, which a GPU leaves to the CPU.
    pub fn expects_missing_values(&self) -> bool {
        self.missing != Missing::Refuse || !self.missing_as.is_empty()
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
        let (matrix, found) = self.reader(Progress::new("reading").into()).read_matrix(input)?;
        let mut notes = Notes::default();
        notes.add(&found);
        notes.print();
        Ok(matrix)
    }

    pub fn separator(&self) -> Option<warpline::io::Separator> {
        self.separator.map(Separator::into)
    }

    pub fn reader(&self, progress: Arc<Progress>) -> TableReader<'static> {
        TableReader::new()
            .separator(self.separator())
            .decimal(self.decimal.map(Decimal::into))
            .missing(self.missing.into())
            .missing_as(&self.missing_as)
            .use_columns(&self.use_columns)
            .header(self.header)
            .skip(self.skip)
            .keep_blank(self.keep_blank)
            .progress(move |done, total| progress.set(done, total))
    }
}
