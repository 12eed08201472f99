//! Lays out the arrays of a packed file in a zip archive, wherever their content comes from.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{VERSION, gaps};
use crate::io::ElementType;
use crate::io::npy::{self, Header, MAX_STRING};

const OPTIONS: SimpleFileOptions =
    SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);

/// Bytes that small writes are gathered into.
pub(super) const BUFFER: usize = 64 << 10;

pub(super) trait Destination: Write + Seek {}

impl<W: Write + Seek> Destination for W {}

/// What the arrays' headers need to know.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    /// The characters of the longest name.
    pub width: usize,
    pub files: usize,
    pub rows: usize,
    /// Gaps are no values.
    pub values: usize,
    pub gaps: usize,
}

/// The content of an array. Offsets are ends: they lack their first 0.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Names,
    FileEnds,
    RowEnds,
    GapPlaces,
    Values,
}

/// Writes an archive, for which `fill` writes each content.
pub(super) fn write(
    out: &mut dyn Destination,
    element: ElementType,
    counts: Counts,
    fill: &mut dyn FnMut(Content, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let position = out.stream_position()?;
    let mut zip = ZipWriter::new(Deferred { out, position, end: position, result: Ok(()) });
    zip.start_file("version.npy", OPTIONS)?;
    npy::write_array(&mut zip, ElementType::I64, &[], &[VERSION])?;

    let mut array = |name: &str, content, shape: &[usize]| {
        zip.start_file(format!("{name}.npy"), OPTIONS)?;
        let mut out = BufWriter::with_capacity(BUFFER, &mut zip);
        match content {
            Content::Names => {
                Header::write(&mut out, &format!("{}U{}", npy::NATIVE_ORDER, counts.width.max(1)), shape)
            }
            Content::FileEnds | Content::RowEnds => {
                npy::write_array(&mut out, ElementType::I64, shape, &[0_u64])
            }
            Content::GapPlaces => npy::write_header(&mut out, ElementType::I64, shape),
            Content::Values => npy::write_header(&mut out, element, shape),
        }?;
        fill(content, &mut out).and_then(|()| out.flush())
    };
    array("names", Content::Names, &[counts.files])?;
    array("file_offsets", Content::FileEnds, &[counts.files + 1])?;
    array("row_offsets", Content::RowEnds, &[counts.rows + 1])?;
    // Not last, where a damaged count of the members could lose it unnoticed.
    if counts.gaps > 0 {
        array(gaps::NAME, Content::GapPlaces, &[counts.gaps, 2])?;
    }
    array("values", Content::Values, &[counts.values])?;
    let Deferred { out, result, .. } = zip.finish()?;
    result.and_then(|()| out.flush())
}

/// The characters of the longest name. Fails if one would not read back.
pub(super) fn width_of(names: &[String]) -> io::Result<usize> {
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    if width > MAX_STRING || names.iter().any(|name| name.contains('\0')) {
        let message = format!("a packed name can hold neither U+0000 nor more than {MAX_STRING} characters");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(width)
}

/// Writes one of the names, of which the longest has `width` characters.
pub(super) fn write_name(out: &mut dyn Write, name: &str, width: usize) -> io::Result<()> {
    let mut codes: Vec<u32> = name.chars().map(u32::from).collect();
    codes.resize(width.max(1), 0);
    out.write_all(bytemuck::cast_slice(&codes))
}

/// Keeps its first error for the end. A `ZipWriter` that meets one prints it when it is dropped.
struct Deferred<'a> {
    out: &'a mut dyn Destination,
    position: u64,
    end: u64,
    result: io::Result<()>,
}

impl Write for Deferred<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.result.is_ok() {
            self.result = self.out.write_all(bytes);
        }
        self.position += bytes.len() as u64;
        self.end = self.end.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Deferred<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.end.saturating_add_signed(offset),
        };
        if self.result.is_ok() {
            self.result = self.out.seek(SeekFrom::Start(self.position)).map(drop);
        }
        Ok(self.position)
    }
}
