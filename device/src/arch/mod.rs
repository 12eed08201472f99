//! The only compiler-specific code. Both halves offer the same functions.

#[cfg(not(target_os = "cuda"))]
pub mod emulator;
#[cfg(not(target_os = "cuda"))]
mod float_directed;
#[cfg(not(target_os = "cuda"))]
pub mod float_host;
#[cfg(target_os = "cuda")]
pub mod float_nvptx;
#[cfg(target_os = "cuda")]
mod nvptx;

#[cfg(not(target_os = "cuda"))]
pub use emulator::*;
#[cfg(target_os = "cuda")]
pub use nvptx::*;

/// A register that tells a thread where it is.
#[derive(Clone, Copy)]
pub enum Register {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
}

/// How a shuffle finds its source lane.
#[derive(Clone, Copy)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Xor,
}

/// A read-modify-write operation on unsigned integers.
#[derive(Clone, Copy)]
pub enum Update {
    Add,
    Min,
    Max,
    Or,
    Swap,
    /// Stores the operand if the memory holds this value.
    Replace(u64),
}
