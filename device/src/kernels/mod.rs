//! warpline's own kernels, in a folder for each operation.
//!
//! A *family* is a module whose kernels are compiled together, into one PTX file that lies beside it. Its
//! first attribute names it. On the GPU target that attribute leaves the family out unless `cargo ptx` asks
//! for it, so the PTX of a user's crate holds none of these kernels.
//!
//! This is not part of the public API, and may change in any release.

#[macro_use]
mod family;

pub mod batch;
pub mod copy;
pub mod genetic;
pub mod layout;
pub mod map;
pub mod normalize;
pub mod order;
pub mod reduce;
pub mod select;
pub mod stencil;
pub mod text;
pub mod tree;
pub mod xor_sum;
