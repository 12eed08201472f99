//! Every spelling of a number beyond the plain one: other exponents, marks and minus signs.

use super::Decimal;
use crate::io::Real;

/// What may stand between groups of three digits, beside the mark that is not the decimal one.
const GROUP_MARKS: [&[u8]; 6] =
    [b" ", b"'", "\u{2019}".as_bytes(), "\u{a0}".as_bytes(), "\u{202f}".as_bytes(), b"\xa0"];

/// Reads all of `cell` as a number with the given decimal mark. Digits may be grouped if `groups` is set.
/// `plain` is scratch space.
pub(super) fn read<T: Real>(cell: &[u8], decimal: Decimal, groups: bool, plain: &mut Vec<u8>) -> Option<T> {
    let (mark, other) = if decimal == Decimal::Point { (b'.', b",") } else { (b',', b".") };
    plain.clear();
    let (negative, mut rest) = split_sign(cell);
    plain.push(if negative { b'-' } else { b'+' });
    if groups && let Some(first) = first_group(rest) {
        plain.extend_from_slice(&rest[..first]);
        rest = &rest[first..];
        if let Some(between) = GROUP_MARKS.into_iter().chain([&other[..]]).find(|mark| rest.starts_with(mark))
        {
            while let Some(after) = rest.strip_prefix(between).filter(|after| digits(after) == 3) {
                plain.extend_from_slice(&after[..3]);
                rest = &after[3..];
            }
        }
    }
    while let Some(&byte) = rest.split_off_first() {
        plain.push(match byte {
            // Where numbers have the typographic minus sign, exponents have it too.
            0xe2 if rest.split_off(..2)? == [0x88, 0x92] => b'-',
            0xe2 => return None,
            _ if byte == mark => b'.',
            b'.' => return None,
            b'D' | b'd' => b'e',
            _ => byte,
        });
    }
    T::parse_prefix(plain).filter(|&(_, length)| length == plain.len()).map(|(value, _)| value)
}

/// All of `cell` as a number in the plain spelling, unless it is too large for `T`.
pub(in crate::io) fn read_plain<T: Real>(cell: &[u8]) -> Option<T> {
    let (value, length) = T::parse_prefix(cell)?;
    (length == cell.len() && !overflows(value, cell)).then_some(value)
}

/// Whether `value` is infinite though `cell`, which it was read from, is not.
pub(super) fn overflows<T: Real>(value: T, cell: &[u8]) -> bool {
    value.into().is_infinite() && cell.iter().any(u8::is_ascii_digit)
}

/// Whether `cell` is a number in any spelling.
pub(super) fn is_number(cell: &[u8], plain: &mut Vec<u8>) -> bool {
    [Decimal::Point, Decimal::Comma]
        .into_iter()
        .any(|decimal| read::<f64>(cell, decimal, true, plain).is_some())
}

/// Whether `cell` has a form like `1,234`, in which `mark` could as well stand between thousands.
pub(super) fn could_be_grouped(cell: &[u8], mark: u8) -> bool {
    let (_, rest) = split_sign(cell);
    first_group(rest).is_some_and(|first| {
        rest.len() == first + 4 && rest[first] == mark && digits(&rest[first + 1..]) == 3
    })
}

/// Whether `cell` is one of the words that spreadsheets, databases, R and Python write for a missing value.
pub(super) fn means_missing(cell: &[u8]) -> bool {
    ["NA", "N/A", "#N/A", "null", "None", "\\N"].iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a number is negative, and the rest of it.
fn split_sign(cell: &[u8]) -> (bool, &[u8]) {
    match cell {
        // The second is the typographic minus sign, U+2212.
        [b'-', rest @ ..] | [0xe2, 0x88, 0x92, rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, cell),
    }
}

/// The number of leading digits, if they can be the first group of a grouped number.
fn first_group(text: &[u8]) -> Option<usize> {
    Some(digits(text)).filter(|count| (1..=3).contains(count) && text[0] != b'0')
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}
