//! Reads a file straight into a batch's memory, a stretch at a time, and cuts it there.
//!
//! A stretch ends inside a piece. That piece is read again as the start of the next stretch, so nothing is copied.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::sync::Arc;

use rayon::prelude::*;

use super::laid::{Laid, Laying};
use crate::error::{Error, Result};
use crate::io::table::steps::{Step, Steps};
use crate::io::text::{ByteSource, Options, PIECE, Splitter, Window};
use crate::io::whole_file::WholeFile;
use crate::io::{Input, input};
use crate::sys::{FileAt, read_fully};

/// The bytes that one thread reads at a time.
const SLICE: usize = 1 << 20;

/// What is left of a file.
pub(super) enum Unread {
    Plain(Plain),
    Stream(Steps),
}

/// A file that does not open becomes a stream too, whose first step is the error.
pub(super) fn open(options: &Arc<Options>, input: Input) -> Unread {
    let options = Arc::clone(options);
    match input.text_size().and_then(|size| Some((size, File::open(input.name()).ok()?))) {
        Some((size, file)) => {
            let file = FileAt { file: Arc::new(file), position: 0 };
            Unread::Plain(Plain { input, options, file, size, splitter: None, held: 0 })
        }
        None => Unread::Stream(Steps::Closed(input, options)),
    }
}

/// A regular file that may be text as it stands.
pub(super) struct Plain {
    input: Input,
    options: Arc<Options>,
    /// It stands at the first byte that is in no piece yet.
    file: FileAt,
    size: u64,
    /// `None` before the first stretch.
    splitter: Option<Splitter>,
    /// The bytes that the splitter had in hand at the end of the last stretch.
    held: usize,
}

impl Plain {
    /// Reads the next stretch into `memory`, which starts at `origin` in the batch, and lays its steps.
    pub fn lay(self, memory: &mut [u8], origin: usize, steps: &mut Laying) -> Option<Unread> {
        let is_first = self.splitter.is_none();
        self.try_to_lay(memory, origin, steps).unwrap_or_else(|error| {
            steps.push(if is_first && steps.is_empty() { Ok(Step::Unreadable(error)) } else { Err(error) });
            None
        })
    }

    fn try_to_lay(mut self, memory: &mut [u8], origin: usize, steps: &mut Laying) -> Result<Option<Unread>> {
        let left = usize::try_from(self.size - self.file.position).unwrap_or(usize::MAX);
        let (is_last, wanted) = (left < memory.len(), memory.len().min(left.saturating_add(1)));
        // A file that has changed its size is left to a stream, and so is a read that fails.
        let is_sound = read(&self.file, &mut memory[..wanted]).is_ok_and(|count| count == wanted.min(left));
        let stretch = &memory[..if is_sound { wanted.min(left) } else { 0 }];
        let text = match self.splitter {
            Some(_) => stretch,
            None if is_sound && let Some(text) = input::plain_text(stretch) => text,
            None => return Ok(Some(Unread::Stream(Steps::Closed(self.input, self.options)))),
        };
        let (path, end) = (self.input.name(), self.file.position + stretch.len() as u64);
        let rest = (!is_sound || !is_last).then(|| WholeFile::resume(&self.file.file, self.size, end));
        let rest = rest.transpose().map_err(|cause| Error::io(path, cause))?;
        let mut window = Window::on_lent(text, rest.map(|rest| Box::new(rest) as ByteSource));
        window.read(self.held).map_err(|cause| Error::io(path, cause))?;
        let mut splitter = match self.splitter.take() {
            Some(splitter) => splitter,
            None => {
                let (splitter, head) = Splitter::new(path, &mut window, &self.options)?;
                steps.push(Ok(Step::Start(path.into(), head)));
                splitter
            }
        };

        // A stretch ends early, with a line, if the next line is likely to reach past it.
        let mut longest = 0;
        while let Some(lent) = window.lent().filter(|_| is_sound) {
            if !is_last
                && (lent.len() <= PIECE + 1 || splitter.column() == 0 && lent.len() as u64 <= 2 * longest)
            {
                self.file.position = end - lent.len() as u64;
                return Ok(Some(Unread::Plain(Self {
                    splitter: Some(splitter),
                    held: window.len(),
                    ..self
                })));
            }
            longest = longest.max(splitter.column());
            let Some(mut piece) = splitter.next_piece(&mut window)? else { return Ok(None) };
            steps.push(Ok(Step::Piece(match &mut piece.text {
                Cow::Borrowed(_) => Laid::at(piece, origin + stretch.len() - lent.len()),
                Cow::Owned(text) => {
                    let text = std::mem::take(text).into();
                    Laid::owned(piece.with_text(text))
                }
            })));
        }
        Ok(Some(Unread::Stream(Steps::Text(splitter, window.into_owned()))))
    }
}

/// Fills `memory` on all threads, and returns the number of bytes, which is short only at the file's end.
fn read(file: &FileAt, memory: &mut [u8]) -> io::Result<usize> {
    let slice = |(index, slice)| read_fully(&mut file.ahead((index * SLICE) as u64), slice);
    if memory.len() < 2 * SLICE {
        return slice((0, memory));
    }
    memory.par_chunks_mut(SLICE).enumerate().map(slice).sum()
}
