//! Divides the input into jobs. A small file is one. A large file or a stream is cut into pieces by
//! whichever thread needs a job, and each piece is one.

use std::path::PathBuf;
use std::vec;

use crate::error::Result;
use crate::io::Input;
use crate::io::input::Content;
use crate::io::text::{Head, Options, Piece, Splitter};

/// A file up to this size is read by one thread.
const SMALL_FILE: u64 = 2 << 20;

/// One step of the input, in which a piece of text is a `P`.
pub(super) enum Step<P> {
    /// A text file's data starts.
    Start(PathBuf, Head),
    Piece(P),
    /// A file that needs no parsing. The sink reads it straight into place.
    Binary(Input),
}

/// The steps of one file. It is opened by the first call of `next`.
pub(super) enum Steps<'a> {
    Closed(Input, &'a Options),
    Text(Splitter<'a>),
    Done,
}

impl Steps<'_> {
    fn advance(&mut self) -> Result<Option<Step<Piece<'static>>>> {
        match std::mem::replace(self, Self::Done) {
            Self::Closed(mut input, options) => match input.open()? {
                Content::Text(stream) => {
                    let (splitter, head) = Splitter::new(input.name(), stream, options)?;
                    *self = Self::Text(splitter);
                    Ok(Some(Step::Start(input.name().into(), head)))
                }
                binary => {
                    input.put_back(binary);
                    Ok(Some(Step::Binary(input)))
                }
            },
            Self::Text(mut splitter) => Ok(splitter.next_piece()?.map(|piece| {
                *self = Self::Text(splitter);
                Step::Piece(piece)
            })),
            Self::Done => Ok(None),
        }
    }
}

impl Iterator for Steps<'_> {
    type Item = Result<Step<Piece<'static>>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

pub(super) enum Work<'a> {
    File(Steps<'a>),
    Step(Result<Step<Piece<'static>>>),
}

pub(super) struct ReadJob<'a> {
    /// The number of jobs before this one.
    pub index: u64,
    /// The bytes of input that it covers.
    pub size: u64,
    pub work: Work<'a>,
}

pub(super) struct Jobs<'a> {
    inputs: vec::IntoIter<Input>,
    options: &'a Options,
    large_file: Steps<'a>,
    issued: u64,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(inputs: Vec<Input>, options: &'a Options) -> Self {
        Self { inputs: inputs.into_iter(), options, large_file: Steps::Done, issued: 0 }
    }

    pub(super) fn are_done(&self) -> bool {
        self.inputs.len() == 0 && matches!(self.large_file, Steps::Done)
    }

    pub(super) fn next(&mut self) -> Option<ReadJob<'a>> {
        let (work, size) = loop {
            if let Some(step) = self.large_file.next() {
                let size = match &step {
                    Ok(Step::Piece(piece)) => piece.size() as u64,
                    Ok(Step::Binary(input)) => input.size().unwrap_or(0),
                    _ => 0,
                };
                break (Work::Step(step), size);
            }
            let input = self.inputs.next()?;
            match input.expected_size() {
                Some(size @ ..=SMALL_FILE) => break (Work::File(Steps::Closed(input, self.options)), size),
                _ => self.large_file = Steps::Closed(input, self.options),
            }
        };
        self.issued += 1;
        Some(ReadJob { index: self.issued - 1, size, work })
    }
}
