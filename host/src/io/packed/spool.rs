//! Bytes that wait for their turn: in memory while they are few, and then in a temporary file.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use super::archive::BUFFER;
use crate::io::npy::temporary_failure;

/// The bytes that stay in memory.
const IN_MEMORY: usize = 1 << 20;

/// Bytes read back at a time.
const CHUNK: usize = 256 << 10;

pub(super) struct Spool(BufWriter<Temporary>);

impl Spool {
    pub(super) fn new(folder: &Path) -> Self {
        let file = SpooledTempFile::new_in(IN_MEMORY, folder);
        Self(BufWriter::with_capacity(BUFFER, Temporary { file, folder: folder.into() }))
    }

    pub(super) fn writer(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    /// Reads all that was written.
    pub(super) fn reader(&mut self) -> io::Result<impl BufRead> {
        self.0.flush()?;
        let temporary = self.0.get_mut();
        temporary.file.rewind().map_err(|cause| temporary_failure(&temporary.folder, cause))?;
        Ok(BufReader::with_capacity(CHUNK, temporary))
    }
}

/// A file whose errors say what and where it is.
struct Temporary {
    file: SpooledTempFile,
    folder: PathBuf,
}

impl Write for Temporary {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|cause| temporary_failure(&self.folder, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Temporary {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.file.read(out).map_err(|cause| temporary_failure(&self.folder, cause))
    }
}
