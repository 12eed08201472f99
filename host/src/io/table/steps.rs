//! A file of any format, as a sequence of steps.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use super::binary::{Appended, ArrayRows};
use crate::error::{Error, Result};
use crate::io::input::Content;
use crate::io::text::{Head, Options, Piece, Splitter, Window};
use crate::io::{Input, Real};

/// One step of the input, in which a piece of text is a `P`.
pub(crate) enum Step<P> {
    /// A text file's data starts.
    Start(PathBuf, Head),
    /// A file fails before that.
    Unreadable(Error),
    Piece(P),
    /// A file that needs no parsing. It is read in its turn, straight into place.
    Array(Box<Array>),
    /// The steps that are left of a file which unpacks to more than was planned for. They are read in their turn.
    Rest(Box<Steps>),
}

impl<P> Step<P> {
    pub(super) fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> Step<Q> {
        match self {
            Self::Start(path, head) => Step::Start(path, head),
            Self::Unreadable(error) => Step::Unreadable(error),
            Self::Piece(piece) => Step::Piece(convert(piece)),
            Self::Array(array) => Step::Array(array),
            Self::Rest(steps) => Step::Rest(steps),
        }
    }
}

impl Step<Piece<'_>> {
    /// The bytes of input that the step covers.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Piece(piece) => piece.size() as u64,
            Self::Array(array) => array.size(),
            _ => 0,
        }
    }
}

/// An array or a packed file. It is opened by the first call of `append`, so that many hold no descriptors.
pub(crate) struct Array {
    input: Option<Input>,
    rows: Option<ArrayRows>,
}

impl Array {
    /// The size of the file, if that is known and it is not open yet.
    pub(super) fn size(&self) -> u64 {
        self.input.as_ref().and_then(Input::size).unwrap_or(0)
    }

    pub(super) fn has_started(&self) -> bool {
        self.input.is_none()
    }

    /// As [`ArrayRows::append`].
    pub(super) fn append<T: Real>(
        &mut self,
        options: &Options,
        room: usize,
        values: &mut Vec<T>,
        row_offsets: &mut Vec<u64>,
    ) -> Result<Appended> {
        if let Some(input) = self.input.take() {
            self.rows = Some(ArrayRows::open(input, options)?);
        }
        self.rows.as_mut().expect("reading ends at an error").append(room, values, row_offsets)
    }
}

/// The steps of one file. It is opened by the first call of `next`.
pub(crate) enum Steps {
    Closed(Input, Arc<Options>),
    Text(Splitter, Window<'static>),
    Done,
}

impl Steps {
    fn advance(&mut self) -> Result<Option<Step<Piece<'static>>>> {
        match mem::replace(self, Self::Done) {
            Self::Closed(mut input, options) => match input.open()? {
                Content::Text(stream) => {
                    let mut text =
                        Window::on_stream(stream).map_err(|cause| Error::io(input.name(), cause))?;
                    let (splitter, head) = Splitter::new(input.name(), &mut text, &options)?;
                    *self = Self::Text(splitter, text);
                    Ok(Some(Step::Start(input.name().into(), head)))
                }
                binary => {
                    input.put_back(binary);
                    Ok(Some(Step::Array(Box::new(Array { input: Some(input), rows: None }))))
                }
            },
            Self::Text(mut splitter, mut text) => Ok(splitter.next_piece(&mut text)?.map(|piece| {
                *self = Self::Text(splitter, text);
                Step::Piece(piece)
            })),
            Self::Done => Ok(None),
        }
    }
}

impl Iterator for Steps {
    type Item = Result<Step<Piece<'static>>>;

    fn next(&mut self) -> Option<Self::Item> {
        match (matches!(self, Self::Closed(..)), self.advance()) {
            (true, Err(error)) => Some(Ok(Step::Unreadable(error))),
            (_, step) => step.transpose(),
        }
    }
}
