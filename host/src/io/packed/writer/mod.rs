//! Writes a packed file from chunks. Its arrays follow each other and each starts with its length, so their content
//! waits in temporary files until the last chunk has come.

#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Seek, Write};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::{array, fmt};

use super::archive::{self, Content, Counts, Destination};
use super::spool::Spool;
use super::write::Part;
use crate::io::chunk::End;
use crate::io::element::compiled_once;
use crate::io::{Chunk, Dataset, ElementType, Real};

type Push<T> = fn(&mut Spooled, &Chunk<Dataset<T>>) -> io::Result<()>;

/// Writes a packed file from the chunks of a dataset, with a few megabytes of memory.
///
/// The file has the bytes that [`write_packed`](super::write_packed) gives for the whole dataset. Until it is
/// [finished](Self::finish), each array of more than 1 MiB waits in a temporary file, so those take about as much
/// room as the result. They have no name, and go when the writer does.
pub struct PackedWriter<T: Real> {
    spooled: Spooled,
    element: PhantomData<T>,
}

impl<T: Real> PackedWriter<T> {
    /// A writer whose temporary files go into the system's folder for those.
    pub fn new() -> Self {
        Self::new_in(tempfile::env::temp_dir())
    }

    /// A writer whose temporary files go into `folder`.
    pub fn new_in(folder: impl Into<PathBuf>) -> Self {
        Self { spooled: Spooled::new(folder.into()), element: PhantomData }
    }

    /// Takes the next chunk.
    ///
    /// Fails if it is not the next, if a name has more than 65,536 characters or U+0000 in it, or if a temporary file
    /// does. After that, every call fails.
    pub fn push(&mut self, chunk: &Chunk<Dataset<T>>) -> io::Result<()> {
        compiled_once!(Spooled::push as Push<T>)(&mut self.spooled, chunk)
    }

    /// Writes the file. Fails before anything is written unless the last chunk [ended](Chunk::ends_file) its file.
    pub fn finish(self, mut out: impl Write + Seek) -> io::Result<()> {
        self.spooled.finish(&mut out, T::TYPE)
    }
}

impl<T: Real> Default for PackedWriter<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> fmt::Debug for PackedWriter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { files, rows, values, .. } = self.spooled.counts;
        let mut fields = f.debug_struct("PackedWriter");
        fields.field("files", &files).field("rows", &rows).field("values", &values).finish_non_exhaustive()
    }
}

/// The chunks so far.
struct Spooled {
    /// One for each [`Content`]. The names are in UTF-8, each with a zero byte after it.
    spools: [Spool; 5],
    counts: Counts,
    /// What ended with the last chunk.
    end: End,
    has_failed: bool,
}

impl Spooled {
    fn new(folder: PathBuf) -> Self {
        let spools = array::from_fn(|_| Spool::new(&folder));
        Self { spools, counts: Counts::default(), end: End::File, has_failed: false }
    }

    fn push<T: Real>(&mut self, chunk: &Chunk<Dataset<T>>) -> io::Result<()> {
        self.check_sound()?;
        // An early return leaves this set.
        self.has_failed = true;
        self.check_next([chunk.start.file as u64, chunk.start.row, chunk.start.value])?;
        let part = Part::new(&chunk.dataset, self.counts, chunk.start.column, chunk.end)?;
        let names = self.spools[Content::Names as usize].writer();
        part.names.iter().try_for_each(|name| write!(names, "{name}\0"))?;
        for content in [Content::FileEnds, Content::RowEnds, Content::GapPlaces, Content::Values] {
            part.write(content, self.spools[content as usize].writer())?;
        }
        (self.counts, self.end, self.has_failed) = (part.after, chunk.end, false);
        Ok(())
    }

    fn check_sound(&self) -> io::Result<()> {
        if self.has_failed {
            Err(misuse("an earlier chunk was not packed; start again with a new writer"))
        } else {
            Ok(())
        }
    }

    /// Fails unless the files, rows and values before a chunk are those that have come.
    fn check_next(&self, found: [u64; 3]) -> io::Result<()> {
        let Counts { files, rows, values, gaps, .. } = self.counts;
        let expected = [files, rows, values + gaps].map(|count| count as u64);
        if self.end == End::Input {
            return Err(misuse("found a chunk after the last one; a writer takes the chunks of one reading"));
        }
        if found != expected {
            let [found, expected] = [found, expected]
                .map(|[file, row, value]| format!("file {file}, row {row} and value {value}"));
            return Err(misuse(&format!(
                "found a chunk that starts at {found}, expected {expected}; push every chunk once, in order"
            )));
        }
        Ok(())
    }

    fn finish(mut self, out: &mut dyn Destination, element: ElementType) -> io::Result<()> {
        self.check_sound()?;
        if self.end < End::File {
            let file = self.counts.files;
            return Err(misuse(&format!(
                "the last chunk does not end file {file}; push the chunks that follow it"
            )));
        }
        archive::write(out, element, self.counts, &mut |content, out| {
            let mut spooled = self.spools[content as usize].reader()?;
            match content {
                Content::Names => spooled.split(0).try_for_each(|name| {
                    archive::write_name(out, &String::from_utf8_lossy(&name?), self.counts.width)
                }),
                _ => io::copy(&mut spooled, out).map(drop),
            }
        })
    }
}

fn misuse(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
