//! The input as an iterator of chunks on the host.

use std::fmt;
use std::iter::FusedIterator;

use super::pipeline::Pipeline;
use super::reading::Reading;
use super::sink::Rows;
use crate::error::Result;
use crate::io::element::compiled_once;
use crate::io::{Chunk, Dataset, Real};

/// The [`Chunk`]s of some files, from [`TableReader::chunks`](super::TableReader::chunks).
///
/// There is at least one, and none after an error.
#[must_use]
pub struct Chunks<'a, T>(Option<Box<dyn Source<T> + Send + 'a>>);

/// A pipeline, whose code the caller's crate need not compile again.
trait Source<T> {
    fn chunk(&mut self) -> Result<Chunk<Dataset<T>>>;
    fn reuse(&mut self, values: Vec<T>);
}

impl<T: Real> Source<T> for Pipeline<'_, T> {
    fn chunk(&mut self) -> Result<Chunk<Dataset<T>>> {
        self.chunk()
    }

    fn reuse(&mut self, values: Vec<T>) {
        self.values.reuse(values);
    }
}

type Open<T> = for<'a> fn(Reading<'a>) -> Chunks<'a, T>;

fn open<T: Real>(reading: Reading<'_>) -> Chunks<'_, T> {
    Chunks(Some(Box::new(Pipeline::new(reading, Rows::Ragged))))
}

impl<'a, T: Real> Chunks<'a, T> {
    pub(crate) fn new(reading: Reading<'a>) -> Self {
        compiled_once!(open as Open<T>)(reading)
    }

    /// Hands back a chunk that is no longer needed. The next one is then read into its memory, which is faster.
    pub fn reuse(&mut self, chunk: Chunk<Dataset<T>>) {
        if let Some(source) = &mut self.0 {
            source.reuse(chunk.dataset.into_parts().1.into_parts().0);
        }
    }
}

impl<T> Iterator for Chunks<'_, T> {
    type Item = Result<Chunk<Dataset<T>>>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.0.as_mut()?.chunk();
        self.0.take_if(|_| chunk.as_ref().map_or(true, Chunk::is_last));
        Some(chunk)
    }
}

impl<T> FusedIterator for Chunks<'_, T> {}

impl<T> fmt::Debug for Chunks<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").finish_non_exhaustive()
    }
}
