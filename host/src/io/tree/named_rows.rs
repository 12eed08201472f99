//! The two columns of a table that names nodes, which may or may not have a header.
//!
//! The tree's own names settle what the text leaves open. The separator is the one that cuts out the most names.
//! A header comes before the first row that holds a name, and must look like one, so that a misspelt first row is
//! refused and not skipped.

use csv::StringRecord;

use super::columns::key;
use super::cursor::{Cursor, quote};
use super::findings::Findings;
use super::links::Column;
use super::named::Names;
use super::rows::{cell, first_cells, first_lines, is_marked, is_short, rows, without_runs_of_blanks};
use super::table::quotes_are_closed;
use crate::error::{Error, Result};
use crate::io::Note;
use crate::io::text::is_null;

/// The lines from which the separator is told.
const SAMPLE: usize = 100;

/// The [`key`]s of the titles that are known to stand above pairs.
const PAIR_TITLES: &[[&str; 2]] = &[
    ["first", "second"],
    ["from", "to"],
    ["source", "target"],
    ["left", "right"],
    ["start", "end"],
    ["query", "reference"],
    ["query", "target"],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Pairs,
    Values,
}

impl Kind {
    /// What a row holds, and the header that says so.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Pairs => ("two names", "`first` and `second`"),
            Self::Values => ("a name and a value", "`name` and `value`"),
        }
    }

    /// The two columns, if their titles are known ones.
    fn known_columns(self, titles: &[String]) -> Option<[usize; 2]> {
        let keys: Vec<_> = titles.iter().map(|title| key(title)).collect();
        let find = |wanted: &str| keys.iter().position(|key| key == wanted);
        let both = |[a, b]: [&str; 2]| Some([find(a)?, find(b)?]);
        if self == Self::Values {
            return both(["name", "value"]);
        }
        // Such as `taxon1` and `taxon2`. After a single letter, a number is more likely part of a name.
        let numbered = |(column, key): (usize, &String)| {
            [('1', '2'), ('a', 'b'), ('x', 'y')].iter().find_map(|&(one, two)| {
                let stem = key.strip_suffix(one).filter(|stem| stem.len() > 1 || *stem == "v")?;
                Some([column, find(&format!("{stem}{two}"))?]).filter(|_| !stem.ends_with(char::is_numeric))
            })
        };
        PAIR_TITLES.iter().copied().find_map(both).or_else(|| keys.iter().enumerate().find_map(numbered))
    }

    /// The two columns, if any words can be their titles. pandas and R put row labels under an empty title.
    fn other_columns(self, titles: &[String]) -> Option<[usize; 2]> {
        let is_word = |title: &str| {
            title.starts_with(char::is_alphabetic) && !is_null(title) && title.parse::<f64>().is_err()
        };
        match (self, titles) {
            (Self::Values, [name, value]) if is_word(value) || (name.is_empty() && value == "0") => {
                Some([0, 1])
            }
            (Self::Values, [label, _, value]) if label.is_empty() && is_word(value) => Some([1, 2]),
            (Self::Pairs, [label, a, b]) if label.is_empty() && is_word(a) && is_word(b) => Some([1, 2]),
            _ => None,
        }
    }
}

/// Where the rows are, and which of their cells count.
struct Shape {
    /// The offset of the header's line, if there is one.
    header: Option<usize>,
    columns: [usize; 2],
    width: usize,
}

pub(super) struct NamedRows<'a> {
    cursor: Cursor<'a>,
    kind: Kind,
    has_header: bool,
    /// Where each row starts in the text.
    offsets: Vec<usize>,
    pub columns: [Column; 2],
}

