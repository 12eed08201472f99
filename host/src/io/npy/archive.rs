//! A `.npz`, which is a zip archive of arrays.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use crc32fast::Hasher;
use flate2::bufread::DeflateDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::array::{Array, Extent, Origin, Storage, quoted};
use crate::error::{Error, Result};
use crate::io::gzip::Limit;
use crate::sys::FileAt;

/// The most arrays that an error lists.
const LISTED: usize = 8;

/// Compressed bytes read at a time.
const CHUNK: usize = 64 << 10;

pub(in crate::io) struct Archive {
    file: Arc<File>,
    size: u64,
    zip: ZipArchive<Arc<File>>,
}

impl Archive {
    /// How a zip archive starts.
    pub(in crate::io) const MAGIC: &[u8] = b"PK\x03\x04";

    pub(in crate::io) fn open(path: &Path, mut file: File) -> Result<Self> {
        let size = file.metadata().map_err(|cause| Error::io(path, cause))?.len();
        // The zip reader would search the whole file for it.
        if !has_end_record(&mut file, size).map_err(|cause| Error::io(path, cause))? {
            return Err(Error::format(path, "the archive is damaged or cut short: its directory is missing"));
        }
        let file = Arc::new(file);
        let zip = ZipArchive::new(Arc::clone(&file)).map_err(|cause| {
            Error::format(path, format_args!("the archive is damaged or cut short: {cause}"))
        })?;
        if ["[Content_Types].xml", "mimetype"].iter().any(|member| zip.index_for_name(member).is_some()) {
            let message = "found a spreadsheet or document (xlsx, ods, docx), expected text; save it as CSV";
            return Err(Error::format(path, message));
        }
        Ok(Self { file, size, zip })
    }

    pub(in crate::io) fn holds(&self, array: &str) -> bool {
        self.zip.index_for_name(&format!("{array}.npy")).is_some()
    }

    /// The name of the array, if the archive holds one and nothing else.
    pub(in crate::io) fn only_array(&self, path: &Path) -> Result<String> {
        let array = |member: &str| member.strip_suffix(".npy").map(str::to_owned);
        let arrays: Option<Vec<_>> = self.zip.file_names().map(|member| array(&member.ok()?)).collect();
        let message = match arrays.as_deref() {
            Some([only]) => return Ok(only.clone()),
            Some([]) => "found an empty archive, expected one array".into(),
            Some(arrays) => {
                let names: Vec<_> = arrays.iter().take(LISTED).map(|name| quoted(name)).collect();
                format!(
                    "found {} arrays ({}{}), expected one; `unzip` gives a .npy for each",
                    arrays.len(),
                    names.join(", "),
                    if arrays.len() > LISTED { " and more" } else { "" }
                )
            }
            None => "found a zip archive of other files than arrays; unpack it with `unzip`".into(),
        };
        Err(Error::format(path, message))
    }

    /// Reads an array's header. Any number of arrays can be read side by side.
    pub(in crate::io) fn array(&mut self, path: &Path, name: &str, limit: Limit) -> Result<Array> {
        let origin = Origin::new(path, Some(name));
        let mut entry = self.zip.by_name(&format!("{name}.npy")).map_err(|cause| match cause {
            ZipError::FileNotFound => origin.fault(
                "it is missing from what looks like a packed file; `unzip` gives a .npy for each array",
            ),
            _ => origin.fault(format_args!("damaged: {cause}")),
        })?;
        let size = entry.size();
        let is_stored = entry.compression() == CompressionMethod::Stored;
        if !is_stored && !limit.allows(self.size, size) {
            return Err(origin.fault(format_args!(
                "it unpacks to {size} bytes, more than {limit}; \
                 save it without compression, as numpy.savez does"
            )));
        }
        if is_stored && size > self.size {
            return Err(
                origin.fault(format_args!("damaged: it claims {size} bytes in a file of {}", self.size))
            );
        }
        let position = entry.data_start().ok_or_else(|| origin.fault("damaged: its data is missing"))?;
        let start = FileAt { file: Arc::clone(&self.file), position };
        let raw = start.clone().take(entry.compressed_size());
        let (content, storage): (Box<dyn Read + Send>, _) = match entry.compression() {
            CompressionMethod::Stored => (Box::new(raw), Storage::Checked(start)),
            CompressionMethod::Deflated => {
                (Box::new(DeflateDecoder::new(BufReader::with_capacity(CHUNK, raw))), Storage::Compressed)
            }
            // The zip reader's own refusal names the method.
            _ => {
                let cause = entry.read(&mut [0]).err();
                return Err(origin.read_fault(cause.unwrap_or(io::ErrorKind::Unsupported.into())));
            }
        };
        let member = Member { content, hasher: Hasher::new(), left: size, checksum: entry.crc32() };
        Array::new(origin, Box::new(member), Extent::Exactly(size), storage)
    }
}

/// The content of a member, which is compared with the size and the checksum in the directory.
struct Member {
    content: Box<dyn Read + Send>,
    hasher: Hasher,
    left: u64,
    checksum: u32,
}

impl Read for Member {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let fault = |message| io::Error::new(io::ErrorKind::InvalidData, message);
        let count = self.content.read(out)?;
        let left = self.left.checked_sub(count as u64);
        self.left = left.ok_or_else(|| fault("File is larger than its declared uncompressed size"))?;
        self.hasher.update(&out[..count]);
        if count == 0 && !out.is_empty() && self.hasher.clone().finalize() != self.checksum {
            return Err(fault("Invalid checksum"));
        }
        Ok(count)
    }
}

/// Whether the file ends as a zip archive does: in a record of 22 bytes, and a comment of less than 64 KiB.
fn has_end_record(file: &mut File, size: u64) -> io::Result<bool> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(22 + u64::from(u16::MAX))))?;
    file.read_to_end(&mut tail)?;
    Ok(memchr::memmem::rfind(&tail, b"PK\x05\x06").is_some())
}
