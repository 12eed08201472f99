//! Lines, comments, cells and padding.

use memchr::{memchr, memchr2};

use super::Separator;
use super::encoding::excerpt;

/// The longest cell in bytes. The longest exact decimal form of an `f64` has about 1100.
/// A fuzzer gets short cells, and so short pieces, to reach the cuts between pieces with small inputs.
pub(super) const MAX_CELL: usize = if cfg!(fuzzing) { 128 } else { 64 << 10 };

/// Padding that is not ASCII: no-break spaces, a zero-width space, and the byte-order mark that
/// joining files leaves behind.
const WIDE_PADDING: [&[u8]; 4] =
    ["\u{a0}".as_bytes(), "\u{202f}".as_bytes(), "\u{200b}".as_bytes(), "\u{feff}".as_bytes()];

/// A no-break space in Windows-1252.
const NARROW_NO_BREAK_SPACE: u8 = 0xa0;

/// The DOS end-of-file mark.
pub(super) const CONTROL_Z: u8 = 0x1a;

pub(super) const NOT_TEXT: &str =
    "found binary data, expected text (save the data as text; UTF-16 needs a byte-order mark)";

/// Whether `byte` is a control character that no text holds.
pub(super) fn is_binary(byte: u8) -> bool {
    byte < b'\t'
}

pub(super) fn too_long(cell: &[u8]) -> String {
    format!("found more than {MAX_CELL} bytes from {} on, expected a shorter cell", excerpt(cell))
}

/// Where the line that `text` starts with ends, and where the next one starts.
pub(super) fn line_end(text: &[u8]) -> (usize, usize) {
    match memchr2(b'\n', b'\r', text) {
        Some(end) => (end, end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }),
        None => (text.len(), text.len()),
    }
}

/// The lines of `text` without their ends, each with the position of the next.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let (end, next) = line_end(rest);
        at += next;
        Some((&rest[..end], at))
    })
}

pub(super) fn trim_start(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | b'\x0c' | CONTROL_Z | NARROW_NO_BREAK_SPACE, rest @ ..] => rest,
            [0x80..=0xff, ..] => match WIDE_PADDING.iter().find_map(|padding| text.strip_prefix(*padding)) {
                Some(rest) => rest,
                None => return text,
            },
            _ => return text,
        };
    }
}

pub(super) fn trim(text: &[u8]) -> &[u8] {
    let mut text = trim_start(text);
    loop {
        text = match text {
            [rest @ .., b' ' | b'\t' | CONTROL_Z] => rest,
            [rest @ .., digit, NARROW_NO_BREAK_SPACE] if digit.is_ascii() => &text[..=rest.len()],
            [.., 0x80..=0xff] => match WIDE_PADDING.iter().find_map(|padding| text.strip_suffix(*padding)) {
                Some(rest) => rest,
                None => return text,
            },
            _ => return text,
        };
    }
}

/// A cell without its padding and quotes.
pub(super) fn content(cell: &[u8]) -> &[u8] {
    match trim(cell) {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => trim(inner),
        cell => cell,
    }
}

/// Whether a whole line is a comment, or the fence that comes along when a table is copied from Markdown.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let line = trim_start(line);
    line.starts_with(b"%") || line.starts_with(b"//") || line.starts_with(b"```") || starts_comment(line)
}

/// Whether `text` starts with a `#` that begins a comment. One that begins a failed value does not, such
/// as a spreadsheet's `#DIV/0!` or the `#INF` of an old C library: the rest of its row would be lost.
pub(super) fn starts_comment(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b"#") else { return false };
    let ends = |byte: &u8| matches!(byte, b',' | b';' | b'|' | b'\t' | b' ' | b'\r' | b'\n' | b'"');
    let (word, after) = rest.split_at(rest.iter().take(32).take_while(|byte| !ends(byte)).count());
    let ends_cell = after.first().is_none_or(ends);
    // Each language has its own words, but all are capitals, and most end in `!` or `?`.
    let is_error = matches!(word, [_, .., b'!' | b'?']) && !word.iter().any(u8::is_ascii_lowercase);
    // A column that is too narrow shows as `#####`. With no cell after it, that is a rule in a comment.
    let is_hidden = word.len() > 1
        && word.iter().all(|&byte| byte == b'#')
        && matches!(after, [b',' | b';' | b'|' | b'\t', b'0'..=b'9' | b'-' | b'#', ..]);
    let failed = is_error
        || is_hidden
        || matches!(word, b"N/A" | b"NV" | b"N/D" | b"N/B")
        || [&b"INF"[..], b"IND", b"QNAN", b"SNAN"]
            .iter()
            .any(|name| word.strip_prefix(*name).is_some_and(|zeros| zeros.iter().all(|&byte| byte == b'0')));
    !(failed && ends_cell)
}

/// The length of the cell that `text` starts with. It ends at a byte that `separates`, at a comment or
/// at the end of the line. Only the last can end it inside double quotes.
pub(super) fn cell_length(text: &[u8], separates: impl Fn(u8) -> bool) -> usize {
    let mut quoted = false;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' | b'\r' => return at,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            // In a run of `#`, the first decides.
            b'#' if !text[..at].ends_with(b"#") && starts_comment(&text[at..]) => return at,
            _ if separates(byte) => return at,
            _ => {}
        }
    }
    text.len()
}

/// A line without its comment.
pub(super) fn without_comment(line: &[u8]) -> &[u8] {
    match memchr(b'#', line) {
        _ if is_comment(line) => &[],
        Some(_) => &line[..cell_length(line, |_| false)],
        None => line,
    }
}

/// The cells of a line that has no comment, empty ones included.
pub(super) fn split(line: &[u8], separates: impl Fn(u8) -> bool) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (cell, after) = rest?.split_at(cell_length(rest?, &separates));
        rest = after.get(1..);
        Some(cell)
    })
}

impl Separator {
    #[inline]
    pub(super) fn separates(self, byte: u8) -> bool {
        byte == self.byte() || (self == Self::Blank && byte == b'\t')
    }
}
