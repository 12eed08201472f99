//! Tells titles from data, and finds a file's separator.

use memchr::{memchr, memchr3};

use super::columns::{self, Choice, Layout};
use super::encoding::excerpt;
use super::{Decimal, Options, Separator, cells, number, record, shape};

/// The lines that hold something, each with its number from 0 and without its comment.
pub(super) fn filled_lines(text: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    let lines = cells::lines(text).map(|(line, _)| cells::without_comment(line));
    (0..).zip(lines).filter(|(_, line)| !is_blank(line))
}

/// Whether a line holds nothing but separators and padding.
pub(super) fn is_blank(line: &[u8]) -> bool {
    tokens(line).next().is_none()
}

/// Whether `byte` is one of the separators.
pub(super) fn may_separate(byte: u8) -> bool {
    matches!(byte, b';' | b'\t' | b',' | b'|' | b' ')
}

/// The words and numbers of a line, whatever its separator is.
pub(super) fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    cells::split(line, may_separate).map(cells::content).filter(|token| !token.is_empty())
}

pub(super) fn is_word(token: &[u8], options: &Options, scratch: &mut Vec<u8>) -> bool {
    !number::is_number(token, scratch) && !options.means_missing(token)
}

/// A comment line without its mark.
pub(super) fn uncommented(line: &[u8]) -> &[u8] {
    let line = cells::trim_start(line);
    let text = &line[line.iter().take_while(|byte| b"#%/".contains(byte)).count()..];
    text.strip_prefix(b" ").unwrap_or(text)
}

/// Finds the leading lines that have more words than numbers.
pub(super) struct WordCount<'a> {
    /// The separator of the first line that is all numbers.
    separator: Option<Separator>,
    options: &'a Options,
    scratch: Vec<u8>,
}

impl<'a> WordCount<'a> {
    pub(super) fn new(text: &[u8], given: Option<Separator>, options: &'a Options) -> Self {
        let separator = given.or_else(|| {
            let mut lines = filled_lines(text).map(|(_, line)| line);
            detect(lines.find(|line| shape::is_numeric(line, options))?, None)
        });
        Self { separator, options, scratch: Vec::new() }
    }

    /// Whether the first line of `text` that holds something is a title.
    pub(super) fn come_next(&mut self, text: &[u8]) -> bool {
        filled_lines(text).next().is_some_and(|(_, line)| self.is_title(line))
    }

    /// Whether a line without a comment has more words than numbers.
    pub(super) fn is_title(&mut self, line: &[u8]) -> bool {
        fn majority(words: impl Iterator<Item = bool>) -> bool {
            words.map(|word| if word { 1_i64 } else { -1 }).sum::<i64>() > 0
        }
        let (options, scratch) = (self.options, &mut self.scratch);
        let by_token = majority(tokens(line).map(|token| is_word(token, options, scratch)));
        let separator = self.separator.or_else(|| detect(line, None));
        let Some(separator) = separator.filter(|&separator| separator != Separator::Blank) else {
            return by_token;
        };
        // The cell `Sensor 1` is one word. A remark of many words in a row of numbers is one word too.
        let filled = cells::split(line, |byte| separator.separates(byte)).filter(|cell| !is_blank(cell));
        let by_cell = majority(filled.map(|cell| {
            !options.means_missing(cells::content(cell))
                && tokens(cell).any(|token| is_word(token, options, scratch))
        }));
        by_cell || (by_token && tokens(line).next().is_some_and(|token| is_word(token, options, scratch)))
    }
}

const MARKED: [Separator; 4] = [Separator::Semicolon, Separator::Tab, Separator::Comma, Separator::Bar];

/// The separator after an empty cell that `line` starts with.
pub(super) fn leading(line: &[u8]) -> Option<Separator> {
    let first = *line.strip_prefix(b"\"\"").unwrap_or(line).first()?;
    MARKED.into_iter().find(|separator| separator.byte() == first)
}

/// The separator that a spreadsheet's `sep=;` line names.
pub(super) fn declared(line: &[u8]) -> Option<Separator> {
    let line = if line.starts_with(b"\"") { cells::content(line) } else { line };
    let named = *line.strip_prefix(b"sep=")?.first()?;
    MARKED.into_iter().find(|separator| separator.byte() == named)
}

