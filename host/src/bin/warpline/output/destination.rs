//! Standard output, or the file that `-o` names.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::Format;
use super::replacement::Replacement;
use crate::failure::{Failure, Result};
use crate::progress::Progress;

const BUFFER: usize = 64 << 10;

/// Extensions that promise a format which is not text.
const BINARY: [&str; 16] = [
    "npy", "npz", "png", "jpg", "jpeg", "svg", "pdf", "xlsx", "xls", "ods", "parquet", "zip", "gz", "bz2",
    "xz", "zst",
];

/// Further extensions that promise something other than a table in CSV or JSON: trees, arrays and other tables.
const NO_TABLE: &str = "nwk newick nw nhx tre tree trees treefile dnd nex nexus nxs xml phyloxml nexml swc \
                        graphml mtx h5 hdf5 safetensors arrow feather tsv jsonl ndjson yaml yml";

/// A writer that can go back over what it wrote.
pub trait WriteSeek: Write + Seek {}
impl<W: Write + Seek> WriteSeek for W {}

type Writing<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a command's result goes. A file appears whole or not at all.
pub struct Output {
    name: PathBuf,
    target: Target,
}

enum Target {
    Stdout,
    /// A pipe, a device or an inherited descriptor, which cannot be replaced.
    Stream,
    /// A regular file, new or not, with all links to it resolved.
    File(PathBuf),
}

impl Output {
    pub fn stdout() -> Self {
        Self { name: "standard output".into(), target: Target::Stdout }
    }

    /// Checks that `path` can be written, so that a typo does not cost a long run. It changes nothing yet.
    pub fn new(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-") else { return Ok(Self::stdout()) };
        let target =
            resolve(path).map_err(|cause| Failure::at(path, format_args!("cannot write: {cause}")))?;
        Ok(Self { name: path.into(), target })
    }

    /// As [`new`](Self::new), for a table. It refuses a name that promises another format.
    pub fn for_table(path: Option<&Path>) -> Result<Self> {
        let output = Self::new(path)?;
        if output.binary_extension().is_some()
            || NO_TABLE.split(' ').any(|extension| output.has_extension(extension))
        {
            let name = output.name.display();
            return Err(Failure::usage(format_args!(
                "{name}: this command writes a table; name it .csv or .json"
            )));
        }
        Ok(output)
    }

    /// The form of table that the name's extension stands for.
    pub fn table_format(&self) -> Option<Format> {
        let formats = [("csv", Format::Csv), ("json", Format::Json)];
        formats.into_iter().find(|(extension, _)| self.has_extension(extension)).map(|(_, format)| format)
    }

    /// The name's extension, if that stands for a format which is not text.
    pub fn binary_extension(&self) -> Option<&'static str> {
        BINARY.into_iter().find(|extension| self.has_extension(extension))
    }

    /// Whether the name ends in `.extension`, in any letter case.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
    }

    /// Whether the output is a regular file, and no stream.
    pub fn is_file(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    /// A path that leads to the output, if that is written in place and not replaced.
    pub fn stream_path(&self) -> Option<&Path> {
        match self.target {
            Target::Stdout => Some(Path::new("/dev/stdout")),
            Target::Stream => Some(&self.name),
            Target::File(_) => None,
        }
    }

    /// The folder of the output, if that is a regular file.
    pub fn folder(&self) -> Option<&Path> {
        if let Target::File(path) = &self.target { path.parent() } else { None }
    }

    /// Whether writing the output replaces the file at `path`.
    pub fn replaces(&self, path: &Path) -> bool {
        matches!(&self.target, Target::File(target) if path.canonicalize().is_ok_and(|path| path == *target))
    }

    /// Writes the result. If `content` fails, which it may with a [`Failure`] of its own, a file stays as it was.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        self.write_boxed(Box::new(content))
    }

    /// Not generic, so that it is compiled once and not for each caller.
    fn write_boxed(&self, content: Writing) -> Result {
        let written = match &self.target {
            Target::Stdout => buffered(io::stdout().lock(), |out| content(out)),
            Target::Stream => OpenOptions::new()
                .append(true)
                .open(&self.name)
                .and_then(|file| buffered(file, |out| content(out))),
            Target::File(path) => replace(path, |out| content(out)),
        };
        written.map_err(|cause| self.failure(cause))
    }

    /// As [`write`](Self::write), for a format that goes back over what it wrote.
    pub fn write_seekable(&self, content: impl FnOnce(&mut dyn WriteSeek) -> io::Result<()>) -> Result {
        let Target::File(path) = &self.target else {
            return self.write(|out| {
                let in_spool = |cause| Failure::in_temporary_folder("the output", cause);
                let mut spool = tempfile::tempfile().map_err(in_spool)?;
                buffered(&spool, |spool| content(spool)).map_err(in_spool)?;
                spool.rewind()?;
                io::copy(&mut spool, out).map(drop)
            });
        };
        replace(path, content).map_err(|cause| self.failure(cause))
    }

    /// The failure for an error in writing.
    pub fn failure(&self, cause: io::Error) -> Failure {
        match cause.downcast() {
            Ok(failure) => failure,
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            Err(cause) => Failure::at(&self.name, format_args!("cannot write: {cause}")),
        }
    }
}

fn replace(path: &Path, content: impl FnOnce(&mut dyn WriteSeek) -> io::Result<()>) -> io::Result<()> {
    let replacement = Replacement::new(path)?;
    let progress = Progress::new("writing");
    buffered(progress.watch(replacement.file()), |out| content(out))?;
    replacement.commit()
}

fn buffered<W: Write>(out: W, content: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, out);
    let written = content(&mut out).and_then(|()| out.flush());
    // After a failure, what is still in the buffer is better not written.
    drop(out.into_parts());
    written
}

/// Follows links one at a time: the last may lead to no file yet, or to a descriptor.
fn resolve(path: &Path) -> io::Result<Target> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let names_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/") || path.is_dir();
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        if Path::new("/dev/fd").canonicalize().is_ok_and(|descriptors| descriptors == folder) {
            return Ok(if name == "1" { Target::Stdout } else { Target::Stream });
        }
        path = folder.join(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) if !found.is_file() => return Ok(Target::Stream),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            found => {
                // Renaming would replace a file that is protected against writing.
                if found.is_ok() {
                    OpenOptions::new().write(true).open(&path)?;
                }
                tempfile::tempfile_in(folder)?;
                return Ok(Target::File(path));
            }
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
