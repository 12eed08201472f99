//! The packed format: a [`Dataset`](super::Dataset) as five or six arrays in a NumPy `.npz` archive.

mod gaps;
mod index;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub(super) use self::read::{PackedRows, element_type, is_packed};
pub use self::write::write_packed;

const VERSION: u64 = 1;
