//! What text looks like before it is read, for a caller that could also take it as characters.

use super::{Separator, cells, dialect, number, record};

/// Whether at least half of the first lines have several cells, of which most are numbers.
pub fn looks_like_a_table(text: &str) -> bool {
    const SAMPLE: usize = 100;
    let (mut numeric, mut other, mut scratch) = (0, 0, Vec::new());
    for (_, line) in dialect::filled_lines(text.as_bytes()).take(SAMPLE) {
        // The second pass looks inside quotes.
        let tokens = || dialect::tokens(line).flat_map(dialect::tokens).take(SAMPLE);
        let numbers = tokens().filter(|token| number::is_number(token, &mut scratch)).count();
        match numbers > 1 && 2 * numbers > tokens().count() {
            true => numeric += 1,
            false => other += 1,
        }
    }
    numeric >= other.max(1)
}

/// The first whole number that reading it as an `f64` would change, such as `0101` or one past 2^53, and
/// the number of its line. `given` is the separator that the text will be read with, if one was named.
pub fn first_inexact_integer(text: &str, given: Option<Separator>) -> Option<(u64, &str)> {
    let would_change = |cell: &&str| {
        let digits = cell.trim_start_matches(['-', '+']);
        digits.len() > 1
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && (digits.starts_with('0') || !digits.parse::<u64>().is_ok_and(|number| number <= 1 << 53))
    };
    let has_commas = |text| dialect::detect(text, None) == Some(Separator::Comma);
    let all_at_commas = given == Some(Separator::Comma) || has_commas(text.as_bytes());
    dialect::filled_lines(text.as_bytes()).find_map(|(index, line)| {
        // A comma that may be a decimal mark stays in its cell, or the `05` of `1,05` would be found.
        let at_commas = all_at_commas || line.contains(&b',') && has_commas(line);
        let separates = |byte| if byte == b',' { at_commas } else { dialect::may_separate(byte) };
        let mut texts =
            cells::split(line, separates).filter_map(|cell| str::from_utf8(cells::content(cell)).ok());
        Some((index + 1, texts.find(would_change)?))
    })
}

/// The first line and its number, if the lines after the first `skip` are rows of words, such as `True,False`.
pub fn first_row_of_words(text: &str, skip: usize) -> Option<(u64, &str)> {
    let lines =
        || dialect::filled_lines(text.as_bytes()).filter(|&(index, _)| index >= skip as u64).take(100);
    let is_truth = |token: &[u8]| token.eq_ignore_ascii_case(b"true") || token.eq_ignore_ascii_case(b"false");
    let is_word = |cell: &&[u8]| {
        cells::content(cell).iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
    };
    let (index, first) = lines().next()?;
    let separator = dialect::detect(first, None)?;
    let rows = || lines().map(|(_, line)| record::cells_of(line, separator));
    let width = record::cells_of(first, separator).len();
    // `Hello, world` is a phrase.
    let is_table = separator != Separator::Blank
        && width > 1 + usize::from(first.contains(&b' '))
        && rows().all(|row| row.len() == width && row.iter().all(is_word))
        && rows().flatten().any(|cell| cells::content(cell).len() > 1);
    let has_truths = lines().any(|(_, line)| {
        let mut words = line.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.clone().count() > 1 && words.all(is_truth)
    });
    (is_table || has_truths).then_some((index + 1, str::from_utf8(first).ok()?))
}
