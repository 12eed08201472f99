//! Text with a chromosome on each line.

use std::cell::LazyCell;
use std::path::Path;

use warpline::Matrix;
use warpline::internal::{first_inexact_integer, first_row_of_words};
use warpline::io::Separator;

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

/// Fails on a whole number that reading it as an `f64` would change: `0101`, or one past 2^53.
pub fn check_exact(path: &Path, text: &str, separator: Option<Separator>) -> Result {
    let Some((line, cell)) = first_inexact_integer(text, separator) else { return Ok(()) };
    let (place, advice) = (path.display(), "give --genes characters, or --genes numbers to accept that");
    Err(Failure::error(format_args!(
        "{place}:{line}: found {cell:.40}, which would change if read as a number; {advice}"
    )))
}

/// Fails on rows of words such as `True,False`, which a cut between characters would turn into other words.
pub fn check_no_words(path: &Path, text: &str, skip: usize) -> Result {
    let Some((line, row)) = first_row_of_words(text, skip) else { return Ok(()) };
    Err(Failure::error(format_args!(
        "{}:{line}: found `{row:.40}`, whose words a cut would split; write each gene as a number, such as 1 and 0, \
         or give --genes characters",
        path.display()
    )))
}

/// Takes each character of each line as a gene, after the first `skip` lines.
pub fn characters(path: &Path, mut text: String, skip: usize) -> Result<Characters> {
    // The skipped lines become empty ones, so that the others keep their numbers.
    let first_kept = lines(&text).find(|&(number, _)| number > skip);
    let (start, empty) = first_kept
        .map_or((text.len(), 0), |(number, line)| (line.as_ptr().addr() - text.as_ptr().addr(), number - 1));
    text.replace_range(..start, &"\n".repeat(empty));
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
