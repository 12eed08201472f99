//! The states of a strip's columns, in a form that code which knows no operator can keep and pass on.

use bytemuck::{Pod, Zeroable};

/// Aligned for any state, as none has more than 80 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A state for each of a strip's first columns. The columns after those have had no value yet.
#[derive(Clone, Default)]
pub struct States {
    lines: Vec<Line>,
    len: usize,
    state_bytes: usize,
}

impl States {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Becomes a copy of at most the first `width` states of `other`.
    pub fn set(&mut self, other: &Self, width: usize) {
        (self.len, self.state_bytes) = (other.len.min(width), other.state_bytes);
        self.lines.clear();
        self.lines
            .extend_from_slice(&other.lines[..(self.len * self.state_bytes).div_ceil(size_of::<Line>())]);
    }

    #[inline]
    pub fn get<S: Pod>(&self) -> &[S] {
        assert!(
            align_of::<S>() <= align_of::<Line>() && self.len * size_of::<S>() <= size_of_val(&*self.lines)
        );
        // SAFETY: the lines are aligned and long enough, and any bytes are a valid `S`.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.len) }
    }

    /// Sets the number of states. Those that are new hold anything.
    #[inline]
    pub fn resize<S: Pod>(&mut self, len: usize) -> &mut [S] {
        assert!(align_of::<S>() <= align_of::<Line>());
        if len * size_of::<S>() > size_of_val(&*self.lines) {
            self.grow(len * size_of::<S>());
        }
        (self.len, self.state_bytes) = (len, size_of::<S>());
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), len) }
    }

    fn grow(&mut self, bytes: usize) {
        self.lines.resize(bytes.div_ceil(size_of::<Line>()), Line::zeroed());
    }
}
