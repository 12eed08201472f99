//! Readers for forests.

mod cursor;
mod header;
mod json;
mod newick;
mod table;
mod values;

use std::fmt;
use std::path::Path;

use self::cursor::{Cursor, quote};
use self::header::Header;
use super::{Decimal, Input, Number, Separator};
use crate::{Result, Tree};

/// A way of writing a forest as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TreeFormat {
    /// `((a:1,b:2)x:3,c:4)r;`, any number of times. Branch lengths are the values.
    Newick,
    /// Nested objects with `name`, `children`, and `value` or `size`.
    Json,
    /// CSV with the columns `id` and `parent`, and optionally `name` and `value`.
    ParentTable,
}

/// Reads a forest from Newick, nested JSON or a parent table.
///
/// The format, the encoding, a table's separator and a decimal comma are found from the content. Any depth
/// works, and time and memory grow linearly with the file. A node without a value gets 0. Whatever is wrong
/// or could be read in two ways is an [`Error::Format`](crate::Error::Format) with its line.
///
/// ```
/// use warpline::io::{Input, TreeReader};
///
/// let table = Input::stream("parts.csv", "Id;Parent;Value\nwheel;bike;1,5\nbike;;6\n".as_bytes());
/// let (tree, _notes) = TreeReader::new().read::<f64>(table)?;
/// assert_eq!((tree.name(0), tree.values()), ("bike", &[6.0, 1.5][..]));
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TreeReader {
    format: Option<TreeFormat>,
    separator: Option<Separator>,
    decimal: Option<Decimal>,
}

impl TreeReader {
    /// A reader that detects all it can.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the format.
    pub fn format(mut self, format: impl Into<Option<TreeFormat>>) -> Self {
        self.format = format.into();
        self
    }

    /// Sets a parent table's separator. By default it is the one that splits the header.
    pub fn separator(mut self, separator: impl Into<Option<Separator>>) -> Self {
        self.separator = separator.into();
        self
    }

    /// Sets a parent table's decimal mark. By default it is a point, or a comma where that can mean nothing else.
    pub fn decimal(mut self, decimal: impl Into<Option<Decimal>>) -> Self {
        self.decimal = decimal.into();
        self
    }

    /// Reads a file or a stream. Also returns notes for its user, a line each, on what was passed over:
    /// titles, and columns or keys that mean nothing here.
    pub fn read<T: Number>(&self, input: impl Into<Input>) -> Result<(Tree<T>, Vec<String>)> {
        let input = input.into();
        let path = &input.name().to_owned();
        let text = input.read_to_string()?;
        let cursor = Cursor::new(path, &text);
        if let Some(offset) = text.find('\0') {
            return Err(
                cursor.error_at(offset, "found a zero byte, expected text: UTF-16 needs a byte-order mark")
            );
        }
        let (mut ignored, mut notes) = (Ignored::default(), Vec::new());

        let format = self.format.or(starts_like_json(&text).then_some(TreeFormat::Json));
        let format = format.or((has_newick_name(path) && text.trim_start().starts_with(['(', '[']))
            .then_some(TreeFormat::Newick));
        let header = match format {
            None | Some(TreeFormat::ParentTable) => Header::find(cursor, self.separator, &mut ignored)?,
            Some(_) => None,
        };
        let tree = match (header, format) {
            (Some(header), _) => {
                if !text[..header.offset].trim().is_empty() {
                    let (line, _) = cursor.place(header.offset);
                    notes.push(format!("{}:{line}: skipped the lines above this header", path.display()));
                }
                if let Some(offset) = row_of_totals(&text) {
                    let (line, _) = cursor.place(offset);
                    notes.push(format!(
                        "{}:{line}: read as a node, but this looks like a row of totals",
                        path.display()
                    ));
                }
                table::parse(cursor, &header, self.decimal)?
            }
            (None, Some(TreeFormat::Json)) => json::parse(cursor, &mut ignored)?,
            (None, None) if path.extension().is_some_and(|e| e == "json") => {
                json::parse(cursor, &mut ignored)?
            }
            (None, Some(TreeFormat::Newick)) => newick::parse(cursor, self.decimal)?,
            (None, None) if may_be_newick(path, &text) => newick::parse(cursor, self.decimal)?,
            (None, _) if text.trim().is_empty() => Tree::from_parents(&[], &[])?,
            (None, _) => {
                let first = text.trim_start();
                let line = quote(first.split(['\r', '\n']).next().unwrap_or_default());
                let others = if format.is_none() { ", or Newick, or JSON" } else { "" };
                let message =
                    format!("found {line}, expected a header with the columns `id` and `parent`{others}");
                return Err(cursor.error_on_line(text.len() - first.len(), message));
            }
        };
        if tree.is_empty() {
            notes.push(format!("{}: the file holds no nodes", path.display()));
        }
        if !ignored.0.is_empty() {
            notes.push(format!("{}: ignored {ignored}", path.display()));
        }
        Ok((tree, notes))
    }
}

fn starts_like_json(text: &str) -> bool {
    let text = text.trim_start();
    let in_array = text.strip_prefix('[').map(str::trim_start);
    text.starts_with('{') || in_array.is_some_and(|rest| rest.starts_with('{') || rest.trim_end() == "]")
}

/// Where the last line starts, if its first word is one that spreadsheets put before a column's sum.
fn row_of_totals(text: &str) -> Option<usize> {
    let start = text.trim_end().rfind(['\r', '\n'])? + 1;
    let word = text[start..].split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    ["total", "totals", "sum", "summe"].iter().any(|known| word.eq_ignore_ascii_case(known)).then_some(start)
}

fn has_newick_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["nwk", "newick", "nhx", "tre", "tree", "nex", "nexus"].iter().any(|known| extension == *known)
}

/// Whether text without a table's header is to be read, and so refused, as Newick.
fn may_be_newick(path: &Path, text: &str) -> bool {
    let text = text.trim();
    text.starts_with(['(', '['])
        || text.starts_with("#NEXUS")
        || has_newick_name(path)
        || (text.find(';').is_some_and(|at| at + 1 == text.len()) && !text.contains(['\r', '\n']))
}

/// The first few keys or columns of a file that mean nothing to the reader.
#[derive(Default)]
struct Ignored(Vec<String>);

impl Ignored {
    const SHOWN: usize = 8;

    fn add(&mut self, name: &str) {
        if self.0.len() <= Self::SHOWN && !self.0.iter().any(|known| known == name) {
            self.0.push(name.into());
        }
    }
}

impl fmt::Display for Ignored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.iter().take(Self::SHOWN).map(|name| quote(name)).collect();
        write!(f, "{}{}", names.join(", "), if self.0.len() > Self::SHOWN { " and more" } else { "" })
    }
}
