//! The part of a file that is in hand.
//!
//! It is read from a stream into memory of its own, or it lies in memory that a caller has filled ahead and *lends*.
//! Both behave alike, so a file is cut into the same pieces either way. Lent text is copied only if it must be changed,
//! or if more is needed than was lent.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::mem;
use std::ops::Deref;

use super::encoding::{ByteSource, without_bom};
use crate::sys::read_fully;

const FIRST_READ: usize = 16 << 10;

pub(crate) struct Window<'a> {
    text: Held<'a>,
    /// What follows, unless the file ends with the lent text.
    stream: Option<ByteSource>,
    /// Whether a read has met the file's end, or reading was given up.
    pub(super) at_end: bool,
}

enum Held<'a> {
    /// All that is left of the lent text, and how much of it is in hand.
    Lent(&'a [u8], usize),
    /// The text in hand, and whether there has been a read.
    Own(Vec<u8>, bool),
}

impl<'a> Window<'a> {
    /// A window on a whole file, in any encoding.
    pub(in crate::io) fn on_stream(stream: ByteSource) -> io::Result<Self> {
        Ok(Self { text: Held::Own(Vec::new(), false), stream: Some(without_bom(stream)?.0), at_end: false })
    }

    /// A window on `text`, and then on `rest`. Neither is decoded.
    pub(in crate::io) fn on_lent(text: &'a [u8], rest: Option<ByteSource>) -> Self {
        Self { text: Held::Lent(text, 0), stream: rest, at_end: false }
    }

    /// What is left of the lent text, unless that has been copied.
    pub(in crate::io) fn lent(&self) -> Option<&'a [u8]> {
        if let Held::Lent(text, _) = self.text { Some(text) } else { None }
    }

    pub(in crate::io) fn into_owned(mut self) -> Window<'static> {
        let text = Held::Own(mem::take(self.to_mut()), true);
        Window { text, stream: self.stream, at_end: self.at_end }
    }

    pub(super) fn to_mut(&mut self) -> &mut Vec<u8> {
        if let Held::Lent(text, held) = self.text {
            let rest = self.stream.take().unwrap_or_else(|| Box::new(io::empty()));
            self.stream = Some(Box::new(Cursor::new(text[held..].to_vec()).chain(rest)));
            self.text = Held::Own(text[..held].to_vec(), true);
        }
        let Held::Own(text, _) = &mut self.text else { unreachable!("lent text has been copied") };
        text
    }

    /// Hands out the first `length` bytes.
    pub(super) fn take(&mut self, length: usize) -> Cow<'a, [u8]> {
        match &mut self.text {
            Held::Lent(text, held) => {
                *held -= length;
                text.split_off(..length).expect("the text is in hand").into()
            }
            Held::Own(text, _) => {
                let rest = text.split_off(length);
                mem::replace(text, rest).into()
            }
        }
    }

    /// Drops the first `length` bytes.
    pub(super) fn skip(&mut self, length: usize) {
        match &mut self.text {
            Held::Lent(..) => drop(self.take(length)),
            Held::Own(text, _) => drop(text.drain(..length)),
        }
    }

    /// Takes `count` more bytes in hand, or all that are left.
    pub(in crate::io) fn read(&mut self, count: usize) -> io::Result<()> {
        let end = self.len() + count;
        while !self.at_end && self.len() < end {
            match (&mut self.text, &mut self.stream) {
                (Held::Lent(text, _), Some(_)) if end > text.len() => drop(self.to_mut()),
                (Held::Lent(text, held), _) => (*held, self.at_end) = (end.min(text.len()), end > text.len()),
                (Held::Own(..), None) => self.at_end = true,
                (Held::Own(text, started), Some(stream)) => {
                    let filled = text.len();
                    // Room has to be zeroed, so a file gets a whole piece of it only once it has proved large.
                    let room = if mem::replace(started, true) { end } else { end.min(FIRST_READ) };
                    text.reserve_exact(room + 1 - filled);
                    text.resize(room, 0);
                    let read = read_fully(stream, &mut text[filled..])?;
                    text.truncate(filled + read);
                    self.at_end = filled + read < room;
                }
            }
        }
        Ok(())
    }

    /// The length of the complete lines in hand, or `None` if the first line is longer than that.
    pub(super) fn whole_lines(&self) -> Option<usize> {
        if self.at_end {
            return Some(self.len());
        }
        // A line feed may follow a carriage return in the last byte.
        memchr::memrchr2(b'\n', b'\r', self.strip_suffix(b"\r").unwrap_or(self)).map(|end| end + 1)
    }
}

impl Deref for Window<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.text {
            Held::Lent(text, held) => &text[..*held],
            Held::Own(text, _) => text,
        }
    }
}
