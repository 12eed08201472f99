//! Rows of named cells, as CSV, as JSON or in aligned columns.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Format;
use super::aligned::Aligned;

/// One value of a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value: an empty cell, or `null` in JSON.
    Empty,
    Count(u64),
    F32(f32),
    F64(f64),
    Text(&'a str),
}

macro_rules! cell_from {
    ($($type:ty => |$value:ident| $cell:expr,)*) => {$(
        impl<'a> From<$type> for Cell<'a> {
            fn from($value: $type) -> Self {
                $cell
            }
        }
    )*};
}

cell_from! {
    u8 => |value| Self::Count(value.into()),
    u32 => |value| Self::Count(value.into()),
    u64 => |value| Self::Count(value),
    usize => |value| Self::Count(value as u64),
    f32 => |value| Self::F32(value),
    f64 => |value| Self::F64(value),
    &'a str => |value| Self::Text(value),
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell<'_> {
    /// Appends the cell as `format` spells it.
    pub fn push(self, format: Format, out: &mut Vec<u8>) {
        let mut digits = ryu::Buffer::new();
        let shortest = match self {
            Self::Empty if format == Format::Json => "null",
            Self::Empty => "",
            Self::Count(count) => return out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
            Self::F32(value) if value.is_finite() => digits.format_finite(value),
            Self::F64(value) if value.is_finite() => digits.format_finite(value),
            Self::F32(value) => return Self::F64(value.into()).push(format, out),
            Self::F64(value) => match (value.is_nan(), value > 0.0, format == Format::Json) {
                (true, _, false) => "nan",
                (_, true, false) => "inf",
                (_, _, false) => "-inf",
                // JSON has no such numbers, and `null` means no value.
                (true, _, true) => "\"nan\"",
                (_, true, true) => "\"inf\"",
                (_, _, true) => "\"-inf\"",
            },
            Self::Text(text) => return push_text(text, format, out),
        };
        out.extend_from_slice(shortest.strip_suffix(".0").unwrap_or(shortest).as_bytes());
    }
}

fn push_text(text: &str, format: Format, out: &mut Vec<u8>) {
    match format {
        Format::Json => serde_json::to_writer(out, text).expect("a vector takes any string"),
        Format::Text if text.contains(char::is_control) => {
            out.extend(text.escape_debug().to_string().bytes())
        }
        Format::Text => out.extend_from_slice(text.as_bytes()),
        Format::Csv => {
            // A spreadsheet would run such a name as a formula.
            let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
            // One that splits at semicolons or tabs would find a formula after those too.
            let hides_formula =
                text.split([';', '\t']).skip(1).any(|part| part.starts_with(['=', '+', '-', '@']));
            // A line that starts with `# ` would pass for a comment.
            if hides_formula || text.starts_with("# ") || text.contains([',', '"', '\n', '\r']) {
                out.extend(format!("\"{guard}{}\"", text.replace('"', "\"\"")).bytes());
            } else {
                out.extend(guard.bytes().chain(text.bytes()));
            }
        }
    }
}

/// A table being written.
pub struct Table<'a> {
    out: &'a mut dyn Write,
    format: Format,
    columns: &'a [&'a str],
    line: Vec<u8>,
    empty: bool,
    aligned: Aligned,
}

