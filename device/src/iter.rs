//! A span in a `for` loop.

use core::iter::FusedIterator;
use core::ops::Range;

use bytemuck::Pod;

use crate::slice::Span;
use crate::slice::space::Space;

/// The elements of a [`Span`], by value.
#[derive(Clone, Debug)]
pub struct SpanIter<T, S> {
    span: Span<T, S>,
    indices: Range<usize>,
}

impl<T: Pod, S: Space> IntoIterator for Span<T, S> {
    type Item = T;
    type IntoIter = SpanIter<T, S>;

    #[inline(always)]
    fn into_iter(self) -> SpanIter<T, S> {
        SpanIter { span: self, indices: 0..self.len() }
    }
}

impl<T: Pod, S: Space> Iterator for SpanIter<T, S> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.indices.next().map(|index| self.span.read(index))
    }

    /// Loads nothing that it skips, so `skip` and `step_by` make a strided loop.
    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.indices.nth(skipped).map(|index| self.span.read(index))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: Pod, S: Space> DoubleEndedIterator for SpanIter<T, S> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        self.indices.next_back().map(|index| self.span.read(index))
    }
}

impl<T: Pod, S: Space> ExactSizeIterator for SpanIter<T, S> {}
impl<T: Pod, S: Space> FusedIterator for SpanIter<T, S> {}
