//! Encodings. Numbers are ASCII in UTF-8 and Windows-1252 alike, so only UTF-16 is decoded up front.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// An open file or stream.
pub(in crate::io) type ByteSource = Box<dyn Read + Send>;

/// The text after any byte-order mark, with UTF-16 turned into UTF-8, and the encoding that the mark names.
pub(super) fn without_bom(mut source: ByteSource) -> io::Result<(ByteSource, Option<&'static Encoding>)> {
    let mut head = Vec::with_capacity(3);
    source.by_ref().take(3).read_to_end(&mut head)?;
    let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(source));
    Ok((Box::new(text), marked))
}

/// The bytes as UTF-8 if they are that, else as Windows-1252.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

/// The number of characters in `bytes`.
pub(super) fn width(bytes: &[u8]) -> u64 {
    str::from_utf8(bytes).map_or(bytes.len(), |text| text.chars().count()) as u64
}

/// The start of `bytes` in quotes, safe to show on one line of a terminal.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 40;
    let text = decode(bytes);
    let mut quoted = String::from("`");
    for character in text.chars().take(LENGTH) {
        match character {
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + if text.chars().nth(LENGTH).is_some() { "...`" } else { "`" }
}