impl<'a> NamedRows<'a> {
    pub fn read(cursor: Cursor<'a>, kind: Kind, names: &Names, findings: &mut Findings) -> Result<Self> {
        let separator = separator(cursor, names);
        let Shape { header, columns, width } = shape(cursor, separator, kind, names, findings);
        let has_header = header.is_some();
        let mut table = Self { cursor, kind, has_header, offsets: Vec::new(), columns: Default::default() };
        let top = header.unwrap_or(0);
        let body = &cursor.text[top..];
        let (mut reader, mut row, mut end) = (rows(body, separator), StringRecord::new(), 0);
        while reader.read_record(&mut row).map_err(|error| Error::format(cursor.path, error))? {
            let start = std::mem::replace(&mut end, reader.position().byte() as usize);
            let raw = body[start..end].trim_start_matches(['\r', '\n']);
            let offset = top + end - raw.len();
            if !quotes_are_closed(raw, separator) {
                return Err(cursor.error_on_line(offset, "a quote in this row is never closed: close it"));
            }
            let row = &*without_runs_of_blanks(&row, raw, separator);
            let cells =
                (0..row.len()).rposition(|column| !cell(row, column).is_empty()).map_or(0, |last| last + 1);
            // Excel writes and reads a first line such as `sep=;`.
            let is_remark = is_marked(raw) || (offset == 0 && raw.starts_with("sep="));
            let is_comment = is_remark && !(columns.contains(&0) && names.has(cell(row, 0)));
            if (start == 0 && has_header) || cells == 0 || is_comment {
                continue;
            }
            if cells > width || row.len() <= columns[0].max(columns[1]) {
                let (found, (content, titles)) = (quote(raw.trim_end()), kind.wording());
                let remedy = match cells > width {
                    true => format!(
                        "put quotes around a cell that holds the separator, or choose two columns with the titles \
                         {titles}"
                    ),
                    false => "separate them as in the other lines, or write `# ` before a remark".into(),
                };
                return Err(
                    cursor.error_on_line(offset, format_args!("found {found}, expected {content}: {remedy}"))
                );
            }
            table.offsets.push(offset);
            for (column, index) in table.columns.iter_mut().zip(columns) {
                column.push(cell(row, index));
            }
        }
        if table.offsets.is_empty() {
            findings.notes.push(Note::new(cursor.path, None, "the file holds no rows"));
        }
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// The node that a cell names.
    pub fn node(&self, names: &Names, row: usize, column: usize) -> Result<u32> {
        names.find(self.columns[column].get(row)).map_err(|mut message| {
            if row == 0 && !self.has_header && !self.columns.iter().any(|column| names.has(column.get(0))) {
                message +=
                    &format!("; if this line is a header, give it the titles {}", self.kind.wording().1);
            }
            self.error(row, message)
        })
    }

    /// For each of so many nodes, the one row that names it in the first column.
    pub fn row_of_each_node(&self, names: &Names, nodes: usize) -> Result<Vec<Option<u32>>> {
        let mut rows = vec![None; nodes];
        for row in 0..self.len() {
            if let Some(first) = rows[self.node(names, row, 0)? as usize].replace(row as u32) {
                let (name, (line, _)) =
                    (quote(self.columns[0].get(row)), self.cursor.place(self.offsets[first as usize]));
                return Err(
                    self.error(row, format!("the name {name} is repeated: line {line} has it too; keep one"))
                );
            }
        }
        Ok(rows)
    }

    pub fn error(&self, row: usize, message: String) -> Error {
        self.cursor.error_on_line(self.offsets[row], message)
    }
}

/// The separator that cuts out the most names, or else that splits the most lines.
fn separator(cursor: Cursor, names: &Names) -> u8 {
    let score = |&separator: &u8| {
        let lines = first_lines(cursor).filter(|(_, line)| is_short(line)).take(SAMPLE);
        let rows = lines.map(|(_, line)| first_cells(line, separator)).filter(|cells| cells.len() > 1);
        rows.fold((0, 0), |(known, split), cells| {
            (known + cells.iter().filter(|cell| names.has(cell)).count(), split + 1)
        })
    };
    // Of equals, the last is taken.
    b" |,\t;".iter().copied().max_by_key(score).expect("there are separators")
}

fn are_usual(titles: &[String], columns: [usize; 2]) -> bool {
    let keys = columns.map(|column| key(&titles[column]));
    matches!(keys.each_ref().map(String::as_str), ["first", "second"] | ["name", "value"])
}

fn shape(cursor: Cursor, separator: u8, kind: Kind, names: &Names, findings: &mut Findings) -> Shape {
    // `widths` has the offset and the width of each line so far, apart from comments.
    let (mut found, mut widths) = (None, Vec::new());
    for (above, (offset, line)) in first_lines(cursor).take_while(|(_, line)| is_short(line)).enumerate() {
        let mut titles = first_cells(line, separator);
        titles.truncate(titles.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1));
        let has_name = titles.iter().any(|title| names.has(title));
        if let Some(columns) = kind.known_columns(&titles).filter(|_| kind == Kind::Values || !has_name) {
            found = Some((above, offset, titles, columns));
            break;
        }
        if is_marked(line) && !titles.first().is_some_and(|title| names.has(title)) {
            continue;
        }
        if has_name
            || (kind == Kind::Values
                && titles.len() == 2
                && titles[1].parse::<f64>().is_ok()
                && !titles[0].is_empty())
        {
            break;
        }
        widths.push((offset, titles.len()));
        if let Some(columns) = kind.other_columns(&titles) {
            found = Some((above, offset, titles, columns));
        }
    }
    // Other titles than the usual ones may be a row of misspelt names, most of all below a line as wide.
    let is_sure = |(_, offset, titles, columns): &(usize, usize, Vec<String>, [usize; 2])| {
        are_usual(titles, *columns)
            || !widths.iter().any(|&(start, width)| start < *offset && width == titles.len())
                && names.similar(&titles[columns[0]]).is_none()
    };
    let Some((above, offset, titles, columns)) = found.filter(is_sure) else {
        return Shape { header: None, columns: [0, 1], width: 2 };
    };
    let line = Some(cursor.place(offset).0);
    if above > 0 {
        findings
            .notes
            .push(Note::new(cursor.path, line, "skipped the lines above this header").skipping(above as u64));
    }
    if !are_usual(&titles, columns) {
        findings.notes.push(Note::new(cursor.path, line, "took this line for a header"));
    }
    for (_, title) in
        titles.iter().enumerate().filter(|(column, title)| !columns.contains(column) && !title.is_empty())
    {
        findings.ignored.add(title);
    }
    if !findings.ignored.is_empty() {
        findings.notes.push(Note::new(cursor.path, None, format_args!("ignored {}", findings.ignored)));
    }
    Shape { header: Some(offset), columns, width: titles.len() }
}
