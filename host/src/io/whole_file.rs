//! A file whose end is not believed if it comes early.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// Reads a file from its start, and fails at the end if the file has shrunk meanwhile.
pub struct WholeFile {
    pub(super) file: File,
    size: u64,
    read: u64,
    /// Whether a short read has ended at `size`. That spares asking once more, which counts in a small file.
    at_end: bool,
}

impl WholeFile {
    /// Takes a file that has just been opened.
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { size: file.metadata()?.len(), file, read: 0, at_end: false })
    }

    /// Goes on with a file that had `size` bytes when it was opened, of which `read` are behind.
    pub(super) fn resume(file: &File, size: u64, read: u64) -> io::Result<Self> {
        let mut file = file.try_clone()?;
        file.seek(SeekFrom::Start(read))?;
        Ok(Self { file, size, read, at_end: false })
    }
}

impl Read for WholeFile {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.at_end {
            return Ok(0);
        }
        let count = self.file.read(out)?;
        self.read += count as u64;
        self.at_end = count < out.len() && self.read == self.size;
        // A file in /sys always holds less than its size says.
        if count == 0 && !out.is_empty() && self.read < self.size && self.file.metadata()?.len() != self.size
        {
            return Err(io::Error::other(format!(
                "the file shrank while it was read, and ended after {} of {} bytes; \
                 read it again when nothing writes to it",
                self.read, self.size
            )));
        }
        Ok(count)
    }
}
