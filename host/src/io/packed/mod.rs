//! The packed format: a [`Dataset`](super::Dataset) as five arrays in a NumPy `.npz` archive.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub(super) use self::read::{append, element_type};
pub use self::write::write_packed;

/// How a zip archive starts.
pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

const VERSION: u64 = 1;