/// The separator of a table whose other columns may hold any text, and so any separator: the one under which a line
/// has the chosen names, else most rows have numbers in the chosen columns, else most rows have several cells.
pub(super) fn detect_for_chosen(text: &[u8], options: &Options) -> Separator {
    const SAMPLE: usize = 200;
    let mut order = [Separator::Semicolon, Separator::Tab, Separator::Comma, Separator::Blank];
    if options.decimal == Some(Decimal::Comma) {
        order.swap(2, 3);
    }
    let numbers = options.columns.iter().filter_map(Choice::numbers).collect();
    let layout = Layout::without_header(numbers, 0);
    let merit = |separator| {
        let rows = record::filled(text, separator).take(SAMPLE).map(|row| record::cells_of(row, separator));
        let rows: Vec<_> = rows.collect();
        let comments = cells::lines(text).take(SAMPLE).filter(|(line, _)| cells::is_comment(line));
        let comments: Vec<_> =
            comments.map(|(line, _)| record::cells_of(uncommented(line), separator)).collect();
        let several = || rows.iter().filter(|row| row.len() > 1);
        let has_names =
            rows.iter().chain(&comments).any(|row| columns::find(&options.columns, row).is_some());
        let numeric = several().filter(|row| layout.pick(row).into_iter().any(shape::is_number)).count();
        let is_most = |count| 2 * count >= rows.len() && count > 0;
        (
            has_names,
            is_most(numeric),
            is_most(several().count()),
            several().next().is_some() && separator != Separator::Blank,
        )
    };
    // Of equals, the last is taken.
    order.into_iter().rev().max_by_key(|&separator| merit(separator)).unwrap_or(Separator::Blank)
}

/// The separator of lines of data, or `None` if none of them holds two cells.
pub(super) fn detect(text: &[u8], decimal: Option<Decimal>) -> Option<Separator> {
    let has = |byte| memchr(byte, text).is_some();
    // Each test looks at the lines only if the byte occurs at all, and stops at the first that shows it.
    let any_line =
        |test: &dyn Fn(&[u8]) -> bool| cells::lines(text).any(|(line, _)| test(cells::without_comment(line)));
    let splits =
        |line: &[u8], separator: Separator| cells::cell_length(line, |b| separator.separates(b)) < line.len();
    let blanks = || any_line(&|line| splits(cells::trim(line), Separator::Blank));

    if memchr3(b';', b'\t', b',', text).is_none() {
        return (has(b' ') && blanks()).then_some(Separator::Blank);
    }
    if has(b';') && any_line(&|line| splits(line, Separator::Semicolon)) {
        return Some(Separator::Semicolon);
    }
    if has(b'\t') && any_line(&|line| splits(line, Separator::Tab)) {
        // Tabs that only indent a line, end it or follow a comma are padding, if anything else separates.
        let between_cells = |line: &[u8]| {
            let mut filled = cells::trim(line).split(|&byte| byte == b'\t').filter(|cell| !cell.is_empty());
            filled.next_back().is_some() && filled.any(|cell| !cell.trim_ascii_end().ends_with(b","))
        };
        let several = |line: &[u8]| {
            !is_blank(line)
                && [Decimal::Point, Decimal::Comma].into_iter().all(|decimal| {
                    number::read::<f64>(cells::content(line), decimal, false, &mut Vec::new()).is_none()
                })
        };
        if any_line(&between_cells) || !any_line(&several) {
            return Some(Separator::Tab);
        }
    }
    let commas = has(b',')
        && match decimal {
            None => any_line(&|line| splits(line, Separator::Comma)),
            Some(Decimal::Point) => {
                any_line(&|line| splits(line, Separator::Comma)) && !any_line(&has_blank_between_digits)
            }
            Some(Decimal::Comma) => {
                any_line(&|line| line.windows(2).any(|pair| matches!(pair, b"\"," | b",\"")))
            }
        };
    if commas { Some(Separator::Comma) } else { blanks().then_some(Separator::Blank) }
}

fn has_blank_between_digits(line: &[u8]) -> bool {
    cells::split(line, |byte| byte == b',')
        .any(|cell| cells::split(cells::trim(cell), |byte| Separator::Blank.separates(byte)).nth(1).is_some())
}

/// Finds a line with a comma in a text whose lines could all be one number with a decimal comma. Something has to
/// suggest that they are: a header of `one_name`, or else a zero as in `3,05`.
pub(super) fn lone_decimal_comma<'a>(
    text: &'a [u8],
    one_name: bool,
    options: &Options,
) -> Option<(u64, &'a [u8])> {
    let (mut found, mut scratch) = (None, Vec::new());
    for (index, line) in filled_lines(text).filter(|(_, line)| !options.means_missing(cells::trim(line))) {
        let line = cells::trim(line);
        number::read::<f64>(line, Decimal::Comma, false, &mut scratch)?;
        let has_zero = || line.windows(3).any(|three| matches!(three, [b',', b'0', b'0'..=b'9']));
        if found.is_none() && line.contains(&b',') && (one_name || has_zero()) {
            found = Some((index, line));
        }
    }
    found
}

/// Whether `line` could be one value with a decimal comma.
pub(super) fn is_one_number(line: &[u8], options: &Options) -> bool {
    let line = cells::trim(line);
    options.means_missing(line) || number::read::<f64>(line, Decimal::Comma, false, &mut Vec::new()).is_some()
}

pub(super) fn one_or_two(line: &[u8]) -> String {
    format!(
        "found {}, which is one number with --decimal comma and two with --separator comma",
        excerpt(line)
    )
}
