//! Results that wait to be written, so that all threads can spell them out together.

use std::io;

use warpline::{Number, Summary};

use super::Args;
use super::headers::Files;
use crate::output::{Cell, Table};

/// Enough rows to repay waking the threads.
const ROWS: usize = 16 << 10;

pub struct Parts<T: Number> {
    /// Each part's file, its row or column, and its summary.
    parts: Vec<(usize, u64, Summary<T>)>,
    /// As many for each part.
    quantiles: Vec<f64>,
}

impl<T: Number<Sum = T> + Into<Cell<'static>>> Parts<T> {
    pub fn new() -> Self {
        Self { parts: Vec::new(), quantiles: Vec::new() }
    }

    /// Returns whether it is time to write.
    pub fn push(&mut self, file: usize, at: u64, summary: Summary<T>, quantiles: &[f64]) -> bool {
        self.parts.push((file, at, summary));
        self.quantiles.extend_from_slice(quantiles);
        self.parts.len() >= ROWS
    }

    pub fn write(&mut self, args: &Args, files: &mut Files, table: &mut Table) -> io::Result<()> {
        let Some(&(last_file, ..)) = self.parts.last() else { return Ok(()) };
        let each = self.quantiles.len() / self.parts.len();
        table.rows(self.parts.len(), &|index, cells| {
            let (file, at, summary) = &self.parts[index];
            let ((name, header), mut quantiles) =
                (files.get(*file), self.quantiles[index * each..].iter().copied());
            cells.extend(args.per.keys().iter().map(|&key| match (key, header.get(*at as usize)) {
                ("file", _) => Cell::Text(name),
                ("column", Some(title)) if !title.is_empty() => Cell::Text(title),
                _ => Cell::Count(*at),
            }));
            cells.extend(args.stats.iter().map(|stat| stat.of(summary, args.ddof, &mut quantiles)));
        })?;
        files.forget_before(last_file);
        self.parts.clear();
        self.quantiles.clear();
        Ok(())
    }
}
