//! The packed format: a [`Dataset`](super::Dataset) as five or six arrays in a NumPy `.npz` archive.

mod archive;
mod gaps;
mod index;
mod read;
mod spool;
#[cfg(test)]
mod tests;
mod write;
mod writer;

pub(super) use self::read::{PackedRows, element_type, is_packed};
pub use self::write::write_packed;
pub use self::writer::PackedWriter;

const VERSION: u64 = 1;
