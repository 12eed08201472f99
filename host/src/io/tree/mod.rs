//! Readers for forests.

mod columns;
mod cursor;
mod detect;
mod findings;
mod header;
mod json;
mod json_values;
mod links;
mod meter;
mod named;
mod named_rows;
mod newick;
mod nexus;
mod numbered;
mod records;
mod rows;
mod table;
mod tokens;

use std::mem;

use self::columns::Columns;
use self::cursor::{Cursor, MAX_FIELD};
use self::detect::{Syntax, detect};
use self::findings::Findings;
use self::meter::{Meter, Report};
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
    /// Nested objects with `name`, `children`, and `value` or `size`; or flat records with `id` and `parent`.
    Json,
    /// CSV with the columns `id` and `parent`, and optionally `name` and `value`.
    ParentTable,
    /// The Newick trees of a NEXUS file, with the names of its translate table.
    Nexus,
}

/// Reads a forest from Newick, NEXUS, JSON or a parent table.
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
    columns: Columns,
    progress: Option<Report>,
}

type ReadTree<T> = fn(&TreeReader, Input, &mut Findings) -> Result<Tree<T>>;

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

    /// Sets the column of the ids: a title in a table's header or a JSON key, in any letter case, or the number of
    /// a table's column, from 0. By default it is `id`, `node_id` or `node`.
    ///
    /// A table needs no header if this column and the [parents'](Self::parent_column) are given as numbers.
    /// Reading fails if the file lacks a column that is set, as Newick and NEXUS do.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let reader = TreeReader::new().id_column("0").parent_column("2").name_column("1");
    /// let (tree, _notes) = reader.read::<f64>(Input::stream("taxa.txt", "7|oak|1\n1|life|1\n".as_bytes()))?;
    /// assert_eq!((tree.name(1), tree.parent(1)), ("oak", Some(0)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn id_column<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.columns.id = column.into().map(String::from);
        self
    }

    /// Sets the column of the parents' ids, as [`id_column`](Self::id_column) does. By default it is
    /// `parent_id` or `parent`.
    pub fn parent_column<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.columns.parent = column.into().map(String::from);
        self
    }

    /// Sets the column of the names, as [`id_column`](Self::id_column) does. By default it is `name`, or else
    /// that of the ids.
    pub fn name_column<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.columns.name = column.into().map(String::from);
        self
    }

    /// Sets the column of the values, as [`id_column`](Self::id_column) does. By default it is `value`, or
    /// else `size` in JSON.
    pub fn value_column<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.columns.value = column.into().map(String::from);
        self
    }

    /// Calls `report` now and then with the bytes of a forest's text that are parsed so far, and the bytes in all.
    /// Both count the text as UTF-8, after any unpacking. The calls come from the thread that reads.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let reader = TreeReader::new().progress(|done, total| eprintln!("{done} of {total:?} bytes"));
    /// reader.read::<f64>(Input::stream("t.nwk", "(a,b)r;".as_bytes()))?;
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn progress(mut self, report: impl Fn(u64, Option<u64>) + Send + Sync + 'static) -> Self {
        self.progress = Some(Report::new(report));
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
        let mut findings = Findings::default();
        let tree = compiled_once!(TreeReader::read_input as ReadTree<T>)(self, input.into(), &mut findings)?;
        Ok((tree, findings.notes))
    }

    /// As [`read`](Self::read), and also gives each node's id as the file has it, in preorder. The id is empty
    /// for a node that has none, as in Newick and NEXUS.
    ///
    /// ```
    /// use warpline::io::{Input, TreeReader};
    ///
    /// let table = Input::stream("t.csv", "id,parent,name\n020,010,oak\n010,,oak\n".as_bytes());
    /// let (_tree, ids, _notes) = TreeReader::new().read_with_ids::<f64>(table)?;
    /// assert_eq!(ids, ["010", "020"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn read_with_ids<T: Real>(
        &self,
        input: impl Into<Input>,
    ) -> Result<(Tree<T>, Vec<String>, Vec<Note>)> {
        let mut findings = Findings { ids: Some(Vec::new()), ..Findings::default() };
        let tree = compiled_once!(TreeReader::read_input as ReadTree<T>)(self, input.into(), &mut findings)?;
        Ok((tree, findings.ids.unwrap_or_default(), findings.notes))
    }

    fn read_input<T: Real>(&self, input: Input, findings: &mut Findings) -> Result<Tree<T>> {
        let path = &input.name().to_owned();
        let text = input.read_text(|start| self.try_start::<T>(Cursor::new(path, start)))?;
        let cursor = Cursor::new(path, &text);
        findings.meter = Meter::new(self.progress.clone(), text.len());
        let tree = match detect(cursor, self, findings)? {
            Syntax::Newick => newick::parse(cursor, self.decimal, newick::trees, findings)?,
            Syntax::Nexus => newick::parse(cursor, self.decimal, nexus::blocks, findings)?,
            Syntax::Json => json::parse(cursor, &self.columns, findings)?,
            Syntax::Table(header) => table::parse(cursor, &header, self.decimal, findings)?,
        };
        let Findings { notes, ignored, ids, meter } = findings;
        meter.finish();
        if tree.is_empty() {
            notes.push(Note::new(path, None, "the file holds no nodes"));
        }
        if !ignored.is_empty() {
            notes.push(Note::new(path, None, format_args!("ignored {ignored}")));
        }
        if let Some(ids) = ids {
            if ids.len() < tree.len() {
                notes.push(Note::new(path, None, "the file has no ids"));
                ids.resize(tree.len(), String::new());
            }
            *ids = tree.input_indices().iter().map(|&input| mem::take(&mut ids[input as usize])).collect();
        }
        Ok(tree)
    }

    /// Refuses the start of a long text if nothing that follows can mend it.
    fn try_start<T: Real>(&self, start: Cursor) -> Result<()> {
        let cursor = Cursor::new(start.path, start.text.trim_end());
        Cursor { offset: start.text.len(), ..start }.check_length(cursor.text.len(), "white space")?;
        let findings = &mut Findings::default();
        let result = detect(cursor, self, findings).and_then(|syntax| match syntax {
            Syntax::Newick => newick::parse::<T>(cursor, self.decimal, newick::trees, findings).map(drop),
            Syntax::Nexus => newick::parse::<T>(cursor, self.decimal, nexus::blocks, findings).map(drop),
            Syntax::Json => json::check_objects::<T>(cursor, &self.columns),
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
