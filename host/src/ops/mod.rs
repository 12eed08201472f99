//! The operations, a folder for each.
//!
//! In a folder, `mod.rs` and the files that it names hold the public methods of [`Device`](crate::Device),
//! which check their arguments. Then they call `cpu.rs`, which is native code, or `plan.rs`, which launches
//! kernels on a GPU or the emulator.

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
