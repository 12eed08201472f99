//! Text with a chromosome on each line.

use std::cell::LazyCell;
use std::path::Path;

use warpline::Matrix;

use crate::failure::{Failure, Result};

/// Chromosomes whose genes are code points, so that no cut falls inside a character's bytes.
pub enum Characters {
    Ascii(Matrix<u8>),
    Unicode(Matrix<u32>),
}

/// The lines that are not empty, with their numbers. A line ends in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Whether at least half of the first lines hold several numbers and nothing else.
pub fn looks_like_a_table(text: &str) -> bool {
    let cells = |line| str::split(line, [' ', '\t', ',', ';', '|', '"']).filter(|cell| !cell.is_empty());
    let (mut numeric, mut other) = (0, 0);
    for (_, line) in lines(text).filter(|(_, line)| cells(line).next().is_some()).take(100) {
        match cells(line).nth(1).is_some() && cells(line).take(100).all(|cell| cell.parse::<f64>().is_ok()) {
            true => numeric += 1,
            false => other += 1,
        }
    }
    numeric >= other.max(1)
}

/// Takes each character of each line as a gene.
pub fn characters(path: &Path, text: String) -> Result<Characters> {
    if text.is_ascii() {
        matrix(path, &text, |line, genes| genes.extend_from_slice(line.as_bytes())).map(Characters::Ascii)
    } else {
        matrix(path, &text, |line, genes| genes.extend(line.chars().map(u32::from))).map(Characters::Unicode)
    }
}

fn matrix<T: Copy + Into<u32>>(
    path: &Path,
    text: &str,
    append: impl Fn(&str, &mut Vec<T>),
) -> Result<Matrix<T>> {
    let is_control = |gene: &T| matches!((*gene).into(), 0..=8 | 10..=31 | 127..=159 | 0xFEFF);
    let (mut genes, mut rows, mut first) = (Vec::with_capacity(text.chars().count()), 0, None);
    // A line of blanks is a chromosome only if it is as long as one that has blanks among its genes.
    let length_with_blanks = LazyCell::new(|| {
        let line = lines(text).find(|(_, line)| line.trim().contains(char::is_whitespace));
        line.map(|(_, line)| line.chars().count())
    });
    for (number, line) in lines(text) {
        if line.trim().is_empty() && *length_with_blanks != Some(line.chars().count()) {
            continue;
        }
        let start = genes.len();
        append(line, &mut genes);
        let row = &genes[start..];
        let refuse = |column: usize, cause| {
            Err(Failure::error(format_args!("{}:{number}:{}: {cause}", path.display(), column + 1)))
        };
        // Counting has no early exit, so it is vectorised.
        if row.iter().filter(|gene| is_control(gene)).count() > 0
            && let Some(column) = row.iter().position(is_control)
        {
            return refuse(
                column,
                format!("found the control character U+{:04X}, expected a gene", row[column].into()),
            );
        }
        let (first_number, len) = *first.get_or_insert((number, row.len()));
        if row.len() != len {
            let blanks = if line.trim() == line { "" } else { " (blanks count)" };
            let cause =
                format!("found {} characters{blanks}, expected {len} as on line {first_number}", row.len());
            return refuse(row.len().min(len), cause);
        }
        rows += 1;
    }
    Ok(Matrix::from_vec(rows, first.map_or(0, |(_, len)| len), genes)?)
}
