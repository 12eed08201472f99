//! Copies a `.npy` that arrives as a stream, and no more than its header accounts for.

use std::io::{self, Read, Write};
use std::path::Path;

use super::Header;

/// Copies the header, and one byte more than its array takes. A bad header is all that is copied: reading
/// the copy reports what is wrong with it.
pub(in crate::io) fn spool(mut stream: impl Read, out: &mut impl Write) -> io::Result<()> {
    let mut tee = Tee { stream: &mut stream, seen: Vec::new() };
    let header = Header::read(&mut tee);
    out.write_all(&tee.seen)?;
    let size = match header {
        Ok((header, _)) => data_size(&header),
        Err(cause) if matches!(cause.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) => {
            None
        }
        Err(cause) => return Err(cause),
    };
    io::copy(&mut stream.take(size.map_or(0, |size| size.saturating_add(1))), out).map(drop)
}

/// Says that `cause` befell a temporary file in `folder`, and not the file that the user named.
pub(in crate::io) fn temporary_failure(folder: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot use a temporary file in {}: {cause}", folder.display()))
}

fn data_size(header: &Header) -> Option<u64> {
    let size = header.element_type().filter(|_| header.shape.len() <= 3)?.size() as u64;
    header.shape.iter().try_fold(size, |bytes, &side| bytes.checked_mul(side))
}

/// Keeps what is read through it.
struct Tee<R> {
    stream: R,
    seen: Vec<u8>,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.stream.read(out).inspect(|&read| self.seen.extend_from_slice(&out[..read]))
    }
}
