//! Text that is read into memory whole, unless its start already shows that it would be refused.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use memchr::memchr;

use super::cells::CONTROL_Z;
use super::encoding::{ByteSource, decode, without_bom};
use crate::error::{Error, Result};

/// Bytes read at a time.
const CHUNK: usize = 1 << 20;

/// The lengths at which the start of a text is tried. Each is a multiple of [`CHUNK`].
const TRIALS: [usize; 2] = [8 << 20, 64 << 20];

/// Reads and decodes all of `stream`, which has `size` bytes if that is known. Stops at a zero byte, and
/// where `try_start` refuses the text so far.
pub(in crate::io) fn read_whole(
    path: &Path,
    stream: ByteSource,
    size: Option<u64>,
    try_start: impl Fn(&str) -> Result<()>,
) -> Result<String> {
    let (mut stream, marked) = without_bom(stream).map_err(|cause| Error::io(path, cause))?;
    let mut bytes = Vec::new();
    loop {
        let start = bytes.len();
        let chunk = stream.by_ref().take(CHUNK as u64).read_to_end(&mut bytes);
        let read = chunk.map_err(|cause| Error::io(path, cause))?;
        if let Some(zero) = memchr(0, &bytes[start..]) {
            let (line, column) = place_after(&decode(&bytes[..start + zero]));
            let message = "found a zero byte (U+0000), expected text (save the data as text; \
                           UTF-16 needs a byte-order mark)";
            return Err(Error::format_at(path, line, column, message));
        }
        if read < CHUNK {
            bytes.pop_if(|last| *last == CONTROL_Z);
            return into_string(path, bytes, marked);
        }
        // A trial repeats work, so it is left out where the rest is not much longer.
        if TRIALS.contains(&bytes.len()) && size.is_none_or(|size| size / 4 >= bytes.len() as u64) {
            // The chunk may end inside a character.
            let last = bytes.iter().rposition(|byte| !(0x80..0xc0).contains(byte)).unwrap_or(0);
            try_start(&decode(&bytes[..last]))?;
        }
    }
}

/// Decodes `bytes`. If a byte-order mark has named their encoding, a character that breaks it is refused.
fn into_string(path: &Path, bytes: Vec<u8>, marked: Option<&'static Encoding>) -> Result<String> {
    let damaged = |before: &str, encoding: &'static Encoding| {
        let (line, column) = place_after(before);
        let name = encoding.name();
        let message = format_args!("found a damaged character, expected {name} as the byte-order mark says");
        Err(Error::format_at(path, line, column, message))
    };
    match (String::from_utf8(bytes), marked) {
        // Decoding UTF-16 has put the replacement character in the place of any fault.
        (Ok(text), Some(encoding)) if encoding != UTF_8 => match text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) => damaged(&text[..at], encoding),
            None => Ok(text),
        },
        (Ok(text), _) => Ok(text),
        (Err(error), None) => Ok(decode(error.as_bytes()).into_owned()),
        (Err(error), Some(encoding)) => {
            damaged(&decode(&error.as_bytes()[..error.utf8_error().valid_up_to()]), encoding)
        }
    }
}

/// The line and the column of what follows `text`, both counted from 1.
pub(in crate::io) fn place_after(text: &str) -> (u64, u64) {
    let bytes = text.as_bytes();
    let ends = || memchr::memchr2_iter(b'\n', b'\r', bytes);
    let breaks = ends().filter(|&at| !bytes[at..].starts_with(b"\r\n")).count();
    let line = &text[ends().next_back().map_or(0, |end| end + 1)..];
    (breaks as u64 + 1, line.chars().count() as u64 + 1)
}
