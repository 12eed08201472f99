//! Pieces whose text lies in a batch's memory.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::Result;
use crate::io::table::steps::{Step, Steps};
use crate::io::text::Piece;

/// A piece, whose text may lie in the batch's memory.
pub(crate) struct Laid {
    pub piece: Piece<'static>,
    /// Where the text lies, if the piece does not hold it.
    pub place: Option<Range<usize>>,
    /// The index of its task, unless only the CPU can parse it.
    pub task: Option<usize>,
}

impl Laid {
    pub fn owned(piece: Piece<'static>) -> Self {
        Self { piece, place: None, task: None }
    }

    pub fn size(&self) -> usize {
        self.place.as_ref().map_or(self.piece.size(), Range::len)
    }

    /// The piece with its text, where `memory` is the batch's.
    pub fn into_piece(self, memory: &[u8]) -> Piece<'_> {
        match self.place {
            Some(place) => self.piece.with_text(memory[place].into()),
            None => self.piece,
        }
    }

    pub(super) fn at(piece: Piece, start: usize) -> Self {
        Self { place: Some(start..start + piece.size()), piece: piece.with_text(Cow::default()), task: None }
    }
}

pub(super) type Laying = Vec<Result<Step<Laid>>>;

/// Lays the steps of a stream, up to a piece that does not fit `memory`, which starts at `origin` in the batch.
/// Returns the stream unless it has ended.
pub(super) fn copy_pieces(
    mut stream: Steps,
    memory: &mut [u8],
    origin: usize,
    steps: &mut Laying,
) -> Option<Steps> {
    let (mut used, mut fits) = (0, true);
    while fits {
        steps.push(stream.next()?.map(|step| {
            step.map(|piece| match memory.get_mut(used..used + piece.size()) {
                Some(place) => {
                    place.copy_from_slice(&piece.text);
                    used += place.len();
                    Laid::at(piece, origin + used - place.len())
                }
                None => {
                    fits = false;
                    Laid::owned(piece)
                }
            })
        }));
    }
    Some(stream)
}
