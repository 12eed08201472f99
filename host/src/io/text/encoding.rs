//! Encodings. Numbers are ASCII in UTF-8 and Windows-1252 alike, so only UTF-16 is decoded up front.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, Encoding, UTF_8, WINDOWS_1252};

use crate::io::input::Stream;

/// The text after any byte-order mark, with UTF-16 turned into UTF-8, and the encoding that the mark names.
pub(super) fn without_bom(mut stream: Stream) -> io::Result<(Stream, Option<&'static Encoding>)> {
    let mut head = Vec::with_capacity(3);
    stream.by_ref().take(3).read_to_end(&mut head)?;
    let (encoding, length) = Encoding::for_bom(&head).unwrap_or((UTF_8, 0));
    let rest = Cursor::new(head.split_off(length)).chain(stream);
    let text: Stream = if encoding == UTF_8 {
        Box::new(rest)
    } else {
        let decoder = Some(encoding.new_decoder_without_bom_handling());
        Box::new(Decoding { source: BufReader::new(rest), decoder, ready: Cursor::default() })
    };
    Ok((text, (length > 0).then_some(encoding)))
}

struct Decoding<R> {
    source: R,
    /// `None` after the end of the source.
    decoder: Option<Decoder>,
    ready: Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Decoding<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let source = self.source.fill_buf()?;
            let last = source.is_empty();
            let ready = self.ready.get_mut();
            ready.resize(2 * source.len() + 16, 0);
            let (_, read, written, _) = decoder.decode_to_utf8(source, ready, last);
            ready.truncate(written);
            self.ready.set_position(0);
            self.source.consume(read);
            if last {
                self.decoder = None;
            }
        }
        self.ready.read(out)
    }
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
