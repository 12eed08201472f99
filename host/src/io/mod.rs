//! Readers and writers for the files that warpline works on.
//!
//! [`TableReader`] reads numbers from text, `.npy` and packed `.npz` files, and from folders of them.
//! [`write_npy`] and [`write_packed`] write the two binary formats.

mod element;
mod folder;
mod input;
mod npy;
mod packed;
mod table;
mod text;
mod tree;

pub use element::{ElementType, Number};
pub use input::Input;
pub use npy::{read_npy_bits, write_npy, write_npy_bits};
pub use packed::write_packed;
pub use table::{Dataset, TableReader};
pub use text::{Decimal, Missing, Note, Separator};
pub use tree::*;