impl Table<'_> {
    /// Writes a table with the rows that `rows` adds: CSV under a header, a JSON array of objects, or
    /// aligned text.
    pub fn write(
        out: &mut dyn Write,
        format: Format,
        columns: &[&str],
        rows: impl FnOnce(&mut Table) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut table = Table {
            out,
            format,
            columns,
            line: Vec::new(),
            empty: true,
            aligned: Aligned::new(columns.len()),
        };
        table.start()?;
        rows(&mut table)?;
        table.end()
    }

    fn start(&mut self) -> io::Result<()> {
        match self.format {
            Format::Json => Ok(()),
            _ => self.row(self.columns.iter().map(|&column| column.into())),
        }
    }

    fn end(self) -> io::Result<()> {
        match self.format {
            Format::Csv => Ok(()),
            Format::Json => self.out.write_all(if self.empty { b"[]\n" } else { b"\n]\n" }),
            Format::Text => self.aligned.write(self.out),
        }
    }

    /// Adds a row of one cell per column.
    pub fn row<'c>(&mut self, cells: impl IntoIterator<Item = Cell<'c>>) -> io::Result<()> {
        self.row_of(&mut cells.into_iter())
    }

    /// Adds `count` rows, which all threads spell out. `cells` adds those of the row with an index.
    pub fn rows<'c>(
        &mut self,
        count: usize,
        cells: &(dyn Fn(usize, &mut Vec<Cell<'c>>) + Sync),
    ) -> io::Result<()> {
        const BLOCK: usize = 512;
        let mut row = Vec::new();
        if self.format == Format::Text || count <= BLOCK {
            return (0..count).try_for_each(|index| {
                cells(index, &mut row);
                self.row(row.drain(..))
            });
        }
        let (format, columns, was_empty) = (self.format, self.columns, std::mem::take(&mut self.empty));
        let spell = |block: usize| {
            let (mut row, mut lines) = (Vec::new(), Vec::new());
            for index in block * BLOCK..count.min((block + 1) * BLOCK) {
                cells(index, &mut row);
                push_row(format, columns, was_empty && index == 0, &mut row.drain(..), &mut lines);
            }
            lines
        };
        let blocks: Vec<_> = (0..count.div_ceil(BLOCK)).into_par_iter().map(spell).collect();
        blocks.iter().try_for_each(|lines| self.out.write_all(lines))
    }

    fn row_of(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()> {
        let (line, is_first) = (&mut self.line, std::mem::take(&mut self.empty));
        line.clear();
        if self.format != Format::Text {
            push_row(self.format, self.columns, is_first, cells, line);
            return self.out.write_all(line);
        }
        for (column, cell) in (0..self.columns.len()).zip(cells) {
            cell.push(Format::Text, line);
            self.aligned.cell(column, line, !matches!(cell, Cell::Text(_) | Cell::Empty))?;
            line.clear();
        }
        self.aligned.end_row()
    }
}

/// Appends a row in JSON, or else in CSV.
fn push_row(
    format: Format,
    columns: &[&str],
    is_first: bool,
    cells: &mut dyn Iterator<Item = Cell<'_>>,
    out: &mut Vec<u8>,
) {
    if format == Format::Json {
        out.extend_from_slice(if is_first { b"[\n{" } else { b",\n{" });
        for (index, (column, cell)) in columns.iter().zip(cells).enumerate() {
            out.extend((index > 0).then_some(b','));
            push_text(column, format, out);
            out.push(b':');
            cell.push(format, out);
        }
        return out.push(b'}');
    }
    let start = out.len();
    for (index, cell) in cells.enumerate() {
        out.extend((index > 0).then_some(b','));
        cell.push(format, out);
    }
    // Readers skip a blank line, so a lone empty cell is quoted.
    out.extend_from_slice(if out.len() == start { b"\"\"\n" } else { b"\n" });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(format: Format) -> String {
        let mut out = Vec::new();
        Table::write(&mut out, format, &["name", "x"], |table| {
            table.row(["=a,\"b\"".into(), 0.1_f32.into()])?;
            table.row(["é".into(), f64::NEG_INFINITY.into()])?;
            table.row([Cell::Empty, 4.0.into()])
        })
        .unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn many_rows_at_once_are_written_as_one_at_a_time() {
        for format in [Format::Csv, Format::Json, Format::Text] {
            let cell = |index: usize| Cell::from(Some(index).filter(|index| index % 3 > 0));
            let (mut together, mut singly) = (Vec::new(), Vec::new());
            let twice = |table: &mut Table| {
                (0..2).try_for_each(|_| table.rows(1025, &|index, row| row.push(cell(index))))
            };
            Table::write(&mut together, format, &["x"], twice).unwrap();
            let each = |table: &mut Table| (0..2050).try_for_each(|index| table.row([cell(index % 1025)]));
            Table::write(&mut singly, format, &["x"], each).unwrap();
            assert_eq!(together, singly);
        }
    }

    #[test]
    fn each_format_spells_cells_in_its_own_way() {
        assert_eq!(written(Format::Csv), "name,x\n\"'=a,\"\"b\"\"\",0.1\né,-inf\n,4\n");
        assert_eq!(written(Format::Text), "name       x\n=a,\"b\"   0.1\né       -inf\n           4\n");
        let json: serde_json::Value = serde_json::from_str(&written(Format::Json)).unwrap();
        let expected = serde_json::json!([
            {"name": "=a,\"b\"", "x": 0.1}, {"name": "é", "x": "-inf"}, {"name": null, "x": 4}
        ]);
        assert_eq!(json, expected);
    }
}
