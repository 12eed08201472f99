//! What text looks like before it is read, for a caller that could also take it as characters.

use super::{Separator, cells, dialect, number};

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
