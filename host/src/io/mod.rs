//! Readers and writers for the files that warpline works on.
//!
//! | to | use |
//! | --- | --- |
//! | read numbers from text, `.npy` and `.npz` files, and from folders of them | [`TableReader`] |
//! | read more of them than memory holds | [`TableReader::chunks`] |
//! | read them onto a device, which parses the text | [`Device::read_files`](crate::Device::read_files) |
//! | read a forest from Newick, NEXUS, JSON or a parent table | [`TreeReader`] |
//! | write a matrix for `numpy.load` | [`write_npy`] |
//! | write many files' rows into one | [`write_packed`] |
//! | move the elements of a `.npy` of any type, unconverted | [`read_npy_bits`], [`write_npy_bits`] |
//!
//! A reader takes a path, or any stream as an [`Input`], compressed with gzip or not. Bad content is an
//! [`Error::Format`](crate::Error::Format) that names the place and the cause. A file or stream that
//! cannot be read is an [`Error::Io`](crate::Error::Io), and a writer fails if its destination does.

mod bits;
pub(crate) mod chunk;
pub(crate) mod dataset;
pub(crate) mod element;
mod folder;
mod foreign;
mod gzip;
mod input;
mod note;
mod npy;
mod packed;
pub(crate) mod table;
pub(crate) mod text;
mod tree;
pub(crate) mod whole_file;

pub use bits::read_npy_bits;
pub use chunk::{Chunk, Whole};
pub use dataset::Dataset;
pub use element::{ElementType, Real};
pub use input::Input;
pub use note::Note;
pub use npy::{write_npy, write_npy_bits};
pub use packed::{PackedWriter, write_packed};
pub use table::{Chunks, TableReader};
pub use text::{Decimal, Missing, Separator};
pub use tree::{TreeFormat, TreeReader};
