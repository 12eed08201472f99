//! The bytes that a transfer moves.

/// Rows of `width` bytes in device memory, which start `pitch` bytes apart. On the host they have no gaps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pitched {
    pub address: usize,
    pub width: usize,
    pub pitch: usize,
    pub rows: usize,
}

impl Pitched {
    /// One row.
    pub fn flat(address: usize, bytes: usize) -> Self {
        Self { address, width: bytes, pitch: bytes, rows: 1 }
    }

    /// The bytes of all rows, without the gaps.
    pub fn bytes(self) -> usize {
        self.width * self.rows
    }
}
