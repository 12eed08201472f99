//! Readers for forests.

mod cursor;
mod detect;
mod header;
mod json;
mod newick;
mod table;

use std::fmt;

use self::cursor::{Cursor, MAX_FIELD, quote};
use self::detect::{Syntax, detect};
use super::{Decimal, Input, Note, Real, Separator};
use crate::data::Tree;
use crate::error::{Error, Result};
use crate::io::element::compiled_once;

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
/// The format, the encoding, a table's separator and a decimal comma are found from the content. Time and
/// memory grow linearly with the file. A node without a value gets 0. Whatever is wrong or could be read in
/// two ways is an [`Error::Format`] with its line. So are a name, comment or row of more than 4 MiB, and
/// Newick or JSON of more than two million levels.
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

type ReadTree<T> = fn(&TreeReader, Input) -> Result<(Tree<T>, Vec<Note>)>;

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

    /// Reads a file or a stream. Also returns notes for its user on what was passed over:
    /// titles, and columns or keys that mean nothing here.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let json = r#"{"name": "r", "colour": "red", "children": [{"name": "a", "size": 2}]}"#;
    /// let (tree, notes) = TreeReader::new().read::<f32>(Input::stream("t.json", json.as_bytes()))?;
    /// assert_eq!((tree.parent(1), tree.values()[1]), (Some(0), 2.0));
    /// assert_eq!(notes[0].to_string(), "t.json: ignored `colour`");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read<T: Real>(&self, input: impl Into<Input>) -> Result<(Tree<T>, Vec<Note>)> {
        compiled_once!(TreeReader::read_input as ReadTree<T>)(self, input.into())
    }

    fn read_input<T: Real>(&self, input: Input) -> Result<(Tree<T>, Vec<Note>)> {
        let path = &input.name().to_owned();
        let text = input.read_text(|start| self.try_start::<T>(Cursor::new(path, start)))?;
        let cursor = Cursor::new(path, &text);
        let (mut ignored, mut notes) = (Ignored::default(), Vec::new());
        let note_at = |offset, message| Note::new(path, Some(cursor.place(offset).0), message);

        let tree = match detect(cursor, self.format, self.separator, &mut ignored)? {
            Syntax::Newick => newick::parse(cursor, self.decimal)?,
            Syntax::Json => json::parse(cursor, &mut ignored)?,
            Syntax::Table(header) => {
                let titles = text[..header.offset].split(['\r', '\n']).filter(|line| !line.trim().is_empty());
                if let count @ 1.. = titles.count() as u64 {
                    notes.push(note_at(header.offset, "skipped the lines above this header").skipping(count));
                }
                if let Some(offset) = row_of_totals(&text) {
                    notes.push(note_at(offset, "read as a node, but this looks like a row of totals"));
                }
                table::parse(cursor, &header, self.decimal)?
            }
        };
        if tree.is_empty() {
            notes.push(Note::new(path, None, "the file holds no nodes"));
        }
        if !ignored.0.is_empty() {
            notes.push(Note::new(path, None, format_args!("ignored {ignored}")));
        }
        Ok((tree, notes))
    }

    /// Refuses the start of a long text if nothing that follows can mend it.
    fn try_start<T: Real>(&self, start: Cursor) -> Result<()> {
        let cursor = Cursor::new(start.path, start.text.trim_end());
        Cursor { offset: start.text.len(), ..start }.check_length(cursor.text.len(), "white space")?;
        let ignored = &mut Ignored::default();
        let result = detect(cursor, self.format, self.separator, ignored).and_then(|syntax| match syntax {
            Syntax::Newick => newick::parse::<T>(cursor, self.decimal).map(drop),
            Syntax::Json => json::parse::<T>(cursor, ignored).map(drop),
            Syntax::Table(header) => table::check_rows(cursor, &header),
        });
        // Where the text breaks off, only the last field is incomplete. A fault before that is the file's.
        let whole = cursor.place(cursor.text.len().saturating_sub(MAX_FIELD + 2));
        match result {
            Err(Error::Format { line: Some(line), column, .. }) if (line, column.unwrap_or(1)) < whole => {
                result
            }
            _ => Ok(()),
        }
    }
}

/// Where the last line starts, if its first word is one that spreadsheets put before a column's sum.
fn row_of_totals(text: &str) -> Option<usize> {
    let start = text.trim_end().rfind(['\r', '\n'])? + 1;
    let word = text[start..].split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    ["total", "totals", "sum", "summe"].iter().any(|known| word.eq_ignore_ascii_case(known)).then_some(start)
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
