//! Text in aligned columns, whose rows have to wait for the widest cell.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::iter::repeat_n;

use tempfile::SpooledTempFile;

use crate::failure::Failure;

/// Rows that outgrow this many bytes move to a temporary file.
const IN_MEMORY: usize = 16 << 20;

const BUFFER: usize = 64 << 10;

pub struct Aligned {
    /// Each column's width, and whether it holds a number.
    layout: Vec<(usize, bool)>,
    /// A line for each row, with a tab after each cell.
    rows: BufWriter<SpooledTempFile>,
}

impl Aligned {
    pub fn new(columns: usize) -> Self {
        let rows = BufWriter::with_capacity(BUFFER, SpooledTempFile::new(IN_MEMORY));
        Self { layout: vec![(0, false); columns], rows }
    }

    /// Adds a cell to the current row. It is UTF-8 without control characters.
    pub fn cell(&mut self, column: usize, text: &[u8], is_number: bool) -> io::Result<()> {
        let characters = if is_number { text.len() } else { String::from_utf8_lossy(text).chars().count() };
        let (width, numeric) = &mut self.layout[column];
        (*width, *numeric) = (characters.max(*width), *numeric || is_number);
        self.rows.write_all(text).and_then(|()| self.rows.write_all(b"\t")).map_err(in_spool)
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.rows.write_all(b"\n").map_err(in_spool)
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.rows.rewind().map_err(in_spool)?;
        let mut rows = BufReader::with_capacity(BUFFER, self.rows.get_mut());
        let (mut row, mut line) = (String::new(), String::new());
        while rows.read_line(&mut row).map_err(in_spool)? > 0 {
            for (&(width, numeric), text) in self.layout.iter().zip(row.trim_end_matches('\n').split('\t')) {
                let padding = width - text.chars().count();
                let before = if numeric { padding } else { 0 };
                line.extend(repeat_n(' ', before));
                line.push_str(text);
                line.extend(repeat_n(' ', padding - before + 2));
            }
            writeln!(out, "{}", line.trim_end())?;
            row.clear();
            line.clear();
        }
        Ok(())
    }
}

fn in_spool(cause: io::Error) -> io::Error {
    Failure::in_temporary_folder("the rows of --format text", cause).into()
}
